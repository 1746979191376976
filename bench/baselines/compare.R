# usage: compare.R MATRIX SAMPLES
source("baselines/common.R")
values <- read_matrix(arguments[1])
sheet <- fread(arguments[2])
fit <- limma::eBayes(limma::lmFit(values[, sheet$sample], model.matrix(~hours, sheet)))
write_matrix(cbind(effect = fit$coefficients[, "hoursT72"], stat = fit$t[, "hoursT72"],
                   p = fit$p.value[, "hoursT72"]))
