#!/usr/bin/env bats
load helpers

# The commands of a page's .EX blocks, without roff's escapes.
examples_of() {
    sed -n '/^\.EX/,/^\.EE/{/^\.E[XE]/!p}' "$1" |
        sed -e 's/\\-/-/g' -e "s/\\\\(aq/'/g" -e 's/\\(dq/"/g' -e 's/\\(ha/^/g' -e 's/\\(ti/~/g' \
            -e 's/\\&//g' -e 's/\\e/\\/g'
}

@test "every command has a page, and every example in the manual runs" {
    for command in "$BIN"/*; do
        [ -n "$(examples_of "$ROOT/man/${command##*/}.1")" ]
    done
    cp -R "$EXAMPLE" data
    # The null of all the sets would take minutes under a sanitizer.
    if is_sanitized; then
        zcat "$EXAMPLE/go-process.gmt.gz" | awk 'NR % 12 == 0 || $1 == "GO:0006936"' | gzip >data/go-process.gmt.gz
    fi
    for page in "$ROOT"/man/*.[17]; do
        echo "$page"
        cp -R data "${page##*/}"
        (cd "${page##*/}" && bash -e -o pipefail <(examples_of "$page") >/dev/null)
    done
}

@test "the manual's options and the completions are those of --help" {
    cp -R "$ROOT/man" .
    for command in "$BIN"/*; do
        man/update "$command" .
    done
    diff -r man "$ROOT/man"
    diff -r completions "$ROOT/completions"
}

@test "every command has help with an example, and a version" {
    for command in "$BIN"/*; do
        try "$command" --help
        assert_equal "$status:$stderr" "0:"
        assert_has "$output" "Usage: ${command##*/} " "--quiet" "Example:"
        try "$command" --version
        assert_equal "$output" "${command##*/} (gsatools) $(<"$ROOT/VERSION")"
        try "$command" --no-such-option
        assert_fails 2 "${command##*/}: " "--no-such-option" "--help"
    done
}

@test "bash completes options and choices" {
    # shellcheck source=/dev/null
    source "$ROOT/completions/bash/pc1-score"
    _gsatools_pc1_score pc1-score --z pc1-score
    assert_equal "${COMPREPLY[*]}" --z-max
    _gsatools_pc1_score pc1-score "" --center
    assert_equal "${COMPREPLY[*]}" "fixed standard"
}

@test "fish completes options and choices" {
    fish_completes() {
        HOME=$PWD fish --no-config -c "source '$ROOT/completions/fish/logit-gsa.fish'; complete -C '$1'" |
            cut -f 1 | sort | xargs
    }
    assert_equal "$(fish_completes 'logit-gsa --cov')" --covariates
    assert_equal "$(fish_completes 'logit-gsa --test ')" "lr quasi wald"
}

@test "zsh completes every command's options at its prompt" {
    # The line is typed into a pseudo-terminal after `print`, which shows what Tab made of it.
    cat >type.zsh <<'SCRIPT'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D"
for name in ${@[2,-1]}; do
    zpty -w shell "$name() { print -r -- \$0 \$@ >>typed }"
    zpty -w shell "$name --vers"$'\t'
done
zpty -w shell "bh-adjust --method ho"$'\t'
zpty -w shell exit
while zpty -r shell line; do :; done
SCRIPT
    commands=("$BIN"/*)
    TERM=dumb timeout 60 zsh -f type.zsh "$ROOT/completions/zsh" "${commands[@]##*/}"
    assert_equal "$(<typed)" "$(printf '%s --version\n' "${commands[@]##*/}" && echo "bh-adjust --method holm")"
}

@test "make install honours DESTDIR and PREFIX, and uninstall undoes it" {
    skip_under_sanitizer
    where=(-s -C "$ROOT" BUILD="${BIN%/bin}" DESTDIR="$PWD/stage dir" PREFIX=/opt/gsa)
    MAKEFLAGS='' make -o all install "${where[@]}"
    prefix="stage dir/opt/gsa"
    assert_equal "$(ls "$prefix/bin")" "$(ls "$BIN")"
    ls "$prefix"/share/{man/man1/roma.1,man/man7/gsatools.7,bash-completion/completions/roma} \
        "$prefix"/share/{zsh/site-functions/_roma,fish/vendor_completions.d/roma.fish}
    MAKEFLAGS='' make uninstall "${where[@]}"
    assert_equal "$(find "stage dir" -type f)" ""
}

@test "no line of help is broken or runs far past a terminal's width" {
    for command in "$BIN"/*; do
        assert_equal "$("$command" --help | awk 'length > 90 && !/^Usage/')" ""
    done
    assert_has "$(gsa-plot --help)" $'\n  heatmap   clustered levels '
}
