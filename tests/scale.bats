#!/usr/bin/env bats
# The check that values are logs and that no sample is broken.
load helpers

setup_file() {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR <= 1500' >"$BATS_FILE_TMPDIR/logs.tsv"
}

# changed EXPRESSION gives each cell x, of row NR and column j, that value.
changed() {
    awk "NR == 1 { print; next }
        { row = \$1; for (j = 2; j <= NF; j++) { x = \$j; row = row \"\t\" ($1) } print row }" \
        "$BATS_FILE_TMPDIR/logs.tsv"
}

refused() {
    cat >in.tsv
    try pc1-score --sets "$EXAMPLE/go-process.gmt.gz" in.tsv
    assert_fails 1 "$@" --allow-counts
    try mat-compare --samples "$EXAMPLE/samples.tsv" --by media in.tsv
    assert_fails 1 "$@" --allow-counts
}

accepted() {
    mat-compare --samples "$EXAMPLE/samples.tsv" --by media "$@" >/dev/null
}

@test "values that are not logs are refused in any unit, with a cure that works" {
    for value in '2 ^ x - 1' '(2 ^ x - 1) / 1e6' 'int(2 ^ x) * 1.37'; do
        changed "$value" | refused "not logs" "with mat-norm,"
        mat-norm in.tsv | accepted
    done
    changed '2 ^ x * 20 - 25' | refused "not logs" "mat-norm --method log"
    mat-norm --method log in.tsv | accepted
    for last in 5 6 7 8; do
        gzip -dc "$EXAMPLE/counts.tsv.gz" | cut -f "1-$last" >counts.tsv
        try pc1-score --sets "$EXAMPLE/go-process.gmt.gz" counts.tsv
        assert_fails 1 "raw counts"
    done
    changed 'int(2 ^ x - 1)' | refused "raw counts" "with mat-norm,"
    mat-norm in.tsv | accepted
    changed '2 ^ x' | mat-center | refused "before any centring"
    accepted --allow-counts in.tsv
}

@test "a sample without logs, or on another scale, and a code for missing values are named" {
    sample=$(head -n 1 "$BATS_FILE_TMPDIR/logs.tsv" | cut -f 9)
    changed 'j == 9 ? 2 ^ x : x' | refused "'$sample' is not on the log scale"
    changed 'j == 9 ? x + 20 : x' | refused "'$sample'" "nearest neighbour"
    changed 'j == 9 && NR == 700 ? -999 : x' | refused "-999 in sample '$sample'"
    changed '(j + NR) % 20 ? x : -999' | refused "-999" "write NA"
}

@test "logs pass in any base, centred, scaled or with gaps" {
    for value in x 'x * 0.30103' 'x * 3' 'x + 25' '(j + NR) % 3 ? x : "NA"'; do
        changed "$value" | accepted
    done
    changed x | mat-center --by both --scale rows | accepted
}
