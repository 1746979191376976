# usage: join.R DESEQ2 DESEQ2
source("baselines/common.R")
statistic <- function(path) na.omit(fread(path, select = c("gene", "stat")))
joined <- merge(statistic(arguments[1]), statistic(arguments[2]), by = "gene", sort = FALSE)
write_table(setnames(joined, c("gene", "A", "B")))
