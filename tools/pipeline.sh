# shellcheck shell=bash
# What roma and md-gsa share: options, and pipelines whose results appear together or not at all.
# A script sets $name and $help, then calls read_options, start, spool, stage and into, and finish.
set -eu

# shellcheck disable=SC2034
SHARED_OPTIONS="\
      --ignore-case         match ids that differ only in letter case
      --with WORDS          a stage's name and more options for it, in quotes;
                            may be repeated
      --no-report           write no report.html
      --dry-run             print the pipeline as a bash script, and write
                            nothing
      --seed N              seed of the random numbers (default: 1)
  -t, --threads N           threads to use (default: OMP_NUM_THREADS, else the
                            CPUs allowed, at most 8)
  -q, --quiet               print no summary or progress
  -h, --help                print this help and exit
      --version             print the version and exit"

version=@VERSION@
declare -A option=() times=() extra=() origin=() heard=()
inputs=() results=() commands=() messages=() created=() running=() words=() ends=()
name='' help='' work='' tmp='' progress=''

say() {
    printf '%s%s\n' "$progress" "${1//[[:cntrl:]]/ }" >&2
    progress=
}

fail() { say "$name: $1" && exit 1; }
fail_usage() { say "$name: $1" && exit 2; }
given() { [[ -n ${option[$1]-} ]]; }
is_running() { ! given dry-run || given must-run; }

# Fills option[NAME] with the last value and option[NAME,0]... with each. $help lists the options.
read_options() {
    local key value
    line= && quote "$name" "$@" && invocation=$line
    while (($#)); do
        case $1 in
        -h | --help) printf '%s\n' "$help" && exit ;;
        --version) echo "$name (gsatools) $version" && exit ;;
        -q) set -- --quiet "${@:2}" ;;
        -q[a-z]*) set -- -q "-${1:2}" "${@:2}" && continue ;;
        -o) set -- --out "${@:2}" ;;
        -t) set -- --threads "${@:2}" ;;
        -[ot]?*) set -- "${1:0:2}" "${1:2}" "${@:2}" && continue ;;
        esac
        key=${1%%=*} value=${1#*=}
        [[ $key == --?* && $help =~ $'\n'\ \ (-.,|\ \ \ )\ "$key"(\ [^ ]|\ \ ) ]] ||
            fail_usage "unknown option '$1'; see '$name --help'"
        if [[ ${BASH_REMATCH[2]} == '  ' ]]; then
            [[ $1 == "$key" ]] || fail_usage "$key takes no value; see '$name --help'"
            value=$key
        elif [[ $1 == "$key" ]]; then
            value=${2-} && set -- "$1" "${@:3}"
        fi
        [[ -n $value ]] || fail_usage "$key needs a value; see '$name --help'"
        key=${key#--}
        option[$key]=$value option[$key,${times[$key]-0}]=$value
        times[$key]=$((${times[$key]-0} + 1))
        shift
    done
}

require() {
    for key; do given "$key" || fail_usage "--$key is required; see '$name --help'"; done
}

# only_with OPTION OTHER...
only_with() {
    for key in "${@:2}"; do
        given "$1" || ! given "$key" || fail_usage "--$key needs --$1; see '$name --help'"
    done
}

only_once() {
    for key; do ((${times[$key]-0} < 2)) || fail_usage "--$key is given twice; it takes one"; done
}

# Appends words to $line as a shell would need them, with our temporary folders' lasting names.
quote() {
    local word
    for word; do
        [[ -z $work || $word != "$work"* ]] || word=$out${word#"$work"}
        line+=${line:+ }
        if [[ -n $tmp && $word == *"$tmp"/* ]]; then
            [[ $word == "$tmp"/* ]] || printf -v line '%s%q' "$line" "${word%%"$tmp"*}"
            line+=\"\$tmp\"${word#*"$tmp"}
        elif [[ $word =~ ^[[:alnum:]_./,:=+@%-]+$ ]]; then
            line+=$word
        elif [[ $word == *[[:cntrl:]\']* ]]; then
            printf -v line '%s%q' "$line" "$word"
        else
            line+=\'$word\'
        fi
    done
}

clean_up() {
    trap '' INT TERM HUP
    ((${#running[@]} == 0)) || { kill "${running[@]}" || true; wait; } 2>/dev/null
    printf %s "$progress" >&2
    rm -rf -- ${tmp:+"$tmp"} ${work:+"${work%/*}"}
    ((${#created[@]} == 0)) || rmdir -- "${created[@]}" 2>/dev/null || true
}

# start TOOL... names the filters that the run will use, which are all that --with may name.
start() {
    local i tool folder signal
    for ((i = 0; i < ${times[with]-0}; i++)); do
        read -r tool line <<<"${option[with,$i]//$'\n'/ }"
        [[ " $* " == *" $tool "* ]] ||
            fail_usage "--with names '$tool', but this run's stages are: $*"
        xargs true <<<"$line" 2>/dev/null || fail_usage "--with '$tool $line' has an open quote"
        extra[$tool]+=" $line"
    done
    bin=${BASH_SOURCE[0]}
    [[ $bin == /* && ! -L $bin ]] || bin=$(readlink -f -- "$bin")
    bin=${bin%/*} out=${option[out]}
    [[ $out != -* ]] || out=./$out
    [[ $out != ?*/ ]] || out=${out%/}

    trap clean_up EXIT
    for signal in INT TERM HUP; do
        # shellcheck disable=SC2064
        trap "trap - EXIT; clean_up; trap - $signal; kill -$signal $$" $signal
    done
    tmp=$(mktemp -d -t gsatools-XXXXXX 2>/dev/null) ||
        fail "cannot make a temporary folder in ${TMPDIR:-/tmp}; set TMPDIR to one with room"
    # Results wait in a folder on DIR's own file system, so that they can be renamed into place.
    given dry-run && folder=$tmp || folder=$out
    for ((i = ${#folder}; i > 0; i--)); do
        [[ ${folder:i:1} != [!/] && ! -e ${folder:0:i} ]] && created+=("${folder:0:i}")
    done
    {
        mkdir -p -- "$folder" && folder=$(mktemp -d -- "$folder/.gsatools-XXXXXX") &&
            work=$folder/results && mkdir -- "$work"
    } 2>/dev/null || fail "$out: cannot write in this folder; choose another --out"
}

# spool OPTION... makes those files readable more than once, by copying any that is a pipe.
spool() {
    local key i path copy
    for key; do
        for ((i = 0; i < ${times[$key]-0}; i++)); do
            path=${option[$key,$i]} copy=$tmp/$key$((i + 1))
            inputs+=("$path")
            if [[ $path == - || $path == /dev/stdin ]]; then
                [[ " ${origin[*]} " != *" standard input "* ]] ||
                    fail_usage "standard input is named twice; give a file for one of them"
                origin[$copy]="standard input" path=/dev/stdin
            elif [[ -p $path || $path == /dev/fd/* ]]; then
                origin[$copy]=$path
            else
                [[ $path == -* ]] && copy=./$path || copy=$path
            fi
            option[$key]=$copy option[$key,$i]=$copy
            [[ -n ${origin[$copy]-} ]] || continue
            line= && quote cat -- "$path" && line+=' >' && quote "$copy" && commands+=("$line")
            is_running || continue
            cat -- "${path/#\/dev\/stdin/-}" <&0 >"$copy" 2>/dev/null &
            running=($!)
            wait $! ||
                fail "cannot copy ${origin[$copy]} to ${tmp%/*}; set TMPDIR to a folder with room"
            running=()
        done
    done
}

# stage TOOL 'OPTION...' WORD... adds a filter to the pipeline, and hands those options on to it.
stage() {
    local key word first=${#words[@]} more=()
    words+=("$1")
    for key in $2 threads; do
        given "$key" || continue
        words+=("--$key")
        [[ ${option[$key]} == "--$key" ]] || words+=("${option[$key]}")
    done
    [[ ${extra[$1]-} != *[!\ ]* ]] || mapfile -d '' more < <(xargs printf '%s\0' <<<"${extra[$1]}")
    for word in "${more[@]}"; do inputs+=("${word#--*=}"); done
    words+=("${more[@]}" "${@:3}")
    ends+=(${#words[@]})
    ((first == 0)) && line= || line+=' |'
    quote "${words[@]:first}"
    for word in "${@:3}"; do [[ $word != "$work"/* ]] || claim "${word#"$work"/}"; done
}

is_input() {
    local input
    for input in "${inputs[@]}"; do
        [[ $input -ef $1 || ($input == - && /dev/stdin -ef $1) ]] && return
    done
    return 1
}

# Makes the file one of this run's results, unless something stands in its way.
claim() {
    ! is_input "$out/$1" ||
        fail_usage "$out/$1 is an input and would be overwritten; choose another --out"
    [[ ! -d $out/$1 ]] || fail "$out/$1 is a folder; move it, or choose another --out"
    [[ " ${results[*]} " == *" $1 "* ]] || results+=("$1")
}

# collect N TOOL waits for a stage and keeps what it said. The first stage to fail is the cause:
# later ones only saw their input end.
collect() {
    local status=0 said=() text copy
    if [[ -t 2 ]] && ! given quiet; then
        progress=$'\r\033[K'
        printf '%s%s: running %s' "$progress" "$name" "$2" >&2
    fi
    wait "${running[$1]}" 2>/dev/null || status=$?
    unset "running[$1]"
    mapfile -t said <"$tmp/said$1"
    for text in "${said[@]}"; do
        [[ -n $text ]] || continue
        for copy in "${!origin[@]}"; do text=${text//"$copy"/"${origin[$copy]}"}; done
        text=${text//"$work"/"$out"}
        text=${text//"$tmp"\//}
        [[ -n ${heard[$text]-} ]] || messages+=("$text")
        heard[$text]=yes
    done
    ((status == 0)) && return
    ((status <= 2 && ${#said[@]})) ||
        fail "$2 ended with status $status; if it was killed, it may need more memory"
    say "$text" && exit "$status"
}

# into FILE ends the pipeline and runs it. Named pipes give each stage a process id and a status.
into() {
    local i from=0 source=/dev/null sink tools=() pipes=()
    words+=(--output "$1") && ends[-1]=${#words[@]}
    quote --output "$1" && commands+=("$line")
    [[ $1 != "$work"/* ]] || claim "${1#"$work"/}"
    [[ $1 != *.html ]] || write_record
    if is_running; then
        for ((i = 1; i < ${#ends[@]}; i++)); do pipes+=("$tmp/pipe${#commands[@]}-$i"); done
        ((${#pipes[@]} == 0)) || mkfifo -- "${pipes[@]}"
        for i in "${!ends[@]}"; do
            sink=${pipes[i]-/dev/null} tools+=("${words[from]}")
            "$bin/${words[from]}" "${words[@]:from+1:ends[i]-from-1}" \
                <"$source" >"$sink" 2>"$tmp/said$i" &
            running[i]=$! source=$sink from=${ends[i]}
        done
        for i in "${!tools[@]}"; do collect "$i" "${tools[i]}"; done
    fi
    words=() ends=()
}

write_record() {
    claim run.tsv
    {
        printf 'key\tvalue\nversion\t%s\ninvocation\t%s\n' "$version" "$invocation" &&
            printf 'command\t%s\n' "${commands[@]}" &&
            printf 'result\t%s\n' "${results[@]}" &&
            printf 'message\t%s\n' "${messages[@]}"
    } 2>/dev/null >"$work/run.tsv" ||
        fail "$out/run.tsv: cannot write; free some space or write elsewhere"
}

print_commands() {
    line= && quote "$bin"
    # shellcheck disable=SC2016
    {
        printf '%s\n' 'set -e -o pipefail' "PATH=$line"':$PATH'
        [[ ${commands[*]} != *'"$tmp"'* ]] ||
            printf '%s\n' 'tmp=$(mktemp -d)' "trap 'rm -r \"\$tmp\"' EXIT"
    }
    line= && quote mkdir -p "$out"
    printf '%s\n' "$line" "${commands[@]}"
}

# Only a file that the last run recorded is ours to replace or remove.
publish() {
    local key file earlier=' ' stale=()
    [[ ! -f $out/run.tsv ]] || while IFS=$'\t' read -r key file; do
        [[ $key == result && $file =~ ^[a-z]+\.(tsv|html)$ ]] || continue
        earlier+="$file "
        [[ -e $work/$file ]] || is_input "$out/$file" || stale+=("$out/$file")
    done <"$out/run.tsv"
    trap '' INT TERM HUP
    for file in "${results[@]}"; do
        [[ -e $out/$file && $earlier != *" $file "* ]] || continue
        mv --backup=numbered -- "$work/$file" "$out"
        say "$name: warning: $out/$file was not from an earlier run, and is kept as $file.~N~"
    done
    set -- "$work"/*
    [[ ! -e $1 ]] || mv -f -- "$@" "$out"
    ((${#stale[@]} == 0)) || rm -f -- "${stale[@]}"
    created=()
}

finish() {
    local text
    given dry-run && print_commands && return
    write_record
    publish
    for text in "${messages[@]}"; do
        if ! given quiet || [[ $text =~ ^[^:]*:\ warning: ]]; then say "$text"; fi
    done
    given quiet || say "$name: wrote ${results[*]} in $out"
}
