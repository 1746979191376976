# usage: zsh -f complete.zsh ZSH-COMPLETIONS
# Types half a command and Tab at the prompt of each shell, and prints what it would have run.
zmodload zsh/zpty
typed=$PWD/typed

type_into() {
    local line
    zpty shell $1
    for line in ${@[2,-1]} $'pc1-score --cent\t stan\t' exit; do
        sleep 1
        zpty -w -n shell $line$'\r'
        while zpty -r -t shell line; do :; done
    done
    while zpty -r shell line; do :; done
    zpty -d shell
}

type_into 'bash --norc -i' '. /usr/share/bash-completion/bash_completion' \
    "pc1-score() { echo bash \$@ >>$typed; }"
type_into 'zsh -f -i' "fpath+=(${(q)1}); autoload compinit; compinit -u -D" \
    "pc1-score() { echo zsh \$@ >>$typed; }"
type_into 'fish -i' "function pc1-score; echo fish \$argv >>$typed; end"
cat $typed
