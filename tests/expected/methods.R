#!/usr/bin/env Rscript
# Expected values for pc1-score, logit-gsa and mat-center. Every fit is made afresh, by svd() or
# glm.fit(). Run it from the top of the source tree.
folder <- "tests/expected/methods/"
dir.create(folder, showWarnings = FALSE)
save <- function(table, name) {
  table[] <- lapply(table, \(x) if (is.double(x)) signif(x, 10) else x)
  write.table(table, paste0(folder, name), sep = "\t", quote = FALSE, row.names = FALSE)
}
expression <- as.matrix(read.delim("examples/data/myoblasts.tsv.gz", row.names = 1))
lines <- strsplit(readLines("examples/data/go-process.gmt.gz"), "\t")
go <- setNames(lapply(lines, `[`, -(1:2)), sapply(lines, `[`, 1))

# Sets smaller and larger than the 96 samples: plain, partly signed, and with real weights.
set.seed(1)
genes <- go[sapply(c(15, 24, 60, 96, 97, 180), \(n) which(lengths(go) >= n & lengths(go) < 1.03 * n)[1])]
genes <- genes[!duplicated(names(genes))]
sets <- list()
for (name in names(genes)) {
  n <- length(genes[[name]])
  weights <- list(plain = rep(NA, n), signed = sample(c(1, -1, NA), n, TRUE), real = signif(rnorm(n, 0.5), 3))
  for (kind in names(weights)) sets[[paste0(kind, "_", n, "_", name)]] <- setNames(weights[[kind]], genes[[name]])
}
writeLines(mapply(\(name, w) paste(c(name, "", paste0(names(w), ifelse(is.na(w), "", paste0("[", w, "]")))),
                                   collapse = "\t"), names(sets), sets), paste0(folder, "sets.gmt"))

components <- function(y, w, standard) {
  if (standard) y <- sweep(y, 2, colSums(abs(w) * y) / sum(abs(w)))
  fit <- svd(sqrt(abs(w)) * y, nu = 0, nv = 2)
  list(shares = fit$d^2 / sum(fit$d^2), v = fit$v)
}
concordance <- function(y, w) {
  products <- tcrossprod(sign(w) * sqrt(abs(w)) * y)
  mean(products[lower.tri(products)]) / mean(diag(products))
}
roma <- function(written, standard, z_max, as_is = FALSE) {
  x <- if (as_is) expression else expression - rowMeans(expression)
  y <- sweep(x, 2, colMeans(x))[names(written), ]
  w <- ifelse(is.na(written), 1, written)
  z <- scale(sapply(seq_along(w), \(g) components(y[-g, ], rep(1, length(w) - 1), standard)$shares[1]))[, 1]
  kept <- z_max == 0 | abs(z) <= z_max
  oriented <- function(kept) {
    fit <- components(y[kept, ], w[kept], standard)
    deciding <- if (any(kept & !is.na(written))) kept & !is.na(written) else kept
    terms <- (w * y %*% fit$v)[deciding, ]
    v <- sweep(fit$v, 2, sign(colSums(terms)), "*")
    list(shares = fit$shares, v = v[, 1], pc = y %*% v, agreement = abs(sum(terms[, 1])) / sum(abs(terms[, 1])))
  }
  cosines <- cov2cor(tcrossprod(y))
  closest <- apply(abs(cosines) - diag(length(w)), 1, max)
  by_chance <- 2 * (length(w) - 1) * pt(-closest * sqrt((ncol(y) - 2) / (1 - closest^2)), ncol(y) - 2)
  returned <- !kept & closest >= 0.3 & by_chance < 0.01
  fit <- oriented(kept)
  backed <- oriented(kept | returned)
  used <- abs(w) * (kept | returned)
  loadings <- used * (backed$pc[, 1] - standard * weighted.mean(backed$pc[, 1], used))^2
  scaled <- w * y / rowSums(y^2)^0.25
  follows <- sapply(seq_along(w), \(g) cov2cor(crossprod(cbind(scaled[g, ], colSums(scaled[-g, ]))))[1, 2])
  level_weight <- w * pmax(follows, 0) / rowSums(y^2)^0.25
  level_weight <- level_weight / sum(abs(level_weight))
  first_samples <- \(values) as.data.frame(t(setNames(values, colnames(y))[1:12]))
  list(scores = data.frame(n = length(w), kept = sum(kept), L1 = fit$shares[1], L2 = fit$shares[2],
                           gap = fit$shares[1] / fit$shares[2], shift = median((sign(w) * fit$pc[, 1])[kept]),
                           oriented_by = if (all(is.na(written))) "mean" else "signs",
                           agreement = backed$agreement, center_r = cor(backed$v, colMeans(x)),
                           concordance = concordance(y, w), top_gene = names(w)[which.max(loadings)],
                           top_share = max(loadings) / sum(loadings), top_sample = colnames(y)[which.max(abs(backed$v))]),
       activity = first_samples(backed$v), level = first_samples(colSums(level_weight * y)),
       genes = data.frame(gene = names(w), weight = w, pc1 = backed$pc[, 1], pc2 = backed$pc[, 2], z,
                          outlier = as.integer(!kept), returned = as.integer(returned), level_weight))
}
stack <- function(fits, part) do.call(rbind, Map(\(set, fit) cbind(set, fit[[part]]), names(fits), fits))
fixed <- lapply(sets, roma, FALSE, 3)
standard <- lapply(sets, roma, TRUE, 3)
save(stack(fixed, "scores"), "fixed.tsv")
save(stack(fixed, "activity"), "fixed-activity.tsv")
save(stack(fixed, "level"), "fixed-level.tsv")
save(stack(fixed[c(2, 5, 15)], "genes"), "fixed-genes.tsv")
save(stack(standard, "scores"), "standard.tsv")
save(stack(standard[c(3, 13)], "genes"), "standard-genes.tsv")
save(stack(lapply(sets, roma, FALSE, 0, TRUE), "scores"), "as-is-untrimmed.tsv")

# p-values of the smaller sets from random sets with the set's own weights: 40,000 of any genes,
# and 10,000 of genes from the members' twentieths by variance, each cut at 10, 30, 70 and 90% by mean.
y <- sweep(expression - rowMeans(expression), 2, colMeans(expression - rowMeans(expression)))
untrimmed <- function(rows, w) {
  fit <- components(y[rows, ], w, FALSE)
  c(p_L1 = fit$shares[1], p_gap = fit$shares[1] / fit$shares[2], p_shift = abs(median(sign(w) * y[rows, ] %*% fit$v[, 1])),
    p_concordance = concordance(y[rows, ], w))
}
bin <- \(x, bins) ceiling(rank(x, ties.method = "first") * bins / length(x))
by_variance <- bin(apply(expression, 1, var), 20)
both <- 5 * by_variance + ave(rowMeans(expression), by_variance, FUN = \(x) c(1, 2, 2, 3, 3, 3, 3, 4, 4, 5)[bin(x, 10)])
for (match in c("none", "both")) {
  if (match == "both") set.seed(2)
  stratum <- setNames(both * (match == "both"), rownames(y))
  strata <- split(seq_len(nrow(y)), stratum)
  p <- t(sapply(sets[1:9], function(written) {
    w <- ifelse(is.na(written), 1, written)
    places <- split(seq_along(w), stratum[names(w)])
    draw <- \() unlist(Map(sample, strata[names(places)], lengths(places)), use.names = FALSE)
    rowMeans(replicate(if (match == "both") 10000 else 40000, untrimmed(draw(), w[unlist(places)])) >= untrimmed(names(w), w))
  }))
  save(data.frame(set = rownames(p), p), paste0("untrimmed-p-", match, ".tsv"))
}

# The third column is each gene's value in the first cell, which has many ties.
ranks <- cbind(as.matrix(read.delim("examples/data/ranks.tsv", row.names = 1)), first = expression[, 1])
transforms <- list(rank = \(x) apply(x, 2, \(v) qnorm((rank(v) - 0.5) / length(v))), standard = scale, none = identity)
logit <- function(name, formula, terms, transform = "rank", test = "lr") {
  design <- model.matrix(formula, as.data.frame(transforms[[transform]](ranks)))
  chosen <- c(go[seq(1, length(go), by = 300)], go[c("GO:0006936", "GO:0007059")])
  rows <- t(sapply(chosen, function(members) {
    fit <- \(x) glm.fit(x, rownames(ranks) %in% members, control = list(epsilon = 1e-14, maxit = 100),
                        family = if (test == "quasi") quasibinomial() else binomial())
    full <- fit(design)
    table <- summary.glm(full)$coefficients[terms, c(1, 2, 4), drop = FALSE]
    if (test == "lr") table[, 3] <- sapply(terms, \(term)
      pchisq(fit(design[, colnames(design) != term, drop = FALSE])$deviance - full$deviance, 1, lower.tail = FALSE))
    c(length(members), full$coefficients[1], t(table))
  }))
  colnames(rows) <- c("n", "intercept", outer(c("lor", "se", "p"), terms, paste, sep = "_"))
  save(data.frame(set = names(chosen), rows, check.names = FALSE), paste0("logit-", name, ".tsv"))
}
pair <- c("T24", "T72", "T24:T72")
logit("default", ~ T24 * T72, pair)
logit("paper", ~ T24 * T72, pair, "none", "wald")
logit("quasi", ~ T24 * T72, pair, "standard", "quasi")
logit("one", ~ T72, "T72")
logit("adjusted", ~ T24 * T72 + first + I(T24^2) + I(T72^2), pair)
logit("three", ~ (T24 + T72 + first)^2, c("T24", "T72", "first", "T24:T72", "T24:first", "T72:first"))

both <- scale(expression - rowMeans(expression))[1:5, 1:6]
save(data.frame(gene = rownames(both), both), "double-centred.tsv")
