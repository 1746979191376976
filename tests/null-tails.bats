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
    try test_scores <(imagine set0 L1=0.999 gap=1 shift=0 concordance=-1)
    assert_close <(echo "$output") <(tsv "set p_L1 p_gap p_shift bound" "set0 0.0099009901 1 1 L1") 1e-9
}

# imagine SET COLUMN=VALUE... gives that set other scores.
imagine() {
    awk -F'\t' -v OFS='\t' -v set="$1" -v changes="${*:2}" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; print }
        $1 == set { for (i = split(changes, words, "[ =]"); i > 0; i -= 2) $at[words[i - 1]] = words[i]; print }
    ' scores.tsv
}

# Compares tested.tsv with brute.tsv where the true p is between 2e-3 and 1e-2.
assert_tails_agree() {
    for name in p_L1 p_gap p_shift p_concordance; do
        paste <(column_of $name brute.tsv) <(column_of $name tested.tsv)
    done | awk '$1 > 2e-3 && $1 < 1e-2 { n++; r = log($2 / $1); sum += r; far += r * r > log(2) ^ 2; print }
        END { exit n < 12 || far > n / 6 || (sum / n) ^ 2 > 0.4 ^ 2 }'
}

@test "tails agree with plain draws for any weights, matched or not" {
    skip_under_sanitizer
    # Each set's scores rise in steps.
    awk -F'\t' -v OFS='\t' 'NR == 1 { print; next } { for (i = 0; i < 16; i++) {
        $4 = 0.4 + i / 36; $6 = 2.5 * 1.1 ^ i; $7 = 1.12 ^ i; $12 = 0.07 * 1.1 ^ i; print } }' scores.tsv >steps.tsv
    for match in none both; do
        test_scores() { null-grid --matrix matrix.tsv --sets sets.gmt --match "$match" "$@" steps.tsv; }
        test_scores --draws 10000 >brute.tsv
        test_scores >tested.tsv
        assert_tails_agree
    done
}

@test "a large set's tails, by way of the factor model, agree too, whatever else is asked for" {
    skip_under_sanitizer
    zcat "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR % 3 == 1' >matrix.tsv
    pc1-score --quiet --sets <(awk 'NR > 1 && NR <= 61 { printf "%s\t%s", NR == 2 ? "set\t-" : "", $1 }' matrix.tsv) \
        matrix.tsv >scores.tsv
    awk -F'\t' -v OFS='\t' 'NR == 1 { print; next } { for (i = 0; i < 40; i++) {
        $4 = 0.07 * 1.025 ^ i; $6 = 1.3 * 1.025 ^ i; $7 = 1.04 ^ i; $12 = 0.008 * 1.04 ^ i; print } }' scores.tsv >steps.tsv
    null-grid --matrix matrix.tsv --draws 5000 steps.tsv >brute.tsv
    null-grid --matrix matrix.tsv steps.tsv >tested.tsv
    assert_tails_agree
    for name in gap concordance; do
        null-grid --matrix matrix.tsv --tests $name --threads 1 steps.tsv | column_of p_$name |
            diff - <(column_of p_$name tested.tsv)
    done
}

@test "a tail with a closed form is met at 1e-5" {
    skip_under_sanitizer
    # Half of 2,000 genes are v and half -v, beside faint noise. A concordance of 0.78 or more takes
    # 21 of 22 genes alike: p = 2 (dhyper(21) + dhyper(22)) = 9.96e-6, from R.
    awk 'BEGIN { print "gene\ta\tb\tc\td"; for (i = state = 1; i <= 2000; i++) {
        state = state * 48271 % 2147483647; v = i % 2 ? 1 : -1; e = state / 2147483647 / 10
        print "g" i "\t" v + e "\t" v - e "\t" e - v "\t" 0 - v - e } }' >halves.tsv
    pc1-score --sets <(tsv "set0 - $(echo g{1..22})") halves.tsv >scores.tsv
    for seed in 1 2 3 4 5; do
        imagine set0 concordance=0.78 |
            null-grid --matrix halves.tsv --match none --tests concordance --min-p 1e-8 --seed $seed >tested.tsv
        assert_equal "$(column_of bound tested.tsv)" concordance
        column_of p_concordance tested.tsv | awk '{ print; exit $1 < 9.96e-6 / 3 || $1 > 9.96e-6 * 6 }'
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
    for seed in 1 2 3 4 5; do
        awk -F'\t' -v OFS='\t' 'NR > 1 { $4 = 0.6; $6 = $7 = 0 } 1' pair.tsv |
            null-grid --matrix loud.tsv --match none --tests L1 --seed $seed | column_of p_L1
    done | awk '{ print; near += $1 > 5.6e-5 / 2 && $1 < 5.6e-5 * 2 } END { exit near < 4 }'
}

@test "a tail that hinges on two twins among like genes is found" {
    skip_under_sanitizer
    # Of 400 rows of noise, only the first two agree, and they alone give a gap above 1.6 (it is near
    # 1.1 otherwise). For 4 of 400 genes, p = 4 x 3 / (400 x 399) = 7.5e-5.
    awk 'function uniform() { return (state = (state + 1) * 48271 % 2147483647) / 2147483647 }
        BEGIN { for (i = 0; i <= 400; i++) { if (i != 2) row = ""
        for (j = 1; i != 2 && j <= 1000; j++) row = row "\t" (i == 0 ? "s" j : uniform() < 0.5)
        print "g" i row } }' >twins.tsv
    pc1-score --min 4 --sets <(tsv "pair - g1 g2 g3 g4") twins.tsv >pair.tsv
    for seed in 1 2 3 4 5; do
        awk -F'\t' -v OFS='\t' 'NR > 1 { $6 = 1.6 } 1' pair.tsv |
            null-grid --matrix twins.tsv --match none --tests gap --seed $seed | column_of p_gap
    done | awk '{ print; near += $1 > 7.5e-5 / 2 && $1 < 7.5e-5 * 2 } END { exit near < 4 }'
}

@test "tails are saved, and stop at --min-p" {
    imagine set0 L1=1 gap=1e9 shift=1e9 concordance=1 >imagined.tsv
    for match in both none; do
        null-grid --matrix matrix.tsv --match $match --min-p 1e-4 --save tails.tsv imagined.tsv >tested.tsv
        assert_close tested.tsv <(tsv "set p_L1 p_gap p_shift p_concordance bound" \
            "set0 1e-4 1e-4 1e-4 1e-4 L1,gap,shift,concordance") 1e-9 relative
        null-grid --load tails.tsv imagined.tsv | cmp - tested.tsv
    done
}

@test "a count of a few draws is marked as a bound where no saved tail improves on it" {
    imagine set0 L1=0 gap=0 shift=0 concordance=-1 | null-grid --matrix matrix.tsv --match none --save no-tails.tsv >/dev/null
    fifth=$(column_of L1 no-tails.tsv | LC_ALL=C sort -gr | sed -n 5p)
    try null-grid --load no-tails.tsv <(imagine set0 L1="$fifth" gap=0 shift=0 concordance=-1)
    assert_close <(echo "$output") <(tsv "set p_L1 bound" "set0 0.005994006 L1") 1e-8
}

@test "shards merge into the single run and its saved null, tails and all" {
    awk -F'\t' -v OFS='\t' 'NR > 1 { $4 = 0.6 } 1' scores.tsv >strong.tsv
    for match in both none; do
        test_scores --match $match --min-p 0.01 --threads 1 --save whole-null.tsv strong.tsv >whole.tsv
        for i in 1 2 3 4; do
            test_scores --match $match --min-p 0.01 --shard $i/4 strong.tsv >part$i.tsv
        done
        test_scores --load=part{3,1,4,2}.tsv --threads 2 --save null.tsv strong.tsv | cmp - whole.tsv
        cmp null.tsv whole-null.tsv
        try test_scores --load "$(wc -l part?.tsv | sort -n | awk 'NR == 4 { print $2 }')" --load=part{1,2,3,4}.tsv strong.tsv
        assert_fails 1 repeated
        try test_scores --load "$(wc -l part?.tsv | sort -n | awk 'NR == 3 { print $2 }')" strong.tsv
        assert_fails 1 "load every shard"
    done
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
        column_of p_L1 tested.tsv | awk '{ print; exit $1 < 1.55e-4 || $1 > 1e-3 }'
    done
}
