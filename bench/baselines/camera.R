# usage: camera.R MATRIX SAMPLES GMT TIME... Each time against T0, over all the samples.
source("baselines/common.R")
values <- read_matrix(arguments[1])
sheet <- fread(arguments[2])
values <- values[, sheet$sample]
sets <- limma::ids2indices(read_gmt(arguments[3]), rownames(values))
sets <- sets[lengths(sets) >= 10 & lengths(sets) <= 500]
design <- model.matrix(~hours, sheet)
write_table(rbindlist(lapply(arguments[-(1:3)], \(time) as.data.table(
  limma::camera(values, sets, design, paste0("hours", time)), keep.rownames = "set"))))
