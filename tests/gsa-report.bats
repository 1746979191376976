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

# A folder as roma --by writes it, with two contrasts, a set named NA and one named like a formula.
small_folder() {
    mkdir small && cd small || return
    local sets=(TGF_BETA_SIGNALING NA "=SUM(1)" NFKAPPAB_G1_S)
    tsv "set n L1 concordance caution top_gene top_share top_sample z_concordance q_concordance q_L1 q_gap cluster representative" \
        "${sets[0]} 3 0.5 0.4 none A 0.2 s1 9 0.001 0.2 0.5 1 ${sets[0]}" \
        "${sets[1]} 3 0.5 0.3 one-gene CDK1 0.8 s1 5 0.2 0.2 0.041 2 NA" \
        "${sets[2]} 2 0.5 0.2 contrast,one-sample A 0.2 s5 1 0.5 0.5 0.5 NA NA" \
        "${sets[3]} 2 0.5 0.1 none A 0.2 s1 0 0.9 0.9 0.9 NA NA" >scores.tsv
    tsv "set contrast n mean_A mean_B mean_C effect direction stat z_change p leading q" \
        "${sets[0]} B-A 3 0 2 1 2 up 5 5 0.001 TGFB1 0.004" "${sets[0]} C-A 3 0 2 1 1 none 1 1 0.5 TGFB1 0.6" \
        "NA B-A 3 1 1 0 0 none 0 0 0.9 X 0.9" "NA C-A 3 1 1 0 -1 down -4 4 0.002 CDK1 0.008" \
        "${sets[2]} B-A 2 0 1 2 1 mixed 1 3 0.01 X 0.02" "${sets[2]} C-A 2 0 1 2 2 none 1 1 0.4 X 0.6" \
        "${sets[3]} "{B,C}"-A 2 0 0 0 0 none 0 0 1 X 1" >groups.tsv
    tsv "set gene pc1 pc2" "${sets[0]} "{TGFB1,CDK1,X}" 1 0" "NA "{CDK1,X,Y}" 1 0" "${sets[2]} "{X,Z}" 1 0" \
        "${sets[3]} "{V,W}" 1 0" >genes.tsv
    tsv "set s1 s2 s3 s4 s5 s6" "${sets[0]} 0 0 4 0 1 1" "${sets[@]:1}" | sed '3,$s/$/\t1\t1\t1\t1\t0\t0/' >level.tsv
    tsv "sample kind x y" "s1 A 1 1" "s2 A 2 1" "s3 B 3 1" "s4 B 4 1" "s5 C 5 1" "s6 C 6 1" >sheet.tsv
    tsv "set n reason" "TINY_SET 2 too-small" >dropped.tsv
    tsv "key value" "pc1-score.min 8" "option.matrix data/liver.tsv" >run.tsv
    gsa-report . --samples sheet.tsv --by kind >page.html
}

# What a reader sees without scripts, on one line.
words_of() {
    sed '/^<\(style\|svg\|script\)/,/<\/\(style\|svg\|script\)>/d; /^<template/d; s/<[^>]*>//g' "$1" | tr -s '\n ' ' '
}

@test "a ROMA report gives the counts, genes, drops, commands and citation" {
    words=$(words_of <(gsa-report roma --alpha 0.3))
    for claim in q_L1:overdispersed q_gap:coordinated q_shift:shifted; do
        count=$(column_of "${claim%:*}" roma/scores.tsv | awk '$1 < 0.3' | wc -l)
        [[ $words =~ \ $count\ (is|are)\ ${claim#*:} ]]
    done
    assert_has "$words" "matrix.tsv by hours, with sets.gmt" "across 32 samples" \
        "$(set-collapse --replace --alpha 0.3 --sets sets.gmt roma/scores.tsv | column_of cluster | grep -cv NA) of $(column_of set roma/scores.tsv | wc -l) gene sets stand out" \
        "$(grep -c too-small roma/dropped.tsv) sets: too few genes in the data: the limit is 8" \
        "Leading genes" "--draws 200" "z-max 3" "10.3389/fgene.2016.00018" "gsatools $(cat "$ROOT/VERSION")"
}

@test "an MD-GSA report counts the patterns and the new sets, and claims no more than the ranking" {
    assert_has "$(words_of md/report.html)" "10.1371/journal.pone.0010348" "this ranking only" \
        "T24 and T72 in ranks.tsv" "rate of 5%" \
        "$(column_of pattern md/patterns.tsv | grep -cv NS) of $(column_of set md/patterns.tsv | wc -l) gene sets have a pattern" \
        "would have found $(column_of new md/patterns.tsv | grep -c yes) of them"
}

@test "the words name both sides, the highest group and each caution, and give a set one verdict" {
    small_folder
    words=$(words_of page.html)
    assert_has "$words" "liver.tsv by kind" "3 of 4 gene sets differ" "A (2), B (2) and C (2)" \
        "1 is up in B against A: TGF_BETA_SIGNALING (highest in B)" "1 is mixed in B against A: =SUM(1) (highest in C)" \
        "1 is down in C against A: NA" "Down in C against A (q = 0.008); coordinated (q = 0.041)." \
        "rests on one gene, CDK1, which has 80%" "is a contrast within the set" "rests on one sample, s5" \
        "NFKAPPAB_G1_S 2 genes Not significant."
    assert_equal "$(grep -o 'Not significant' <<<"$words" | wc -l)" 1
    rm groups.tsv
    gsa-report . >page.html
    assert_has "$(words_of page.html)" "1 is concordant" "NA 3 genes Coordinated (q = 0.041)."
    [[ $(words_of page.html) != *"Similar sets"* ]]
}

@test "in a browser, any set or gene is found, filtered, opened, saved and kept by Back" {
    needs_browser
    small_folder
    assert_equal "$(in_browser page.html visit q={cdk1,TGF-β,NF-kB,G1/S,tiny} direction=down contrast=B-A\&show=different+between+groups \
        "save table" show=concordant set=NA back set=TGF_BETA_SIGNALING "save SVG" "save PNG" set=TINY_SET | tr '\t' ' ')" \
        "q=cdk1: TGF_BETA_SIGNALING NA |  | 2 sets. The gene CDK1 is in 2 sets.
q=TGF-β: TGF_BETA_SIGNALING |  | 1 set.
q=NF-kB: NFKAPPAB_G1_S |  | 1 set.
q=G1/S: NFKAPPAB_G1_S |  | 1 set.
q=tiny:  | TINY_SET. Left out, with 2 genes; too few genes in the data: the limit is 8 (--min). | 0 sets, and 1 left out.
direction=down: NA |  | 1 set.
contrast=B-A&show=different+between+groups: TGF_BETA_SIGNALING =SUM(1) |  | 2 sets.
save table: rank set genes contrast direction effect q groups highest in concordance z q concordance q L1 q gap caution on activity description / \
1 TGF_BETA_SIGNALING 3 B-A up 2 0.004 B 0.4 9 0.001 0.2 0.5   / \
2 '=SUM(1) 2 B-A mixed 1 0.02 C 0.2 1 0.5 0.5 0.5 \"contrast,one-sample\"  / 
show=concordant: TGF_BETA_SIGNALING |  | 1 set.
set=NA: Down in C against A (q = 0.008); coordinated (q = 0.041). | CDK1 | TGF_BETA_SIGNALING
back: TGF_BETA_SIGNALING |  | 1 set.
set=TGF_BETA_SIGNALING: Up in B against A (q = 0.004); concordant (q = 0.001). | TGFB1 | NA
save SVG: svg, 0 links
save PNG: PNG
set=TINY_SET: Left out, with 2 genes; too few genes in the data: the limit is 8 (--min). |  | "
}

# The 250 pixels of height hold the levels 0 to 4, with 4% of that range spare at each end.
@test "in a browser, an opened set has its levels by group and on the cells, or its genes' places" {
    needs_browser
    small_folder
    assert_has "$(in_browser page.html visit set=TGF_BETA_SIGNALING dots)" \
        "s1:241#0072b2 s2:241#0072b2 s3:9#d55e00 s4:241#d55e00 s5:183#009e73" "#440154 :" "#fde725 :"
    cd ..
    set=$(column_of set md/patterns.tsv | tail -n 1)
    gsa-plot ellipse md --set "$set" --top 0 >ellipse.svg
    by_height() { sort -t : -k 2,2g -k 1,1 | cut -d : -f 1 | xargs; }
    assert_equal "$(in_browser md/report.html visit "set=$set" dots | sed -n 2p | xargs -n 1 | grep '^[^:].*#' | by_height)" \
        "$(sed -n 's/^<circle.* cy="\([^"]*\)".*<title>\(.*\)<\/title>.*/\2:\1/p' ellipse.svg | by_height)"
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
    assert_has "$(gsa-report roma --alpha 1e-9)" "No set differs clearly" "nearest misses" "What to try"
    mkdir other
    pattern-call --replace --use p md/patterns.tsv >other/patterns.tsv
    sed -i 's/\tnone\t/\tshuffles\t/' other/patterns.tsv
    try gsa-report other
    assert_has "$output" "shuffled sample labels" "by the rule that pattern-call was given"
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
    assert_has "$output" "highest in <i>T48</i> (0.22)" "All genes (241)" "For its activity between the groups, q = 0.34" ">T72<"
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
    assert_equal "$(in_browser page.html table)" "start: SET_1 SET_2 SET_3; The first 25 of 10000 sets.
genes: SET_10000 SET_9999 SET_9998; The first 25 of 10000 sets.
genes: SET_1 SET_2 SET_3; The first 25 of 10000 sets.
q L1: SET_1 SET_2 SET_3; The first 25 of 10000 sets.
q L1: SET_1 SET_2 SET_3; The first 25 of 10000 sets.
set: $HOSTILE SET_1 SET_2; The first 25 of 10000 sets.
Show more: $HOSTILE SET_1 SET_2; The first 100 of 10000 sets.
search Set 999: SET_999 SET_1999 SET_2999; 19 sets.
search onerror: $HOSTILE; 1 set.
search nothing: ; 0 sets.
search : $HOSTILE SET_1 SET_2; The first 25 of 10000 sets.
10000 rows in print
2 scripts and images
0 requests"
}

@test "in a browser, a whole report has no error, request or overlapping label" {
    needs_browser
    for width in 1200 390; do
        assert_equal "$(WINDOW=$width in_browser hostile/report.html figures | grep -v '^image from')" \
            "$(grep -c '^<figure' hostile/report.html) figures"
    done
    link=$(grep -o -m 1 'href="#set=[^"]*' hostile-md/report.html | head -n 1)
    assert_has "$(in_browser hostile-md/report.html visit "${link#*#}")" ": Pattern " "$HOSTILE"
}
