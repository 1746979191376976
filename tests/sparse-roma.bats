#!/usr/bin/env bats
load helpers

# The dense path is checked against R elsewhere. 1,700 columns make two tiles of the sparse one.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    awk 'function uniform() { return (state = state * 16807 % 2147483647) / 2147483647 }
        BEGIN {
            state = 7; printf "gene"; for (j = 1; j <= 1700; j++) printf "\tc%d", j; print ""
            for (i = 1; i <= 150; i++) {
                printf "g%d", i
                for (j = 1; j <= 1700; j++)
                    printf "\t%.3g", (uniform() < (i % 10) * (j % (2 + i % 3) ? 0.02 : 0.06) ? 3 * uniform() : 0)
                print ""
            }
        }' >wide.tsv
    zcat "$EXAMPLE/myoblasts.tsv.gz" | head -n 400 | cut -f 1-25 >tall.tsv
    for name in wide tall; do
        awk 'NR == 1 { print "sparse:" $0; next }
            { printf "%s", $1; for (j = 2; j <= NF; j++) if ($j != 0) printf "\t%d:%s", j - 1, $j; print "" }
        ' $name.tsv >$name.sparse
        awk 'NR > 1 && NR < 110 { few = few (NR < 16 ? "\t" $1 "[" (NR % 3 ? NR : -1) "]" : ""); many = many "\t" $1 }
            END { print "few\t-" few; print "many\t-" many }' $name.tsv >$name.gmt
    done
}

# agree DENSE SPARSE SETS OPTION...
agree() {
    local form
    for form in 1 2; do
        pc1-score --sets "$3" --activity activity$form.tsv --genes genes$form.tsv "${@:4}" "${!form}" |
            null-grid --matrix "${!form}" --sets "$3" --draws 30 | cut --complement -f 11 >scores$form.tsv
    done
    assert_close activity2.tsv activity1.tsv 1e-6
    assert_close genes2.tsv genes1.tsv 1e-6
    assert_close <(cut -f 1-10 scores2.tsv) <(cut -f 1-10 scores1.tsv) 1e-6
    assert_close scores2.tsv scores1.tsv 0.04
}

@test "the sparse form gives the dense table's results, under either centre and as it is" {
    for name in "$BATS_FILE_TMPDIR"/{wide,tall}; do
        for option in --center=fixed --center=standard --as-is; do
            agree "$name.tsv" "$name.sparse" "$name.gmt" $option
        done
    done
}

@test "implicit centring within batches equals subtracting their means" {
    name=$BATS_FILE_TMPDIR/wide
    awk 'NR == 2 { printf "sparse:center"; for (j = 1; j <= 1700; j++) printf "\t%d", j % 2; print "" } 1' \
        "$name.sparse" >batches.sparse
    awk 'NR == 1 { print; next } {
        sum[0] = sum[1] = 0
        for (j = 2; j <= NF; j++) sum[j % 2] += $j
        printf "%s", $1
        for (j = 2; j <= NF; j++) printf "\t%.12g", $j - sum[j % 2] / 850
        print ""
    }' "$name.tsv" >batches.tsv
    agree batches.tsv batches.sparse "$name.gmt"
    try null-grid --matrix "$name.sparse" <(pc1-score -q --sets "$name.gmt" batches.sparse)
    assert_fails 1 "not the matrix that was scored"
}

@test "so many cells that their rows are packed give the dense table's results" {
    awk 'function uniform() { return (state = state * 16807 % 2147483647) / 2147483647 }
        BEGIN {
            state = 3; printf "gene"; for (j = 1; j <= 17000; j++) printf "\tc%d", j; print ""
            for (i = 1; i <= 40; i++) {
                printf "g%d", i
                for (j = 1; j <= 17000; j++)
                    printf "\t%d", (uniform() < (i % 10 ? i / 50 : 0.001) ? 1 / uniform() ^ (j % (2 + i % 3) ? 0.3 : 0.6) : 0)
                print ""
            }
        }' >counts.tsv
    mat-import --to sparse counts.tsv | mat-norm --min-genes 9 --digits 12 >cells.sparse
    awk 'NR == FNR { for (j = 2; NR > 1 && j <= NF; j++) { total[j] += $j; genes[j] += $j > 0 }; next }
        { printf "%s", $1
          for (j = 2; j <= NF; j++)
              if (genes[j] >= 9) printf "\t%s", FNR == 1 ? $j : sprintf("%.12g", log(1 + 1e4 * $j / total[j]))
          print "" }' counts.tsv counts.tsv >cells.tsv
    (($(head -n 1 cells.tsv | wc -w) > 16400))
    tsv 'few - g1 g3 g6 g9 g10 g12 g15 g18 g21 g39' >cells.gmt
    agree cells.tsv cells.sparse cells.gmt --allow-counts
}

@test "sparse counts are refused" {
    sed '2,$s/:\([0-9]\)[.0-9e-]*/:1\1/g' "$BATS_FILE_TMPDIR/wide.sparse" >counts.sparse
    try pc1-score --sets "$BATS_FILE_TMPDIR/wide.gmt" counts.sparse
    assert_fails 1 "raw counts"
}
