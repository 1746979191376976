# usage: tenx.R FOLDER..., as Seurat's Read10X reads them. Writes each gene's sum in each folder.
source("baselines/common.R")
parts <- lapply(arguments, \(folder) as(Matrix::readMM(file.path(folder, "matrix.mtx.gz")), "CsparseMatrix"))
of <- rep(seq_along(parts), sapply(parts, ncol))
sums <- as.matrix(do.call(cbind, parts) %*% Matrix::sparseMatrix(seq_along(of), of, x = 1))
genes <- read.delim(file.path(arguments[1], "features.tsv.gz"), header = FALSE)[[1]]
dimnames(sums) <- list(genes, basename(arguments))
write_matrix(sums)
