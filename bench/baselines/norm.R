# usage: norm.R COUNTS
source("baselines/common.R")
counts <- edgeR::DGEList(read_matrix(arguments[1]))
triplicates <- (seq_len(ncol(counts)) - 1) %/% 3
counts <- counts[edgeR::filterByExpr(counts, group = triplicates), , keep.lib.sizes = FALSE]
write_matrix(edgeR::cpm(edgeR::calcNormFactors(counts), log = TRUE))
