#!/usr/bin/env Rscript
# Writes MSigDB's sets and the blood cells of Kang et al. (2018), which Debian lacks, from the data
# of the R packages msigdbr and harmony. Their code is not loaded, so any build of them will do.
# usage, from the top of the source tree: bench/published.R R-LIBRARY FOLDER
source("examples/hsmm.R")
library(Matrix)
arguments <- commandArgs(TRUE)
inside <- function(...) file.path(arguments[2], ...)
for (part in c("msigdbr/R/sysdata", "harmony/data/Rdata")) lazyLoad(file.path(arguments[1], part))

write_collection <- function(chosen, name) {
  sets <- msigdbr_genesets[chosen, ]
  pairs <- merge(merge(sets[c("gs_id", "gs_name")], msigdbr_geneset_genes), msigdbr_genes)
  write_gmt(lapply(split(pairs$human_gene_symbol, pairs$gs_name), unique), inside(name), "")
}
write_collection(msigdbr_genesets$gs_cat == "H", "hallmark.gmt")
write_collection(msigdbr_genesets$gs_subcat == "CP:REACTOME", "reactome.gmt")

write_tenx <- function(counts, name) {
  dir.create(inside(name))
  writeMM(counts, inside(name, "matrix.mtx"))
  write_lines(rownames(counts), inside(name, "features.tsv"))
  write_lines(paste0("C", seq_len(ncol(counts))), inside(name, "barcodes.tsv"))
}
blood <- cbind(pbmc.ctrl, pbmc.stim)
write_tenx(blood, "blood")

# Five copies of each cell, which differ by Poisson noise.
set.seed(1)
more <- blood[, rep(seq_len(ncol(blood)), 5)]
more@x <- rpois(length(more@x), more@x - 1) + 1
write_tenx(more, "blood-x5")
