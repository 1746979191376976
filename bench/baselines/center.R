# usage: center.R MATRIX
source("baselines/common.R")
table <- fread(arguments[1])
means <- Reduce(`+`, table[, -1]) / (ncol(table) - 1)
for (j in seq(2, ncol(table))) set(table, j = j, value = table[[j]] - means)
write_table(table)
