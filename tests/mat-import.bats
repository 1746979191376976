#!/usr/bin/env bats
load helpers

gct() {
    tsv "#1.2" "${1:-2 3}" "Name Description a b c" "TP53 na 1.50 123456789012 " "7157 a~gene 4 5 6"
}

geo() {
    tsv '!Series_title "A~study"' '' '!Sample_title "one" "two"' \
        '!Sample_geo_accession "GSM1" "GSM2"' \
        '!Sample_characteristics_ch1 "tissue:~liver" "age:~61"' \
        '!Sample_characteristics_ch1 "age:~50" ""' \
        '!series_matrix_table_begin' '"ID_REF" "GSM1" "GSM2"' "$@"
}

classes_from() {
    printf '%b' "$1" >in.cls
    try mat-import --cls in.cls --sheet sheet.tsv "${@:2}" <(gct)
    [[ $status != 0 ]] || output=$(tail -n +2 sheet.tsv | cut -f2 | xargs)
}

@test "GCT 1.2 loses its descriptions and keeps every digit" {
    try mat-import <(gct | sed 's/$/\r/' | gzip)
    assert_prints "gene a b c" "TP53 1.50 123456789012 NA" "7157 4 5 6"
    assert_has "$stderr" "GCT" "2 rows x 3 samples" "Description"
}

@test "GCT 1.3 gives a sheet, which follows --drop, and --id takes other ids" {
    tsv "#1.3" "1 3 2 2" "id symbol rank a b c" "type na na x y z" "dose na na 1 2 -666" \
        "p1 TP53 7 1 2 3" >in.gct
    try mat-import --id symbol --drop b --sheet sheet.tsv in.gct
    assert_prints "gene a c" "TP53 1 3"
    assert_equal "$(<sheet.tsv)" "$(tsv "sample type dose" "a x 1" "c z NA")"
}

@test "GCT's declared dimensions must be true and sane" {
    try mat-import <(gct "3 3")
    assert_fails 1 "2 rows, but 3 are declared"
    try mat-import <(gct "2 4")
    assert_fails 1 "4 samples are declared"
    try mat-import <(gct "1000000000000 3")
    assert_fails 1 "line 2" "limit"
}

@test "GEO's characteristics are sorted into columns by their keys" {
    try mat-import --sheet sheet.tsv <(geo '"1007_s_at" 1.5 null' '!series_matrix_table_end')
    assert_prints "gene GSM1 GSM2" "1007_s_at 1.5 NA"
    assert_equal "$(<sheet.tsv)" "$(tsv "sample title tissue age" "GSM1 one liver 50" "GSM2 two NA 61")"
}

@test "a line break or a quote within a GEO label spoils no other label" {
    geo '"p" 1 2' '!series_matrix_table_end' | sed 's/liver"/liver\r"/; s/"one"/"a 5" dish"/' >in.txt
    mat-import --sheet sheet.tsv in.txt
    assert_equal "$(<sheet.tsv)" "$(tsv "sample title tissue age" 'GSM1 a~5"~dish liver 50' "GSM2 two NA 61")"
}

@test "a GEO file that is cut off, or has no values, says so" {
    try mat-import --sheet sheet.tsv <(geo '"1007_s_at" 1.5 2')
    assert_fails 1 "cut off"
    [[ ! -e sheet.tsv ]]
    try mat-import <(geo '!series_matrix_table_end')
    assert_fails 1 "supplementary"
}

@test "featureCounts loses its annotation, and BAM paths are shortened while they stay distinct" {
    counts() {
        tsv "#~Program:featureCounts" "Geneid Chr Start End Strand Length gene_name $1" \
            "g1 1;1 5;9 7;20 +;+ 14 TP53 3 4" "g2 1 30 40 - 11 MYC 0 9"
    }
    try mat-import <(counts "/x/a.sorted.bam y/b_Aligned.sortedByCoord.out.bam")
    assert_prints "gene a b" "g1 3 4" "g2 0 9"
    try mat-import <(counts "x/s1/hits.bam x/s2/hits.bam")
    assert_prints "gene s1 s2" "g1 3 4" "g2 0 9"
    try mat-import <(counts "level a.bam")
    assert_prints "gene a" "g1 4" "g2 9"
}

@test "a sample is not taken for annotation because of its name or a bad cell" {
    try mat-import <(tsv "gene start mid end" "x 1 2 3")
    assert_prints "gene start mid end" "x 1 2 3"
    try mat-import <(tsv "gene WT gene_KO" "x 1 2")
    assert_prints "gene WT gene_KO" "x 1 2"
    try mat-import <(tsv "gene a b" "x n.d. 2" "y 1 2")
    assert_fails 1 "line 2" "'n.d.'"
}

@test "ids that are not first are asked for" {
    tsv "a b symbol" "15 2 TP53" >in.tsv
    try mat-import in.tsv
    assert_fails 1 "'symbol'" "--id"
    try mat-import --id symbol in.tsv
    assert_prints "gene a b" "TP53 15 2"
    try mat-import --id symbol <(tsv "gene symbol a" "7157 TP53 2")
    assert_prints "gene a" "TP53 2"
}

@test "a transposed table's text becomes the sheet, and turning twice changes nothing" {
    try mat-import --transpose --sheet sheet.tsv <(tsv "id group SET END" "a x 1 2" "b y 3 NA")
    assert_prints "gene a b" "SET 1 3" "END 2 NA"
    assert_equal "$(<sheet.tsv)" "$(tsv "sample group" "a x" "b y")"
    mat-import --transpose "$EXAMPLE/ranks.tsv" | mat-import --transpose | cmp - "$EXAMPLE/ranks.tsv"
}

@test "CLS labels may be names, numbers or a numeric profile" {
    classes_from '3 2 1\r\n# wt ko\r\nko wt ko\r\n'
    assert_equal "$output" "ko wt ko"
    classes_from '3 2 1\n# WT KO\nko wt Ko\n'
    assert_equal "$output" "KO WT KO"
    classes_from '3 2 1\n#wt\tko\n0 0 1\n'
    assert_equal "$output" "wt wt ko"
    classes_from '#numeric\n#dose\n0 0.5 2\n'
    assert_equal "$output" "0 0.5 2"
}

@test "CLS labels take the place of the input's own of the same name" {
    printf '2 2 1\n# wt ko\n0 1\n' >in.cls
    mat-import --transpose --cls in.cls --sheet sheet.tsv <(tsv "id class A" "a x 1" "b y 2")
    assert_equal "$(<sheet.tsv)" "$(tsv "sample class" "a wt" "b ko")"
}

@test "CLS that is ambiguous or does not fit is refused" {
    classes_from '3 2 1\n# wt ko\n1 0 0\n'
    assert_fails 1 "--cls-order"
    classes_from '3 2 1\n# wt ko\n1 0 0\n' --cls-order number
    assert_equal "$output" "ko wt wt"
    classes_from '3 2 1\n# wt ko\n1 0 0\n' --cls-order appearance
    assert_equal "$output" "wt ko ko"
    classes_from '3 2 1\n# wt ko\n0 1\n'
    assert_fails 1 "2 labels" "3 samples"
}
