#!/usr/bin/env bats
load helpers

CASES=$EXPECTED/groups
SHEET=(--samples "$CASES/samples.tsv")
INTERACTION='(ko:drug-ko:none)-(wt:drug-wt:none)'

compare() {
    set-compare --sets "$CASES/sets.gmt" "${SHEET[@]}" "$@" "${MATRIX:-$CASES/matrix.tsv}"
}

# agrees CASE OPTION...
agrees() {
    compare "${@:2}" >got.tsv
    assert_close got.tsv "$CASES/$1.tsv" 1e-3 relative
}

# Ten cells for each sample, which scatter about it in opposite pairs.
make_cells() {
    awk -v OFS='\t' '{
        printf "%s", $1
        for (i = 2; i <= NF; i++)
            for (c = 0; c < 10; c++)
                printf "\t%s", NR == 1 ? $i "c" c : $i + (c % 2 - 0.5) * ((NR * i + int(c / 2)) % 7) / 5
        print "" }' "$CASES/matrix.tsv" >cells.tsv
    awk -v OFS='\t' 'NR == 1 { print "cell", $2, $3, "donor_id" }
        NR > 1 { for (c = 0; c < 10; c++) print $1 "c" c, $2, $3, $4 }' "$CASES/samples.tsv" >sheet.tsv
    MATRIX=cells.tsv SHEET=(--samples sheet.tsv)
}

@test "pairs, trends, several groups and missing cells agree with R" {
    agrees paired --by treatment --adjust mouse
    agrees trend --by dose --unit none
    agrees any --by genotype:treatment --unit none
    awk -v OFS='\t' 'NR > 1 && NR % 3 == 1 { $((NR - 1) / 3 % 24 + 2) = "NA" } 1' "$CASES/matrix.tsv" >gaps.tsv
    MATRIX=gaps.tsv agrees gaps --by treatment --adjust genotype
    awk -v OFS='\t' 'NR == 2 || NR == 3 { for (i = 2; i <= NF; i += 2) $i = "NA" } 1' gaps.tsv >absent.tsv
    MATRIX=absent.tsv try compare --by treatment
    assert_has "$stderr" "2 genes have too many missing cells for drug-none"
    assert_equal "$(column_of n <<<"$output" | xargs)" "28 30 30 30 30 30 12"
}

@test "repeated measures are tested within their units where they can be, and else between them" {
    agrees interaction --by genotype:treatment --contrast "$INTERACTION"
    agrees between --by genotype:treatment --contrast '(ko:drug + ko:none)/2 - 0.5*(wt:drug + wt:none)'
    agrees between --by genotype --unit mouse
    for case in "interaction $INTERACTION" "between (ko:drug+ko:none-wt:drug-wt:none)/2"; do
        mat-compare "${SHEET[@]}" --by genotype:treatment --contrast "${case#* }" "$CASES/matrix.tsv" >got.tsv
        assert_close got.tsv "$CASES/genes-${case%% *}.tsv" 1e-6
    done
}

@test "each set gets its direction, its leading genes, and the means of pc1-score's level" {
    compare --by treatment --adjust mouse >got.tsv
    assert_equal "$(head -1 got.tsv)" "$(tsv "set contrast n mean_none mean_drug effect direction stat z_change p_direction p_change p leading description")"
    assert_equal "$(grep -E '^(up|mixed|signed|random)' got.tsv | cut -f2,7 | xargs)" \
        "drug-none up drug-none mixed drug-none up drug-none none"
    mat-compare "${SHEET[@]}" --by treatment --adjust mouse "$CASES/matrix.tsv" >genes.tsv
    assert_equal "$(column_of leading got.tsv | head -1)" \
        "$(sed -n 2,31p genes.tsv | sort -k5,5gr | head -10 | cut -f1 | paste -sd,)"
    pc1-score --sets "$CASES/sets.gmt" --level level.tsv --activity activity.tsv "$CASES/matrix.tsv" >/dev/null
    assert_close got.tsv <(mat-compare "${SHEET[@]}" --by treatment --adjust mouse level.tsv | cut -f1-4) 1e-6
    compare --by treatment --unit none --activity activity.tsv --test wilcoxon >both.tsv
    assert_equal "$(column_of p_activity both.tsv)" \
        "$(mat-compare "${SHEET[@]}" --by treatment --test wilcoxon activity.tsv | column_of p)"
}

@test "several contrasts give what each gives alone, on any number of threads" {
    options=(--by genotype:treatment --unit none)
    compare "${options[@]}" --each --contrast ko:drug,wt:drug -t2 >all.tsv
    assert_equal "$(column_of contrast all.tsv | uniq | xargs)" \
        "ko:drug-wt:drug wt:none-rest wt:drug-rest ko:none-rest ko:drug-rest"
    compare "${options[@]}" --contrast ko:drug,wt:drug -t1 | cmp - <(head -8 all.tsv)
    assert_close <(sed 2,29d all.tsv) \
        <(compare "${options[@]}" --contrast 'ko:drug-(ko:none+wt:none+wt:drug)/3' | cut -f1,3-) 1e-5
}

@test "cells count as their donors, unasked, in the dense and the sparse form" {
    make_cells
    agrees paired --by treatment
    agrees between --by genotype
    try compare --by treatment
    assert_has "$stderr" "drug (n = 12) minus none (n = 12) within donor_id" "--unit none"
    try compare --by treatment --unit none
    assert_has "$stderr" "drug (n = 120)"
    awk -v OFS='\t' '{ print $1, NR == 1 ? "donor_id\tpseudotime" : $2 OFS NR / 7 }' sheet.tsv >time.tsv
    try mat-compare --samples time.tsv --by pseudotime cells.tsv
    assert_has "$stderr" "warning: 'pseudotime' varies within each 'donor_id'"
    mat-import --to sparse cells.tsv >sparse.tsv
    MATRIX=sparse.tsv agrees paired --by treatment
}

@test "a mix of cell types that differs between the samples is adjusted for before they are averaged" {
    make_cells
    awk -v OFS='\t' '{ print $0, NR == 1 ? "type" : (NR - 2) % 10 < ($3 == "drug" ? 2 : 8) ? "B" : "T" }' \
        sheet.tsv >typed.tsv
    awk 'NR == FNR { b[FNR] = $5 == "B"; next } FNR == 1 { print; next }
        { printf "%s", $1; for (i = 2; i <= NF; i++) printf "\t%s", $i + b[i] * (FNR % 5); print "" }' \
        typed.tsv cells.tsv >typed-cells.tsv
    mat-compare --samples typed.tsv --by treatment --adjust type typed-cells.tsv >got.tsv
    assert_close got.tsv <(mat-compare --samples "$CASES/samples.tsv" --by treatment --adjust mouse \
        "$CASES/matrix.tsv" | cut -f1,4-6) 1e-5
}

@test "cells that are nested in an unknown column, or in one sample for each group, stop the run" {
    make_cells
    sed -i 1s/donor_id/tag/ sheet.tsv
    try compare --by genotype
    assert_fails 1 "nested in column 'tag'" "--unit tag" "--unit none"
    awk -v OFS='\t' '{ $4 = NR == 1 ? "orig.ident" : $2 } 1' sheet.tsv >one.tsv
    mv one.tsv sheet.tsv
    try compare --by genotype
    assert_fails 1 "with 'orig.ident' as the replicate" "--unit none"
}

@test "centring within batches spends its degrees of freedom, and may not erase the contrast" {
    mat-center "${SHEET[@]}" --within mouse "$CASES/matrix.tsv" >centred.tsv
    mat-compare "${SHEET[@]}" --by treatment --within mouse "$CASES/matrix.tsv" | cut -f1,4-6 >wanted.tsv
    try mat-compare "${SHEET[@]}" --by treatment -o got.tsv centred.tsv
    assert_has "$stderr" "centred within 'mouse'" "mouse (12 levels)"
    assert_close got.tsv wanted.tsv 1e-5
    MATRIX=centred.tsv try compare --by genotype --unit none
    assert_fails 1 "would erase ko-wt"
    try compare --by genotype --within genotype
    assert_fails 1 "would erase ko-wt"
    make_cells
    awk -v OFS='\t' '{ print $0, NR == 1 ? "well" : $4 NR % 2 }' sheet.tsv >wells.tsv && mv wells.tsv sheet.tsv
    for column in donor_id well; do
        try compare --by genotype --within $column
        assert_fails 1 "that of '$column', which would erase"
    done
}

# logit-gsa keeps all the samples apart, and its likelihood ratio is near the score test here.
@test "thousands of samples, summed in clusters, give nearly the same test" {
    awk 'function draw() { return (seed = (seed * 16807 + 1) % 2147483647) / 2147483647 }
        BEGIN {
            print "cell,arm" >"sheet.csv"
            for (i = 0; i < 5000; i++) { printf "%s\tc%d", i ? "" : "gene", i; print "c" i ",a" i % 2 >"sheet.csv" }
            for (g = 0; g < 80; g++) {
                printf "\ng%d", g
                for (i = 0; i < 5000; i++) printf "\t%.2f", 4 + draw() + (shared[i] = g % 10 ? shared[i] : draw() / 2)
            }
            print "" }' >many.tsv
    tsv "one - $(echo g{0..9})" "two - $(echo g{10..19})" >sets.gmt
    mat-compare --samples sheet.csv --by arm --noise noise.tsv many.tsv | rank-join direction=- >ranks.tsv
    assert_close <(set-compare --sets sets.gmt --samples sheet.csv --by arm many.tsv) \
        <(logit-gsa --sets sets.gmt --noise noise.tsv ranks.tsv | cut -f1,6) 0.03
}

@test "arithmetic that is no contrast is refused" {
    for text in 'drug-' '(drug-none' 'drug-none/0' 'drug-drug' 'drug*none' "$(printf '(%.0s' {1..99})"; do
        try compare --by treatment --contrast "$text"
        assert_fails 1 "does not name two groups"
    done
    try compare --by treatment --contrast drug+none
    assert_fails 2 "add up to 2"
    try compare --by treatment --contrast drug,none --contrast drug-none
    assert_fails 2 "twice"
}

@test "logit-gsa's tests, from the samples' noise or from standard errors, agree with R" {
    mat-compare "${SHEET[@]}" --by treatment --adjust mouse --noise got.tsv "$CASES/matrix.tsv" >/dev/null
    assert_close got.tsv "$CASES/noise.tsv" 1e-5
    mat-compare "${SHEET[@]}" --by genotype:treatment --contrast wt:drug,wt:none --contrast ko:drug,ko:none \
        --noise noise.tsv "$CASES/matrix.tsv" | rank-join %=- | sed -E '1s/_drug_vs_.._none//g' >ranks.tsv
    fit() { logit-gsa --sets "$CASES/sets.gmt" "$@" ranks.tsv; }
    assert_close <(fit --noise noise.tsv) "$CASES/logit-samples.tsv" 1e-3 relative
    mat-compare "${SHEET[@]}" --by genotype:treatment --contrast wt:drug,wt:none --contrast ko:drug,ko:none \
        --noise noise.bin "$CASES/matrix.tsv" >/dev/null
    assert_close <(fit --noise noise.bin) "$CASES/logit-samples.tsv" 1e-3 relative
    for i in 1 2; do fit --noise noise.bin --shard $i/2 >part$i.tsv; done
    shard-merge part1.tsv part2.tsv | cmp - <(fit --noise noise.bin)
    head -c -1 noise.bin >short.bin
    try fit --noise short.bin
    assert_fails 1 "short.bin: it is cut off"
    cp noise.tsv text.bin
    try fit --noise text.bin
    assert_fails 1 "is not the binary noise"
    assert_close <(fit) "$CASES/logit-errors.tsv" 1e-3 relative
    fit --correlation 0 | cmp - <(cut -f1-3 ranks.tsv | logit-gsa --sets "$CASES/sets.gmt")
    try fit --noise noise.tsv --noise got.tsv
    assert_fails 2 "3 contrasts for 2 measurements"
    try fit --noise "$CASES/matrix.tsv"
    assert_fails 1 "mat-compare --noise"
    try fit --noise <(sed 's/^g/G/' noise.tsv)
    assert_fails 1 "only 0 of 300 genes"
}

@test "meaningless labels seldom give a call, even in three pairs" {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | cut -f1-25 >cells.tsv
    gmt-filter --universe cells.tsv --min 100 --max 200 "$EXAMPLE/go-process.gmt.gz" >sets.gmt
    read -ra cells < <(head -1 cells.tsv)
    for run in {0..9}; do
        { tsv "sample arm pair" && for i in {0..5}; do
            tsv "${cells[1 + (run * 7 + i * 5) % 24]} arm$((i % 2)) p$((i / 2))"
        done; } >sheet.tsv
        set-compare --sets sets.gmt --samples sheet.tsv --by arm --adjust pair cells.tsv 2>/dev/null |
            bh-adjust -q | column_of q | sort -g | sed -n 1p
    done >least
    (($(awk '$1 >= 0.05' least | wc -l) >= 8))
}
