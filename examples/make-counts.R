#!/usr/bin/env Rscript
# Cuts the example counts, DESeq2 tables and id map from Debian's r-bioc-goseq and r-bioc-noiseq,
# with r-bioc-deseq2 and r-bioc-org.hs.eg.db. Run it from the top of the source tree;
# data/README.md has the credits.
source("examples/hsmm.R")

# As people save DESeq2's results: sorted by p, under a header that is one field short.
write_deseq2 <- function(counts, group, path) {
  data <- DESeq2::DESeqDataSetFromMatrix(counts, data.frame(group), ~group)
  result <- as.data.frame(DESeq2::results(DESeq2::DESeq(data, quiet = TRUE)))
  write.table(signif(result[order(result$pvalue), ], 4), gzfile(path, compression = 9),
              sep = "\t", quote = FALSE)
}

lncap <- as.matrix(read.delim(system.file("extdata", "Li_sum.txt", package = "goseq"),
                              row.names = 1))
lncap <- lncap[rowSums(lncap) > 0, ]
lncap <- lncap[order(rownames(lncap)), ]
treatment <- factor(rep(c("control", "androgen"), c(4, 3)), c("control", "androgen"))
write_matrix(lncap, "examples/data/counts.tsv.gz")
write_rows(data.frame(sample = colnames(lncap), treatment), "examples/data/counts-samples.tsv")
write_deseq2(lncap[rowSums(lncap) >= 30, ], treatment, "examples/data/deseq2-androgen.tsv.gz")

load(system.file("data", "Marioni.RData", package = "NOISeq"))
write_deseq2(as.matrix(mycounts), factor(myfactors$Tissue, c("Kidney", "Liver")),
             "examples/data/deseq2-liver.tsv.gz")

ensembl <- AnnotationDbi::toTable(org.Hs.eg.db::org.Hs.egENSEMBL)
ensembl <- ensembl[ensembl$ensembl_id %in% c(rownames(lncap), rownames(mycounts)), ]
symbol <- unlist(AnnotationDbi::as.list(org.Hs.eg.db::org.Hs.egSYMBOL))
map <- unique(data.frame(ensembl = ensembl$ensembl_id, symbol = unname(symbol[ensembl$gene_id])))
write_rows(map[order(map$ensembl), ], "examples/data/ensembl-symbol.tsv.gz")
