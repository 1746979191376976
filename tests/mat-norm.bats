#!/usr/bin/env bats
# tests/expected/mat-norm.R has edgeR's and DESeq2's answers.
load helpers

normalise() {
    mat-norm --digits 12 --factors factors.tsv "$@" "$EXAMPLE/counts.tsv.gz" >out.tsv
}

assert_kept() {
    assert_equal "$1	$(($(wc -l <out.tsv) - 1))" "$(grep "^$1" "$EXPECTED/mat-norm-kept.tsv")"
}

@test "the filter, TMM and log CPM agree with edgeR" {
    normalise --samples "$EXAMPLE/counts-samples.tsv" --by treatment
    assert_kept groups
    assert_close out.tsv "$EXPECTED/mat-norm-tmm.tsv" 1e-9
    assert_close factors.tsv "$EXPECTED/mat-norm-tmm-factors.tsv" 1e-9
    normalise --method cpm
    assert_close out.tsv "$EXPECTED/mat-norm-cpm.tsv" 1e-9
    normalise --min-count 0
    assert_close factors.tsv "$EXPECTED/mat-norm-unfiltered-factors.tsv" 1e-9
}

@test "the median of ratios agrees with DESeq2" {
    normalise --method ratio
    assert_close out.tsv "$EXPECTED/mat-norm-ratio.tsv" 1e-9
    assert_close factors.tsv "$EXPECTED/mat-norm-ratio-factors.tsv" 1e-9
}

@test "the filter agrees with edgeR for one group, small or large" {
    normalise --group-size 7
    assert_kept one_group
    gzip -dc "$EXAMPLE/counts.tsv.gz" | awk -v OFS='\t' '{
        for (i = 2; i <= 8; i++) {
            $(i + 7) = NR == 1 ? $i "h" : int($i / 2)
            $(i + 14) = NR == 1 ? $i "t" : $i * 3
        } } 1' | mat-norm --group-size 21 >out.tsv
    assert_kept wide
}

@test "one thread and two give the same bytes" {
    normalise -t 1 && mv out.tsv one.tsv
    normalise -t 2 && cmp out.tsv one.tsv
}

@test "a gene of one condition is kept, and tallies of unassigned reads count for nothing" {
    try mat-norm --method ratio <(tsv "gene a b c d" "on 0 0 31 31" "low 1 0 1 0" \
        "steady 63 63 63 63" "__no_feature 9 900 9 9")
    assert_prints "gene a b c d" "on 0 0 5 5" "steady 6 6 6 6"
    assert_has "$stderr" "4 rows x 4 samples in, 2 out" "1 that tally"
}

@test "a group of one, as from a slip in the sheet, is pointed out" {
    try mat-norm --samples <(tsv "sample group" "a x" "b x" "c xx") --by group \
        <(tsv "gene a b c" "g 50 60 70")
    assert_has "$stderr" "warning" "'xx' has one sample"
}

@test "a failed library is refused by name" {
    gzip -dc "$EXAMPLE/counts.tsv.gz" | awk -v OFS='\t' 'NR > 1 { $3 = int($3 / 2000) } 1' >in.tsv
    try mat-norm in.tsv
    assert_fails 1 "'lane2'" "--min-depth"
    mat-norm --min-depth 0 in.tsv >logs.tsv
    try mat-compare --samples "$EXAMPLE/counts-samples.tsv" --by treatment logs.tsv
    assert_fails 1 "'lane2'" "nearest neighbour"
}

@test "TPM gets log2(x + 1), intensities keep their gaps, and negative values are floored" {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR <= 600' >logs.tsv
    awk -v OFS='\t' -v CONVFMT=%.12g 'NR > 1 { for (j = 2; j <= NF; j++) $j = 2 ^ $j - 1 } 1' logs.tsv |
        mat-norm --min-count 0 >got.tsv
    assert_close got.tsv logs.tsv 1e-7
    { tsv "gene a b c d" "rare 0 0 0 4096" && seq 30 | sed 's/.*/p&\t1048576\t0\t65536\t2048/'; } >lfq.tsv
    try mat-norm lfq.tsv
    assert_equal "${lines[1]}" "$(tsv "p1 20 NA 16 11")"
    assert_has "$stderr" "look like intensities" "dropped 1"
    try mat-norm --method log <(tsv "gene a b c" "x -8 56 120" "y 24 1016 8")
    assert_prints "gene a b c" "x 3 6 7" "y 5 10 4"
}

@test "what cannot be normalised is refused" {
    try mat-norm <(tsv "gene a b" "x 1.5 12.25" "y 3.5 0")
    assert_fails 1 "look like logs"
    try mat-norm <(tsv "gene a b" "x 100 -3")
    assert_fails 1 "'x'" "'b'" "no count"
    try mat-norm <(tsv "gene a b" "x 100 0")
    assert_fails 1 "'b' has no counts"
    try mat-norm <(tsv "gene a b" "x 1 2")
    assert_fails 1 "no gene is left"
    try mat-norm --method ratio <(tsv "gene a b" "x 100 0" "y 0 100")
    assert_fails 1 "--method tmm"
    try mat-norm --by group /dev/null
    assert_fails 2 "--samples"
}
