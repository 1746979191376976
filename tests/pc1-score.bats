#!/usr/bin/env bats
load helpers

MATRIX=$EXAMPLE/myoblasts.tsv.gz
WANTED=$EXPECTED/methods
SETS=$WANTED/sets.gmt
TOLERANCE=1e-7

# Eight rows and their negatives, so that the global centre is zero. Arguments are rows of numbers.
mirrored_matrix() {
    printf '%s\n' "$@" | awk -v OFS='\t' '
        NR == 1 { printf "gene"; for (j = 1; j <= NF; j++) printf "\ts%d", j; print "" }
        { $1 = $1; print "g" NR, $0; for (j = 1; j <= NF; j++) $j = -$j; print "m" NR, $0 }'
}

@test "the fixed centre agrees with fits made afresh in R" {
    try pc1-score --sets "$SETS" --activity activity.tsv --level level.tsv --genes genes.tsv -o scores.tsv "$MATRIX"
    assert_prints ""
    assert_has "$stderr" "9325 genes" "96 samples"
    assert_close scores.tsv "$WANTED/fixed.tsv" "$TOLERANCE"
    assert_close activity.tsv "$WANTED/fixed-activity.tsv" "$TOLERANCE"
    assert_close level.tsv "$WANTED/fixed-level.tsv" "$TOLERANCE"
    assert_close genes.tsv "$WANTED/fixed-genes.tsv" "$TOLERANCE"
}

@test "the standard centre agrees with R" {
    pc1-score --sets "$SETS" --center standard --genes genes.tsv "$MATRIX" >scores.tsv
    assert_close scores.tsv "$WANTED/standard.tsv" "$TOLERANCE"
    assert_close genes.tsv "$WANTED/standard-genes.tsv" "$TOLERANCE"
}

@test "--as-is and --z-max 0 agree with R" {
    pc1-score --sets "$SETS" --as-is --z-max 0 "$MATRIX" >scores.tsv
    assert_close scores.tsv "$WANTED/as-is-untrimmed.tsv" "$TOLERANCE"
}

@test "centring beforehand changes nothing" {
    mat-center "$MATRIX" | pc1-score --sets "$SETS" >scores.tsv
    assert_close scores.tsv "$WANTED/fixed.tsv" 1e-6
}

@test "--no-pc1 gives the same level and concordance" {
    pc1-score --no-pc1 --sets "$SETS" --level level.tsv "$MATRIX" >scores.tsv
    assert_close level.tsv "$WANTED/fixed-level.tsv" "$TOLERANCE"
    assert_close scores.tsv <(cut -f 1,11 "$WANTED/fixed.tsv") "$TOLERANCE"
    assert_equal "$(column_of L1 scores.tsv | sort -u)" NA
}

# Thirty quiet genes that follow the first half of 40 samples, and loud ones with other patterns.
marker_matrix() {
    local rows
    mapfile -t rows < <(awk 'BEGIN { for (i = state = 1; i <= 33; i++) { for (j = 1; j <= 40; j++) {
        noise = (state = state * 48271 % 2147483647) / 2147483647
        printf "%.4f ", i <= 30 ? noise + (j <= 20) / 2 : i <= 32 ? noise + 3 * (j % 2) : 20 * (j == 7)
    } print "" } }')
    mirrored_matrix "${rows[@]}"
}

@test "outliers that back each other are in the activity, and a wild gene changes nothing" {
    marker_matrix >in.tsv
    tsv "quiet - $(echo g{1..30})" "wild - $(echo g{1..30} g33)" "pair - $(echo g{1..32})" >sets.gmt
    pc1-score --allow-counts --sets sets.gmt --activity activity.tsv --level level.tsv in.tsv >scores.tsv
    assert_close scores.tsv <(tsv "set kept caution" "quiet 30 none" "wild 30 none") 0
    assert_close <(sed '2d; s/^wild/quiet/' activity.tsv) <(head -n 2 activity.tsv) 1e-7
    assert_close <(sed '2d; s/^wild/quiet/' level.tsv) <(head -n 2 level.tsv) 0.2
    pc1-score --allow-counts --sets sets.gmt --genes genes.tsv in.tsv | column_of top_gene | tail -n 1 | grep -x 'g3[12]'
    assert_equal "$(awk '$7 == 1 { print $1, $2, $8 }' genes.tsv | xargs)" "wild g33 0 pair g31 1 pair g32 1"
    pc1-score --allow-counts --sets sets.gmt --backing 1 --activity activity.tsv in.tsv >paper.tsv
    assert_close <(sed '2d; s/^pair/quiet/' activity.tsv) <(head -n 2 activity.tsv) 1e-7
    assert_close paper.tsv <(cut -f 1-7 scores.tsv) 0
}

@test "an activity that is a contrast, or one gene or sample, is said to be" {
    marker_matrix >in.tsv
    pc1-score --allow-counts --sets <(tsv "halves - $(echo g{1..5} m{6..10})" "spike - $(echo g{1..8} g33)") in.tsv >scores.tsv
    assert_equal "$(column_of caution scores.tsv | xargs)" "contrast one-gene,one-sample"
    assert_close scores.tsv <(tsv "set top_gene top_share top_sample" "spike g33 1 s7") 0.01
}

@test "a saved fit gives each sample its own score, even alone or with its rows in another order" {
    for option in --center=fixed --center=standard --as-is; do
        pc1-score $option --sets "$SETS" --activity activity.tsv --level level.tsv --save-fit fit.tsv "$MATRIX" >/dev/null
        zcat "$MATRIX" | cut -f 1,6 | { read -r && echo "$REPLY" && tac; } >one.tsv
        try pc1-score --load-fit fit.tsv --activity new-activity.tsv --level new-level.tsv one.tsv
        assert_has "$stderr" "1 sample;" "18 out" "0 of their"
        assert_close new-activity.tsv <(cut -f 1,6 activity.tsv) 1e-6
        assert_close new-level.tsv <(cut -f 1,6 level.tsv) 1e-6
    done
}

@test "genes that new samples lack are counted and made up for, and too many are an error" {
    mirrored_matrix "1 0 -1" "1 0 -1" "1 0 -1" "1 0 -1" "1 0 -1" "0 2 -2" "0 2 -2" "0 2 -2" >in.tsv
    tsv "five - g1 g2 g3 g4 g5" "three - g6 g7 g8" >sets.gmt
    pc1-score --min 3 --sets sets.gmt --save-fit fit.tsv in.tsv >/dev/null
    try pc1-score --load-fit fit.tsv --level level.tsv <(grep -v '^.1' in.tsv)
    assert_prints "set n missing" "five 4 1" "three 3 0"
    assert_close level.tsv <(tsv "set s1 s2 s3" "five 1 0 -1") 1e-7
    try pc1-score --load-fit fit.tsv <(grep -v '^.[67]' in.tsv)
    assert_fails 1 "lacks 2 of the 8 genes" --max-missing
    try pc1-score --load-fit fit.tsv --max-missing 0.5 --dropped dropped.tsv <(grep -v '^.[67]' in.tsv)
    assert_equal "$(<dropped.tsv)" "$(tsv "set n reason" "three 1 missing-genes")"
    try pc1-score --load-fit <(sed '$d' fit.tsv) in.tsv
    assert_fails 1 "line 23" incomplete
}

@test "a centred matrix is refused by the fit of one that was not" {
    pc1-score --sets "$SETS" --no-pc1 --save-fit fit.tsv "$MATRIX" >/dev/null
    try pc1-score --load-fit fit.tsv <(mat-center -q "$MATRIX")
    assert_fails 1 "prepare both matrices alike"
}

@test "at rank 1, L2 is 0 and gap is Inf" {
    mirrored_matrix "1 0 -1" "2 0 -2" "3 0 -3" >in.tsv
    pc1-score --sets <(tsv "line - g1 g2 g3") --min 3 --activity activity.tsv in.tsv >scores.tsv
    assert_close scores.tsv <(tsv "set L1 L2 gap shift agreement center_r" \
        "line 1 0 Inf 2.8284271 1 NA") "$TOLERANCE"
    assert_close activity.tsv <(tsv "set s1 s2 s3" "line 0.70710678 0 -0.70710678") "$TOLERANCE"
}

@test "equal eigenvalues give a gap of 1" {
    mirrored_matrix "1 1 -1 -1" "1 -1 1 -1" "1 -1 -1 1" >in.tsv
    pc1-score --sets <(tsv "ball - g1 g2 g3 m1 m2 m3") --min 3 in.tsv >scores.tsv
    assert_close scores.tsv <(tsv "set kept L1 gap" "ball 6 0.33333333 1") "$TOLERANCE"
}

@test "written signs orient the activity, and bare members do not" {
    mirrored_matrix "1 0 -1" "2 0 -2" "3 0 -3" >in.tsv
    pc1-score --sets <(tsv "down - g1[-1] g2 g3") --min 3 --activity activity.tsv in.tsv >scores.tsv
    assert_equal "$(column_of oriented_by scores.tsv)" signs
    assert_equal "$(column_of s1 activity.tsv)" -0.70710678
}

@test "constant rows, zero weights and repeats do not count, and dropped sets are listed" {
    {
        mirrored_matrix "1 0 -1" "2 1 -3" "3 0 -3" "1 0 -1" "1 0 -1"
        tsv "flat 2.00000000000001 2 2"
    } >in.tsv
    tsv "a - g1 g2 g3 g3[2] flat m1[0] absent" "b - g1 g2 flat" "c - g1 g2 g3 m1 m2" "d - g1 g4 g5" >sets.gmt
    try pc1-score --sets sets.gmt --min 3 --max 4 --center standard --dropped dropped.tsv \
        --constant constant.tsv in.tsv
    assert_equal "$(<constant.tsv)" "$(tsv gene flat)"
    assert_equal "$(cut -f 1,2 <<<"$output")" "$(tsv "set n" "a 3")"
    assert_has "$stderr" "1 constant"
    assert_equal "$(<dropped.tsv)" "$(tsv "set n reason" "b 2 too-small" "c 5 too-large" "d 3 no-variation")"
}

@test "bad matrices are refused with the place and the cure" {
    tsv "a - g1 g2 g3" >sets.gmt
    refuses() {
        try pc1-score --sets sets.gmt --min 3 --activity activity.tsv <(tsv "gene x y z" "g1 1 2 4" "$1" "g3 2 1 5")
        assert_fails 1 "line 3" "${@:2}"
        [ ! -e activity.tsv ]
    }
    refuses "g2 1 2" "3 cells"
    refuses "g2 1 2 3 4" "5 cells"
    refuses "g2 1 high 3" "column 3 (y)" "'high'"
    refuses "g2 1 NA 3" "column 3 (y)" mat-impute
    refuses "g2 1 2 -Inf" "column 4 (z)" "'-Inf' is infinite"
    refuses "g1 1 2 3" "'g1' is repeated" id-map
    try pc1-score --sets sets.gmt <(tsv "gene x y" "g1 1 2")
    assert_fails 1 "2 samples" "at least 3"
    try pc1-score --sets sets.gmt <(tsv "gene x y z" "g1 1 1 1")
    assert_fails 1 "none of its 1 rows varies"
    try pc1-score --sets sets.gmt <(head -c 500000 "$MATRIX")
    assert_fails 1 "cut off"
    try pc1-score --sets sets.gmt "$MATRIX"
    assert_fails 1 "no set is left" "'g3'" "'TSPAN6'"
}

@test "two different weights for a gene are an error" {
    try pc1-score --sets <(tsv "a - DPM1[1] DPM1[-1]") "$MATRIX"
    assert_fails 1 "line 1" "DPM1[-1]" "another weight"
}

@test "raw counts are refused, centred or not, unless the user insists" {
    zcat "$MATRIX" | awk -v OFS='\t' 'NR > 1 { for (j = 2; j <= NF; j++) $j = int(2 ^ $j) } NR < 2000' >counts.tsv
    for stage in cat mat-center "mat-center --by both"; do
        try pc1-score --sets "$SETS" <($stage <counts.tsv 2>/dev/null)
        assert_fails 1 "raw counts" mat-norm --allow-counts
    done
    try pc1-score --sets "$SETS" --allow-counts counts.tsv
    assert_equal "$status" 0
}
