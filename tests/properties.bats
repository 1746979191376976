#!/usr/bin/env bats
# What the mathematics of each method says must not change, on seeded data.
# shellcheck disable=SC2016 # the dollars are awk's
load helpers
load commands

setup_file() {
    cd "$BATS_FILE_TMPDIR" && make_inputs 300 10 12
    # Every other set gets weights of both signs and of several sizes.
    awk -F'\t' -v OFS='\t' 'NR % 2 { for (i = 3; i <= NF; i++) $i = $i "[" substr($i, 2) % 5 - 1.5 "]" } 1' \
        sets.gmt >weighted.gmt
    score weighted.gmt matrix.tsv >scored.tsv
}

setup() {
    cd "$BATS_TEST_TMPDIR" && cp "$BATS_FILE_TMPDIR"/*.{tsv,gmt} .
}

# score SETS MATRIX [OPTION...] prints ROMA's numbers, and writes activity.tsv.
score() {
    pc1-score -q --digits 15 --activity activity.tsv --sets "$@" |
        null-grid -q --draws 50 --match "${match:-both}" --sets "$1" --matrix "$2" |
        pick set n kept L1 L2 gap shift agreement p_L1 p_gap p_shift concordance p_concordance
}

pick() {
    awk -F'\t' -v names="$*" '
        NR == 1 { count = split(names, name, " "); for (i = 1; i <= NF; i++) at[$i] = i }
        { for (i = 1; i <= count; i++) printf "%s%s", $at[name[i]], i < count ? "\t" : "\n" }'
}

# change FILE ACTION runs the awk action on each cell $i after the first row and column.
change() {
    awk -F'\t' -v OFS='\t' -v CONVFMT=%.17g -v OFMT=%.17g "NR > 1 { for (i = 2; i <= NF; i++) { $2 } } 1" "$1"
}

# scaled FILE FACTOR [COLUMN...] multiplies those columns, or all.
scaled() {
    change "$1" "if ($# == 2 || index(\" ${*:3} \", \" \" i \" \")) \$i *= $2"
}

reverse_rows() { head -n 1 "$1" && tail -n +2 "$1" | tac; }

# reverse_cells FILE FIRST reverses each line from that cell on.
reverse_cells() {
    awk -F'\t' -v OFS='\t' -v first="$2" '
        { j = NF; for (i = first; i < j; i++) { cell = $i; $i = $j; $(j--) = cell } } 1' "$1"
}

@test "ROMA: the order of rows, samples, sets and members does not matter" {
    mv activity.tsv before.tsv
    reverse_rows matrix.tsv >rows.tsv
    reverse_cells matrix.tsv 2 >samples.tsv
    reverse_cells weighted.gmt 3 | tac >members.gmt
    for inputs in weighted.gmt:rows.tsv weighted.gmt:samples.tsv members.gmt:matrix.tsv; do
        score "${inputs%:*}" "${inputs#*:}" >got.tsv
        assert_close got.tsv scored.tsv 1e-7
        assert_close activity.tsv before.tsv 1e-7
    done
}

@test "ROMA: rescaling the matrix, even by 1e150 or 1e-150, rescales only the shift" {
    mv activity.tsv before.tsv
    for factor in 0.37 1e150 1e-150; do
        scaled matrix.tsv $factor >rescaled.tsv
        score weighted.gmt rescaled.tsv --allow-counts >got.tsv
        assert_close <(scaled got.tsv "1 / $factor" 7) scored.tsv 1e-7
        assert_close activity.tsv before.tsv 1e-7
    done
}

@test "ROMA: a constant added to each gene changes nothing but its stratum by mean" {
    match=variance
    score weighted.gmt matrix.tsv >scored.tsv
    change matrix.tsv '$i += NR % 7' >moved.tsv
    assert_close <(score weighted.gmt moved.tsv) scored.tsv 1e-7
}

@test "ROMA: negating all weights negates the activity, and rescaling them changes nothing" {
    grep -F '[' weighted.gmt >signed.gmt
    score signed.gmt matrix.tsv >wanted.tsv
    mv activity.tsv before.tsv
    sed 's/\[/[-/g; s/--//g' signed.gmt >negated.gmt
    score negated.gmt matrix.tsv >got.tsv
    assert_close got.tsv wanted.tsv 1e-7
    assert_close <(scaled activity.tsv -1) before.tsv 1e-7
    sed 's/\]/e50]/g' signed.gmt >heavy.gmt
    score heavy.gmt matrix.tsv >got.tsv
    assert_close got.tsv wanted.tsv 1e-7
}

@test "ROMA: a set of identical rows, or of multiples of one, has rank 1" {
    # The first 12 rows are made of (-2, -1, 0, 1, 2, 0...), whose length is the root of 10.
    tsv "one - $(echo g{1..12})" >one.gmt
    change matrix.tsv 'if (NR <= 13) $i = i < 7 ? i - 4 : 0' >same.tsv
    change matrix.tsv 'if (NR <= 13) $i = i < 7 ? NR * (i - 4) : 0' >multiples.tsv
    assert_close <(score one.gmt same.tsv) <(tsv "set kept L1 L2 gap p_L1" "one 12 1 0 Inf 0.019607843") 1e-7
    assert_close <(score one.gmt multiples.tsv --center standard) <(tsv "set L1 L2 gap" "one 1 0 Inf") 1e-7
    assert_close activity.tsv <(tsv "set s1 s3 s4 s10" "one -0.63245553 0 0.31622777 0") 1e-7
    try pc1-score --center standard --sets one.gmt same.tsv
    assert_fails 1 "no set"
}

@test "ROMA: a matrix whose rows are all the same is refused" {
    try pc1-score --sets sets.gmt <(change matrix.tsv '$i = i / 3')
    assert_fails 1 "/dev/fd/"
}

fit() {
    logit-gsa -q --digits 15 --sets "$@" | cut -f 1-12
}

@test "MD-GSA: the order of genes, sets and members does not matter" {
    fit sets.gmt ranks.tsv >wanted.tsv
    assert_close <(fit <(reverse_cells sets.gmt 3 | tac) <(reverse_rows ranks.tsv)) wanted.tsv 1e-7
}

@test "MD-GSA: swapping X with Y keeps each term, and mirrors each pattern" {
    assert_close <(fit sets.gmt --columns y,x ranks.tsv | sed '1s/y:x/x:y/g') <(fit sets.gmt ranks.tsv) 1e-7
    patterns() { logit-gsa -q --sets sets.gmt "$@" ranks.tsv | pattern-call -q --use p --alpha 0.5 | column_of pattern; }
    assert_equal "$(patterns --columns y,x)" "$(patterns | sed 'y/xy/yx/; s/q2/q_/; s/q4/q2/; s/q_/q4/')"
    (($(patterns | sort -u | wc -l) > 4))
}

@test "MD-GSA: negating X negates its coefficient and the interaction's" {
    fit sets.gmt <(scaled ranks.tsv -1 2) >got.tsv
    assert_close <(scaled got.tsv -1 4 10) <(fit sets.gmt ranks.tsv) 1e-7
}

@test "MD-GSA: rescaling, even by 1e150 or 1e-150, changes only untransformed coefficients" {
    for factor in 40 1e150 1e-150; do
        scaled ranks.tsv $factor 2 >rescaled.tsv
        for transform in rank standard none; do
            fit sets.gmt --transform $transform rescaled.tsv >got.tsv
            [[ $transform == none ]] && back=$factor || back=1
            assert_close <(scaled got.tsv "$back" 4 5 10 11) <(fit sets.gmt --transform $transform ranks.tsv) 1e-6
        done
    done
}

@test "MD-GSA: identical rows, and a column that repeats the other, are refused" {
    try logit-gsa --sets sets.gmt <(change ranks.tsv '$i = i')
    assert_fails 1 "(x)" "constant"
    try logit-gsa --sets sets.gmt <(change ranks.tsv '$3 = 2 * $2')
    assert_fails 1 "'y' is collinear"
}
