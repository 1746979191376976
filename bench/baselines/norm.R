# usage: norm.R COUNTS
source("baselines/common.R")
counts <- edgeR::DGEList(read_matrix(arguments[1]))
counts <- counts[edgeR::filterByExpr(counts), , keep.lib.sizes = FALSE]
write_matrix(edgeR::cpm(edgeR::calcNormFactors(counts), log = TRUE))
