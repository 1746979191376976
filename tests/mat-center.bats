#!/usr/bin/env bats
load helpers

small_matrix() {
    tsv "gene a b c" "x 1 2 6" "flat 5 5.000000000001 5" "y 3 8 4"
}

@test "rows are centred, and a constant row becomes exact zeros" {
    try mat-center <(small_matrix)
    assert_prints "gene a b c" "x -2 -1 3" "flat 0 0 0" "y -2 3 -1"
    assert_has "$stderr" "3 rows x 3 samples" "1 constant row"
}

@test "column statistics leave the constant row out" {
    try mat-center --by columns <(small_matrix)
    assert_prints "gene a b c" "x -1 -3 1" "flat 0 0 0" "y 1 3 -1"
    try mat-center --by both <(small_matrix)
    assert_prints "gene a b c" "x 0 -2 2" "flat 0 0 0" "y 0 2 -2"
}

@test "rows scale to unit sd at any magnitude, and missing cells stay missing" {
    try mat-center --scale rows <(tsv "gene a b c d" "x 2 NA 4 6" "big 1e200 2e200 3e200 " "tiny 1e-200 2e-200 3e-200 NaN")
    assert_equal "$status" 0
    assert_close <(echo "$output") <(tsv "gene a b c d" "x -1 NA 0 1" "big -1 0 1 NA" "tiny -1 0 1 NA") 1e-12
}

@test "double centring and scaling agree with R" {
    mat-center --by both --scale columns "$EXAMPLE/myoblasts.tsv.gz" >centered.tsv
    assert_close centered.tsv "$EXPECTED/methods/double-centred.tsv" 1e-7
}

@test "a fault late in a long stream leaves nothing in a pipe or a file" {
    { zcat "$EXAMPLE/myoblasts.tsv.gz" && tsv "late 1 2"; } >in.tsv
    try mat-center in.tsv
    assert_fails 1 "line 9327" "'late' has 3 cells"
    run ! bash -c 'mat-center in.tsv >out.tsv'
    [ ! -s out.tsv ]
}

@test "by rows it streams in constant memory" {
    skip_under_sanitizer
    awk 'BEGIN {
        for (j = 1; j <= 100; j++) { head = head "\ts" j; row = row "\t" j % 2 }
        print "gene" head
        for (i = 1; i <= 150000; i++) print "g" i row
    }' >in.tsv
    # The values alone would take 120 MB.
    assert_equal "$(ulimit -v 60000 && mat-center --threads 1 in.tsv | wc -l)" 150001
}
