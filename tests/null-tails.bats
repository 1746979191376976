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

# imagine SET OPTION... gives that set the scores that 50 of 50,000 plain draws reach.
imagine() {
    awk -v set="$1" 'NR == 1 || $1 == set' scores.tsv >one.tsv
    null-grid --matrix matrix.tsv --sets sets.gmt --draws 50000 --shard 1/1 "${@:2}" one.tsv >plain.tsv
    quantile() { column_of "$1" plain.tsv | LC_ALL=C sort -gr | sed -n 50p; }
    tsv "set n L1 gap shift model" \
        "$1 9 $(quantile L1) $(quantile gap) $(quantile shift) $(column_of model one.tsv)"
}

@test "tails agree with plain draws for any weights, and for matched genes" {
    skip_under_sanitizer
    for case in "set0 none" "set1 none" "set2 none" "set0 mean" "set2 variance"; do
        read -r set match <<<"$case"
        imagine "$set" --match "$match" >imagined.tsv
        null-grid --matrix matrix.tsv --sets sets.gmt --match "$match" imagined.tsv >tested.tsv
        assert_close tested.tsv <(tsv "set p_L1 p_gap p_shift bound" "$set 0.00125 0.00125 0.00125 none") 0.6 relative
    done
}

@test "a tail that hinges on one gene hiding another is found" {
    skip_under_sanitizer
    # Each of two loud genes is an outlier alone. Together, only the lesser is, and L1 is near 1.
    # So for 49 of 6,500 genes, p = 49 x 48 / (6500 x 6499) = 5.6e-5.
    awk -v OFS='\t' 'function uniform() { return (state = (state + 1) * 48271 % 2147483647) / 2147483647 }
        BEGIN { for (i = 0; i <= 6500; i++) { $0 = "g" i
        for (j = 1; j <= 12; j++) $(j + 1) = i == 0 ? "s" j : i == 1 ? (j % 2 ? 13 : -13) : \
            i == 2 ? (j % 4 < 2 ? 4.6 : -4.6) : uniform() - 0.5
        print } }' >loud.tsv
    pc1-score --sets <(printf 'pair\t-' && printf '\tg%d' {1..49} && echo) loud.tsv >pair.tsv
    assert_close pair.tsv <(tsv "set kept L1" "pair 48 0.98") 0.02
    for seed in 1 2 3; do
        awk -F'\t' -v OFS='\t' 'NR > 1 { $4 = 0.6; $6 = $7 = 0 } 1' pair.tsv |
            null-grid --matrix loud.tsv --seed $seed >tested.tsv
        assert_close tested.tsv <(tsv "set p_L1 bound" "pair 7e-5 none") 0.6 relative
    done
}

@test "tails are saved, and stop at --min-p" {
    tsv "set n L1 gap shift model" "absurd 9 1 1e9 1e9 $(column_of model scores.tsv | head -n 1)" >imagined.tsv
    null-grid --matrix matrix.tsv --min-p 1e-4 --save tails.tsv imagined.tsv >tested.tsv
    assert_close tested.tsv <(tsv "set p_L1 p_gap p_shift bound" "absurd 1e-4 1e-4 1e-4 L1,gap,shift") 1e-9 relative
    null-grid --load tails.tsv imagined.tsv | cmp - tested.tsv
}

@test "a count of a few draws is marked as a bound where no tail improves on it" {
    head -n 2 scores.tsv | awk -F'\t' -v OFS='\t' 'NR > 1 { $4 = $6 = $7 = 0 } 1' |
        null-grid --matrix matrix.tsv --save no-tails.tsv >ordinary.tsv
    fifth=$(column_of L1 no-tails.tsv | LC_ALL=C sort -gr | sed -n 5p)
    try null-grid --load no-tails.tsv <(tsv "set n L1 gap shift model" "rare 9 $fifth 0 0 $(column_of model ordinary.tsv)")
    assert_close <(echo "$output") <(tsv "set p_L1 bound" "rare 0.005994006 L1") 1e-8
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

@test "no p is smaller than the chance of one particular set" {
    # The first 8 of 15 genes are the most alike of all 6,435 choices, so p = 1.55e-4.
    awk -v OFS='\t' 'function uniform() { return (state = (state + 1) * 48271 % 2147483647) / 2147483647 }
        BEGIN { for (i = 0; i <= 15; i++) { $0 = "g" i
        for (j = 1; j <= 6; j++) $(j + 1) = i == 0 ? "s" j : i <= 8 ? (i % 2 ? j : -j) + uniform() / 9 : 9 * uniform()
        print } }' >few.tsv
    pc1-score --sets <(printf 'best\t-' && printf '\tg%d' {1..8} && echo) few.tsv >best.tsv
    for seed in 1 2 3; do
        null-grid --matrix few.tsv --seed $seed best.tsv >tested.tsv
        assert_close tested.tsv <(tsv "set p_L1" "best 2.4e-4") 0.36 relative
    done
}
