# usage: glm.R RANKS GMT THIN rank|none COLUMNS [COVARIATES [LARGEST]]
source("baselines/common.R")
# One glm.fit and its Wald tests for every THIN-th set, with R's default stopping rule.
thin <- as.integer(arguments[3])
columns <- strsplit(arguments[5], ",")[[1]]
covariates <- if (is.na(arguments[6])) character() else strsplit(arguments[6], ",")[[1]]
largest <- if (is.na(arguments[7])) 500 else as.integer(arguments[7])

genes <- read_matrix(arguments[1])[, c(columns, covariates)]
if (arguments[4] == "rank") genes[] <- qnorm((apply(genes, 2, rank) - 0.5) / nrow(genes))
model <- reformulate(c(sprintf("(%s)^2", paste(columns, collapse = "+")), covariates))
design <- model.matrix(model, as.data.frame(genes))
rownames(design) <- NULL
reported <- setdiff(colnames(design)[-1], covariates)

gmt <- read_gmt(arguments[2])
pairs <- data.table(set = rep(names(gmt), lengths(gmt)),
                    row = chmatch(unlist(gmt, use.names = FALSE), rownames(genes)))
sets <- unique(pairs[!is.na(row)])[, .(n = .N, rows = list(row)), set][n >= 10 & n <= largest]
chosen <- sets[seq(1, .N, thin)]

wald <- function(rows) {
  member <- tabulate(rows, nrow(design))
  fit <- suppressWarnings(glm.fit(design, member, family = binomial()))
  z <- fit$coefficients / sqrt(diag(chol2inv(fit$R)))
  c(fit$coefficients[reported], 2 * pnorm(-abs(z[reported])))
}
seconds <- system.time(fits <- do.call(rbind, lapply(chosen$rows, wald)))[["elapsed"]]
message("skipped seconds: ", seconds * (nrow(sets) / nrow(chosen) - 1))

# Only the coefficients can be compared, since our p-values are by likelihood ratio.
coefficients <- fits[, seq_along(reported), drop = FALSE]
colnames(coefficients) <- paste0("lor_", reported)
write_table(cbind(chosen[, .(set, n)], coefficients))
