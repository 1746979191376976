#!/usr/bin/env bats
load helpers

three_sets() {
    tsv "KEGG_A first A[-1.50] B C[+1] X" "KEGG_B  A B B Y Z" "GO_C third~one Y Z" >sets.gmt
    tsv "gene value" "A 1" "B 2" "C 3" >table.tsv
}

@test "without options it only removes repeats" {
    three_sets
    try gmt-filter sets.gmt
    assert_prints "KEGG_A first A[-1.50] B C[+1] X" "KEGG_B  A B Y Z" "GO_C third~one Y Z"
    assert_has "$stderr" "3 sets in, 3 out"
}

@test "sizes are counted after the intersection, and weights are kept as written" {
    three_sets
    try gmt-filter --universe table.tsv --min 3 --dropped dropped.tsv sets.gmt
    assert_prints "KEGG_A first A[-1.50] B C[+1]"
    assert_equal "$(<dropped.tsv)" "$(tsv "set n reason" "KEGG_B 2 too-small" "GO_C 0 too-small")"
    try gmt-filter --universe table.tsv --max 2 sets.gmt
    assert_prints "KEGG_B  A B"
}

@test "a plain list of ids serves as the universe" {
    three_sets
    try gmt-filter --universe <(tsv Y A) sets.gmt
    assert_prints "KEGG_A first A[-1.50]" "KEGG_B  A Y" "GO_C third~one Y"
}

@test "names are selected and excluded by regular expressions" {
    three_sets
    try gmt-filter --name '^(KEGG|REACTOME)_' --exclude 'A$' sets.gmt
    assert_prints "KEGG_B  A B Y Z"
    try gmt-filter --name '(' sets.gmt
    assert_fails 2 "--name '('"
}

@test "it is an error if no set is left" {
    three_sets
    try gmt-filter --min 5 sets.gmt
    assert_fails 1 "no set is left" "3 too-small"
    try gmt-filter --min 5 --max 4 sets.gmt
    assert_fails 2 "--min 5 is above --max 4"
}
