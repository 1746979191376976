#!/usr/bin/env bats
load helpers

# term ID NAMESPACE LINE...
term() {
    printf '%s\n' "" "[Term]" "id: $1" "name: term $1 {source=\"x\"} ! remark" "namespace: $2" "${@:3}"
}

# Each argument is "GENE QUALIFIER TERM EVIDENCE ASPECT".
annotations() {
    echo '!gaf-version: 2.2'
    printf '%s\n' "$@" |
        awk -v OFS='\t' '{ print "DB", "P" $1, $1, $2, $3, "REF", $4, "", $5, "", "", "protein" }'
}

small_go() {
    local P=biological_process
    {
        term GO:1 $P
        term GO:2 $P "is_a: GO:1 ! root" "alt_id: GO:20"
        term GO:3 $P "relationship: part_of GO:2 {x=1}" "is_a: GO:1"
        term GO:4 $P "relationship: regulates GO:2" "relationship: has_part GO:3" "is_a: GO:1"
        term GO:5 $P "is_obsolete: true" "replaced_by: GO:4"
        term GO:6 $P "is_obsolete: true" "consider: GO:1"
        term GO:7 molecular_function "relationship: part_of GO:1"
        printf '%s\n' "[Typedef]" "id: part_of" "is_a: overlaps"
    } >go.obo
    annotations "C involved_in GO:3 IDA P" "B involved_in GO:20 IEA P" "A involved_in GO:5 IMP P" \
        "N NOT|involved_in GO:3 IDA P" "O involved_in GO:6 IDA P" "F enables GO:7 IDA F" \
        "C involved_in GO:2 IEA P" "U involved_in GO:99 IDA P" | gzip >go.gaf.gz
}

from_go() {
    try gmt-build --gaf go.gaf.gz --obo go.obo "$@"
}

@test "annotations rise through is_a and part_of, and follow alt_id and replaced_by" {
    small_go && from_go
    assert_prints "GO:1 term~GO:1 A B C" "GO:2 term~GO:2 B C" "GO:3 term~GO:3 C" \
        "GO:4 term~GO:4 A" "GO:7 term~GO:7 F"
    assert_has "$stderr" "8 annotations in" "1 with NOT" "1 to obsolete" "warning" "GO:99"
}

@test "aspect and evidence select annotations" {
    small_go && from_go --aspect MF --id accession
    assert_prints "GO:7 term~GO:7 PF"
    from_go --aspect process --exclude-evidence iea,IMP
    assert_prints "GO:1 term~GO:1 C" "GO:2 term~GO:2 C" "GO:3 term~GO:3 C"
    from_go --evidence IMP
    assert_prints "GO:1 term~GO:1 A" "GO:4 term~GO:4 A"
    from_go --evidence IAE
    assert_fails 2 "'IAE'"
}

@test "cyclic and absurdly deep ontologies, and swapped files, are refused" {
    small_go
    try gmt-build --gaf go.obo --obo go.obo
    assert_fails 1 "line 2" "not GAF"
    try gmt-build --gaf go.obo --obo go.gaf.gz
    assert_fails 1 "no [Term]"
    term GO:1 biological_process "is_a: GO:3" >>go.obo && from_go
    assert_fails 1 "its own ancestor"
    seq 5000 | awk '{ print "[Term]\nid: T:" $1; if (NR > 1) print "is_a: T:" $1 - 1 }' >go.obo
    from_go
    assert_fails 1 "1000 levels"
}

@test "a long table gives weighted sets, by usual names, by position or by --columns" {
    try gmt-build --pairs <(printf '%s\n' source,target,mor T,A,1 U,A,0.5 T,B,-1 T,A,1 T,C,0)
    assert_prints "T  A[1] B[-1]" "U  A[0.5]"
    try gmt-build --pairs <(tsv "T A" "U B" "T B")
    assert_prints "T  A B" "U  B"
    try gmt-build --pairs <(tsv "a b c" "A T -2") --columns b,1,c
    assert_prints "T  A[-2]"
    try gmt-build --pairs <(tsv \
        "source target source_genesymbol target_genesymbol is_stimulation is_inhibition" \
        "P1 P2 T A True False" "P1 P3 T B False True")
    assert_prints "T  A[1] B[-1]"
}

@test "a pair with two weights asks for a rule, and unknown columns for names" {
    tsv "set gene weight" "T A 1" "T A 2" >in.tsv
    try gmt-build --pairs in.tsv
    assert_fails 1 "'A'" "'T'" "--duplicates"
    try gmt-build --pairs in.tsv --duplicates mean
    assert_prints "T  A[1.5]"
    try gmt-build --pairs <(tsv "a b c" "A T -2")
    assert_fails 1 "--columns"
}

@test "up and down halves become one signed set" {
    try gmt-build --up-down <(tsv "X_DN down C B" "LONE_UP d A" "SETUP d B" "X_UP up A B")
    assert_prints "X up C[-1] A[1]" "LONE_UP d A" "SETUP d B"
    assert_has "$stderr" "1 pair merged" "1 gene listed as both"
    try gmt-build --up-down <(tsv "X_UP d A" "X_DN d B" "X d C")
    assert_fails 1 "another set"
}

@test "exactly one source is needed" {
    try gmt-build --gaf a
    assert_fails 2 "--obo"
    try gmt-build --pairs a --up-down b
    assert_fails 2 "one source"
}
