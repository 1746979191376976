#!/usr/bin/env bats
load helpers

tables() {
    tsv "baseMean log2FoldChange lfcSE stat pvalue padj" "A 9 1 1 3 0.01 NA" "B 9 -1 1 -2 0.1 0.2" \
        "C 0 NA NA NA NA NA" "D 9 1 1 1 1 1" "E 9 1 1 5 1 1" >deseq2.tsv
    printf '%s\n' '"","logFC","logCPM","F","PValue","FDR"' '"D",2,1,9,0.001,0.1' '"C",1,1,9,0.5,1' \
        '"B",-2,1,9,0.01,0.1' '"A",1,1,9,0.1,0.1' >edger.csv
}

# The ranks are 3 1 2 and 2 1 3; Pearson's r is 26 / 38.
@test "DESeq2's statistic joins edgeR's signed p, and the summary says how" {
    tables
    try rank-join x=deseq2.tsv y=edger.csv
    assert_prints "gene x y" "A 3 1" "B -2 -2" "D 1 3"
    assert_has "$stderr" "DESeq2's stat" "1 NA" "edgeR's sign(logFC) x -log10(PValue)" \
        "3 genes out" "Spearman 0.5," "Pearson 0.684"
}

@test "limma's t and RNK are recognised, and any column can be named" {
    tables
    tsv "logFC AveExpr t P.Value adj.P.Val B" "A 1 2 3.5 0.1 0.2 6" >limma.tsv
    try rank-join l=limma.tsv r=- < <(tsv "A -0.25" "B 1")
    assert_prints "gene l r" "A 3.5 -0.25"
    try rank-join --column b, l=limma.tsv d=deseq2.tsv
    assert_prints "gene l d" "A 6 3"
    try rank-join --signed-p l=limma.tsv d=deseq2.tsv
    assert_prints "gene l d" "A 1 2"
}

@test "a likelihood ratio is not taken for a signed statistic" {
    try rank-join x=<(tsv "gene log2FoldChange stat pvalue" "A 1 7 0.01" "B -1 11 0.001")
    assert_prints "gene x" "A 2" "B -3"
    assert_has "$stderr" "stat has no sign"
}

@test "p = 0 and infinities are the most extreme" {
    try rank-join p=<(tsv "gene logFC p" "A -1 0" "B 1 1e-300" "C 1 0") \
        r=<(tsv "A inf" "B -10" "C -Inf")
    assert_prints "gene p r" "A -303 10.1" "B 300 -10" "C 303 -10.1"
}

@test "ids are found beside sorted row numbers, or last" {
    try rank-join x=<(tsv "symbol t" "2 B 5" "1 A 1") y=<(tsv "logFC t gene" "0.5 2 A" "1.5 3 B")
    assert_prints "gene x y" "B 5 3" "A 1 2"
}

@test "only a table of significant genes draws the warning" {
    gzip -dc "$EXAMPLE/deseq2-liver.tsv.gz" | awk 'NR <= 200' >top.tsv
    try rank-join -q x=top.tsv
    assert_has "$stderr" "only significant genes"
    try rank-join -q x="$EXAMPLE/deseq2-liver.tsv.gz" y=<(cut -f1,2 "$EXAMPLE/ranks.tsv")
    assert_fails 1 "no gene is in both" "Ensembl ids against symbols"
}

@test "adjusted p-values alone, repeated ids and bad operands are refused" {
    tables
    try rank-join x=<(tsv "gene logFC FDR" "A 1 0.5")
    assert_fails 1 "raw p-value" "--column"
    try rank-join x=<(tsv "A 1" "A 2")
    assert_fails 1 "id-map --duplicates"
    try rank-join deseq2.tsv
    assert_fails 2 "NAME=FILE"
    try rank-join x=deseq2.tsv x=edger.csv
    assert_fails 2 "'x'"
    try rank-join -o deseq2.tsv x=deseq2.tsv
    assert_fails 2 "both an input and an output"
}
