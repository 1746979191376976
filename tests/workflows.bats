#!/usr/bin/env bats
load helpers
load workflows

example_make() {
    MAKEFLAGS='' make -f "$ROOT/examples/Makefile" -j2 MATRIX=matrix.tsv SETS=sets.gmt SHARDS=3 \
        PC1_SCORE='--max 30' NULL_GRID='--draws 50 --min-p 0.005' "$@"
}

@test "the Makefile gives the single run's results, tails and weights included, and redoes only what changed" {
    prepare_job "$ROOT" "--draws 50 --min-p 0.005"
    design=(SAMPLES=samples.tsv BY=hours CONTRASTS='T24,T0 T72,T0')
    example_make RANKS=ranks.tsv "${design[@]}"
    assert_same_results results
    try example_make RANKS=ranks.tsv "${design[@]}"
    assert_equal "$status:$stderr" 0:

    rm results/roma/{scores.tsv,shards/2/null.tsv}
    try example_make RANKS=ranks.tsv "${design[@]}"
    assert_equal "$(grep -o -- '--shard [^ ]*' <<<"$output")" "--shard 2/3"
    assert_same_results results

    try example_make "${design[@]}" CONTRASTS=T72,T24
    assert_equal "$status $(grep -c -- --shard <<<"$output")" "0 0"
    assert_equal "$(cut -f 2 results/roma/groups.tsv | uniq | xargs)" "contrast T72-T24"
    assert_equal "$(head -n 1 results/md-gsa/ranks.tsv | cut -f 2)" T72_vs_T24
}

@test "the Makefile hands options to single stages, which the later ones follow" {
    prepare_job "$ROOT" "--draws 50"
    tr '[:upper:]' '[:lower:]' <sets.gmt >lower.gmt
    example_make SETS=lower.gmt RANKS=ranks.tsv PC1_SCORE='--max 30 --ignore-case' SHARDS=1 \
        LOGIT_GSA='--test wald --ignore-case' BH_ADJUST='--method by'
    logit-gsa --sets lower.gmt --ignore-case --test wald ranks.tsv | bh-adjust --method by |
        pattern-call | cut -f 1-20 | cmp - <(cut -f 1-20 results/md-gsa/patterns.tsv)
}

@test "Snakemake gives the single run's results" {
    skip_under_sanitizer
    prepare_job "$ROOT" "--draws 50"
    XDG_CACHE_HOME=$PWD snakemake --snakefile "$ROOT/examples/Snakefile" --cores 2 \
        --scheduler greedy --config out="my results" threads=1
    assert_same_results "my results"
}
