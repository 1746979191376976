# Makes the inputs and expected results in mat-compare/, with R and limma (Debian: r-bioc-limma).
# Run it from the project's root. The expression values are cut from examples/data.
library(limma)
set.seed(1)
options(warn = -1)

save <- function(table, name) {
    write.table(table, file.path("tests/expected/mat-compare", paste0(name, ".tsv")),
                sep = "\t", quote = FALSE, row.names = FALSE)
}
save_rows <- function(values, name) {
    save(data.frame(gene = rownames(values), signif(values, 9), check.names = FALSE), name)
}

x <- as.matrix(read.delim("examples/data/myoblasts.tsv.gz", row.names = 1, nrows = 24))
x <- rbind(x, constant = 2.5, untied = sample(ncol(x)) / 10, apart = 1:96 / 10)
x[cbind(sample(6, 40, TRUE), sample(ncol(x), 40))] <- NA
sheet <- read.delim("examples/data/samples.tsv")[c("sample", "hours", "pseudotime")]
stopifnot(identical(sheet$sample, colnames(x)))
x[7, sheet$hours == "T48"] <- NA
sheet$batch <- sample(3, nrow(sheet), TRUE)
sheet$pair <- ave(seq_len(nrow(sheet)), sheet$hours, FUN = seq_along)
save_rows(x, "matrix")
save(sheet[sample(nrow(sheet)), c(2, 1, 3:5)], "samples")
hours <- factor(sheet$hours)

moderated <- function(name, formula, coefficient, columns = TRUE) {
    fit <- eBayes(lmFit(x[, columns], model.matrix(formula, sheet[columns, ])))
    save_rows(cbind(effect = fit$coefficients[, coefficient], stat = fit$t[, coefficient],
                    p = fit$p.value[, coefficient]), name)
}
moderated("moderated", ~hours, "hoursT24")
moderated("batch", ~ hours + factor(batch), "hoursT72")
moderated("paired", ~ hours + factor(pair) + factor(batch) + pseudotime, "hoursT24")
moderated("trend", ~ pseudotime + factor(batch), "pseudotime")
moderated("three", ~hours, "hoursT72", sheet$pair <= 3 & hours %in% c("T0", "T72"))

# limma's F only approximates a row with missing cells, so those are compared through its prior.
fit <- eBayes(lmFit(x, model.matrix(~hours)))
f <- cbind(stat = fit[, -1]$F, p = NA)
whole <- complete.cases(x)
f[whole, ] <- as.matrix(topTable(fit, 2:4, Inf, sort.by = "none")[whole, c("F", "P.Value")])
for (i in which(!whole)) {
    table <- anova(lm(x[i, ] ~ hours))
    stat <- table$`Mean Sq`[1] / fit$s2.post[i]
    f[i, ] <- c(stat, pf(stat, table$Df[1], table$Df[2] + fit$df.prior, lower.tail = FALSE))
}
rownames(f) <- rownames(x)
means <- t(apply(x, 1, tapply, hours, mean, na.rm = TRUE))
colnames(means) <- paste0("mean_", colnames(means))
save_rows(cbind(means, f), "groups")

each_row <- function(values, test, name) {
    save_rows(t(apply(values, 1, function(row) {
        result <- tryCatch(test(row), error = function(e) list(statistic = NA, p.value = NA))
        c(stat = unname(result$statistic), p = result$p.value)
    })), name)
}
each_row(x, function(row) oneway.test(row ~ hours), "groups-welch")
each_row(x, function(row) kruskal.test(row ~ hours), "groups-wilcoxon")

# 24 against 24 gets exact p-values, and 100 against 110 the approximate ones.
wide <- matrix(round(rnorm(8 * 210) + outer(0:7 / 12, 1:210 > 100), c(1, 4)), 8,
               dimnames = list(paste0("g", 1:8), paste0(rep(c("a", "b"), c(100, 110)), 1:210)))
save_rows(wide, "wide")
tests <- list(welch = t.test, wilcoxon = wilcox.test, ks = ks.test)
for (name in names(tests)) {
    test <- tests[[name]]
    each_row(x, function(row) test(row[hours == "T24"], row[hours == "T0"]), name)
    each_row(wide, function(row) test(row[101:210], row[1:100]), paste0("wide-", name))
}
