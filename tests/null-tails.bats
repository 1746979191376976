#!/usr/bin/env bats
load helpers

# Three sets of 9 genes: plain, signed, and with real weights.
setup() {
    cd "$BATS_TEST_TMPDIR" || return
    zcat "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR % 6 == 1' | cut -f 1-25 >matrix.tsv
    awk 'NR > 1 && NR <= 28 {
        i = (NR - 2) % 9; kind = int((NR - 2) / 9)
        printf "%s\t%s%s%s", i ? "" : "set" kind "\t-", $1,
            kind ? "[" (i % 3 ? 1 : -1) * (kind == 2 ? i + 1 : 1) "]" : "", i == 8 ? "\n" : ""
    }' matrix.tsv >sets.gmt
    pc1-score --quiet --sets sets.gmt matrix.tsv >scores.tsv
}

test_scores() {
    null-grid --matrix matrix.tsv --sets sets.gmt --draws 100 "$@"
}

@test "--draws means plain draws, whose floor is marked as a bound" {
    try test_scores <(head -n 2 scores.tsv | awk -F'\t' -v OFS='\t' 'NR > 1 { $4 = 0.999; $6 = 1; $7 = 0 } 1')
    assert_close <(echo "$output") <(tsv "set p_L1 p_gap p_shift bound" "set0 0.0099009901 1 1 L1") 1e-9
}

@test "tails agree with plain draws, are saved, and stop at --min-p" {
    skip_under_sanitizer
    # Scores at the 1e-3 quantile of 100,000 plain draws, and one beyond all reason.
    head -n 2 scores.tsv | null-grid --matrix matrix.tsv --draws 100000 --shard 1/1 >plain.tsv
    quantile() { column_of "$1" plain.tsv | LC_ALL=C sort -gr | sed -n "$2p"; }
    model=$(column_of model scores.tsv | head -n 1)
    tsv "set n L1 gap shift model" \
        "rare 9 $(quantile L1 100) $(quantile gap 100) $(quantile shift 100) $model" \
        "absurd 9 1 1e9 1e9 $model" >imagined.tsv
    null-grid --matrix matrix.tsv --min-p 1e-4 --save tails.tsv imagined.tsv >tested.tsv
    assert_close tested.tsv <(tsv "set p_L1 p_gap p_shift bound" "rare 0.00125 0.00125 0.00125 none") 0.6 relative
    assert_close tested.tsv <(tsv "set p_L1 p_gap p_shift bound" "absurd 1e-4 1e-4 1e-4 L1,gap,shift") 1e-9 relative
    null-grid --load tails.tsv imagined.tsv | cmp - tested.tsv
}

@test "shards of the draws merge into the single run, tails and all" {
    awk -F'\t' -v OFS='\t' 'NR > 1 { $4 = 0.6 } 1' scores.tsv >strong.tsv
    test_scores --min-p 0.01 --threads 1 strong.tsv >whole.tsv
    for i in 1 2 3; do
        test_scores --min-p 0.01 --shard $i/3 strong.tsv >part$i.tsv
    done
    null-grid --matrix matrix.tsv --sets sets.gmt --load part3.tsv --load part1.tsv --load part2.tsv \
        --threads 2 strong.tsv | cmp - whole.tsv
    try null-grid --matrix matrix.tsv --sets sets.gmt --load part1.tsv --load part2.tsv strong.tsv
    assert_fails 1 "only 66 of the 100 draws"
}

@test "--match makes sets of the least variable genes ordinary" {
    awk -v OFS='\t' 'NR > 1 { s = q = 0; for (j = 2; j <= NF; j++) { s += $j; q += $j * $j }
        print q - s * s / (NF - 1), $1 }' matrix.tsv | LC_ALL=C sort -g | sed -n 5,154p | cut -f 2 >variable.txt
    awk '{ gene[NR] = $1 } END { for (s = 0; s < 15; s++) { printf "s%d\t-", s
        for (i = 1; i <= 10; i++) printf "\t%s", gene[s + 15 * i - 14]; print "" } }' variable.txt >variable.gmt
    pc1-score --sets variable.gmt matrix.tsv >variable.tsv
    mean_p() {
        null-grid --matrix matrix.tsv --sets variable.gmt --draws 100 "$@" variable.tsv |
            column_of p_gap | awk '{ sum += $1 } END { print int(100 * sum / NR) }'
    }
    [ "$(mean_p)" -lt 25 ]
    [ "$(mean_p --match variance)" -gt 30 ]
    mat-center matrix.tsv >centered.tsv
    try null-grid --matrix centered.tsv --sets variable.gmt --match mean <(pc1-score -q --sets variable.gmt centered.tsv)
    assert_fails 1 "rows are centred"
}
