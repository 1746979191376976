# usage: zsh -f complete.zsh ZSH-COMPLETIONS, in a scratch folder that is also HOME
# Types half a command and Tab at the prompt of each shell, and prints what it would have run.
zmodload zsh/zpty

# type_into SHELL SETUP. The setup replaces pc1-score by a function that notes its arguments.
type_into() {
    local name=${1%% *} line
    await() {
        until [[ -s $1 ]] {
            sleep 0.2
            while zpty -r -t shell line; do :; done
        }
    }
    zpty -b shell $1
    zpty -w shell "$2; echo yes >$name.ready"
    await $name.ready
    sleep 1
    zpty -w -n shell $'pc1-score --cent\tstan\t\r'
    await $name.typed
    zpty -d shell
    echo $name $(<$name.typed)
}

type_into 'bash --norc -i' \
    '. /usr/share/bash-completion/bash_completion; pc1-score() { echo $@ >bash.typed; }'
type_into 'zsh -f -i' \
    "fpath+=(${(q)1}); autoload compinit; compinit -u -D; pc1-score() { echo \$@ >zsh.typed }"
# Without this folder, fish would make completions of its own from the manual pages.
mkdir -p .local/share/fish/generated_completions
type_into 'fish -i' 'function pc1-score; echo $argv >fish.typed; end'
