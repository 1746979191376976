# Seeded inputs for every command, with the given numbers of `genes`, `samples` and `sets`.

# Park and Miller's generator, since rand() differs among awks.
function uniform() { return (state = state * 48271 % 2147483647) / 2147483647 }
function normal() { return sqrt(-2 * log(uniform())) * cos(6.2831853 * uniform()) }
function cell(value, count, gap) {
    printf "\t%s", value > "matrix.tsv"
    printf "\t%s", count > "counts.tsv"
    printf "\t%s", (gap ? "NA" : value) > "gaps.tsv"
}
function all(text) {
    printf "%s", text > "matrix.tsv"
    printf "%s", text > "counts.tsv"
    printf "%s", text > "gaps.tsv"
}

BEGIN {
    state = 20160204
    all("gene")
    print "sample\tgroup" > "samples.tsv"
    for (j = 1; j <= samples; j++) {
        all("\ts" j)
        factor[j] = normal()
        print "s" j "\t" (j % 2 ? "odd" : "even") > "samples.tsv"
    }
    print "gene\tx\ty" > "ranks.tsv"
    print "old\tnew" > "map.tsv"
    for (i = 1; i <= genes; i++) {
        all("\ng" i)
        loading = normal()
        for (j = 1; j <= samples; j++) {
            value = 6 + (loading * factor[j] + normal()) / 2
            cell(sprintf("%.4f", value), int(2 ^ value), uniform() < 0.05)
        }
        printf "g%d\t%.6f\t%.6f\n", i, normal(), normal() > "ranks.tsv"
        print "g" i "\tG" int(i / 1.1) > "map.tsv"
    }
    all("\n")
    print "set\tgene" > "pairs.tsv"
    for (k = 1; k <= sets; k++) {
        printf "set%d\trandom genes", k > "sets.gmt"
        for (n = 0; n < 14 + k % 3 * 6; n++) {
            gene = "g" (1 + int(genes * uniform()))
            printf "\t%s", gene > "sets.gmt"
            print "set" k "\t" gene > "pairs.tsv"
        }
        print "" > "sets.gmt"
    }
}
