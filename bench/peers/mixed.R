# Rscript mixed.R TRAIN TEST prints the mean and sd of each test row under lme4's random intercept.
# The tables have the columns y and group, and every other is a fixed effect.
suppressMessages(library(lme4))

tables <- lapply(commandArgs(trailingOnly = TRUE), read.csv, na.strings = "", colClasses = c(group = "character"))
rows <- rbind(tables[[1]], tables[[2]])
train <- seq_len(nrow(tables[[1]]))
x <- model.matrix(~., rows[setdiff(names(rows), c("y", "group"))])
independent <- qr(x[train, , drop = FALSE])
x <- x[, independent$pivot[seq_len(independent$rank)], drop = FALSE]
fit <- lmer(y ~ 0 + x + (1 | group), list(y = rows$y[train], x = x[train, , drop = FALSE], group = rows$group[train]))

# A new group's effect has a mean of 0, and the variance of them all.
effects <- as.data.frame(ranef(fit))
known <- match(rows$group[-train], effects$grp)
effect <- ifelse(is.na(known), 0, effects$condval[known])
doubt <- ifelse(is.na(known), VarCorr(fit)$group[1], effects$condsd[known]^2)
x <- x[-train, , drop = FALSE]
variance <- rowSums((x %*% as.matrix(vcov(fit))) * x) + doubt + sigma(fit)^2
write.csv(data.frame(mean = drop(x %*% fixef(fit)) + effect, sd = sqrt(variance)), row.names = FALSE)
