#!/usr/bin/env bats
# The two scripts in examples/.
load helpers

@test "counts reach ROMA's scores, and a set of known androgen targets follows the treatment" {
    gzip -dc "$EXAMPLE/go-process.gmt.gz" | awk 'NR <= 5' >sets.gmt
    tsv "targets d KLK3 KLK2 TMPRSS2 FKBP5 NKX3-1 PMEPA1 ACSL3 ELL2 SLC45A3 ABCC4 NDRG1" >>sets.gmt
    try "$ROOT/examples/counts-to-roma" "$EXAMPLE/counts.tsv.gz" "$EXAMPLE/counts-samples.tsv" \
        treatment "$EXAMPLE/ensembl-symbol.tsv.gz" sets.gmt
    assert_equal "$status" 0
    assert_equal "$(column_of q_L1 <<<"$output" | awk '$1 < 0.05 { print NR }')" 6
}

@test "two DESeq2 tables reach MD-GSA's patterns, and cholesterol metabolism is up in liver" {
    try "$ROOT/examples/results-to-md-gsa"
    assert_equal "$status" 0
    assert_has "${lines[0]}" lor_androgen:liver pattern
    awk 'NR == 1 || /\tcholesterol metabolic process$/' <<<"$output" >cholesterol.tsv
    assert_equal "$(column_of lor_liver cholesterol.tsv | awk '{ print ($1 > 0) }')" 1
    assert_equal "$(column_of p_liver cholesterol.tsv | awk '{ print ($1 < 0.01) }')" 1
}

@test "a stage that fails makes the script fail" {
    try "$ROOT/examples/results-to-md-gsa" a=none.tsv b=none.tsv "$EXAMPLE/ensembl-symbol.tsv.gz" \
        "$EXAMPLE/go-process.gmt.gz"
    assert_equal "$status" 1
    assert_equal "$output" ""
}
