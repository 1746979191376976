# From the example's map and counts, the files that other programs would have written for them.
BEGIN { FS = OFS = "\t" }

function gtf(gene, transcript) {
    print 1, "x", "exon", 1, 9, ".", "+", ".", "gene_id \"" gene "\"; transcript_id \"" transcript \
        "\"; gene_name \"" symbol[gene] "\";" >"genes.gtf"
}

function mouse(name) { return substr(name, 1, 1) tolower(substr(name, 2)) "m" }

FILENAME == ARGV[1] { if (!taken[$2]++) symbol[$1] = $2; next }

FNR == 1 {
    print "#!genome-build x" >"genes.gtf"
    print "DB Class Key", "Common Organism Name", "NCBI Taxon ID", "Symbol", "EntrezGene ID" \
        >"HOM_MouseHumanSequence.rpt"
    printf "Protein IDs\tMajority protein IDs\tGene names\tIntensity" >"proteinGroups.txt"
    for (j = 2; j <= NF; j++) {
        sample[j] = $j
        system("mkdir -p salmon/" $j " kallisto/" $j " star rsem htseq tenx/" $j)
        print "Name", "Length", "EffectiveLength", "TPM", "NumReads" >("salmon/" $j "/quant.sf")
        print "target_id", "length", "eff_length", "est_counts", "tpm" >("kallisto/" $j "/abundance.tsv")
        print "gene_id", "transcript_id(s)", "length", "effective_length", "expected_count", "TPM", \
            "FPKM" >("rsem/" $j ".genes.results")
        print "N_unmapped", 9, 9, 9 "\nN_noFeature", 9, 99999999, 9 >("star/" $j "_ReadsPerGene.out.tab")
        printf "\tLFQ intensity %s", $j >"proteinGroups.txt"
    }
    print "\tReverse" >"proteinGroups.txt"
    print >"by-symbol.tsv"
    next
}

$1 in symbol && $2 > 20 && ++genes <= most {
    gene = $1
    name = symbol[gene]
    first = sprintf("ENST%011d", 2 * genes)
    second = sprintf("ENST%011d", 2 * genes + 1)
    gtf(gene, first)
    gtf(gene, second)
    print genes, "mouse, laboratory", 10090, mouse(name), genes "\n" genes, "human", 9606, name, genes \
        >"HOM_MouseHumanSequence.rpt"
    printf "P%d\tP%d\t%s;X\t1", genes, genes, name >"proteinGroups.txt"
    for (j = 2; j <= NF; j++) {
        salmon = "salmon/" sample[j] "/quant.sf"
        printf "%s.1\t900\t700\t1.5\t%.3f\n%s.4\t90\t70\t0\t%.3f\n", first, $j / 4, second, $j * 3 / 4 >salmon
        print first ".1|" gene ".7|-|-|" name "-201|" name "|900|protein_coding|", 900, 700, $j, 1.5 \
            >("kallisto/" sample[j] "/abundance.tsv")
        print gene, first "," second, 900, 700, $j ".00", 1.5, 2.5 >("rsem/" sample[j] ".genes.results")
        print gene, $j + 1, 1, $j >("star/" sample[j] "_ReadsPerGene.out.tab")
        print gene, $j >("htseq/" sample[j] ".txt")
        printf "\t%.0f", ($j < 25 ? 0 : $j * 1e5) >"proteinGroups.txt"
    }
    print "\t" >"proteinGroups.txt"
    $1 = name
    print >"by-symbol.tsv"
    $1 = mouse(name)
    print >"mouse-counts.tsv"
}

END {
    for (j in sample) print "__no_feature", 9 >("htseq/" sample[j] ".txt")
}
