#!/usr/bin/env bats
load helpers

WANTED=$EXPECTED/methods
COEFFICIENT_TOLERANCE=1e-6
P_TOLERANCE=1e-4

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    zcat "$EXAMPLE/myoblasts.tsv.gz" | cut -f 2 | sed '1s/.*/first/' | paste "$EXAMPLE/ranks.tsv" - >three.tsv
    zcat "$EXAMPLE/go-process.gmt.gz" | grep -Ff <(cut -f 1 "$WANTED/logit-one.tsv" | tail -n +2) >sets.gmt
}

# agrees_with_glm NAME OPTION...
agrees_with_glm() {
    logit-gsa --sets "$BATS_FILE_TMPDIR/sets.gmt" "${@:2}" "$BATS_FILE_TMPDIR/three.tsv" >fits.tsv
    local wanted=$WANTED/logit-$1.tsv p_columns
    p_columns=$(head -n 1 "$wanted" | tr '\t' '\n' | grep -n '^p_' | cut -d: -f 1 | paste -sd,)
    assert_close fits.tsv <(cut --complement -f "$p_columns" "$wanted") "$COEFFICIENT_TOLERANCE"
    assert_close fits.tsv <(cut -f "1,$p_columns" "$wanted") "$P_TOLERANCE" relative
}

# 200 genes: x rises with the gene's number, and y is unrelated to it.
small_table() {
    awk -v OFS='\t' 'BEGIN { print "gene", "x", "y"; for (i = 1; i <= 200; i++) print "g" i, i, i * 73 % 199 }'
}

set_of() {
    printf '%s\t-' "$1"
    printf '\tg%s' "${@:2}"
    echo
}

@test "normal scores and likelihood ratios agree with glm.fit" {
    agrees_with_glm default --columns T24,T72
    assert_equal "$(head -n 1 fits.tsv)" "$(tsv "set n intercept lor_T24 se_T24 p_T24 lor_T72 se_T72 p_T72 lor_T24:T72 se_T24:T72 p_T24:T72 status mean_T24 mean_T72 p_alone_T24 p_alone_T72 p_joint leading noise description")"
}

@test "the paper's model and the quasi test agree with glm.fit" {
    agrees_with_glm paper --columns T24,T72 --transform none --test wald
    agrees_with_glm quasi --columns T24,T72 --transform standard --test quasi
}

@test "one and three measurements agree with glm.fit" {
    agrees_with_glm one --columns T72
    agrees_with_glm three --columns T24,T72,first
}

@test "covariates and squares agree with glm.fit" {
    agrees_with_glm adjusted --covariates first --quadratic
}

# The fit is perfect, so the statistic is the null deviance: -2 (10 log 0.05 + 190 log 0.95) = 79.406.
@test "a separated set keeps its sign and its likelihood-ratio p-value" {
    small_table | logit-gsa --columns x --sets <(set_of top {191..200} && set_of bottom {1..10}) >fits.tsv
    assert_close fits.tsv <(tsv "set se_x p_x status" "top NA 5.05683e-19 separated" \
        "bottom NA 5.05683e-19 separated") "$P_TOLERANCE" relative
    assert_equal "$(bh-adjust fits.tsv | pattern-call | column_of pattern | xargs)" "xh xl"
}

@test "a set wholly on one side of a yes-or-no column is separated too" {
    small_table | awk -v OFS='\t' 'NR > 1 { $2 = $2 > 100 } 1' |
        logit-gsa --sets <(set_of half {101..120}) --test wald >fits.tsv
    assert_close fits.tsv <(tsv "set se_x p_x status" "half NA NA separated") 0
}

@test "genes with a missing value leave the universe, and infinities rank as extremes" {
    set_of some {1..200..9} 200 >sets.gmt
    small_table | logit-gsa --sets sets.gmt >plain.tsv
    try logit-gsa --sets sets.gmt <(small_table | sed 's/^g200\t200/g200\tInf/' && tsv "extra NA 1")
    assert_equal "$output" "$(<plain.tsv)"
    assert_has "$stderr" "200 genes (1 more with a missing value"
    try logit-gsa --sets sets.gmt --transform none <(small_table && tsv "extra -Inf 1")
    assert_fails 1 "line 202, column 2 (x)" "'-Inf'" "--transform rank"
}

@test "sets outside the sizes are listed" {
    small_table | logit-gsa --max 20 --dropped dropped.tsv \
        --sets <(set_of few {1..9} 999 && set_of fine {1..100..9} && set_of many {1..21}) >fits.tsv
    assert_equal "$(column_of set fits.tsv)" fine
    assert_equal "$(<dropped.tsv)" "$(tsv "set n reason" "few 9 too-small" "many 21 too-large")"
}

@test "tables that cannot be fitted are refused" {
    set_of some {1..200..9} >sets.gmt
    with_y() { small_table | awk -v OFS='\t' "NR > 1 { \$3 = $1 } 1"; }
    try logit-gsa --sets sets.gmt <(with_y 7)
    assert_fails 1 "column 3 (y)" constant
    try logit-gsa --sets sets.gmt --transform none <(with_y "5 - 2 * NR")
    assert_fails 1 "'y' is collinear"
    try logit-gsa --sets sets.gmt <(with_y "NR * NR")
    assert_fails 1 "'y' is collinear" "once ranked"
    try logit-gsa --sets sets.gmt <(small_table && tsv "g7 1 1")
    assert_fails 1 "line 202" "'g7' is repeated"
    try logit-gsa --sets sets.gmt "$BATS_FILE_TMPDIR/three.tsv"
    assert_fails 2 "--columns T24,T72"
    try logit-gsa --sets sets.gmt --columns x,z <(small_table)
    assert_fails 1 "no column 'z' among gene, x, y"
    try logit-gsa --sets sets.gmt "$EXAMPLE/ranks.tsv"
    assert_fails 1 "no set is left"
}

@test "a member of negative weight counts with its measurements negated, under every test" {
    awk -v OFS='\t' 'NR <= 2000 { print $0, NR == 1 ? "c" : NR % 13 }' "$EXAMPLE/ranks.tsv" >ranks.tsv
    awk -v OFS='\t' 'NR > 1 && NR <= 21 { $2 = -$2; $3 = -$3 } 1' ranks.tsv >negated.tsv
    awk 'NR == 1 { printf "s\t-" } NR > 1 && NR <= 51 { printf "\t%s[%d]", $1, NR <= 21 ? -2 : 1 }' ranks.tsv >signed.gmt
    for options in "--test quasi" --quadratic; do
        # shellcheck disable=SC2086
        fit_signs() { logit-gsa --transform none --covariates c $options --sets "$@" | cut -f 1-13,16-18; }
        assert_close <(fit_signs signed.gmt ranks.tsv) <(fit_signs <(sed 's/-2]/1]/g' signed.gmt) negated.tsv) 1e-5
    done
}

@test "p_alone is the fit of one column, and the leading genes contribute most" {
    awk -v OFS='\t' '{ print $0, NR == 1 ? "c" : $2 + NR % 13 }' "$EXAMPLE/ranks.tsv" >ranks.tsv
    gzip -dc "$EXAMPLE/go-process.gmt.gz" | grep GO:0002181 >set.gmt
    logit-gsa --sets set.gmt --covariates c --genes genes.tsv ranks.tsv >both.tsv
    assert_equal "$(column_of p_alone_T72 both.tsv)" \
        "$(logit-gsa --sets set.gmt --covariates c --columns T72 ranks.tsv | column_of p_T72)"
    assert_equal "$(head -1 genes.tsv)" "$(tsv "set gene sign T24 T72 contribution")"
    assert_equal "$(column_of leading both.tsv)" "$(sed 1d genes.tsv | sort -k6,6gr | sed -n 1,10p | cut -f2 | paste -sd,)"
    assert_equal "$(logit-gsa --sets set.gmt --columns T72 ranks.tsv | column_of leading)" \
        "$(sed 1d genes.tsv | sort -k5,5g | sed -n 1,10p | cut -f2 | paste -sd,)"
}
