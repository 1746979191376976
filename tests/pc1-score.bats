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
    try pc1-score --sets "$SETS" --activity activity.tsv --genes genes.tsv -o scores.tsv "$MATRIX"
    assert_prints ""
    assert_has "$stderr" "9325 genes" "96 samples"
    assert_close scores.tsv "$WANTED/fixed.tsv" "$TOLERANCE"
    assert_close activity.tsv "$WANTED/fixed-activity.tsv" "$TOLERANCE"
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
    try pc1-score --sets sets.gmt --min 3 --max 4 --center standard --dropped dropped.tsv in.tsv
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
