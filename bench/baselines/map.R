# usage: map.R COUNTS MAP
source("baselines/common.R")
counts <- fread(arguments[1])
map <- fread(arguments[2])
counts[, gene := map$symbol[chmatch(gene, map$ensembl)]]
write_table(counts[!is.na(gene), lapply(.SD, sum), gene])
