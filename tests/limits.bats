#!/usr/bin/env bats
# Past the limits of gsatools(7), a refusal is quick and clear. Up to them, nothing is slow.
load helpers
load commands

setup() {
    skip_under_sanitizer
    cd "$BATS_TEST_TMPDIR" || return
    tsv "gene a b c" "A 1 2 4" "B 3 1 2" >matrix.tsv
    printf '[Term]\nid: GO:1\n' >go.obo
}

# bounded COMMAND... is `try` in 1 GiB. The limit on time is of CPU, which a busy machine keeps to.
bounded() {
    try timeout 100 bash -c 'ulimit -v 1048576 -t 10 && exec "$@"' - "$@" --threads 1
}

# wide COUNT PREFIX prints a tab before each of PREFIX1, PREFIX2...
wide() {
    seq "$1" | awk -v prefix="$2" '{ printf "\t%s%s", prefix, $1 }'
}

@test "an endless line" {
    bounded mat-center <(tr "\\0" 1 </dev/zero)
    assert_fails 1 "longer than the limit of 128 MiB"
    bounded gmt-filter /dev/zero
    assert_fails 1 "binary"
}

@test "endless blank lines or comments, before the data or after them" {
    for line in '' '#' $'\t\t'; do
        bounded mat-center <(cat matrix.tsv && yes "$line")
        assert_fails 1 "blank lines or comments" "limit of 2000000 lines"
        bounded gmt-filter <(yes "$line")
        assert_fails 1 "limit of 2000000 lines"
        bounded bh-adjust <(yes "$line")
        assert_fails 1 "/dev/fd/"
    done
    bounded gmt-build --obo go.obo --gaf <(yes "!$(wide 500 x)")
    assert_fails 1 "or 128 MiB"
}

@test "endless text that a reader would skip" {
    bounded gmt-build --obo <(cat go.obo && yes 'is_a: GO:2') --gaf /dev/null
    assert_fails 1 "no new [Term] within the limit"
    bounded mat-import <(tsv '!Series_title x' && yes $'some\ttext')
    assert_fails 1 "no line !series_matrix_table_begin"
    bounded mat-import --sheet sheet.tsv --cls <(printf '3 2 1\n# a b\n' && yes a b a b) matrix.tsv
    assert_fails 1 "more labels than the limit of 10000000"
}

@test "endless rows end when memory does" {
    try bash -c 'ulimit -v 400000 && (echo p && yes 0.5) | bh-adjust --threads 1'
    assert_fails 1 "out of memory" "allow more"
}

@test "declared sizes are not believed" {
    bounded mat-import <(tsv "#1.2" "1000000000000 1" "Name Description a" "A na 1")
    assert_fails 1 "1000000000000 is past the limit of 200000000"
    bounded mat-import <(tsv "#1.2" "1000000 1000000" "Name Description a" "A na 1")
    assert_fails 1 "1000000 samples are declared"
    bounded mat-import <(tsv "#1.2" "199999999 1" "Name Description a" "A na 1")
    assert_fails 1 199999999
    bounded mat-import --sheet sheet.tsv --cls <(printf '1000000000000 2 1\n# a b\n') matrix.tsv
    assert_fails 1 "more labels than the limit"
}

@test "a million columns are read, and more than ten million are refused" {
    { printf gene && wide 1000000 p_ && printf '\nA' && wide 1000000 0. && echo; } >wide.tsv
    bounded mat-center --output centered.tsv wide.tsv
    assert_has "$status $stderr" "0 " "1000000 samples"
    bounded mat-center <(head -n 1 wide.tsv && yes $'B\t1' | head -n 100000)
    assert_fails 1 "line 2"
    bounded bh-adjust wide.tsv
    assert_fails 1 "1000000 columns of p-values" "limit of 10000"
    bounded logit-gsa --sets /dev/null wide.tsv
    assert_fails 2 "1000000 columns besides the ids"
    bounded mat-compare --samples wide.tsv --by p_1 matrix.tsv
    assert_fails 1 "no column holds the sample names"
    bounded bh-adjust <(yes p | head -c 20000002 | tr '\n' '\t')
    assert_fails 1 "more than the limit of 10000000"
}

@test "a set of more than a million members" {
    bounded gmt-filter <(printf 'big\t\t' && yes g | head -c 20000000 | tr '\n' '\t')
    assert_fails 1 "'big' has more members than the limit of 1000000"
}

@test "an ontology that is cyclic, or too deep, or has 2^400 paths to its root" {
    terms() { seq "$1" | awk "{ printf \"[Term]\nid: GO:%d\n\", \$1; $2 }"; }
    # shellcheck disable=SC2016
    local cycle='print "is_a: GO:" $1 % 3 + 1' chain='if ($1 < 100000) print "is_a: GO:" $1 + 1' \
        ladder='for (i = 1; i <= 2 && $1 + i <= 800; i++) print "is_a: GO:" $1 + i'
    tsv "DB P1 A  GO:1 ref IDA  P" >one.gaf
    bounded gmt-build --gaf one.gaf --obo <(terms 3 "$cycle")
    assert_fails 1 "its own ancestor"
    bounded gmt-build --gaf one.gaf --obo <(terms 100000 "$chain")
    assert_fails 1 "limit of 1000 levels"
    bounded gmt-build --gaf one.gaf --obo <(terms 800 "$ladder")
    assert_equal "$status ${#lines[@]}" "0 800"
}

@test "with too little address space for the BLAS's buffers, a run ends" {
    local line limit
    make_inputs 400 80 24
    while read -r -u 7 line; do
        choose_run "$line"
        reading "$input"
        [[ $to == --output ]] || continue
        for limit in 150000 300000; do
            try timeout 20 bash -c "ulimit -v $limit && exec \"\$@\" >/dev/null" - "${words[@]}"
            [[ $status == 0 ]] || assert_fails 1 "out of memory"
        done
    done 7<<<"$RUNS"
}
