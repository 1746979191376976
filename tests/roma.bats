#!/usr/bin/env bats
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" && mkdir tmp || return
    export TMPDIR=$PWD/tmp
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | head -300 >expr.tsv
    cp "$EXAMPLE/samples.tsv" .
    awk 'NR > 1 && NR < 66 { printf "%s\t%s", NR % 12 == 2 ? (NR > 2 ? "\n" : "") "set" NR "\t-" : "", $1 }
        END { print "" }' expr.tsv >sets.gmt
}

quick() {
    roma --matrix expr.tsv --sets sets.gmt --draws 50 --no-report "$@"
}

listing() {
    find "$1" -mindepth 1 -printf '%P\n' | LC_ALL=C sort | xargs
}

@test "the results are those of the filters, and run.tsv records how they were made" {
    try roma --matrix expr.tsv --sets sets.gmt --out=new/out --samples samples.tsv --by hours \
        --contrast T24,T0 --draws 50 --seed 7 --center standard -t1 --with 'bh-adjust --method "by"'
    assert_prints
    assert_has "$stderr" "pc1-score: 299 genes" "roma: wrote"
    assert_equal "$(listing new/out)" \
        "activity.tsv dropped.tsv fit.tsv genes.tsv groups.tsv level.tsv null.tsv report.html run.tsv scores.tsv"
    pc1-score --sets sets.gmt --center standard --activity activity.tsv --genes genes.tsv expr.tsv |
        null-grid --matrix expr.tsv --draws 50 --seed 7 | bh-adjust --method by |
        set-collapse --genes genes.tsv | cmp - new/out/scores.tsv
    set-compare --sets sets.gmt --samples samples.tsv --by hours --contrast T24,T0 \
        --activity activity.tsv expr.tsv |
        bh-adjust --method by | cmp - new/out/groups.tsv
    assert_has "$(cat new/out/run.tsv)" "$(tsv "bh-adjust.method by")" "$(tsv "pc1-score.z-max 3")" \
        "$(tsv "null-grid.match both")" "$(tsv "pc1-score.center standard")" "$(tsv "option.contrast T24,T0")"
    assert_has "$(cat new/out/run.tsv)" "--output new/out/scores.tsv" "--draws 50 --seed 7"
    run ! grep -r -e '[./]gsatools-......' -e "$TMPDIR" new/out/{run.tsv,report.html}
    assert_equal "$(listing tmp)" ""
}

@test "a dry run writes nothing, and prints a script that gives the same results" {
    odd=$'-it\'s $(touch oops) `a` & "b"\n|'
    sed '3s/\t[^\t]*$/\tNA/' expr.tsv >"./$odd.tsv"
    options=(--matrix "$odd.tsv" --sets sets.gmt --impute --with "mat-impute --rank 2"
        --center-by both --draws 50 --out "$odd")
    roma "${options[@]}" --dry-run >script
    [[ ! -e $odd ]]
    PATH=/usr/bin:/bin bash script
    mv "./$odd" printed
    ln -s "$BIN/roma" linked
    PATH=/usr/bin:/bin ./linked "${options[@]}"
    cmp printed/scores.tsv "./$odd/scores.tsv"
    [[ ! -e oops ]]
    assert_equal "$(listing tmp)" ""
    assert_equal "$(roma --matrix m --sets s --out o --dry-run | grep -c -e --draws -e mat-center)" 0
}

@test "pipes are spooled, and messages call them by their own names" {
    quick --out files
    gzip <expr.tsv | roma --matrix - --sets <(cat sets.gmt) --draws 50 --no-report --out pipes
    cmp files/scores.tsv pipes/scores.tsv
    try roma --matrix - --sets sets.gmt --out pipes < <(sed '5s/$/x/' expr.tsv)
    assert_fails 1 "pc1-score: standard input, line 5"
    try roma --matrix - --sets - --out pipes </dev/null
    assert_fails 2 "standard input is named twice"
}

@test "a failed stage gives its one line and its status, and leaves all as it was" {
    quick --out out
    cp -r out before
    try quick --out out --seed 2 --samples samples.tsv --by sex
    assert_fails 1 "set-compare: samples.tsv" "no column 'sex'"
    try quick --out out --min-p small
    assert_fails 2 "null-grid: --min-p takes"
    try roma --matrix absent.tsv --sets sets.gmt --out deep/new/out/
    assert_fails 1 "pc1-score: absent.tsv"
    diff -r before out
    [[ ! -e deep ]]
    assert_equal "$(listing tmp)" ""
}

# The saved draws come from a pipe that nobody writes to, so the run waits there.
@test "a signal ends the stages and leaves all as it was" {
    quick --out out
    cp -r out before
    mkfifo never
    for signal in INT:130 TERM:143; do
        env --default-signal=INT roma --matrix expr.tsv --sets sets.gmt --out out \
            --with 'null-grid --load never' 3>&- &
        exec {writer}>never
        kill -"${signal%:*}" $!
        ended=0 && wait $! || ended=$?
        assert_equal "$ended" "${signal#*:}"
        run ! bash -c "echo >&$writer"
        exec {writer}>&-
        diff -r before out
        assert_equal "$(listing tmp)" ""
    done
}

@test "a good run removes its stale results, and nobody else's files" {
    roma --matrix expr.tsv --sets sets.gmt --draws 50 --samples samples.tsv --by hours --out out
    touch out/notes.txt
    try quick --out out --quiet
    assert_equal "$stderr" ""
    assert_equal "$(listing out)" \
        "activity.tsv dropped.tsv fit.tsv genes.tsv level.tsv notes.txt null.tsv run.tsv scores.tsv"

    mkdir mine && echo mine | tee mine/groups.tsv >mine/genes.tsv
    try quick --out mine --quiet
    assert_has "$stderr" "warning: mine/genes.tsv was not from an earlier run"
    assert_equal "$(cat mine/groups.tsv mine/genes.tsv.~1~ | xargs)" "mine mine"
}

@test "a result that was changed is kept, whether it is replaced or stale" {
    quick --out out --samples samples.tsv --by hours
    for file in scores groups run; do echo "my note" >>out/$file.tsv; done
    touch -d 2001-01-01 out/scores.tsv
    try quick --out out --quiet
    assert_equal "${#stderr_lines[@]}" 3
    assert_has "$stderr" "out/scores.tsv was changed after the last run, and is kept as scores.tsv.~1~"
    assert_equal "$(tail -qn 1 out/{scores,groups,run}.tsv.~1~ | uniq -c | xargs)" "3 my note"
    [[ ! -e out/groups.tsv ]]
}

@test "roma and md-gsa share a folder, and each replaces only its own results" {
    md() { md-gsa -q --ranks <(cut -f 1-3 expr.tsv) --sets sets.gmt --out out; }
    roma --matrix expr.tsv --sets sets.gmt --draws 50 --out out
    cp -r out before
    md && md
    for file in before/*; do
        file=${file#*/}
        [[ -e out/roma-$file ]] && cmp "before/$file" "out/roma-$file" || cmp "before/$file" "out/$file"
    done
    assert_has "$(gsa-report out)" MD-GSA
    assert_equal "$(gsa-report out --run roma)" "$(gsa-report before)"
    cp out/report.html md.html
    quick --out out
    cmp md.html out/md-gsa-report.html
    assert_equal "$(cd out && echo *-* *~ ./*.html)" \
        "md-gsa-dropped.tsv md-gsa-report.html md-gsa-run.tsv *~ ./md-gsa-report.html"
}

@test "a folder of 0.1.1 is replaced, but for what is newer than its record" {
    cp -r "$EXPECTED/folders-0.1.1/roma" out
    touch -d 2001-01-01 out/* && touch out/scores.tsv
    quick --out out
    assert_equal "$(cd out && echo *~ groups*)" "scores.tsv.~1~ groups*"
}

@test "an input is never overwritten" {
    cp samples.tsv groups.tsv
    try quick --samples groups.tsv --by hours --out .
    assert_fails 2 "./groups.tsv is an input"
    cmp samples.tsv groups.tsv
    [[ ! -e scores.tsv ]]
}

@test "--quiet keeps warnings" {
    try quick --out out --quiet --samples <(sed 2d samples.tsv) --by hours
    assert_equal "$status" 0
    assert_equal "${#stderr_lines[@]}" 1
    assert_has "$stderr" "warning: 1 sample of expr.tsv is not in /dev/fd/"
}

@test "bad usage is refused in one line" {
    refuses() {
        try quick "${@:2}"
        assert_fails 2 "$1"
    }
    refuses "--out is required"
    refuses "--out needs a value" --out
    refuses "unknown option '--draw'" --out o --draw 5
    refuses "--impute takes no value" --out o --impute=no
    refuses "--by needs --samples" --out o --by hours
    refuses "--matrix is given twice" --out o --matrix more.tsv
    refuses "--draws is given twice, as '50' and '60'" --out o --draws 60
    refuses "--draws is given twice, as '50' and '60'" --out o --with 'null-grid --draws 60'
    refuses "--with names 'mat-center'" --out o --with 'mat-center --by both'
    refuses "open quote" --out o --with "pc1-score '"
    [[ ! -e o ]]
    assert_equal "$(roma --version)" "roma (gsatools) $(cat "$ROOT/VERSION")"
}
