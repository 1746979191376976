#!/usr/bin/env bats
# The single-cell formats and the sparse form, on the files that single_cell.py writes.
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$ROOT/tests/single_cell.py"
    mat-import -q --to sparse logs.tsv >logs.sparse
    tsv 'sample donor half' >cells.tsv
    head -n 1 logs.tsv | cut -f 2- | tr '\t' '\n' |
        awk -F'[C-]' -v OFS='\t' '{ print $0, "d" $2 % 3, $2 % 2 ? "odd" : "even" }' >>cells.tsv
    cut -f 1 logs.tsv | awk 'NR > 8 && NR < 81 { set[int((NR - 9) / 18)] = set[int((NR - 9) / 18)] "\t" $0 }
        END { for (i = 0; i < 4; i++) print "S" i "\t" set[i] }' >sets.gmt
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/* .
}

dense() {
    mat-import -q --to dense "$@"
}

# folder_with LINE... makes a 10x folder of two genes and three cells, with these lines as its matrix.
folder_with() {
    mkdir -p tiny
    tsv 'E1 A' 'E2 B' >tiny/genes.tsv
    tsv x y z >tiny/barcodes.tsv
    printf '%s\n' "%%MatrixMarket matrix coordinate ${FIELD:-real general}" "$@" >tiny/matrix.mtx
}

@test "every format gives the same counts, by symbol and by id" {
    for input in old new new/matrix.mtx.gz v2.h5 v3.h5 csr.h5ad csc.h5ad dense.h5ad lzf.h5ad; do
        mat-import -q "$input" | dense | cmp - counts.tsv
        dense --genes ids "$input" | cmp - by-id.tsv
    done
    dense --layer mm10 two.h5 | cmp - counts.tsv
    dense --layer counts layers.h5ad | cmp - counts.tsv
    dense --raw layers.h5ad | cmp - counts.tsv
    dense --id gene_ids csr.h5ad | cmp - by-id.tsv
    dense --genes ids --id _index csr.h5ad | cmp - counts.tsv
    try mat-import new
    assert_has "$stderr" "300 rows x 24 samples" "1 feature other than gene expression left out" \
        "'TWICE_ENSG00000000003'"
}

@test "obs becomes a sample sheet, in each of anndata's encodings" {
    mat-import -q --sheet sheet.tsv csr.h5ad >/dev/null
    assert_equal "$(cut -f 1-6,8- sheet.tsv | sed -n '1,4p;24p')" "$(tsv \
        'sample donor kind dose note score good age ill' 'AC0-1 d1 B~cell 0 a~b0 0.1 FALSE 40 NA' \
        'AC1-1 d2 T 10 a~b1 NA TRUE NA TRUE' 'AC2-1 dé B~cell 20 a~b2 -2.5e-07 TRUE 7 FALSE' \
        'AC22-1 d2 NA 10 a~b22 NA TRUE NA TRUE')"
    total=$(awk -F'\t' 'NR > 1 { sum += $2 } END { print sum }' counts.tsv)
    assert_equal "$(column_of umis sheet.tsv | head -n 1)" $((total + 2 ** 60))
    mat-import -q --sheet umap.tsv --where donor=d2 lzf.h5ad >/dev/null
    assert_equal "$(cut -f 1,11- umap.tsv | head -n 2)" "$(tsv 'sample UMAP_1 UMAP_2' 'AC1-1 0.2 0.3')"
    for version in 0.6 0.7; do
        dense --sheet old.tsv $version.h5ad | cmp - counts.tsv
        cut -f 1,2,8 sheet.tsv | cmp - old.tsv
    done
}

@test "names in HDF5 lose their padding and tabs, and labels that are named alike stay apart" {
    dense --sheet sheet.tsv padded.h5ad | cmp - counts.tsv
    assert_equal "$(head -n 2 sheet.tsv)" "$(tsv 'sample a~b' 'AC0-1 0')"
    mat-import -q --sheet sheet.tsv samples.h5ad >counts.sparse
    assert_equal "$(head -n 2 sheet.tsv)" "$(tsv 'sample sample_label sample_label_2' 'AC0-1 0 7')"
    assert_equal "$(dense --sum-by Sample samples.h5ad | head -n 1)" "$(tsv 'gene 7 8 9')"
    dense --samples sheet.tsv --sum-by sample counts.sparse >sums
    assert_equal "$(head -n 1 sums)" "$(tsv 'gene 0 1')"
    dense --sum-by sample_label samples.h5ad | cmp - sums
}

@test "pseudobulk sums by obs or by a sheet, and keeps the labels that a sum's cells share" {
    try mat-import --sum-by donor,kind --sheet groups.tsv --output got.tsv csr.h5ad
    assert_has "$stderr" "23 cells summed, 1 without a label left out"
    cmp got.tsv sums.tsv
    assert_equal "$(head -n 2 groups.tsv)" \
        "$(tsv 'sample donor kind dose score age ill cells' 'd1_B~cell d1 B~cell 0 0.1 40 NA 4')"
    mat-import -q --sheet sheet.tsv csr.h5ad >counts.sparse
    for input in new counts.sparse counts.tsv; do
        mat-import -q --samples sheet.tsv --sum-by donor,kind "$input" | cmp - sums.tsv
    done
    try mat-import --sum-by batch csr.h5ad
    assert_fails 1 "no label 'batch', only 'donor'"
}

@test "HDF5 files that cannot be read are refused with the cure" {
    head -c 3000 csr.h5ad >cut.h5ad
    gzip -c v3.h5 >v3.h5.gz
    while IFS='|' read -r arguments message; do
        # shellcheck disable=SC2086
        try mat-import $arguments
        assert_fails 1 "$message"
    done <<'END'
huge.h5ad|1000000000000 cells
wild.h5ad|300 is not from 0 to 299
half-shape.h5ad|24.5 is not a whole number
half-index.h5ad|.5 is not from 0 to 299
half-start.h5ad|.5 is not a whole number
--sheet sheet.tsv half-code.h5ad|0.5 is not a whole number
--sheet sheet.tsv enum.h5ad|not text, numbers or booleans
blank.h5ad|cell 1 has no name
layers.h5ad|gene 1 has nan in cell 'AC0-1'
--layer spliced layers.h5ad|layers for --layer are: counts; it has a matrix for --raw
--raw csr.h5ad|no raw matrix
--id name csr.h5ad|no column 'name'
two.h5|hg19, mm10
cut.h5ad|cut off
v3.h5.gz|gunzip it
END
}

@test "Matrix Market in any order, with remarks, repeats, patterns or cells in rows" {
    folder_with '% remark' '2 3 5' '2 3 1e0' '  1	2 0.25 ' '2 1 123456789012' '1 1 0' '2 3 -3'
    try mat-import -q tiny
    assert_prints 'sparse:gene x y z' 'A 2:0.25' 'B 1:123456789012 3:-2'
    FIELD='pattern general' folder_with '3 2 1' '3 1'
    try mat-import -q tiny
    assert_prints 'sparse:gene x y z' 'A 3:1' 'B'
}

@test "SciPy's unsigned integers, STARsolo's names, and features of no known type are read" {
    FIELD='unsigned-integer general' folder_with '2 3 1' '2 3 7'
    tsv 'E1 A NA' 'E2 B protein_coding' >tiny/genes.tsv
    mv tiny/matrix.mtx tiny/UniqueAndMult-EM.mtx
    try mat-import -q tiny/UniqueAndMult-EM.mtx
    assert_prints 'sparse:gene x y z' 'A' 'B 3:7'
    tsv 'E1 A Antibody~Capture' 'E2 B gene' >tiny/genes.tsv
    try mat-import -q tiny/UniqueAndMult-EM.mtx
    assert_prints 'sparse:gene x y z' 'B 3:7'
    tsv 'E1 A 0' 'E2 B 1' >tiny/genes.tsv
    try mat-import tiny/UniqueAndMult-EM.mtx
    assert_fails 1 "types are codes"
    dense --raw codes.h5ad | cmp - <(sed 2d counts.tsv)
}

@test "a Zarr store, and the folder above a 10x folder, are named for what they are" {
    mkdir -p 'a[1].zarr' run/outs/{filtered,raw}_feature_bc_matrix
    touch 'a[1].zarr/.zgroup' run/outs/{filtered,raw}_feature_bc_matrix/matrix.mtx.gz
    try mat-import 'a[1].zarr'
    assert_fails 1 Zarr write_h5ad
    try mat-import run
    assert_fails 1 run/outs/filtered_feature_bc_matrix
}

@test "a table of single cells is normalised as the sparse form is" {
    try mat-norm --output table.tsv counts.tsv
    assert_has "$stderr" "single cells"
    mat-import -q new | mat-norm -q | dense | cmp - table.tsv
}

@test "a bad 10x folder is refused" {
    while IFS='|' read -r shape entry message; do
        folder_with "$shape" '1 1 1' "$entry"
        try mat-import tiny
        assert_fails 1 "$message"
    done <<'END'
2 3 2|3 1 1|line 4
2 3 2|1 0 1|a column from 1 to 3
2 3 2|1 2|a finite number
2 3 2|1 2 1,5|a finite number
2 3 3|1 2 1|3 entries are declared, but it holds 2
2 3 1|1 2 1|holds at least 2
2 4 2|1 2 1|2 genes and 3 cells are listed
2 1000000000000 2|1 2 1|1000000000000 cells
2 3 1000000000000000|1 2 1|GiB of memory
END
    folder_with '2 3 2' '1 1 1e308' '1 1 1e308'
    try mat-import tiny
    assert_fails 1 "add up to infinity"
    FIELD='real symmetric' folder_with '2 3 0'
    try mat-import tiny
    assert_fails 1 "cannot be read"
    try mat-import --output tiny/genes.tsv tiny
    assert_fails 2 "tiny/genes.tsv"
    try mat-import --transpose tiny
    assert_fails 2 "--transpose does not apply"
    printf 'E1,A\nE2,B\n' >tiny/genes.tsv
    try mat-import tiny
    assert_fails 1 "'E1,A' is not separated by tabs"
    rm tiny/barcodes.tsv
    try mat-import tiny
    assert_fails 1 "tiny/barcodes.tsv: no such file"
}

@test "a table goes to the sparse form and back with all its digits" {
    dense logs.sparse | cmp - logs.tsv
    try mat-import -q --transpose --to sparse <(tsv 'cell A B' 'x 0 0.30000000000000004' 'y 2 0')
    assert_prints 'sparse:gene x y' 'A 2:2' 'B 1:0.30000000000000004'
    try mat-import --to sparse <(tsv 'gene x y' 'A 1 NA')
    assert_fails 1 "column 3 (y)" "the sparse form cannot hold"
}

@test "a damaged sparse matrix is refused" {
    for row in 'B 2:1 1:1' 'B 3:1' 'B 0:1' 'B 1:x' 'B 1' 'B 1:1e999' 'A 1:1' 'sparse:center a b'; do
        try mat-center <(tsv 'sparse:gene x y' 'A 1:1' "$row")
        assert_fails 1 "line 3"
    done
}

@test "log1p agrees with NumPy, in both forms" {
    mat-import -q new >counts.sparse
    try mat-norm --max-mito 0.5 --output got.sparse counts.sparse
    assert_has "$stderr" "300 rows x 24 cells in" "1 cell with under 3 genes"
    mat-norm -q --method log1p --max-mito 0.5 counts.tsv >got.tsv
    dense got.sparse | cmp - got.tsv
    assert_close got.tsv logs.tsv 1e-7
    assert_equal "$(awk -F'\t' '{ print $1, NF }' got.tsv)" "$(awk -F'\t' '{ print $1, NF }' logs.tsv)"
}

@test "tools that cannot take the sparse form, or these values, say why" {
    try mat-norm logs.sparse
    assert_fails 1 "look like logs"
    try mat-norm --method tmm <(mat-import -q new)
    assert_fails 1 "--sum-by"
    try mat-norm --method tmm --min-genes 5 counts.tsv
    assert_fails 2 "--method log1p"
    try mat-norm <(mat-center -q logs.sparse)
    assert_fails 1 "is centred"
    try mat-impute logs.sparse
    assert_fails 1 "no missing values"
    try mat-center --by both logs.sparse
    assert_fails 1 "--to dense"
}

@test "centring within batches agrees with pandas, in both forms" {
    mat-center -q --samples cells.tsv --within donor logs.tsv >got.tsv
    assert_close got.tsv within.tsv 1e-7
    mat-center -q --samples cells.tsv --within donor logs.sparse >got.sparse
    sed 2d got.sparse | cmp - logs.sparse
    mat-center -q got.sparse | dense >got.tsv
    assert_close got.tsv within.tsv 1e-7
    try mat-center --samples cells.tsv --within half got.sparse
    assert_fails 1 "within batches already"
}

@test "a row that is constant within every batch becomes exact zeros, and NA stays" {
    tsv 'sample batch' 'a 1' 'b 1' 'c 1' 'd 2' 'e 2' >batches.tsv
    tsv 'gene a b c d e' 'A 0.1 0.1 0.1 7 7' >flat.tsv
    within=(mat-center -q --samples batches.tsv --within batch)
    try "${within[@]}" <(cat flat.tsv && tsv 'B 1 NA 3 0 4')
    assert_prints 'gene a b c d e' 'A 0 0 0 0 0' 'B -1 NA 1 -2 2'
    try dense <(mat-import -q --to sparse flat.tsv | "${within[@]}")
    assert_prints 'gene a b c d e' 'A 0 0 0 0 0'
    try mat-center --samples batches.tsv --within sample flat.tsv
    assert_fails 1 "only zeros would be left"
    sed -i 's/^e.*/e\tNA/' batches.tsv
    try "${within[@]}" flat.tsv
    assert_fails 1 "sample 'e' has no 'batch'"
}

@test "id-map and gmt-filter give what they give on the table" {
    cut -f 1 logs.tsv | awk -v OFS='\t' '{ print $0, NR == 1 ? "new" : "N" NR % 50 }' >map.tsv
    for rule in sum mean max-mean first; do
        id-map -q --map map.tsv --duplicates $rule logs.tsv >wanted.tsv
        id-map -q --map map.tsv --duplicates $rule logs.sparse | dense | cmp - wanted.tsv
    done
    try id-map --map map.tsv logs.sparse
    assert_fails 1 "would both be" --duplicates
    try gmt-filter -q --universe <(mat-center -q logs.sparse) <(tsv 'S x G10 sparse:center none G12')
    assert_prints 'S x G10 G12'
}

@test "mat-compare gives what it gives on the table, centred or not" {
    compare=(mat-compare -q --samples cells.tsv --by half)
    for test in moderated welch ks wilcoxon; do
        "${compare[@]}" --test $test logs.sparse | cmp - <("${compare[@]}" --test $test logs.tsv)
    done
    mat-center -q --samples cells.tsv --within donor logs.sparse | "${compare[@]}" >got.tsv
    "${compare[@]}" within.tsv >wanted.tsv
    assert_close got.tsv wanted.tsv 1e-6
}

@test "roma gives the same results from both forms, within batches too" {
    run=(roma -q --sets sets.gmt --draws 50 --match variance --samples cells.tsv)
    "${run[@]}" --matrix logs.sparse --within donor --by half --out got
    "${run[@]}" --matrix within.tsv --by half --out wanted --no-report
    cut -f 1-9 wanted/scores.tsv >wanted/leading.tsv
    assert_close got/scores.tsv wanted/leading.tsv 1e-6
    assert_equal "$(column_of p_L1 got/scores.tsv)" "$(column_of p_L1 wanted/scores.tsv)"
    assert_close got/activity.tsv wanted/activity.tsv 1e-6
    assert_close got/groups.tsv wanted/groups.tsv 1e-5
    assert_has "$(cat got/report.html)" "<svg" S0
    try roma --dry-run --matrix logs.sparse --sets sets.gmt --samples cells.tsv --within donor \
        --min-p 1e-4 --out got
    assert_has "$output" "mat-center --samples cells.tsv --within donor" "--min-p 1e-4"
}

@test "figures and set-collapse read their values from either form" {
    for kind in heatmap 'groups --set G12'; do
        # shellcheck disable=SC2206
        plot=(gsa-plot $kind -q --samples cells.tsv --by donor)
        "${plot[@]}" --activity logs.sparse >got.svg
        "${plot[@]}" --activity logs.tsv | cmp - got.svg
    done
    head -n 40 logs.tsv | awk -F'\t' -v OFS='\t' '
        NR == 1 { print "set", "p", "q"; next } { print $1, NR / 1e5, NR / 1e4 }' >tested.tsv
    set-collapse -q --activity logs.sparse tested.tsv >got.tsv
    set-collapse -q --activity logs.tsv tested.tsv | cmp - got.tsv
}
