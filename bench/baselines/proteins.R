# usage: proteins.R TABLE, from MaxQuant or DIA-NN
source("baselines/common.R")
table <- fread(arguments[1])
if ("Reverse" %in% names(table)) table <- table[Reverse != "+"]
values <- as.matrix(table[, lapply(.SD, as.numeric), .SDcols = patterns("^LFQ intensity |raw$")])
values[values == 0] <- NA
dimnames(values) <- list(sub(";.*", "", table[[3]]), sub(".*(S[0-9]+).*", "\\1", colnames(values)))
write_matrix(values)
