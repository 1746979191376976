#!/usr/bin/env bats
load helpers
load figures

figures_in() {
    grep -c '^<svg' "$1"
}

# Set i has 10,010 - i genes and p = i / 10^6; the first's is a bound, and the last's is missing.
ten_thousand() {
    mkdir large
    hostile=$HOSTILE awk -v OFS='\t' 'BEGIN { print "set", "n", "L1", "z_L1", "p_L1", "bound"
        for (i = 10000; i > 0; i--)
            print (i == 5000 ? ENVIRON["hostile"] : "SET_" i), 10010 - i, 0.5, -i, (i < 10000 ? i / 1e6 : "NA"), (i == 1 ? "L1" : "none") }' |
        bh-adjust -q >large/scores.tsv
}

@test "a ROMA report gives the counts, genes, drops, commands and citation" {
    page=$(cat roma/report.html)
    for claim in q_L1:overdispersed q_gap:coordinated q_shift:shifted; do
        count=$(column_of "${claim%:*}" roma/scores.tsv | awk '$1 < 0.05' | wc -l)
        assert_has "$page" "<b>$count are ${claim#*:}</b>"
    done
    assert_has "$page" "across 32 samples" "<b>$(grep -c too-small roma/dropped.tsv) sets</b>, too-small" \
        "Leading genes" "random sets of the same size" "--draws 200" "10.3389/fgene.2016.00018" \
        "gsatools $(cat "$ROOT/VERSION")"
    assert_equal "$(figures_in roma/report.html)" 23
}

@test "an MD-GSA report counts the patterns and the new sets" {
    assert_has "$(cat md/report.html)" "10.1371/journal.pone.0010348" "genes as independent" \
        "<b>$(column_of pattern md/patterns.tsv | grep -cv NS) have a pattern</b>" \
        "<b>$(column_of new md/patterns.tsv | grep -c yes)</b> of those" "rate of 5%"
    assert_equal "$(figures_in md/report.html)" 12
}

@test "the folder alone is enough, and so is its one table" {
    gsa-report roma >roma.html
    assert_equal "$(figures_in roma.html)" "$(figures_in roma/report.html)"
    mkdir bare
    cut -f 1-4 roma/scores.tsv | gzip >bare/scores.tsv.gz
    assert_has "$(gsa-report bare)" "no q-values" "no run.tsv"
    head -n 1 roma/scores.tsv | gzip >bare/scores.tsv.gz
    assert_has "$(gsa-report bare)" "0 gene sets"
}

@test "the words follow the run: no significant set, another rule, shuffled labels" {
    assert_has "$(gsa-report roma --alpha 1e-9)" "No set is significant" "by chance"
    mkdir other
    pattern-call --replace --use p md/patterns.tsv >other/patterns.tsv
    tsv "key value" "logit-gsa.permuted a.tsv" >other/run.tsv
    try gsa-report other
    assert_has "$output" "shuffled sample labels" "By the rule that pattern-call was given"
    [[ $output != *"genes as independent"* ]]
}

@test "the report follows what was run, and names no folder" {
    mkdir "Ada Lovelace" && cp sets.gmt "$EXAMPLE/ranks.tsv" "Ada Lovelace" && cd "Ada Lovelace"
    md-gsa --ranks "$PWD/ranks.tsv" --sets="$PWD/sets.gmt" --out "$PWD/out" --max 15 \
        --with 'bh-adjust --method bonferroni' --with 'logit-gsa --transform Standard'
    assert_has "$(cat out/report.html)" "family-wise error rate" "T24 (standardised)" "--ranks 'ranks.tsv'"
    run ! grep -c -e Ada -e Lovelace -e "$BATS_TEST_TMPDIR" -e "false discovery rate of" out/report.html
    assert_has "$(gsa-plot ellipse out)" "T24 (standardised)"
    touch -d tomorrow ranks.tsv
    try gsa-report out
    assert_has "$stderr" "ranks.tsv has changed since the run"
}

@test "folders of 0.1.1 give a report, and a whole one when options name their inputs" {
    cd "$EXPECTED/folders-0.1.1"
    assert_has "$(gsa-report roma)" "muscle contraction (GO:0006936)" "--matrix matrix.tsv"
    try gsa-report roma --matrix matrix.tsv --sets sets.gmt --samples samples.tsv --by hours
    assert_has "$output" "All genes (241)" "Test of hours" ">T72<"
    [[ $output != */home/ada* ]]
    assert_has "$(gsa-report md-gsa)" "muscle contraction (GO:0006936)"
    assert_has "$(gsa-report md-gsa --ranks ranks.tsv --sets sets.gmt)" "T24 (normal score)"
}

@test "a folder without results, or a bad table, gives one line and no page" {
    try gsa-report
    assert_fails 2 "folder"
    try gsa-report nowhere
    assert_fails 1 "nowhere"
    mkdir bad
    try gsa-report bad
    assert_fails 1 "scores.tsv nor patterns.tsv"
    tsv "set L1 p_L1" "a 0.5 7" >bad/scores.tsv
    try gsa-report bad --output page.html
    assert_fails 1 "p_L1" "7"
    [[ ! -e page.html ]]
    try gsa-report bad --output bad/scores.tsv
    assert_fails 2 bad/scores.tsv
}

@test "the page is the same for any number of threads" {
    for threads in 1 2; do
        gsa-report roma --matrix matrix.tsv --sets sets.gmt --threads "$threads" >"$threads.html"
    done
    cmp 1.html 2.html
}

@test "hostile names stay text, in valid UTF-8" {
    for page in hostile/report.html hostile-md/report.html; do
        iconv -f UTF-8 -t UTF-16 "$page" >/dev/null
        assert_equal "$(grep -o -e '<script' -e '<img' "$page" | xargs)" "<script"
        assert_has "$(cat "$page")" "&lt;script&gt;alert(1)"
    done
}

@test "in a browser, 10,000 sets sort and search, with no error or request" {
    ten_thousand
    gsa-report large >page.html
    (($(wc -c <page.html) < 2000000))
    needs_browser
    assert_equal "$(in_browser page.html table)" "start: SET_1 SET_2 SET_3; 25 of 10000 shown
genes: SET_10000 SET_9999 SET_9998; 25 of 10000 shown
genes: SET_1 SET_2 SET_3; 25 of 10000 shown
p L1: SET_1 SET_2 SET_3; 25 of 10000 shown
p L1: SET_9950 SET_9951 SET_9952; 25 of 10000 shown
set: $HOSTILE SET_1 SET_2; 25 of 10000 shown
Show more: $HOSTILE SET_1 SET_2; 100 of 10000 shown
search Set 999: SET_999 SET_1999 SET_2999; 19 of 19 shown
search onerror: $HOSTILE; 1 of 1 shown
search nothing: ; 0 of 0 shown
2 scripts and images
0 requests"
}

@test "in a browser, a whole report has no error, request or overlapping label" {
    needs_browser
    assert_equal "$(in_browser hostile/report.html figures)" "$(figures_in hostile/report.html) figures"
}
