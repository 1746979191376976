# Makes the expected results in groups/: the tests of sets that allow for shared noise, written out
# with full hat matrices, limma and glm. Run it from the project's root.
library(limma)
set.seed(1)
save <- function(table, name) {
    numbers <- sapply(table, is.double)
    table[numbers] <- signif(table[numbers], 7)
    write.table(table, file.path("tests/expected/groups", paste0(name, ".tsv")), sep = "\t",
                quote = FALSE, row.names = FALSE)
}

# Twelve mice, six of each genotype, each sampled with and without a drug. The genes of a block
# share a factor; blocks 1 and 2 follow the drug, and 3 does so in the knockout alone.
sheet <- expand.grid(treatment = c("none", "drug"), mouse = paste0("m", 1:12), stringsAsFactors = FALSE)
sheet <- data.frame(sample = paste0("s", 1:24), genotype = rep(c("wt", "ko"), each = 12), sheet,
                    dose = round(runif(24), 2))
block <- rep(1:10, each = 30)
drug <- sheet$treatment == "drug"
x <- 4 + 6 * runif(300) + matrix(rnorm(300 * 24), 300) * runif(300, 0.2, 0.8) +
    0.3 * matrix(rnorm(10 * 24), 10)[block, ] + 0.4 * matrix(rnorm(300 * 12), 300)[, rep(1:12, each = 2)] +
    outer(1.5 * (block == 1) + 2 * (block == 2) * c(-1, 1) + rnorm(300, 0, 0.3), drug) +
    outer(-2 * (block == 3), drug & sheet$genotype == "ko")
x <- round(x, 3)
dimnames(x) <- list(paste0("g", 1:300), sheet$sample)
sets <- c(lapply(1:5, \(b) setNames(rep(1, 30), rownames(x)[block == b])),
          list(setNames(rep(c(-1, 1), 15), rownames(x)[block == 2]), setNames(rep(1, 12), sample(rownames(x), 12))))
names(sets) <- c("up", "mixed", "knockout", "quiet", "still", "signed", "random")
save(sheet, "samples")
save(data.frame(gene = rownames(x), x), "matrix")
writeLines(paste(names(sets), "-", sapply(sets, \(w) paste0(names(w), ifelse(w < 0, "[-1]", ""), collapse = "\t")),
                 sep = "\t"), "tests/expected/groups/sets.gmt")

hat <- \(design) design %*% MASS::ginv(design)
robust_df <- function(squares, rest) sum(diag(squares * rest))^2 / sum((squares * rest) * t(squares * rest))

# The last column of the design is tested. A missing cell has no share.
genes <- function(x, design) {
    fit <- eBayes(lmFit(x, design))
    last <- ncol(design)
    factors <- \(d) MASS::ginv(d)[last, ] / sqrt(1 - diag(hat(d)))
    noise <- t(sapply(seq_len(nrow(x)), function(g) {
        seen <- !is.na(x[g, ])
        d <- design[seen, ]
        replace(numeric(ncol(x)), seen, factors(d) * lm.fit(d, x[g, seen])$residuals)
    })) / (fit$stdev.unscaled[, last] * sqrt(fit$s2.post))
    t <- fit$t[, last]
    df <- robust_df(factors(design)^2, diag(ncol(x)) - hat(design))
    list(t = t, effect = fit$coefficients[, last], noise = `dimnames<-`(noise, dimnames(x)), df = df,
         sd = sqrt(mean((t - mean(t))^2)), means = rowMeans(x, na.rm = TRUE))
}
noise_part <- \(g) mean(rowSums(g$noise^2)) / g$sd^2
least_inflation <- \(g) 2 * min(max(2 * noise_part(g) * g$df / qchisq(0.05, g$df) - 1, 0), 1)
inflation <- function(noise, w, df, least) {
    independent <- length(w) * (1 - length(w) / nrow(noise))
    own <- sum(noise[names(w), ]^2) * independent / length(w)
    shared <- sum(colSums(w * noise[names(w), ])^2)
    v <- max(max(independent - own, 0) + shared, independent)
    c(factor = v / independent, df = df * (v / max(shared, min(least * own, v)))^2)
}
centre <- \(noise) sweep(noise, 2, colMeans(noise))
normal_scores <- \(t) qnorm((rank(t) - 0.5) / length(t))
standard <- \(v) (v - mean(v)) / sqrt(mean((v - mean(v))^2))
z <- \(score, w) sum(w * score[names(w)]) / sqrt(length(w) * (1 - length(w) / length(score)))

p_change <- function(g, size, slope, w) {
    noise <- g$noise * slope
    for (bin in split(order(g$means), rep(1:20, each = 15))) {
        noise[bin, ] <- centre(noise[bin, ]) / sqrt(mean((size[bin] - mean(size[bin]))^2))
        size[bin] <- standard(size[bin])
    }
    v <- inflation(noise, abs(w), g$df, least_inflation(g))
    stat <- z(size, abs(w)) / sqrt(v[["factor"]])
    shape <- 4 * length(w) / mean(size^3)^2 # of the gamma that is as skewed as the set's sum
    if (length(w) <= 30 && stat > 1 && mean(size^3) > 0)
        stat <- min(stat, ((1 + stat / sqrt(shape))^(1 / 3) - (1 - 1 / (9 * shape))) * sqrt(9 * shape))
    pt(-stat, v[["df"]])
}
compare <- function(g) data.frame(set = names(sets), t(sapply(sets, function(w) {
    v <- inflation(centre(g$noise) / g$sd, w, g$df, least_inflation(g))
    stat <- z(normal_scores(g$t), w) / sqrt(v[["factor"]])
    p <- c(p_direction = 2 * pt(-abs(stat), v[["df"]]),
           p_change = p_change(g, abs(g$t), 2 * pnorm(g$t / sqrt(rowSums(g$noise^2))) - 1, w))
    c(stat = stat, z_change = z(standard(abs(g$t)), abs(w)), p, p = min(1, 2 * p))
})))

mice <- model.matrix(~ 0 + mouse, sheet)
knockout <- sheet$genotype == "ko"
paired <- genes(x, cbind(mice, drug))
interaction <- genes(x, cbind(mice, drug, drug & knockout))
between <- genes((x[, drug] + x[, !drug]) / 2, cbind(1, knockout[drug]))
save(compare(paired), "paired")
save(compare(interaction), "interaction")
save(compare(between), "between")
save(compare(genes(x, cbind(1, sheet$dose))), "trend")
gaps <- x
gaps[cbind(1:100 * 3, 1:100 %% 24 + 1)] <- NA
save(compare(genes(gaps, cbind(1, knockout, drug))), "gaps")
save(data.frame(gene = rownames(x), paired$noise)[1:5, ], "noise")
save(data.frame(gene = rownames(x), effect = interaction$effect, stat = interaction$t)[61:65, ], "genes-interaction")
save(data.frame(gene = rownames(x), effect = between$effect, stat = between$t)[61:65, ], "genes-between")

# The F of the four groups: a gene's noise lies along its own fitted differences.
full <- hat(model.matrix(~ 0 + genotype:treatment, sheet))
fit <- eBayes(lmFit(x, model.matrix(~ genotype * treatment, sheet)))
fitted <- x %*% full - rowMeans(x)
size <- sqrt(rowSums(fitted^2) / fit$s2.post)
g <- list(noise = fitted / sqrt(rowSums(fitted^2)) * (x - x %*% full) / sqrt(5 / 6 * fit$s2.post),
          df = 20, sd = sqrt(mean(size^2) / 3), means = rowMeans(x))
ratio <- size / sqrt(rowSums(g$noise^2))
cell <- factor(paste(sheet$genotype, sheet$treatment))
against_rest <- sapply(levels(cell), function(one) { # the last coefficient is that group's contrast
    others <- setdiff(levels(cell), one)
    compare(genes(x, cbind(1, (cell == others[1]) - (cell == others[3]),
                           (cell == others[2]) - (cell == others[3]), cell == one)))$p_direction
})
p <- data.frame(p_direction = pmin(1, 4 * apply(against_rest, 1, min)),
                p_change = sapply(sets, \(w) p_change(g, size, ratio / sqrt(ratio^2 + 3.5), w)))
save(data.frame(set = names(sets), z_change = sapply(sets, \(w) z(standard(size), abs(w))), p,
                p = pmin(1, 2 * p$p_direction, 2 * p$p_change)), "any")

# MD-GSA of the drug's effect in each genotype, with a member of negative weight negated.
pair <- list(genes(x, cbind(mice, drug & knockout, drug & !knockout)), genes(x, cbind(mice, drug & !knockout, drug & knockout)))
scores <- sapply(pair, \(g) normal_scores(g$t))
parts <- pmin(sapply(pair, noise_part), 1)
shrunk <- sweep(scores, 2, sqrt(1 - parts / 2), "*")
terms <- cbind(1, scores, scores[, 1] * scores[, 2])
inverse <- solve(crossprod(terms) / 300)
scaled <- lapply(1:2, \(m) pair[[m]]$noise / pair[[m]]$sd * sqrt(mean(scores[, m]^2)))
least <- sapply(pair, least_inflation)
logit <- function(w, allow) {
    member <- rownames(x) %in% names(w)
    own <- scores
    own[names(w), ] <- w * own[names(w), ]
    own <- cbind(own, own[, 1] * own[, 2])
    deviance <- \(k) glm.fit(cbind(1, own[, k]), member, family = binomial(), control = list(epsilon = 1e-13))$deviance
    losses <- c(sapply(1:3, \(k) deviance(-k)) - deviance(1:3), deviance(0) - c(deviance(1), deviance(2), deviance(1:3)))
    v <- sapply(1:5, allow, w)
    v <- cbind(v, c(max(v[1, ]), min(v[2, ])))
    tested <- c(1, 1, 1, 1, 1, 3)
    setNames(c(pf(losses / v[1, ] / tested, tested, v[2, ], lower.tail = FALSE), colMeans(own[names(w), 1:2])),
             c("p_wt", "p_ko", "p_wt:ko", "p_alone_wt", "p_alone_ko", "p_joint", "mean_wt", "mean_ko"))
}
by_samples <- function(k, w) {
    if (k > 3) return(inflation(centre(scaled[[k - 3]]) / sqrt(mean(scores[, k - 3]^2)), w, pair[[1]]$df, least[k - 3]))
    b <- inverse[k + 1, ] / sqrt(inverse[k + 1, k + 1])
    noise <- (b[2] + b[4] * shrunk[, 2]) * scaled[[1]] + (b[3] + b[4] * shrunk[, 1]) * scaled[[2]]
    inflation(centre(noise), if (k == 3) abs(w) else w, pair[[1]]$df, max(least))
}
shares <- sapply(pair, \(g) min(1, 1 / var(g$t)))
by_errors <- \(k, w) c(1 + (length(w) - 1) * 0.1 * c(shares, 0.3 * mean(shares), shares)[k], Inf)
for (name in c("by_samples", "by_errors"))
    save(data.frame(set = names(sets), t(sapply(sets, logit, get(name))), check.names = FALSE), sub("by_", "logit-", name))
