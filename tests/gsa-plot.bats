#!/usr/bin/env bats
load helpers
load figures

# all_figures NAME ROMA_DIR MD_DIR MATRIX SETS SAMPLES RANKS draws NAME-KIND.svg.
all_figures() {
    local kind
    for kind in top heatmap groups genes null map samples; do
        gsa-plot -q "$kind" "$2" --matrix "$4" --sets "$5" --samples "$6" --by hours >"$1-$kind.svg"
    done
    for kind in top ellipse patterns map; do
        gsa-plot -q "$kind" "$3" --ranks "$7" --sets "$5" >"$1-md-$kind.svg"
    done
}

# attribute FILE TAG CONDITION NAME prints that attribute of the matching elements.
attribute() {
    xmllint --xpath "//*[local-name()='$2'][$3]/@$4" "$1" | cut -d '"' -f 2
}

# Rescales numbers so that the first is 0 and the second 1.
relative() {
    awk 'NR == 1 { a = $1 } NR == 2 { b = $1 } NR > 2 { printf "%.2f\n", ($1 - a) / (b - a) }' | xargs
}

five_scores() {
    tsv "set n L1 z_L1 p_L1 q_L1 bound representative description" "weak 10 0.2 0.8 0.3 0.3 none NA x" \
        "GO:0000001 20 0.5 8 1e-6 5e-6 L1,gap GO:0000001 first~process" \
        "twin 12 0.4 6 0.002 0.004 none GO:0000001 x" "lucky 9 0.6 7.2 0.1 0.12 none NA x" \
        "third 30 0.3 4 0.01 0.02 gap third x" >scores.tsv
}

@test "top ranks significant sets first, as set-collapse does, with bars in proportion and bounds marked" {
    five_scores
    gsa-plot top <scores.tsv >top.svg
    assert_has "$(texts_of top.svg | paste -s -d '|')" \
        "first process (GO:0000001)|twin|third|lucky|weak" "q|&lt;5e-06|0.004|0.02|0.12|0.3"
    assert_equal "$( (echo 0 && attribute top.svg rect '@height=11' width) | relative)" \
        "0.75 0.50 0.90 0.10"
    assert_equal "$(attribute top.svg rect '@height=11' fill | uniq -c | xargs)" "3 #0072b2 2 #c4c4c4"
    gsa-plot top --top 2 --representatives --title Mine scores.tsv >top.svg
    assert_has "$(texts_of top.svg | paste -s -d '|')" "Mine|" "(GO:0000001)|third|0|"
}

@test "top says when nothing is significant, and takes tables without q-values or rows" {
    five_scores
    assert_has "$(gsa-plot top --alpha 1e-9 scores.tsv)" "None is significant"
    assert_has "$(cut -f 1-3 scores.tsv | gsa-plot top)" "L1: share of variance"
    head -n 1 scores.tsv | gsa-plot top | xmllint --noout -
    assert_has "$(gsa-plot top roma/groups.tsv)" "Change either way" "any(hours)"
}

@test "heatmap puts like rows and like samples side by side" {
    tsv "set s1 s2 s3 s4" "a 1 9 2 8" "b 9 1 8 2" "c 10 90 25 80" "d 5 0 4 1" >activity.tsv
    gsa-plot heatmap activity.tsv >map.svg
    [[ $(texts_of map.svg | grep -x '[a-d]' | xargs) =~ ^(a c|c a|b d|d b)\  ]]
    [[ $(texts_of map.svg | grep -x 's[1-4]' | xargs) =~ ^s[13]\ s[13]|^s[24]\ s[24] ]]
    tsv "sample kind" "s4 x" "s3 x" "s2 y" "s1 y" >sheet.tsv
    gsa-plot heatmap activity.tsv --samples sheet.tsv --by kind --order by >map.svg
    assert_equal "$(texts_of map.svg | grep -x 's[1-4]' | xargs)" "s3 s4 s1 s2"
    tsv "sample kind" "s4 x" "s3 x" "s2 x" "s1 x" >sheet.tsv
    gsa-plot heatmap activity.tsv --samples sheet.tsv --by kind --order by >map.svg
    assert_equal "$(texts_of map.svg | grep -x 's[1-4]' | xargs)" "s1 s2 s3 s4"
    try gsa-plot -q heatmap --top 2 activity.tsv
    assert_has "$stderr" "first 2 of 4" "--scores"
}

# Of 0, 1, 2, 4, 6, 10, 100 the quartiles are 1.5 and 8, as R's quantile() gives them,
# and the mean is 17.57.
@test "groups draws the quartiles, median and mean of the samples, joined by name" {
    tsv "set a b c d e f g" "one 0 100 1 2 4 6 10" >activity.tsv
    tsv "sample kind" {g,f,e,d,c,b,a}" x" >sheet.tsv
    gsa-plot groups --samples sheet.tsv --by kind <activity.tsv >groups.svg
    assert_equal "$({
        attribute groups.svg circle '*="a"' cy
        attribute groups.svg circle '*="g"' cy
        attribute groups.svg path '@stroke="#595959"' d | tr -d ML | awk 'NR < 3 { print $NF }'
        attribute groups.svg path '@stroke="#595959"' d | awk -F '[ L]' 'NR == 1 { print $4 }'
        attribute groups.svg path '@stroke-width=2.4' d | awk '{ print $NF }'
    } | relative)" "0.15 0.40 0.80 1.76"
}

@test "groups takes numbers as a trend, and shows only a test of the same column" {
    p=$(awk '$1 == "GO:0006936"' <(paste <(cut -f 1 roma/groups.tsv | sed 1d) <(column_of p roma/groups.tsv)) | cut -f 2)
    assert_has "$(gsa-plot groups roma --set 'Muscle contraction' --samples samples.tsv --by hours)" \
        "(GO:0006936)" "p = $(printf %.2g "$p")" "n = 8"
    try gsa-plot groups roma --samples samples.tsv --by pseudotime
    assert_has "$output" "running mean" ">pseudotime<"
    [[ $output != *"Test of"* ]]
}

@test "groups joins times by a line, but not clusters" {
    tsv "set a b c" "one 1 2 3" >activity.tsv
    tsv "sample when which" "a 0h donor1" "b 6h donor2" "c 24h donor3" >sheet.tsv
    assert_equal "$(gsa-plot groups activity.tsv --samples sheet.tsv --by when | grep -c dasharray)" 1
    assert_equal "$(gsa-plot groups activity.tsv --samples sheet.tsv --by which | grep -c dasharray)" 0
}

@test "genes labels the outliers and the largest projections" {
    tsv "set gene weight pc1 pc2 z outlier" "s small 1 1 1 0 no" "s large 1 -9 2 0 no" \
        "s odd 1 2 -3 4 yes" "s middle 1 5 0 0 no" "t other 1 50 0 0 no" >genes.tsv
    gsa-plot genes --set s --top 2 genes.tsv >genes.svg
    assert_equal "$(texts_of genes.svg | grep -x '[a-z]*' | xargs)" "s large middle odd"
    assert_equal "$(attribute genes.svg circle '*' cx | relative)" "0.71"
}

@test "genes projects all genes on the components of the run, and refuses another matrix" {
    roma -q --matrix matrix.tsv --sets sets.gmt --max 12 --draws 20 --center standard --no-report --out own
    assert_has "$(gsa-plot genes own --matrix matrix.tsv --sets sets.gmt)" "All genes (3108)"
    cmp <(gsa-plot genes own) <(gsa-plot genes --matrix matrix.tsv --sets sets.gmt --scores own/scores.tsv)
    try gsa-plot genes own --matrix <(cut -f 1-9 matrix.tsv) --sets sets.gmt
    assert_fails 1 "another fit" "--matrix"
}

# The four genes have variances of 8/3 and 2/3 and no covariance; qchisq(0.95, 2) is 5.991465.
@test "the ellipse has the axes of the set's covariance" {
    tsv "gene x y" "a 2 0" "b -2 0" "c 0 1" "d 0 -1" "e 9 9" "f -9 -8" "g NA 1" >ranks.tsv
    gsa-plot ellipse --sets <(tsv "s - a b c d g") --transform none ranks.tsv >ellipse.svg
    radius() { attribute ellipse.svg ellipse '@stroke="#d55e00"' "$1"; }
    span() { echo "$(attribute ellipse.svg circle "*='$2'" "$1") $(attribute ellipse.svg circle "*='$3'" "$1")" | awk '{ print $1 - $2 }'; }
    assert_equal "$(echo 0 "$(span cx a c)" "$(radius rx)" | xargs -n 1 | relative)" 2.00
    assert_equal "$(echo 0 "$(span cy a c)" "$(radius ry)" | xargs -n 1 | relative)" 2.00
    gsa-plot ellipse --sets <(tsv "s - a[-1] b c") --transform none ranks.tsv >signed.svg
    assert_equal "$(attribute signed.svg circle '*="a"' cx)" "$(attribute signed.svg circle '*="b"' cx)"
    assert_has "$(texts_of ellipse.svg)" "Genes of the set (4)" "All genes (6)"
}

@test "the ellipse takes every table that logit-gsa takes" {
    ellipse() { gsa-plot ellipse --sets sets.gmt --set GO:0006936 "$@"; }
    awk '{ print $0 "\t" (NR == 1 ? "description" : "a gene") }' "$EXAMPLE/ranks.tsv" >described.tsv
    assert_has "$(ellipse --scores roma/scores.tsv "$EXAMPLE/ranks.tsv")" "muscle contraction"
    assert_has "$(ellipse --scores <(grep -v GO:0006936 md/patterns.tsv) "$EXAMPLE/ranks.tsv")" "Genes of the set"
    cmp <(ellipse described.tsv) <(ellipse "$EXAMPLE/ranks.tsv")
    sed '1s/T24/day 1, early/' "$EXAMPLE/ranks.tsv" >comma.tsv
    assert_has "$(ellipse --scores <(logit-gsa --sets sets.gmt comma.tsv) comma.tsv)" "day 1, early"
}

@test "a stray scores.tsv does not hide the results of md-gsa" {
    cp -rL md both && cp roma/scores.tsv both
    assert_equal "$(gsa-plot top both)" "$(gsa-plot top md)"
}

@test "patterns counts each pattern, and calls them again for swapped axes or another alpha" {
    tsv "set lor_a q_a lor_b q_b lor_a:b q_a:b" "one 1 0.01 0.1 0.5 0 1" "two 2 0.001 0 1 0 1" \
        "three 0 1 0 1 -1 0.001" "four 0.1 1 0.1 1 0 1" | pattern-call >patterns.tsv
    assert_has "$(gsa-plot patterns patterns.tsv)" "xh (2)" "b24 (1)" "no pattern (1)"
    assert_has "$(gsa-plot patterns --columns b,a patterns.tsv)" "yh (2)"
    assert_has "$(gsa-plot patterns --alpha 0.005 patterns.tsv)" "xh (1)" "no pattern (2)"
}

@test "patterns draws the rarest last, and each pair of three measurements" {
    tsv "set lor_a q_a lor_b q_b lor_a:b q_a:b" "rare 0 1 0 1 -1 1e-9" {x,y,z}" 0 1 0 1 1 0.01" |
        pattern-call | gsa-plot patterns >patterns.svg
    assert_equal "$(xmllint --xpath '//*[local-name()="path"]/*/text()' patterns.svg | xargs)" "z y x rare"
    tsv "set $(echo {lor,q}_{a,b,c} {lor,q}_{a:b,a:c,b:c})" "s 0 0 1 1 1 0.01 0 0 0 1 1 1" | pattern-call >three.tsv
    assert_has "$(gsa-plot patterns three.tsv)" "no pattern (1)"
    assert_has "$(gsa-plot patterns --columns c,a three.tsv)" "xh (1)"
}

# a and b share 3 of 4 genes; a and c have none in common, but the same levels.
@test "map joins significant sets by genes or by scores, and colours them by direction" {
    tsv "a - g1 g2 g3 g4" "b - g1 g2 g3 g5" "c - h1 h2" "quiet - g1 g2 g3 g4" >few.gmt
    tsv "set contrast direction stat z_change q" "a B-A up 5 3 0.01" "b B-A up 4 2 0.01" \
        "c B-A down -4 1 0.01" "quiet B-A none 0 0 0.9" >groups.tsv
    tsv "set s t u v" "a 1 2 3 4" "b 1 4 4 1" "c 2 4 6 8" >level.tsv
    joined() {
        gsa-plot map groups.tsv "$@" >map.svg
        for set in a b c; do
            at="$(attribute map.svg circle "*='$set'" cx) $(attribute map.svg circle "*='$set'" cy)"
            ! attribute map.svg path '@stroke="#c4c4c4"' d | grep -qF "$at" || echo "$set"
        done | xargs
    }
    assert_equal "$(joined --sets few.gmt)" "a b"
    assert_equal "$(joined --sets few.gmt --level level.tsv --join activity)" "a c"
    assert_equal "$(attribute map.svg circle '*' fill | xargs)" "#0072b2 #d55e00 #d55e00"
    assert_has "$(gsa-plot map groups.tsv --sets few.gmt --alpha 1e-9)" "No set is significant"
    try gsa-plot map groups.tsv --sets few.gmt --contrast C-A
    assert_fails 1 "no contrast 'C-A'" "'B-A'"
}

# The two rows are orthogonal, with sums of squares 36 and 4.
@test "samples has the components' shares, and names an outlier or a swapped label but no other" {
    tsv "gene a b c d" "g 3 3 -3 -3" "h 11 9 11 9" >two.tsv
    assert_has "$(gsa-plot samples two.tsv)" "PC1 (90% of" "PC2 (10% of"
    planted() {
        awk -v OFS='\t' -v noisy="$1" 'BEGIN { print "gene", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8"
            for (i = 1; i <= 200; i++) { row = "g" i
                for (j = 1; j <= 8; j++) row = row OFS (j > 4) * (i % 5) + (j == noisy ? 4 : 1) * sin(i * i * j + j)
                print row } }' | gsa-plot samples --samples sheet.tsv "${@:2}" >samples.svg
        texts_of samples.svg | xargs
    }
    tsv "sample kind" s{1..4}" x" s{5..8}" y" >sheet.tsv
    assert_has "$(planted 0 --by kind)" "coloured by kind. x y"
    assert_has "$(planted 3)" "kind. s3 is " "times as far"
    sed -i '/s2/s/x/y/' sheet.tsv
    assert_has "$(planted 0 --by kind)" "s2 is more like x than like its own group"
}

@test "cells puts each sample at its coordinates, coloured by its level" {
    tsv "set a b c d" "one 0 1 2 9" >level.tsv
    tsv "cell UMAP_1 UMAP_2 east" "d NA 1 1" "c 10 0 1" "b 4 1 2" "a 0 0 3" >sheet.tsv
    gsa-plot cells level.tsv --samples sheet.tsv >cells.svg
    assert_equal "$(attribute cells.svg circle @cx cx | relative)" 2.50
    assert_equal "$(attribute cells.svg circle @cx fill | sed 2d | xargs)" "#440154 #fde725"
    assert_has "$(gsa-plot cells level.tsv --samples sheet.tsv --coordinates east,UMAP_2)" ">east<" ">Level<"
    try gsa-plot cells level.tsv --samples <(cut -f 1,4 sheet.tsv)
    assert_fails 2 "--coordinates"
}

@test "one measurement gives a volcano plot and histograms" {
    md-gsa -q --ranks "$EXAMPLE/ranks.tsv" --sets sets.gmt --columns T72 --out one
    assert_has "$(gsa-plot patterns one)" "log10 p"
    assert_has "$(gsa-plot ellipse one --ranks "$EXAMPLE/ranks.tsv" --sets sets.gmt)" \
        "highest bar" "T72 (normal score)"
}

@test "null counts the significant sets, and refuses another run's draws" {
    hits=$(set-collapse --replace --alpha 0.2 --sets sets.gmt roma/scores.tsv | column_of cluster | grep -cv NA)
    assert_has "$(gsa-plot null --alpha 0.2 --null roma/null.tsv <roma/scores.tsv)" "q &lt; 0.2 in any test ($hits)"
    try gsa-plot null --null hostile/null.tsv roma
    assert_fails 1 "other data"
}

@test "a missing or wrong input is named" {
    try gsa-plot
    assert_fails 2 "top|heatmap"
    try gsa-plot pie roma
    assert_fails 2 "'pie'"
    try gsa-plot null roma/scores.tsv
    assert_fails 2 "--null FILE"
    try gsa-plot groups roma/activity.tsv
    assert_fails 2 "--samples FILE and --by"
    try gsa-plot ellipse "$EXPECTED/folders-0.1.1/md-gsa" --sets sets.gmt
    assert_fails 2 "--ranks FILE"
    try gsa-plot genes roma/genes.tsv
    assert_fails 2 "--set"
    try gsa-plot genes roma --set "muscle contr"
    assert_fails 1 "did you mean" GO:0006936
    try gsa-plot top samples.tsv --output top.svg
    assert_fails 1 "samples.tsv" "pc1-score"
    [[ ! -e top.svg ]]
    try gsa-plot patterns roma
    assert_fails 1 "no patterns"
    try gsa-plot genes md --matrix matrix.tsv
    assert_fails 1 "ellipse"
}

@test "hostile names stay text in well-formed SVG" {
    all_figures h hostile hostile-md hostile.tsv hostile.gmt hostile-samples.tsv hostile-ranks.tsv
    for figure in h-*.svg; do
        assert_equal "$(xmllint --xpath 'count(//*[local-name()="script" or local-name()="img"])' "$figure")" 0
    done
    for figure in h-{top,heatmap,groups,genes,md-top,md-ellipse}.svg; do
        assert_has "$(xmllint --xpath 'string(/)' "$figure")" "$HOSTILE"$'\xef\xbf\xbd'
    done
}

# Five rows of 20,000 samples, 0 in the first half and 1 in the second.
many_samples() {
    awk -v OFS='\t' 'BEGIN { print "sample", "half", "x", "y"; for (i = 0; i < 20000; i++) print "c" i, (i < 10000 ? "a" : "b"), i % 141, i }' >many-samples.tsv
    awk 'BEGIN { for (r = 0; r < 6; r++) { printf r ? "s" r : "set"
        for (i = 0; i < 20000; i++) printf "\t%s", r ? (i >= 10000) : "c" i; print "" } }' >many.tsv
}

@test "figures of many samples stay small" {
    many_samples
    for kind in heatmap groups cells; do
        (($(gsa-plot "$kind" many.tsv --set s1 --samples many-samples.tsv --by half | wc -c) < 400000))
    done
}

@test "in a browser no label is clipped or overlaps, and images decode" {
    needs_browser
    all_figures a roma md matrix.tsv sets.gmt samples.tsv "$EXAMPLE/ranks.tsv"
    all_figures h hostile hostile-md hostile.tsv hostile.gmt hostile-samples.tsv hostile-ranks.tsv
    gsa-plot heatmap roma --samples samples.tsv --by pseudotime >numbers.svg
    gsa-plot groups roma --samples samples.tsv --by sample >singles.svg
    many_samples
    gsa-plot heatmap many.tsv >image.svg
    (echo '<!DOCTYPE html><meta charset="utf-8">' && cat ./*.svg) >page.html
    # z is about -1 and 1, which is 0.8 of the way from white to the first blue and red.
    assert_equal "$(in_browser page.html figures)" "25 figures
image from 132,185,215,255 to 241,160,128,255"
}
