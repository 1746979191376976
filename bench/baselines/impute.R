# usage: impute.R MATRIX knn|ppca|svdImpute
source("baselines/common.R")
values <- read_matrix(arguments[1])
if (arguments[2] == "knn") {
  chatter <- capture.output(filled <- impute::impute.knn(values)$data)
} else {
  # pcaMethods centres columns, so genes go there.
  suppressMessages(library(pcaMethods))
  set.seed(1)
  filled <- t(completeObs(pca(t(values), method = arguments[2], nPcs = 10, verbose = FALSE)))
}
write_matrix(filled)
