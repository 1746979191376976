#!/usr/bin/env bats
load helpers

five_tests() {
    tsv "set p" "a 0.04" "b 0.01" "c NA" "d 0.03" "e 0.9" "f 0.01" >in.tsv
}

# Worked by hand for the five p-values above. The harmonic sum of 5 is 137/60.
@test "each method gives its closed form, and NA is not counted" {
    five_tests
    assert_equal "$(bh-adjust in.tsv | column_of q | xargs)" "0.05 0.025 NA 0.05 0.9 0.025"
    assert_equal "$(bh-adjust --method by --digits 4 in.tsv | column_of q | xargs)" \
        "0.1142 0.05708 NA 0.1142 1 0.05708"
    assert_equal "$(bh-adjust --method holm in.tsv | column_of q | xargs)" \
        "0.09 0.05 NA 0.09 0.9 0.05"
    assert_equal "$(bh-adjust --method bonferroni in.tsv | column_of q | xargs)" \
        "0.2 0.05 NA 0.15 1 0.05"
}

@test "every p_ column is adjusted on its own, and the summary says which" {
    try bh-adjust <(tsv "set p_x pattern p_x:y" "a 0.01 k 0.5" "b 0.5 l 0.2")
    assert_prints "set p_x pattern p_x:y q_x q_x:y" "a 0.01 k 0.5 0.02 0.5" "b 0.5 l 0.2 0.5 0.4"
    assert_has "$stderr" "2 rows" "q_x from p_x" "q_x:y from p_x:y"
}

@test "p-values that are adjusted already are left alone" {
    try bh-adjust <(tsv "gene p_val p_val_adj p_FDR lor_adj p_adj" "a 0.01 1 1 1 0.5" "b 0.5 1 1 1 0.5")
    assert_equal "${lines[0]}" "$(tsv "gene p_val p_val_adj p_FDR lor_adj p_adj q_val q_adj")"
    assert_has "$stderr" "p_val_adj is adjusted already"
    try bh-adjust <(tsv "gene p_adjusted" "a 0.01")
    assert_fails 1 "raw p-values"
}

@test "other columns pass byte for byte, and description stays last" {
    try bh-adjust <(tsv 'set n p description' '007 1.50 1e-2 "a"~5"~disk~' '"b" #N/A 0.50 ')
    assert_prints 'set n p q description' '007 1.50 1e-2 0.02 "a"~5"~disk~' '"b" #N/A 0.50 0.5 '
}

@test "--columns finds a name in another letter case" {
    try bh-adjust --columns pvalue <(tsv "gene PValue" "a 0.25")
    assert_prints "gene PValue q_PValue" "a 0.25 0.25"
}

@test "q is never printed below 1e-300" {
    try bh-adjust <(tsv "set p" "a 0" "b 1e-320")
    assert_prints "set p q" "a 0 1e-300" "b 1e-320 1e-300"
}

@test "a header alone passes through" {
    try bh-adjust <(tsv "set p description")
    assert_prints "set p q description"
}

@test "a q column is overwritten only when asked" {
    tsv "set q p" "a mine 0.5" >in.tsv
    try bh-adjust in.tsv
    assert_fails 1 "already has a column 'q'" "--replace"
    try bh-adjust --replace in.tsv
    assert_prints "set p q" "a 0.5 0.5"
}

@test "two columns are not given one name" {
    for header in "set p p" "set p P"; do
        try bh-adjust <(tsv "$header" "a 0.1 0.2")
        assert_fails 1 "column 3" "'q'"
    done
    try bh-adjust --columns x,p_x <(tsv "set x p_x" "a 0.1 0.2")
    assert_fails 1 "'q_x'"
}

@test "what is not a p-value is refused with its place" {
    try bh-adjust <(tsv "set p" "a 0.1" "b 1.5")
    assert_fails 1 "line 3, column 2 (p)" "'1.5' is not a probability"
    try bh-adjust <(tsv "set p" "a 0.1" "b <0.001")
    assert_fails 1 "line 3, column 2 (p)" "'<0.001' is not a number"
    try bh-adjust <(tsv "set pvalue" "a 0.1")
    assert_fails 1 "no column 'p' among set, pvalue" "--columns"
}

@test "a sparse matrix is not taken for a table" {
    try bh-adjust <(tsv "sparse:gene p" "a 1:0.5")
    assert_fails 1 "sparse matrix" "mat-import --to dense"
}
