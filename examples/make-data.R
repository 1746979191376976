#!/usr/bin/env Rscript
# Cuts the example data. Run it from the top of the source tree; data/README.md has the credits.
source("examples/hsmm.R")

hsmm <- hsmm_load(least_cells = 50)
write_matrix(hsmm_ranks(hsmm)[, c("T24", "T72")], "examples/data/ranks.tsv")

first_of_each_time <- ave(seq_along(hsmm$samples$hours), hsmm$samples$hours, FUN = seq_along) <= 24
write_matrix(round(hsmm$expression[, first_of_each_time], 2), "examples/data/myoblasts.tsv.gz")
write_rows(hsmm$samples[first_of_each_time, ], "examples/data/samples.tsv")

sets <- lapply(go_process_sets(), intersect, rownames(hsmm$expression))
write_gmt(sets[lengths(sets) >= 15 & lengths(sets) <= 300], "examples/data/go-process.gmt.gz")
