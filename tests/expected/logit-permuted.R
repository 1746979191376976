# Makes logit-permuted.tsv: effects for the genes of logit-permuted.bats, chosen so that glm's
# likelihood-ratio roots are the quantiles of a known distribution. The first is the observed one,
# whose true p is 2e-4. Run it from the project's root.
i <- 1:60
member <- i <= 12
root <- function(effect) {
    fit <- glm(member ~ I((i %% 12 - 5.5) / 3 + member * effect), binomial)
    sqrt(max(fit$null.deviance - fit$deviance, 0))
}
effects <- function(z) sapply(z, function(one) uniroot(function(e) root(e) - one, c(0, 3), tol = 1e-7)$root)
tails <- c(2e-4, ppoints(999))
table <- data.frame(weibull = effects(qweibull(tails, 1.5, lower.tail = FALSE)),
                    normal = effects(qnorm(tails / 2, lower.tail = FALSE)))
write.table(signif(table, 4), "tests/expected/logit-permuted.tsv", sep = "\t", quote = FALSE,
            row.names = FALSE)
