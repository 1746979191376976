#!/usr/bin/env Rscript
# usage: peers.R MATRIX GMT SHEET...
# Counts the sets that limma's tests call at a false discovery rate of 5%, for each sheet. A sheet
# has the columns sample and group, and may have pair or subject. A subject's samples are averaged.
library(limma)
paths <- commandArgs(TRUE)
all <- as.matrix(read.delim(paths[1], row.names = 1, check.names = FALSE, quote = ""))
sets <- lapply(strsplit(readLines(paths[2]), "\t"), \(cells) cells[-(1:2)])
cat("camera\tcamera_estimated\tfry\n")
for (path in paths[-(1:2)]) {
  sheet <- read.delim(path)
  x <- all[, sheet$sample]
  if (!is.null(sheet$subject)) {
    x <- avearrays(x, sheet$subject)
    sheet <- sheet[!duplicated(sheet$subject), ]
  }
  x <- x[rowSums(x != x[, 1]) > 0, ]
  index <- lapply(sets, \(set) which(rownames(x) %in% set))
  index <- index[lengths(index) >= 8 & lengths(index) <= 1000]
  design <- model.matrix(if (is.null(sheet$pair)) ~group else ~ pair + group, sheet)
  tests <- list(camera(x, index, design), camera(x, index, design, inter.gene.cor = NA),
                fry(x, index, design))
  cat(sapply(tests, \(test) sum(test$FDR < 0.05, na.rm = TRUE)), sep = "\t")
  cat("\n")
}
