#!/usr/bin/env bats
load helpers

# 1,500 genes of the example in whole.tsv, and with about a tenth hidden in holes.tsv.
real_holes() {
    zcat "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR <= 1501' >whole.tsv
    awk -F'\t' -v OFS='\t' '
        BEGIN { state = 1 }
        NR > 1 { for (i = 2; i <= NF; i++) if ((state = state * 16807 % 2147483647) % 10 == 0) $i = "NA" }
        1' whole.tsv >holes.tsv
}

# Cell (i, j) is i + (i % 5 - 2) x j^2: row means and one component. Every eleventh is hidden.
rank_one() {
    awk -v OFS='\t' -v hide="$1" 'BEGIN {
        print "gene", "a", "b", "c", "d", "e", "f"
        for (i = 1; i <= 40; i++) {
            $0 = "g" i
            for (j = 1; j <= 6; j++) $(j + 1) = hide && ++cell % 11 == 0 ? "NA" : i + (i % 5 - 2) * j * j
            print
        }
    }'
}

@test "an exactly low-rank matrix is recovered, whether the rank is right, too high or chosen" {
    for rank in 1 4 auto; do
        rank_one 1 | mat-impute --rank $rank >got.tsv
        assert_close got.tsv <(rank_one 0) 1e-4
    done
}

@test "hidden cells of real data come back nearer than their rows' means, and the rest unchanged" {
    real_holes
    mat-impute holes.tsv >got.tsv 2>summary
    assert_has "$(<summary)" "1500 rows x 96 samples" "filled at rank" "held-out"
    paste holes.tsv whole.tsv got.tsv | awk -F'\t' '
        NR > 1 {
            width = NF / 3; sum = count = 0
            for (i = 2; i <= width; i++) if ($i != "NA") { sum += $i; count++ }
            for (i = 2; i <= width; i++) {
                truth = $(i + width); got = $(i + 2 * width)
                if ($i != "NA") changed += got != truth
                else { ours += (got - truth)^2; means += (sum / count - truth)^2 }
            }
        }
        END { print changed, ours / means; exit changed || !(ours < 0.92 * means) }'
}

@test "threads do not change the bytes, nor the rows' order the values" {
    real_holes
    mat-impute --threads 1 holes.tsv >one.tsv
    mat-impute --threads 3 holes.tsv | cmp - one.tsv
    { head -n 1 holes.tsv && tail -n +2 holes.tsv | tac; } | mat-impute >reversed.tsv
    assert_close reversed.tsv one.tsv 1e-6
}

@test "observed cells keep every digit, whatever --digits is" {
    try mat-impute --digits 2 <(tsv "id a b c d" "x 0.30000000000000004 1.23456789012 1e-150 NA" \
        "y 123456789 -0.1 0.3333333333333333 7")
    assert_equal "$(cut -f 1-4 <<<"$output")" "$(tsv "id a b c" \
        "x 0.30000000000000004 1.23456789012 1e-150" "y 123456789 -0.1 0.3333333333333333")"
}

@test "a complete matrix, or a header alone, passes through" {
    try mat-impute <(tsv "id a b" "x 1.5 2" "y 3 -4")
    assert_prints "id a b" "x 1.5 2" "y 3 -4"
    assert_has "$stderr" "no missing cells"
    try mat-impute <(tsv "id a b c")
    assert_prints "id a b c"
}

@test "a constant row stays exactly constant, even with one observed cell" {
    { rank_one 1 && tsv "flat 1.23456789012 NA 1.23456789012 NaN #N/A 1.23456789012" \
        "lone NA NA 7 NA NA NA"; } | mat-impute --digits 3 >got.tsv
    assert_equal "$(tail -n 2 got.tsv | cut -f 2- | tr '\t' '\n' | uniq | xargs)" "1.23456789012 7"
    try mat-impute <(tsv "id a b c" "x 2 NA 2" "y 0 0 NA")
    assert_prints "id a b c" "x 2 2 2" "y 0 0 0"
}

@test "a single varying row is filled with its mean" {
    try mat-impute <(tsv "id a b c" "x 1 NA 4" "y 3 3 3")
    assert_prints "id a b c" "x 1 2.5 4" "y 3 3 3"
}

@test "a rank with no room is lowered, with a warning" {
    try mat-impute --quiet --rank 10 <(rank_one 1)
    assert_equal "$status" 0
    assert_has "$stderr" "rank 4 at most"
}

# 6 v 6 samples. A tenth of the rows differ by 3, and values below 23 or so are lost.
proteins() {
    awk -v OFS='\t' '
        function uniform() { return (state = state * 48271 % 2147483647) / 2147483647 }
        function normal() { return sqrt(-2 * log(uniform())) * cos(6.2831853 * uniform()) }
        BEGIN {
            state = 7
            print "sample", "group" >"samples.tsv"
            for (j = 1; j <= 12; j++) print $(j + 1) = "s" j, (j <= 6 ? "a" : "b") >"samples.tsv"
            $1 = "gene"
            for (i = 0; i <= 1500; i++) {
                print
                mean = 25 + 2 * normal()
                $1 = (i % 10 ? "same" : "up") i
                for (j = 1; j <= 12; j++) {
                    value = mean + 0.3 * normal() - (j <= 6 && $1 ~ /^up/ ? 3 : 0)
                    $(j + 1) = value + 0.7 * normal() < 23 ? "NA" : value
                }
            }
        }'
}

@test "rows absent from a group are filled low, and filling gives rows of noise no difference" {
    proteins >holes.tsv
    try mat-impute --output filled.tsv holes.tsv
    assert_has "$stderr" "filled low"
    mat-compare --samples samples.tsv --by group filled.tsv >tests.tsv
    awk -F'\t' '
        NR == FNR { absent[$1] = /^up[0-9]*(\tNA)(\tNA)(\tNA)(\tNA)(\tNA)(\tNA)\t[^N]*$/; gappy[$1] = /NA/; next }
        absent[$1] { rows++; found += $4 > 0 && $6 < 0.01 }
        /^same/ && gappy[$1] { nulls++; called += $6 < 0.05 }
        END { print found, rows, called, nulls; exit !(rows > 10 && found > 0.9 * rows && called < 0.07 * nulls) }
    ' holes.tsv tests.tsv
    real_holes
    try mat-impute --output /dev/null holes.tsv
    [[ $stderr != *"filled low"* ]]
}

@test "a row without a value is dropped and counted" {
    try mat-impute <(tsv "id a b c" "y NA NA NA" "x 1 2 3")
    assert_prints "id a b c" "x 1 2 3"
    assert_has "$stderr" "dropped 1 row without a value"
}

@test "an empty sample, an infinity, two samples and a bad rank are refused" {
    try mat-impute <(tsv "id a b c" "x 1 NA 3" "y 4 NA 5")
    assert_fails 1 "sample 'b'" "no observed value"
    try mat-impute <(tsv "id a b c" "x 1 NA -Inf")
    assert_fails 1 "-Inf" "infinite"
    try mat-impute <(tsv "id a b" "x 1 NA" "y 4 5")
    assert_fails 1 "only 2 samples"
    for rank in 0 -1 1.5 many 501; do
        try mat-impute --rank $rank /dev/null
        assert_fails 2 "--rank" "'$rank'"
    done
}
