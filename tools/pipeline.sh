# shellcheck shell=bash
# What roma and md-gsa share: options, and pipelines whose results appear together or not at all.
# A script sets $name, $usage and $example and lists its options with `define`; then it calls
# read_options, start, spool, stage and into, and finish.
set -eu

version=@VERSION@
declare -A argument=() purpose=() option=() times=() extra=() origin=() heard=()
defined=() inputs=() results=() commands=() settings=() messages=() created=() running=()
words=() ends=()
name='' usage='' example='' work='' tmp='' progress=''

say() {
    printf '%s%s\n' "$progress" "${1//[[:cntrl:]]/ }" >&2
    progress=
}

fail() { say "$name: $1" && exit 1; }
fail_usage() { say "$name: $1" && exit 2; }
given() { [[ -n ${option[$1]-} ]]; }
is_running() { ! given dry-run; }

# define NAME ARGUMENT PURPOSE adds an option to the parser and to --help. A flag's ARGUMENT is '',
# and that of an option which may be repeated ends in "...".
define() {
    defined+=("$1") argument[$1]=$2 purpose[$1]=${*:3}
}

define_shared() {
    define ignore-case '' 'match ids that differ only in letter case'
    define with WORDS... "a stage's name and more options for it, in quotes; may be repeated"
    define no-report '' 'write no report.html'
    define dry-run '' 'print the pipeline as a bash script, and write nothing'
    define seed N 'seed of the random numbers (default: 1)'
    define threads N 'threads to use (default: OMP_NUM_THREADS, else the CPUs allowed, at most 8)'
    define quiet '' 'print no summary or progress'
    define help '' 'print this help and exit'
    define version '' 'print the version and exit'
}

print_help() {
    local key left lines
    printf '%s\n\nOptions:\n' "$usage"
    for key in "${defined[@]}"; do
        [[ $key =~ ^(out|threads|quiet|help)$ ]] && left="  -${key:0:1}," || left='     '
        left+=" --$key${argument[$key]:+ }${argument[$key]%...}"
        ((${#left} <= 26)) || { printf '%s\n' "$left" && left=; }
        mapfile -t lines < <(fold -s -w 53 <<<"${purpose[$key]} ")
        for line in "${lines[@]}"; do printf '%-28s%s\n' "$left" "${line% }" && left=; done
    done
    printf '\nExample:\n%s\n\nSee %s(1) and gsatools(7).\n' "$example" "$name"
}

# Fills option[NAME,0]... with each value, times[NAME] with their number, and option[NAME] with the
# last.
read_options() {
    local key value
    define_shared
    line= && quote "$name" "$@" && invocation=$line
    while (($#)); do
        case $1 in
        -h | --help) print_help && exit ;;
        --version) echo "$name (gsatools) $version" && exit ;;
        -q) set -- --quiet "${@:2}" ;;
        -q[a-z]*) set -- -q "-${1:2}" "${@:2}" && continue ;;
        -o) set -- --out "${@:2}" ;;
        -t) set -- --threads "${@:2}" ;;
        -[ot]?*) set -- "${1:0:2}" "${1:2}" "${@:2}" && continue ;;
        esac
        key=${1%%=*} value=${1#*=}
        [[ $key == --?* && ${purpose[${key#--}]-} ]] ||
            fail_usage "unknown option '$1'; see '$name --help'"
        key=${key#--}
        if [[ -z ${argument[$key]} ]]; then
            [[ $1 == "--$key" ]] || fail_usage "--$key takes no value; see '$name --help'"
            value=yes
        elif [[ $1 == "--$key" ]]; then
            value=${2-} && set -- "$1" "${@:3}"
        fi
        shift
        [[ -n $value ]] || fail_usage "--$key needs a value; see '$name --help'"
        if given "$key" && [[ ${argument[$key]} != *... ]]; then
            [[ $value != "${option[$key]}" ]] || continue
            fail_usage "--$key is given twice, as '${option[$key]}' and '$value'; it takes one"
        fi
        option[$key]=$value option[$key,${times[$key]-0}]=$value
        times[$key]=$((${times[$key]-0} + 1))
        [[ $key =~ ^(out|with|threads|quiet)$ ]] || record "option.$key" "$value"
    done
}

# set_option NAME VALUE
set_option() { option[$1]=$2 option[$1,0]=$2 times[$1]=1; }

# record KEY VALUE adds a row to run.tsv. The filters add their own options, as TOOL.OPTION.
record() {
    [[ ${heard[$1=$2]-} ]] || settings+=("$1"$'\t'"${2//[$'\t\n\r']/ }")
    heard[$1=$2]=yes
}

# record_file OPTION... lets gsa-report and gsa-plot find those inputs from the folder alone.
record_file() {
    local key i path
    for key; do
        for ((i = 0; i < ${times[$key]-0}; i++)); do
            path=${option[$key,$i]}
            [[ -f $path && $path != "$tmp"/* ]] || continue
            [[ $path == /* ]] || path=$PWD/$path
            record "file.$key" "$path"
        done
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
    # shellcheck disable=SC2046
    { kill $(jobs -p) || true; wait; } 2>/dev/null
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
        [[ " $line " != *" --ignore-case "* ]] || set_option ignore-case yes # all must match alike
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
            wait $! ||
                fail "cannot copy ${origin[$copy]} to ${tmp%/*}; set TMPDIR to a folder with room"
        done
    done
}

# stage TOOL 'OPTION...' WORD... adds a filter to the pipeline, and hands on to it every value of
# those options. OPTION,N hands on only value N, from 0, or the only one that there is.
stage() {
    local key i word first=${#words[@]} more=()
    words+=("$1")
    for word in $2 threads; do
        key=${word%,*}
        for ((i = 0; i < ${times[$key]-0}; i++)); do
            [[ $word == "$key" || $word == "$key,$i" || ${times[$key]} == 1 ]] || continue
            words+=("--$key" ${argument[$key]:+"${option[$key,$i]}"})
        done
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

# Gives the temporary files in $text their lasting names.
rename_in_text() {
    local copy
    for copy in "${!origin[@]}"; do text=${text//"$copy"/"${origin[$copy]}"}; done
    text=${text//"$work"/"$out"}
    text=${text//"$tmp"\//}
}

# collect N TOOL waits for a stage and keeps what it said. The first stage to fail is the cause:
# later ones only saw their input end.
collect() {
    local status=0 said=() text
    if [[ -t 2 ]] && ! given quiet; then
        progress=$'\r\033[K'
        printf '%s%s: running %s' "$progress" "$name" "$2" >&2
    fi
    wait "${running[$1]}" 2>/dev/null || status=$?
    mapfile -t said <"$tmp/said$1"
    for text in "${said[@]}"; do
        [[ -n $text ]] || continue
        rename_in_text
        [[ -n ${heard[$text]-} ]] || messages+=("$text")
        heard[$text]=yes
    done
    if ((status == 0)); then
        while IFS= read -r text; do
            rename_in_text && record "${text%%$'\t'*}" "${text#*$'\t'}"
        done <"$tmp/settings$1"
        return
    fi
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
            : >"$tmp/settings$i"
            GSATOOLS_SETTINGS=$tmp/settings$i "$bin/${words[from]}" \
                "${words[@]:from+1:ends[i]-from-1}" <"$source" >"$sink" 2>"$tmp/said$i" &
            running[i]=$! source=$sink from=${ends[i]}
        done
        for i in "${!tools[@]}"; do collect "$i" "${tools[i]}"; done
    fi
    words=() ends=()
}

# write_record ROW...
write_record() {
    claim run.tsv
    {
        printf 'key\tvalue\nversion\t%s\ninvocation\t%s\n' "$version" "$invocation" &&
            printf 'command\t%s\n' "${commands[@]}" &&
            printf 'result\t%s\n' "${results[@]}" &&
            printf 'message\t%s\n' "${messages[@]}" &&
            printf '%s\n' "${settings[@]}" "$@"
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

# Finds what earlier runs wrote in the folder: writer[FILE] is the command, and intact[FILE] is set
# if nobody has changed the file since. Without a checksum, as from 0.1.1, its date must tell.
read_earlier_records() {
    local run key value command file
    declare -gA writer=() intact=()
    for run in "$out"/{run,roma-run,md-gsa-run}.tsv; do
        [[ -f $run ]] || continue
        local -A sums=()
        command=roma
        while IFS=$'\t' read -r key value; do
            [[ $key != result || ! $value =~ ^[a-z]+\.(tsv|html)$ ]] || sums[$value]=
            [[ $key != checksum.?* ]] || sums[${key#*.}]=$value
        done <"$run"
        [[ ! ${sums[patterns.tsv]+listed} ]] || command=md-gsa
        for key in "${!sums[@]}"; do
            file=$key
            [[ $run == "$out/run.tsv" || ! -e $out/$command-$key ]] || file=$command-$key
            [[ -f $out/$file && -z ${writer[$file]-} && $file != */* ]] || continue
            writer[$file]=$command
            if [[ ${sums[$key]} && $key == run.tsv ]]; then # its last row sums the others
                [[ $(sed '$d' "$run" | cksum) == "${sums[$key]}" ]]
            elif [[ ${sums[$key]} ]]; then
                [[ $(cksum <"$out/$file") == "${sums[$key]}" ]]
            else
                [[ ! $out/$file -nt $run ]]
            fi && intact[$file]=yes
        done
    done
    return 0
}

# keep_aside FILE REASON
keep_aside() {
    local n=1
    while [[ -e $out/$1.~$n~ ]]; do n=$((n + 1)); done
    mv -- "$out/$1" "$out/$1.~$n~"
    say "$name: warning: $out/$1 $2, and is kept as $1.~$n~"
}

# A run removes only what the same command wrote and nobody changed. The other command's files take
# its name as a prefix where they stand in the way.
publish() {
    local file other stale=()
    read_earlier_records
    trap '' INT TERM HUP
    for file in "${!writer[@]}"; do
        if [[ ${writer[$file]} != "$name" ]] || is_input "$out/$file"; then
            continue
        elif [[ ! ${intact[$file]-} ]]; then
            keep_aside "$file" 'was changed after the last run'
        elif [[ ! -e $work/$file ]]; then
            stale+=("$out/$file")
        fi
    done
    for file in "${results[@]}" report.html; do
        other=${writer[$file]-}
        if [[ ! -e $out/$file || $other == "$name" ]]; then
            continue
        elif [[ $other ]]; then
            [[ ! -e $out/$other-$file ]] || keep_aside "$other-$file" 'was not from the last run'
            mv -- "$out/$file" "$out/$other-$file"
            messages+=("$name: kept $other's $file as $other-$file")
        elif [[ -e $work/$file ]]; then
            keep_aside "$file" 'was not from an earlier run'
        fi
    done
    mv -f -- "$work"/* "$out"
    ((${#stale[@]} == 0)) || rm -f -- "${stale[@]}"
    created=()
}

finish() {
    local text sum size file checksums=()
    given dry-run && print_commands && return
    while read -r sum size file; do
        [[ $file == run.tsv ]] || checksums+=("checksum.$file"$'\t'"$sum $size")
    done < <(cd -- "$work" && cksum -- *)
    write_record "${checksums[@]}"
    write_record "${checksums[@]}" "checksum.run.tsv"$'\t'"$(cksum <"$work/run.tsv")"
    publish
    for text in "${messages[@]}"; do
        if ! given quiet || [[ $text =~ ^[^:]*:\ warning: ]]; then say "$text"; fi
    done
    given quiet || say "$name: wrote ${results[*]} in $out"
}
