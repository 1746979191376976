#!/usr/bin/env bats
load helpers

# 60 genes whose statistics are a set effect plus noise. In shuffle k the effect is EFFECTS[k].
shuffles() {
    awk -v effects="$*" 'BEGIN {
        count = split(effects, effect, " ")
        printf "gene\tstat"; for (k = 1; k < count; k++) printf "\tperm%d", k; print ""
        for (i = 1; i <= 60; i++) {
            printf "g%d", i
            for (k = 1; k <= count; k++) printf "\t%g", (i % 12 - 5.5) / 3 + (i <= 12) * effect[k]
            print ""
        }
    }'
}

fit() {
    logit-gsa --sets <(tsv "set - $(echo g{1..12})") --transform none "$@" <(cut -f 1,2 shuffles.tsv)
}

@test "p is the share of shuffles that are as extreme, in either direction, ties included" {
    shuffles 1 0 0.5 -0.5 1 -1 1.5 -2 0.2 0.1 >shuffles.tsv
    assert_equal "$(fit --permuted shuffles.tsv | column_of p_stat)" 0.5
}

@test "beyond every shuffle, p follows an exponential tail in the statistic's power 1.5" {
    local effect z=()
    for effect in 0.5 0.7 2; do
        shuffles "$effect" >shuffles.tsv
        z+=("$(fit --test wald | awk 'NR == 2 { print ($4 / $5) ^ 1.5 }')")
    done
    # The top twentieth all lie at the second effect, and the rest at the first.
    shuffles 2 "$(printf '0.7 %.0s' {1..30})" "$(printf '0.5 %.0s' {1..570})" >shuffles.tsv
    fit --test wald --permuted shuffles.tsv >got.tsv
    awk -v a="${z[0]}" -v b="${z[1]}" -v c="${z[2]}" \
        'BEGIN { print "set\tp_stat\nset\t" 31 / 601 * (1 + (c - a) / (30 * (b - a))) ^ -30 }' >wanted.tsv
    assert_close got.tsv wanted.tsv 0.05 relative
}

@test "shuffles that all tie give no tail to fit" {
    shuffles 2 "$(printf '0.5 %.0s' {1..999})" >shuffles.tsv
    assert_equal "$(fit --permuted shuffles.tsv | column_of p_stat)" 0.001
}

@test "--ignore-case holds for the shuffles' ids too" {
    shuffles 1 0 2 0.5 >shuffles.tsv
    assert_equal "$(fit --ignore-case --permuted <(tr g G <shuffles.tsv) | column_of p_stat)" 0.5
}

@test "shuffles of other statistics, or too few files, are refused" {
    shuffles 1 0 0 >shuffles.tsv
    try fit --permuted <(shuffles 2 0 0)
    assert_fails 1 "line 2" "'g1' has another statistic"
    try fit --permuted <(sed 5d shuffles.tsv)
    assert_fails 1 "'g4' is not in"
    try fit --permuted shuffles.tsv --permuted shuffles.tsv
    assert_fails 2 "once for each"
}
