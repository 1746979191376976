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

# The true p is 2e-4, and no shuffle of the 999 is as large.
@test "beyond every shuffle, p is near that of a known tail, and errs high" {
    for tail in weibull normal; do
        shuffles "$(column_of $tail "$EXPECTED/logit-permuted.tsv" | xargs)" >shuffles.tsv
        fit --permuted shuffles.tsv | column_of p_stat >$tail
    done
    paste weibull normal | awk '{ print; exit !($1 > 2e-4 && $1 < 4e-4 && $2 > 2e-4 && $2 < 7e-4) }'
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
