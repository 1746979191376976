#!/usr/bin/env bats
load helpers
load workflows

example_make() {
    MAKEFLAGS='' make -f "$ROOT/examples/Makefile" -j2 MATRIX=matrix.tsv RANKS=ranks.tsv \
        SETS=sets.gmt SHARDS=3 PC1_SCORE='--max 30' NULL_GRID='--draws 50 --min-p 0.005' "$@"
}

@test "the Makefile gives the single run's results, tails and weights included, and redoes only what changed" {
    prepare_job "$ROOT" "--draws 50 --min-p 0.005"
    example_make
    assert_same_results results
    try example_make
    assert_equal "$status:$stderr" 0:

    rm results/md-gsa/{patterns.tsv,fits.tsv,shards/fits.2.tsv}
    try example_make
    assert_equal "$(grep -o -- '--shard [^ ]*' <<<"$output")" "--shard 2/3"
    assert_same_results results

    example_make md-gsa LOGIT_GSA='--test wald' SHARDS=2
    logit-gsa --sets sets.gmt --test wald ranks.tsv | cmp - results/md-gsa/fits.tsv
}

@test "Snakemake gives the single run's results" {
    skip_under_sanitizer
    prepare_job "$ROOT" "--draws 50"
    XDG_CACHE_HOME=$PWD snakemake --snakefile "$ROOT/examples/Snakefile" --cores 2 \
        --scheduler greedy --config out="my results" threads=1
    assert_same_results "my results"
}
