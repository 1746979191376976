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
    fit --test wald | pattern-call --alpha 0.2 --new | set-collapse --sets sets.gmt --universe ranks.tsv |
        cmp - out/patterns.tsv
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

@test "one measurement works, and so do three with a covariate" {
    awk -v OFS='\t' '{ print $0, NR == 1 ? "a\tb" : NR % 17 "\t" NR % 29 }' ranks.tsv >four.tsv
    md-gsa --ranks four.tsv --sets sets.gmt --out out --columns T72
    assert_equal "$(column_of pattern out/patterns.tsv | LC_ALL=C sort -u | xargs)" "NS xh xl"
    md-gsa --ranks four.tsv --sets sets.gmt --out out --columns T72,T24,a --covariates b
    assert_has "$(head -1 out/patterns.tsv)" lor_T24:a pattern_T72:a pattern_T24:a
}

few_genes() {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | head -400 >expr.tsv
    cut -f1 expr.tsv | sed 1d | xargs -n 50 | awk -v OFS='\t' '{ $1 = "set" NR OFS "-" OFS $1 } 1' >sets.gmt
    sheet=(--samples "$EXAMPLE/samples.tsv" --by hours)
}

@test "from samples, it allows for the noise of every contrast, with its own ranks or another's" {
    few_genes
    contrasts=(--contrast "T24,T0" --contrast "T72,T0")
    md-gsa --matrix expr.tsv "${sheet[@]}" "${contrasts[@]}" --sets sets.gmt --out out --no-report
    for hours in T24 T72; do
        mat-compare "${sheet[@]}" --contrast $hours,T0 --noise $hours.noise --skip-constant expr.tsv >$hours.tsv
    done
    rank-join %=T24.tsv %=T72.tsv | tee ranks.tsv | cmp - out/ranks.tsv
    assert_close out/patterns.tsv <(fit --noise T24.noise --noise T72.noise) 1e-5
    cut -f 1-3 ranks.tsv | sed '1s/.*/id\tearly\tlate/' >other.tsv
    md-gsa --matrix expr.tsv "${sheet[@]}" "${contrasts[@]}" --ranks other.tsv --sets sets.gmt -o other --no-report
    assert_equal "$(column_of p_late other/patterns.tsv)" "$(column_of p_T72_vs_T0 out/patterns.tsv)"
    md-gsa --matrix expr.tsv "${sheet[@]}" --each --sets sets.gmt --out each --no-report
    assert_has "$(head -1 each/patterns.tsv)" pattern_T48_vs_rest:T72_vs_rest
}

@test "a measurement's name has both sides, after its matrix's if there are several" {
    few_genes
    sed 's/GM/treated/; s/DM/control/' "$EXAMPLE/samples.tsv" >sheet.tsv
    awk -v OFS='\t' 'NR > 1 { $(2 + NR % 90) += 3 } 1' expr.tsv >protein.tsv
    md-gsa --matrix expr.tsv --matrix protein.tsv --samples sheet.tsv --by media --sets sets.gmt -o out --no-report
    assert_has "$(head -1 out/patterns.tsv)" lor_expr_treated_vs_control:protein_treated_vs_control
}

@test "with --permute, it takes p-values from shared shuffles" {
    few_genes
    md-gsa --matrix <(cat expr.tsv) "${sheet[@]}" --contrast T24,T0 --contrast T72,T0 \
        --sets sets.gmt --permute 20 --seed 3 --out out
    for hours in T24 T72; do
        mat-compare "${sheet[@]}" --contrast $hours,T0 --permute 20 --seed 3 expr.tsv >$hours.tsv
    done
    { tsv "gene T24_vs_T0 T72_vs_T0" && paste <(cut -f1,2 T24.tsv) <(cut -f2 T72.tsv) | sed 1d; } >ranks.tsv
    assert_close out/ranks.tsv ranks.tsv 0
    assert_close out/patterns.tsv <(fit --permuted T24.tsv --permuted T72.tsv) 1e-9

    md-gsa --ranks out/ranks.tsv --correlation 0 --sets sets.gmt --out out --no-report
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
    refuses "cannot shuffle --ranks" --ranks ranks.tsv "${cells[@]}" --permute 10
    refuses "--permute needs --matrix" --ranks ranks.tsv --permute 10
    refuses "has 4 groups" "${cells[@]}"
    refuses "give 2 different names" "${cells[@]}" --by hours --contrast T24,T0
    refuses "--by is given 2 times" "${cells[@]}" --by media --contrast a,b --contrast c,d --contrast e,f
    [[ ! -e out ]]
}
