# Turns a command's --help into one `form` of its options: man, bash, zsh or fish.

/^Usage:/ {
    # An operand such as "top|heatmap" is a choice of words.
    for (i = 3; i <= NF; i++)
        if ($i ~ /^[a-z]+(\|[a-z]+)+$/)
            kinds = words($i)
}
/^Options:/ { inside = 1; next }
inside && /^$/ { inside = 0 }
inside && /^  (-., |    )--/ {
    count++
    letter[count] = substr($0, 3, 1) == "-" ? substr($0, 4, 1) : ""
    rest = substr($0, 9)
    gap = index(rest "  ", "  ")
    split(substr(rest, 1, gap - 1), head, " ")
    option[count] = head[1]
    argument[count] = head[2]
    help[count] = trim(substr(rest, gap))
    next
}
inside { help[count] = trim(help[count] " " trim($0)) }

END {
    if (form == "man") man()
    if (form == "bash") bash()
    if (form == "zsh") zsh()
    if (form == "fish") fish()
}

function trim(text) {
    sub(/^ +/, "", text)
    return text
}

function words(choices) {
    gsub(/\|/, " ", choices)
    return choices
}

# gsub's treatment of backslashes differs between awks, so this does without it.
function escape(text, characters, before, after,    out, i, c) {
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        out = out (index(characters, c) ? before c after : c)
    }
    return out
}

function is_choice(i) { return argument[i] ~ /^[a-z0-9]+(\|[a-z0-9]+)+$/ }
function is_path(i) { return argument[i] ~ /^(FILE|GMT|TABLE|DIR)/ }
function brief(i,    text) {
    text = help[i]
    sub(/ \((default|required).*/, "", text)
    return text
}

function man(    i) {
    print ".\\\" `make manual` writes this section from --help."
    for (i = 1; i <= count; i++) {
        print ".TP"
        print escape((letter[i] ? "\\fB-" letter[i] "\\fR, " : "") "\\fB--" option[i] "\\fR" \
            (argument[i] ? " \\fI" argument[i] "\\fR" : ""), "-", "\\")
        print "\\&" escape(toupper(substr(help[i], 1, 1)) substr(help[i], 2), "-", "\\") "."
    }
}

function bash(    i, function_name, all, free) {
    function_name = "_gsatools_" name
    gsub(/-/, "_", function_name)
    print "# shellcheck shell=bash"
    print "# `make manual` writes this file from --help."
    print function_name "() {"
    print "    local words=\"" kinds "\""
    print "    case $3 in"
    for (i = 1; i <= count; i++) {
        all = all (i > 1 ? " " : "") "--" option[i]
        if (is_choice(i))
            print "    --" option[i] ") words=\"" words(argument[i]) "\" ;;"
        else if (argument[i] && !is_path(i))
            free = free (free ? " | " : "") "--" option[i]
    }
    if (free)
        print "    " free ") compopt +o default; return ;;"
    if (kinds)
        print "    *) ((COMP_CWORD == 1)) || words= ;;"
    print "    esac"
    print "    [[ $2 == -* ]] && words=\"" all "\""
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")"
    print "}"
    print "complete -o default -F " function_name " " name
}

function zsh(    i, action) {
    print "#compdef " name
    print "# `make manual` writes this file from --help."
    print "_arguments \\"
    for (i = 1; i <= count; i++) {
        action = is_choice(i) ? "(" words(argument[i]) ")" : is_path(i) ? "_files" : " "
        print "  '*--" option[i] "[" escape(escape(brief(i), "[]:", "\\"), "'", "'\\", "'") "]" \
            (argument[i] ? ":" option[i] ":" action : "") "' \\"
    }
    if (kinds)
        print "  '1:kind:(" kinds ")' \\"
    print "  '*:file:_files'"
}

function fish(    i) {
    print "# `make manual` writes this file from --help."
    if (kinds)
        print "complete -c " name " -n __fish_is_first_arg -f -a '" kinds "'"
    for (i = 1; i <= count; i++)
        print "complete -c " name (letter[i] ? " -s " letter[i] : "") " -l " option[i] \
            (is_choice(i) ? " -x -a '" words(argument[i]) "'" : is_path(i) ? " -r" : \
             argument[i] ? " -x" : "") " -d '" escape(brief(i), "'", "\\") "'"
}
