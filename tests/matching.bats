#!/usr/bin/env bats
# What users are told when ids match badly.
load helpers

# match_against ID... looks for TP53, MYC and EGFR, or $members, among these ids.
match_against() {
    { tsv "gene value" && printf '%s\t1\n' "$@"; } >ids.tsv
    tsv "set d ${members:-TP53 MYC EGFR}" >sets.gmt
    try gmt-filter --universe ids.tsv sets.gmt
}

@test "the summary says how many matched" {
    match_against TP53 MYC KRAS
    assert_prints "set d TP53 MYC"
    assert_has "$stderr" "2 of 3 members matched"
}

@test "letter case is named, and --ignore-case mends it" {
    match_against Tp53 Myc Egfr
    assert_fails 1 "'EGFR'" "'Tp53'" "letter case" "--ignore-case"
    try gmt-filter --ignore-case --universe ids.tsv sets.gmt
    assert_prints "set d Tp53 Myc Egfr"
}

@test "--ignore-case prefers the exact id, and does not choose between two others" {
    try gmt-filter --ignore-case --universe <(tsv gene Myc MYC Abc aBC) <(tsv "set d MYC ABC")
    assert_prints "set d MYC"
}

@test "Ensembl versions are named, and id-map mends them" {
    members=ENSG00000141510 match_against ENSG00000141510.17 ENSG00000136997.21
    assert_fails 1 "Ensembl versions" "id-map"
    try gmt-filter --universe <(id-map -q ids.tsv) sets.gmt
    assert_prints "set d ENSG00000141510"
}

@test "another kind of id is named" {
    match_against ENSG00000141510 ENSG00000136997
    assert_fails 1 "symbols against Ensembl ids" "id-map"
    match_against 7157 4609
    assert_fails 1 "Entrez"
    match_against 1007_s_at 1053_at
    assert_fails 1 "probes"
}

@test "samples in rows are named, and mat-import --transpose mends them" {
    tsv "sample TP53 MYC EGFR" "s1 1 2 3" "s2 4 5 6" >turned.tsv
    tsv "set d TP53 MYC" >sets.gmt
    try gmt-filter --universe turned.tsv sets.gmt
    assert_fails 1 "samples in rows" "mat-import --transpose"
    try gmt-filter --universe <(mat-import -q --transpose turned.tsv) sets.gmt
    assert_prints "set d TP53 MYC"
}

@test "a few matches give a result and a warning" {
    members="C3 TP53 MYC EGFR KRAS" match_against C3 Tp53 Myc Egfr Kras
    assert_prints "set d C3"
    assert_has "$stderr" "warning" "1 of 5" "--ignore-case"
}

@test "dates are pointed out on either side, and not guessed" {
    members="TP53 MARCH1 SEPT2" match_against TP53 1-Mar Sep-02 NKX2-1 HLA-A MT-CO1 AL627309.1
    assert_prints "set d TP53"
    assert_has "$stderr" "2 gene symbols into dates" "'1-Mar', 'Sep-02'"
    members="TP53 2-Sep" match_against TP53 SEPT2
    assert_prints "set d TP53"
    assert_has "$stderr" "sets.gmt: a spreadsheet" "'2-Sep'"
}

@test "a day number is a date among symbols, but not among Entrez ids" {
    match_against TP53 G{1..20} 43525
    assert_has "$stderr" "dates ('43525')"
    members=7157 match_against 7157 {1..20} 43525
    assert_equal "${#stderr_lines[@]}" 1
}

@test "a repeated date is blamed on the spreadsheet" {
    try mat-center <(tsv "gene a b" "1-Mar 1 2" "1-Mar 3 4")
    assert_fails 1 "'1-Mar' is repeated" "spreadsheet"
}
