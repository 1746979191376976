#!/usr/bin/env bats
# What can go wrong around a run, for every command. The runs are listed in commands.bash.
# shellcheck disable=SC2317,SC2030,SC2031 # for_each_run calls the checks, and sets $words
load helpers
load commands

setup_file() {
    cd "$BATS_FILE_TMPDIR" && mkdir inputs && cd inputs && make_inputs 150 12 24
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp -R "$BATS_FILE_TMPDIR/inputs" work && cd work || return
    export TMPDIR=$PWD
}

# Calls the check for each run. Afterwards the inputs must be as they were, with nothing beside them.
for_each_run() {
    local line
    while read -r -u 7 line; do
        echo "$line"
        choose_run "$line"
        reading "$input"
        "$@"
        diff -r . "$BATS_FILE_TMPDIR/inputs"
    done 7<<<"$RUNS"
}

# refused STATUS PART COMMAND... wants one line of error and no output.
refused() {
    local status=0 said
    said=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $said == *"$2"* && $said != *$'\n'* ]] || { echo "$status: $said" && false; }
}

# keep FOLDER moves a run's results there, less the record of its command line.
keep() {
    rm -rf "$1" result/run.tsv
    mkdir "$1"
    mv result "$1"
    [[ ! -e side.tsv ]] || mv side.tsv "$1"
}

@test "every command has a run" {
    assert_equal "$(cut -d ' ' -f 1 <<<"$RUNS" | sort -u)" "$(cd "$BIN" && printf '%s\n' * | sort)"
}

@test "a full disk is an error, and leaves an earlier result as it was" {
    [[ $BIN != */coverage/* ]] || skip "the limit would cut off the counts of make coverage"
    small_disk() { ulimit -f 1 && "$@"; }
    full_device() { "$@" >/dev/full; }
    check() {
        local earlier=result
        [[ $to == --output ]] || { mkdir result && earlier=result/dropped.tsv; }
        echo earlier >"$earlier"
        refused 1 "cannot write" small_disk "${words[@]}" "$to" result
        assert_equal "$(find result -type f -exec cat {} +)" earlier
        rm -r result
        [[ $to == --out ]] || refused 1 "No space" full_device "${words[@]}"
    }
    for_each_run check
}

@test "a closed pipe ends a command quietly, with its side file whole" {
    exec 5> >(:)
    wait $!
    check() {
        if [[ $to == --out ]]; then
            assert_equal "$("${words[@]}" --out result --dry-run 2>&1 >&5)" ""
            return
        fi
        "${words[@]}" -q >&5 2>../said
        [[ ! -s ../said ]]
        [[ $run_line == *side.tsv* ]] || return 0
        mv side.tsv ..
        "${words[@]}" -q >/dev/null
        cmp side.tsv ../side.tsv
        rm side.tsv
    }
    for_each_run check
}

@test "SIGINT and SIGTERM midway leave nothing behind" {
    mkfifo ../pipe
    check() {
        reading ../pipe
        for signal in INT TERM; do
            env --default-signal "${words[@]}" "$to" result 3>&- &
            # Opening returns once the command has begun to read.
            exec 5>../pipe
            head -n 5 "$input" >&5
            kill -"$signal" $!
            status=0 && wait $! || status=$?
            exec 5>&-
            assert_equal "$(kill -l "$status")" "$signal"
        done
    }
    for_each_run check
}

@test "a signal takes back what was written to a file of the shell's, and only that" {
    echo earlier >result
    awk 'BEGIN { print "gene\ta\tb"; for (;;) print "g" ++i "\t1\t2" }' | mat-center >>result 3>&- &
    until (($(wc -c <result) > 1000)); do sleep 0.01; done
    kill $!
    wait $! || true
    assert_equal "$(head -n 2 result)" earlier
}

@test "a name in .gz is compressed, and a file keeps its mode and its links" {
    echo earlier >kept.tsv && chmod 640 kept.tsv && ln -s kept.tsv link.tsv
    mat-center -q --output link.tsv matrix.tsv
    mat-center -q --output result.gz matrix.tsv
    gzip -dc result.gz | cmp - kept.tsv
    assert_equal "$(stat -c %a kept.tsv) $(readlink link.tsv)" "640 kept.tsv"
    refused 2 "two results" pc1-score --sets sets.gmt --genes same --output ./same matrix.tsv
    refused 2 "standard input" pc1-score --sets - </dev/null
}

@test "a streaming tool gives a pipe nothing until all of its input has proved good" {
    awk 'BEGIN { print "gene\ta\tb"; while (i < 100000) print "g" ++i "\t1\t2" }' >../long.tsv
    assert_equal "$(mat-center -q ../long.tsv | cut -f 2,3 | uniq -c | xargs)" "1 a b 100000 -0.5 0.5"
    refused 1 "line 100002" mat-center <(cat ../long.tsv && tsv "last 1 x")
    TMPDIR=$PWD/none refused 1 "set TMPDIR" mat-center ../long.tsv
    diff -r . "$BATS_FILE_TMPDIR/inputs"
}

@test "an output that is also an input is refused, under any name" {
    check() {
        if [[ $to == --out ]]; then
            mkdir result && ln "$input" result/dropped.tsv
        else
            ln -s "$input" result
        fi
        refused 2 " an input and " "${words[@]}" "$to" result
        rm -r result
    }
    for_each_run check
}

@test "bad usage is named" {
    refused 2 "--sets GMT is required" pc1-score matrix.tsv
    refused 2 "--sets needs a value" pc1-score --sets
    refused 2 "--sets has an empty value" pc1-score --sets ''
    refused 2 "--max is given twice" pc1-score --sets sets.gmt --max 20 --max 30
    refused 2 "--samples needs --within COLUMN" mat-center --samples none.tsv
    refused 2 "--cls needs --sheet FILE" mat-import --cls none.cls
    refused 2 "rows|columns|both, not 'genes'" mat-center --by genes
    refused 2 "unknown option '-x'" mat-center -x
    refused 2 "'gaps.tsv' is one argument too many" mat-center matrix.tsv gaps.tsv
}

@test "a missing folder is named; the scripts make theirs, unless a file is in the way" {
    check() {
        local result=none/result
        [[ $to == --output ]] || result=$input/result
        refused 1 "$result: cannot write" "${words[@]}" "$to" "$result"
        reading none/input
        refused 1 "none/input: cannot open" "${words[@]}" "$to" result
    }
    for_each_run check
}

@test "a gzip file that is cut off is an error" {
    check() {
        gzip <"$input" | head -c -20 >../cut.gz
        reading ../cut.gz
        refused 1 "cut off" "${words[@]}" "$to" result
    }
    for_each_run check
}

@test "spaces and dashes in paths, and a locale with decimal commas, change no byte" {
    mkdir ../locales
    localedef -i de_DE -f ISO-8859-1 ../locales/de_DE
    german=(env LOCPATH="$PWD/../locales" LC_ALL=de_DE)
    assert_equal "$("${german[@]}" locale decimal_point)" ,
    check() {
        "${words[@]}" -q "$to" result
        keep ../plain
        ln "$input" './-my input'
        reading '-my input'
        # An operand that starts with a dash needs -- before it, as with any command.
        [[ ${words[-1]} != -* || ${words[-2]} == --* ]] || words=("${words[@]::${#words[@]}-1}" -- '-my input')
        "${german[@]}" "$name" -q "$to" '-my result' "${words[@]:1}"
        rm './-my input' && mv './-my result' result
        keep ../odd
        # The report names its inputs.
        [[ $name != gsa-report ]] || sed -i "s/-my input/$input/g" ../odd/result
        diff -r ../plain ../odd
    }
    for_each_run check
}

@test "one thread and two give the same bytes" {
    skip_under_sanitizer
    mkdir ../large && cd ../large && make_inputs 2500 48 120
    while read -r line; do
        echo "$line"
        choose_run "$line"
        reading "$input"
        for threads in 1 2; do
            OMP_NUM_THREADS=$threads "${words[@]}" -q "$to" result </dev/null
            keep $threads
        done
        diff -r 1 2
    done <<<"$RUNS"
}
