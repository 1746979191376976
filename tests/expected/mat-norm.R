#!/usr/bin/env Rscript
# What edgeR and DESeq2 make of the example counts. Run it from the top of the source tree.
suppressMessages(library(edgeR))
counts <- as.matrix(read.delim("examples/data/counts.tsv.gz", row.names = 1))
group <- read.delim("examples/data/counts-samples.tsv")$treatment

save <- function(name, values, corner = "gene") {
  table <- data.frame(rownames(values), signif(values, 10))
  names(table)[1] <- corner
  write.table(table, sprintf("tests/expected/mat-norm-%s.tsv", name), sep = "\t", quote = FALSE,
              row.names = FALSE)
}
some <- function(values) values[seq(1, nrow(values), by = 400), ]

kept <- counts[filterByExpr(counts, group = group), ]
plain <- DGEList(kept)
tmm <- calcNormFactors(plain)
size <- DESeq2::estimateSizeFactorsForMatrix(kept)
save("tmm", some(cpm(tmm, log = TRUE)))
save("cpm", some(cpm(plain, log = TRUE)))
save("ratio", some(log2(t(t(kept) / size) + 1)))
save("tmm-factors", cbind(total = colSums(kept), factor = tmm$samples$norm.factors), "sample")
save("ratio-factors", cbind(factor = size), "sample")
# Unfiltered counts are full of zeros and ties.
save("unfiltered-factors", cbind(factor = calcNormFactors(counts)), "sample")
wide <- cbind(counts, counts %/% 2, counts * 3)
save("kept", cbind(genes = c(groups = nrow(kept),
                             one_group = sum(filterByExpr(counts, group = rep(1, 7))),
                             wide = sum(filterByExpr(wide, group = rep(1, 21))))), "case")
