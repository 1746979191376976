#!/usr/bin/env bats
# Other programs' files, and the pipes of docs/input.md.
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    awk -v most=400 -f "$ROOT/tests/facility.awk" <(gzip -dc "$EXAMPLE/ensembl-symbol.tsv.gz") \
        <(gzip -dc "$EXAMPLE/counts.tsv.gz")
    sed 1s/treatment/group/ "$EXAMPLE/counts-samples.tsv" >samples.tsv
    cut -f 1 by-symbol.tsv | sed -n 2,37p | xargs -n 9 | awk -v OFS='\t' '{ $1 = "S" NR "\t\t" $1 } 1' >all.gmt
    head -n 2 all.gmt >sets.gmt && tail -n 2 all.gmt >more.gmt
    cat <(head -n 1 by-symbol.tsv) mouse-counts.tsv | mat-norm -q >mouse.tsv
    awk -v OFS='\t' 'NR > 1 { for (j = 2; j <= NF; j++) $j /= 7.1 } 1' by-symbol.tsv >tpm.tsv
    # Each lane is split into six cells, of which the last is empty.
    tsv "cell sample group type" >labels.tsv
    while read -r lane group; do
        cut -f 1 by-symbol.tsv | sed 1d >"tenx/$lane/genes.tsv"
        printf 'AAC%s-1\n' 1 2 3 4 5 6 >"tenx/$lane/barcodes.tsv"
        column_of "$lane" by-symbol.tsv | awk '
            BEGIN { print "%%MatrixMarket matrix coordinate integer general\n400 6 2000" }
            { for (c = 1; c <= 5; c++) print NR, c, int($1 / (20 + NR * c % 17)) }' >"tenx/$lane/matrix.mtx"
        for cell in 1 2 3 4 5 6; do
            tsv "${lane}_AAC$cell-1 $lane $group $( ((cell <= 3)) && echo B || echo T)"
        done >>labels.tsv
    done < <(sed 1d samples.tsv)
}

setup() {
    cd "$BATS_TEST_TMPDIR" && ln -s "$BATS_FILE_TMPDIR"/* .
}

# block LANGUAGE N prints that block of code in docs/input.md.
block() {
    awk -v start="\`\`\`$1" -v n="$2" '/^```/ { inside = $0 == start && ++seen == n; next } inside' \
        "$ROOT/docs/input.md"
}

@test "every pipe of the docs ends in a report" {
    for n in $(seq "$(grep -c '^```sh' "$ROOT/docs/input.md")"); do
        rm -rf results
        block sh "$n" | tee /dev/stderr | sed 's/--out results/--draws 20 &/' >pipe.sh
        bash -e -o pipefail pipe.sh
        grep -q S2 results/report.html
    done
    assert_equal "$n" 9
}

@test "levels go back into anndata and Seurat, with gaps for the cells that were filtered out" {
    skip_under_sanitizer
    mkdir results
    mat-import tenx/* | mat-norm | pc1-score --sets sets.gmt --level results/level.tsv >/dev/null
    wanted="$(column_of lane2_AAC1-1 results/level.tsv | tail -n 1) 7"
    cat - <(block python 1) <(echo 'print(adata.obs.S2["lane2_AAC1-1"], adata.obs.S2.isna().sum())') >back.py <<'END'
import anndata, pandas
adata = anndata.AnnData(obs=pandas.read_csv("labels.tsv", sep="\t", index_col=0)[::-1])
END
    assert_equal "$(/usr/bin/python3 back.py)" "$wanted"
    # shellcheck disable=SC2016 # R's dollar signs
    cat - <(block r 1) <(echo 'cat(format(cells$S2[["lane2_AAC1-1"]], digits = 8), sum(is.na(cells$S2)))') >back.R <<'END'
suppressMessages(library(SeuratObject))
names <- rev(read.delim("labels.tsv")$cell)
cells <- CreateSeuratObject(matrix(1, 2, length(names), dimnames = list(c("a", "b"), names)))
END
    assert_equal "$(Rscript back.R)" "$wanted"
}

@test "each program's files give the counts that they were made from" {
    for files in 'salmon/*' 'salmon/*/quant.sf' 'rsem/*' 'star/*' 'htseq/*'; do
        # shellcheck disable=SC2086
        mat-import $files | id-map --map genes.gtf --duplicates sum | cmp - by-symbol.tsv
    done
    mat-import kallisto/* | id-map --duplicates sum | cmp - by-symbol.tsv
    mat-import kallisto/* | id-map --map genes.gtf | cmp - by-symbol.tsv
    mat-import kallisto/* | id-map --to gene_id | cmp - <(mat-import htseq/*)
}

@test "one file is one sample, and no other tool takes its columns for samples" {
    try mat-import --layer tpm salmon/lane1/quant.sf
    assert_equal "${lines[0]} ${lines[1]}" "$(tsv "gene lane1~ENST00000000002.1 1.5")"
    for file in salmon/lane1/quant.sf rsem/lane1* star/lane1* proteinGroups.txt; do
        try mat-norm "$file"
        assert_fails 1 "convert it with mat-import"
    done
}

@test "files are joined by id, and named after their folders where their own names are alike" {
    mkdir -p a/out b/out
    tsv "X one 1" "Y two 2" >a/out/counts.txt
    tsv "Y two 4" "X one 3" | gzip >b/out/counts.txt.gz
    try mat-import a/out/* b/out/*
    assert_prints "gene a b" "X 1 3" "Y 2 4"
    tsv "X 1" "Z 2" >c.txt
    try mat-import a/out/* c.txt
    assert_fails 1 "a/out/counts.txt has 'Y'" "c.txt"
    try mat-import c.txt c.txt
    assert_fails 1 "one name"
    try mat-import --output c.txt a/out/* c.txt
    assert_fails 2 "both an input and an output"
}

@test "STAR's libraries must agree on their strand, unless it is chosen" {
    tsv "N_unmapped 1 1 1" "X 10 6 5" >a.tab
    tsv "N_unmapped 1 1 1" "X 20 19 2" >b.tab
    try mat-import a.tab b.tab
    assert_fails 1 "a.tab looks unstranded, but b.tab forward"
    try mat-import --layer reverse a.tab b.tab
    assert_prints "gene a b" "X 5 2"
}

@test "protein groups lose their artefacts, and get their genes' names and gaps" {
    tsv "Protein~IDs Majority~protein~IDs Gene~names Fasta~headers iBAQ~peptides iBAQ~a LFQ~intensity~a LFQ~intensity~b Reverse Potential~contaminant" \
        "P1;P2 P1;P2 A;B x 3 7 100 0  " "P3 P3 A x 3 8 900 800  " "P4 P4  sp|P4|~x~GN=C~PE=1 3 9 5 6  " \
        "P5 P5  x 3 1 7 8  " "REV__P6 REV__P6  x 3 1 1 1 + " "P7 P7 KRT1 x 3 1 1 1  +" >groups.txt
    try mat-import groups.txt
    assert_prints "gene a b" "A_P1 100 NA" "A 900 800" "C 5 6" "P5 7 8"
    try mat-import --layer ibaq --genes ids groups.txt
    assert_prints "gene a" "P1 7" "P3 8" "P4 9" "P5 1"
    try mat-import --drop c <(tsv 'Protein.Group Genes N.Sequences D:\runs\a.raw /runs/b.d c.mzML' \
        "P1 A;B 4 1.5e+06  1" "P2;Cont_P3 ALB 2 1 1 1")
    assert_prints "gene a b" "A 1500000 NA"
    try id-map --map <(tsv "protein gene" "P2 B") <(tsv "id x" "P1;P2 1")
    assert_prints "id x" "B 1"
}

@test "10x folders become one matrix, from which cells can be chosen" {
    mat-import --to dense --sheet cells.tsv tenx/* >all.tsv
    cut -f 1,2 labels.tsv | cmp - cells.tsv
    cut -f 1,8-13 all.tsv | sed 1s/lane2_//g | cmp - <(mat-import --to dense tenx/lane2)
    mat-import --to dense --samples labels.tsv --where type=t --where sample=lane1,lane2 \
        --sheet cells.tsv tenx/* | cmp - <(cut -f 1,5-7,11-13 all.tsv)
    sed -n '1p;5,7p;11,13p' labels.tsv | cmp - cells.tsv
    mat-import --samples labels.tsv --where 'type!=B' --where sample=lane1 all.tsv | cmp - <(cut -f 1,5-7 all.tsv)
    try mat-import --samples labels.tsv --where type=NK all.tsv
    assert_fails 1 "'NK'" "only 'B', 'T'"
    sed s/B$/b/ <(head -n 2 labels.tsv) | cat - <(sed 1,2d labels.tsv) >twins.tsv
    try mat-import --samples twins.tsv --sum-by type all.tsv
    assert_fails 1 "'b' and 'B'"
}

@test "orthologs come from MGI's report or from BioMart, in either direction" {
    tsv "DB~Class~Key NCBI~Taxon~ID Symbol EntrezGene~ID" "1 10090 Trp53 22059" "1 9606 TP53 7157" \
        "2 10090 Ins1 16333" "2 9606 INS 3630" "3 10090 Ins2 16334" "3 9606 INS 3630" "4 10090 Zfp1 1" >mgi.rpt
    tsv "Gene~stable~ID Gene~name Human~gene~stable~ID Human~gene~name" "M1 Trp53 H1 TP53" \
        "M2 Ins1 H2 INS" "M3 Ins2 H2 INS" "M4 Zfp1  " >mart.tsv
    for map in mgi.rpt mart.tsv; do
        try id-map --map $map --format gmt <(tsv "s d TP53 INS")
        assert_prints "s d Trp53 Ins1 Ins2"
        try id-map --map $map --duplicates sum <(tsv "gene n" "Trp53 1" "Ins1 2" "Ins2 4" "Zfp1 8")
        assert_prints "gene n" "TP53 1" "INS 6"
    done
}

@test "sets of several files are one collection, and a repeated name is merged or renamed" {
    tsv "s d A B" "t d C" >a.gmt
    tsv "s e B D[-1]" "t d C" >b.gmt
    try gmt-filter a.gmt b.gmt
    assert_fails 1 "b.gmt, line 1" "--duplicates"
    try gmt-filter --duplicates merge a.gmt b.gmt
    assert_prints "s d A B D[-1]" "t d C"
    try gmt-filter --duplicates rename a.gmt b.gmt
    assert_prints "s d A B" "t d C" "s_2 e B D[-1]" "t_2 d C"
    try gmt-filter --universe <(tsv gene A B C) a.gmt <(tsv "u d 7157 672")
    assert_fails 1 "none of its members"
}

@test "several collections are adjusted together, and a set of constant genes says so" {
    gzip -dc "$EXAMPLE/myoblasts.tsv.gz" | awk 'NR <= 300' | cut -f 1-7 >flat.tsv
    seq -f 'K%g 1 1 1 1 1 1' 10 | tr ' ' '\t' >>flat.tsv
    members() { printf '%s\t\t%s\n' "$1" "$(sed -n "$2p" flat.tsv | cut -f 1 | paste -s)"; }
    members A 2,20 >a.gmt
    { members FLAT 301,310 && members B 21,40; } >b.gmt
    roma --matrix flat.tsv --sets a.gmt --sets b.gmt --draws 50 --no-report --out two
    roma --matrix flat.tsv --sets <(cat a.gmt b.gmt) --draws 50 --no-report --out one
    cmp one/scores.tsv two/scores.tsv
    assert_equal "$(tail -n 1 two/dropped.tsv)" "$(tsv "FLAT 0 constant-genes")"
}
