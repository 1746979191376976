#!/usr/bin/env bats
load helpers

# As `try rank-join`, without the standard errors.
try_values() {
    try rank-join "$@"
    output=$(awk -F'\t' 'NR == 1 { while (n < NF && $(n + 1) !~ /^se_/) n++ } { NF = n } 1' OFS='\t' <<<"$output")
}

tables() {
    tsv "baseMean log2FoldChange lfcSE stat pvalue padj" "A 9 1 1 3 0.01 NA" "B 9 -1 1 -2 0.1 0.2" \
        "C 0 NA NA NA NA NA" "D 9 1 1 1 1 1" "E 9 1 1 5 1 1" >deseq2.tsv
    printf '%s\n' '"","logFC","logCPM","F","PValue","FDR"' '"D",2,1,9,0.001,0.1' '"C",1,1,9,0.5,1' \
        '"B",-2,1,9,0.01,0.1' '"A",1,1,9,0.1,0.1' >edger.csv
}

# The ranks are 3 1 2 and 2 1 3; Pearson's r is 26 / 38.
@test "DESeq2's statistic joins edgeR's signed p, and the summary says how" {
    tables
    try_values x=deseq2.tsv y=edger.csv
    assert_prints "gene x y" "A 3 1" "B -2 -2" "D 1 3"
    assert_has "$stderr" "DESeq2's stat" "1 NA" "edgeR's sign(logFC) x -log10(PValue)" \
        "3 genes out" "Spearman 0.5," "Pearson 0.684"
}

@test "limma's t and RNK are recognised, and any column can be named" {
    tables
    tsv "logFC AveExpr t P.Value adj.P.Val B" "A 1 2 3.5 0.1 0.2 6" >limma.tsv
    try_values l=limma.tsv r=- < <(tsv "A -0.25" "B 1")
    assert_prints "gene l r" "A 3.5 -0.25"
    try_values --column b, l=limma.tsv d=deseq2.tsv
    assert_prints "gene l d" "A 6 3"
    try_values --signed-p l=limma.tsv d=deseq2.tsv
    assert_prints "gene l d" "A 1 2"
}

@test "a likelihood ratio is not taken for a signed statistic" {
    try_values x=<(tsv "gene log2FoldChange stat pvalue" "A 1 7 0.01" "B -1 11 0.001")
    assert_prints "gene x" "A 2" "B -3"
    assert_has "$stderr" "stat has no sign"
}

@test "p = 0 and infinities are the most extreme" {
    try_values p=<(tsv "gene logFC p" "A -1 0" "B 1 1e-300" "C 1 0") \
        r=<(tsv "A inf" "B -10" "C -Inf")
    assert_prints "gene p r" "A -303 10.1" "B 300 -10" "C 303 -10.1"
}

@test "ids are found beside sorted row numbers, or last" {
    try_values x=<(tsv "symbol t" "2 B 5" "1 A 1") y=<(tsv "logFC t gene" "0.5 2 A" "1.5 3 B")
    assert_prints "gene x y" "B 5 3" "A 1 2"
}

@test "only a table of significant genes draws the warning" {
    gzip -dc "$EXAMPLE/deseq2-liver.tsv.gz" | awk 'NR <= 200' >top.tsv
    try rank-join -q x=top.tsv
    assert_has "$stderr" "only significant genes"
    try rank-join -q x="$EXAMPLE/deseq2-liver.tsv.gz" y=<(cut -f1,2 "$EXAMPLE/ranks.tsv")
    assert_fails 1 "no gene is in both" "Ensembl ids against symbols"
}

@test "a table of one direction, or with a cut-off on its fold changes, draws it too" {
    gzip -dc "$EXAMPLE/deseq2-liver.tsv.gz" >all.tsv
    # shellcheck disable=SC2016
    for rule in '$3 + 0 < 0' '$3 * $3 > 0.01'; do
        try rank-join -q x=<(awk "NR == 1 || $rule" all.tsv)
        assert_has "$stderr" "or to be filtered"
    done
    try rank-join -q x=all.tsv y="$EXAMPLE/deseq2-androgen.tsv.gz"
    assert_equal "$status$stderr" 0
}

@test "stacked clusters are never pooled, and their ids are not the made-up row names" {
    printf '%s\n' ,p_val,avg_log2FC,cluster,gene CD4,0.1,1,T,CD4 CD19,0.01,-1,T,CD19 \
        CD41,0.001,-2,B,CD4 CD19.1,0.1,3,B,CD19 >seurat.csv
    try_values m=seurat.csv
    assert_prints "gene m_T m_B" "CD4 1 -3" "CD19 -2 1"
    try rank-join m=<(sed 3,4d seurat.csv)
    assert_fails 1 "(cluster)" "stacks 2 lists of different genes"
    try_values s=<(tsv "group names scores" "0 A 1" "0 B -2" "1 B 3" "1 A 4")
    assert_prints "gene s_0 s_1" "A 1 4" "B -2 3"
    try_values s=<(tsv "gene t group" "A 1 x" "B -2 y" "C 3 x")
    assert_prints "gene s" "A 1" "B -2" "C 3"
}

@test "% names a ranking after its contrast, and an F is refused" {
    compare() {
        mat-compare -q --samples "$EXPECTED/mat-compare/samples.tsv" --by hours "$@" \
            "$EXPECTED/mat-compare/matrix.tsv"
    }
    try_values rna_%=<(compare --contrast T24,T0 --contrast T0,T72)
    assert_has "$output" "$(tsv "gene rna_T24_vs_T0 rna_T0_vs_T72")"
    compare >new.tsv
    cut -f1-8 new.tsv >old.tsv
    tsv "gene F" "A 3" >bare.tsv
    for table in new old bare; do
        try rank-join x=$table.tsv
        assert_fails 1 "has no sign"
    done
}

# dnorm(z) / pnorm(-z) / log(10) at the z of p = 0.05, and 3 / z.
@test "se_ columns tell the noise where the table does" {
    try rank-join --digits 4 --column ,,logFC,, \
        sleuth=<(tsv "target_id pval b se_b" "A 0.05 -1 0.25") \
        p=<(tsv "gene logFC PValue" "A 3 0.05") fold=<(tsv "gene logFC PValue" "A 3 0.05") \
        rnk=<(tsv "A 7" "B 1") t=<(tsv "gene t" "A 2")
    assert_prints "gene sleuth p fold rnk t se_sleuth se_p se_fold se_t" "A -4 1.301 3 7 2 1 1.015 1.531 1"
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
