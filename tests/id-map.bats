#!/usr/bin/env bats
load helpers

E=ENSG0000000000

files() {
    tsv "ensembl symbol" "${E}1 A" "${E}2.5 B" "${E}3 A" "${E}4 C" "${E}4 D" "${E}5 " >map.tsv
    tsv "id x y" "${E}1.7 1 NA" "${E}2 1.50 2" "${E}3 123456789 4" "${E}4 5 6" "${E}5 7 8" >in.tsv
}

@test "a collision asks for a rule" {
    files
    try id-map --map map.tsv in.tsv
    assert_fails 1 "line 4" "${E}3" "${E}1.7" "'A'" "--duplicates"
}

@test "each rule merges as it says, and other rows pass through" {
    files
    try id-map --map map.tsv --duplicates sum --dropped dropped.tsv in.tsv
    assert_prints "id x y" "A 123456790 NA" "B 1.50 2"
    assert_has "$stderr" "5 rows in, 2 out" "4 of 5 ids matched" "ensembl to symbol"
    assert_equal "$(<dropped.tsv)" "$(tsv "id reason" "${E}4 several-names" "${E}5 not-in-map")"
    try id-map --map map.tsv --duplicates mean in.tsv
    assert_prints "id x y" "A 61728395 4" "B 1.50 2"
    try id-map --map map.tsv --duplicates max-mean --several first in.tsv
    assert_prints "id x y" "A 123456789 4" "B 1.50 2" "C 5 6"
    try id-map --map map.tsv --duplicates first --several all --keep-unmapped in.tsv
    assert_prints "id x y" "A 1 NA" "B 1.50 2" "C 5 6" "D 5 6" "${E}5 7 8"
}

@test "without a map, only Ensembl's versions go, and duplicates merge" {
    try id-map --duplicates sum <(tsv "gene n" "AL627309.1 1" "AL627309.3 2" "${E}1.1 3" "${E}1.2_3 4")
    assert_prints "gene n" "AL627309.1 1" "AL627309.3 2" "${E}1 7"
}

@test "max-mean goes by baseMean in a result table, and text is not summed" {
    tsv "gene baseMean stat note" "A 5 90 x" "A 6 -3 y" >in.tsv
    try id-map --duplicates max-mean in.tsv
    assert_prints "gene baseMean stat note" "A 6 -3 y"
    try id-map --duplicates sum in.tsv
    assert_fails 1 "(note)" "max-mean"
}

@test "a map or a list without a header keeps its first line" {
    try id-map --map <(tsv "p1 A" "p2 B~///~C") --several all <(tsv p1 p2)
    assert_prints gene A B C
}

@test "the map's columns are found, or asked for" {
    tsv "entrez probe name" "1 p1 x" >map.tsv
    try id-map --map map.tsv <(tsv "gene n" "p1 2")
    assert_fails 2 "--to"
    try id-map --map map.tsv --to ENTREZ <(tsv "gene n" "p1 2")
    assert_prints "gene n" "1 2"
}

@test "ids that match nothing are explained" {
    files
    try id-map --map map.tsv --from symbol <(tsv "gene n" "a 1")
    assert_fails 1 "'a'" "'A'" "--ignore-case"
    try id-map --map map.tsv <(tsv "sample ${E}1 ${E}2" "s1 1 2")
    assert_fails 1 "mat-import --transpose"
    try id-map --map map.tsv --ignore-case <(tsv "gene n" "b 1")
    assert_prints "gene n" "${E}2 1"
}

@test "sets from a pipe keep their weights, and differing weights ask for a rule" {
    files
    try id-map --map map.tsv <(tsv "s d ${E}1 ${E}3 ${E}4" "t  ${E}2[-1.5]" "u d ${E}5")
    assert_prints "s d A C D" "t  B[-1.5]"
    tsv "s d ${E}1[1] ${E}3[2]" >in.gmt
    try id-map --map map.tsv in.gmt
    assert_fails 1 "'A'" "--duplicates"
    try id-map --map map.tsv --duplicates mean in.gmt
    assert_prints "s d A[1.5]"
}
