#!/usr/bin/env bats
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    gzip -dc "$EXAMPLE/go-process.gmt.gz" | awk 'NR % 20 == 0' >sets.gmt
    head -3000 "$EXAMPLE/ranks.tsv" >ranks.tsv
}

fit() {
    logit-gsa --sets sets.gmt "$@" ranks.tsv | bh-adjust
}

@test "the patterns are those of the filters, with the sets that are new" {
    try md-gsa --ranks - --sets sets.gmt --out out --test wald --alpha 0.2 <ranks.tsv
    assert_prints
    assert_equal "$(cd out && echo *)" "dropped.tsv patterns.tsv report.html run.tsv"
    fit --test wald |
        pattern-call --alpha 0.2 --single <(fit --test wald --columns T24) \
            --single <(fit --test wald --columns T72) |
        set-collapse --sets sets.gmt --universe ranks.tsv | cmp - out/patterns.tsv
    assert_equal "$(column_of new out/patterns.tsv | LC_ALL=C sort -u | xargs)" "NA no yes"
}

@test "a dry run prints a script that gives the same results" {
    sed -i '1s/T24/day 1: "early"/' ranks.tsv
    md-gsa --ranks ranks.tsv --sets sets.gmt --out printed --dry-run >script
    [[ ! -e printed ]]
    bash script
    try md-gsa --ranks ranks.tsv --sets sets.gmt -qoout --no-report
    assert_equal "$status$stderr" 0
    cmp printed/patterns.tsv out/patterns.tsv
}

@test "one measurement works, and three with a covariate are called by the first two" {
    awk -v OFS='\t' '{ print $0, NR == 1 ? "a\tb" : NR % 17 "\t" NR % 29 }' ranks.tsv >four.tsv
    md-gsa --ranks four.tsv --sets sets.gmt --out out --columns T72
    assert_equal "$(column_of pattern out/patterns.tsv | LC_ALL=C sort -u | xargs)" "NS xh xl"
    md-gsa --ranks four.tsv --sets sets.gmt --out out --columns T72,T24,a --covariates b
    assert_has "$(head -1 out/patterns.tsv)" lor_T24:a
    assert_has "$(cat out/run.tsv)" "pattern-call --columns T72,T24 " "--covariates b --columns a"
}

@test "from samples, it ranks the genes and takes p-values from shared shuffles" {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | head -400 >expr.tsv
    cut -f1 expr.tsv | sed 1d | xargs -n 50 | awk -v OFS='\t' '{ $1 = "set" NR OFS "-" OFS $1 } 1' >sets.gmt
    sheet=(--samples "$EXAMPLE/samples.tsv" --by hours)
    md-gsa --matrix <(cat expr.tsv) "${sheet[@]}" --contrast T24,T0 --contrast T72,T0 \
        --sets sets.gmt --permute 20 --seed 3 --out out
    for hours in T24 T72; do
        mat-compare "${sheet[@]}" --contrast $hours,T0 --permute 20 --seed 3 expr.tsv >$hours.tsv
    done
    { tsv "gene T24_vs_T0 T72_vs_T0" && paste <(cut -f1,2 T24.tsv) <(cut -f2 T72.tsv) | sed 1d; } >ranks.tsv
    assert_close out/ranks.tsv ranks.tsv 0
    assert_close out/patterns.tsv <(fit --permuted T24.tsv --permuted T72.tsv) 1e-9

    md-gsa --ranks out/ranks.tsv --sets sets.gmt --out out --no-report
    assert_equal "$(cd out && echo *)" "dropped.tsv patterns.tsv ranks.tsv run.tsv"
    md-gsa --matrix expr.tsv "${sheet[@]}" --contrast T24,T0 --contrast T72,T0 --sets sets.gmt \
        --permute 0 --out plain --no-report
    cmp out/patterns.tsv plain/patterns.tsv
}

@test "what cannot be a measurement is refused" {
    refuses() {
        try md-gsa --sets sets.gmt --out out "${@:2}"
        assert_fails 2 "$1"
    }
    cells=(--matrix "$EXAMPLE/myoblasts.tsv.gz" --samples "$EXAMPLE/samples.tsv" --by hours)
    refuses "--ranks is required"
    refuses "not both" --ranks ranks.tsv "${cells[@]}"
    refuses "--permute needs --matrix" --ranks ranks.tsv --permute 10
    refuses "has 4 groups" "${cells[@]}"
    refuses "give 2 different names" "${cells[@]}" --by hours --contrast T24,T0
    refuses "--by is given 2 times" "${cells[@]}" --by media --contrast a,b --contrast c,d --contrast e,f
    try md-gsa --sets sets.gmt --out out --ranks <(sed '1s/T24/day 1, early/' ranks.tsv)
    assert_fails 1 "'day 1, early' has a comma"
    [[ ! -e out ]]
}
