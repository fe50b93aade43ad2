# Runs the R recipe, in the current folder, on R's own data sets: Rscript check.R path/to/warmchain.R
source(commandArgs(trailingOnly = TRUE)[1])
small <- c("--effort", "0.05", "--quiet")

cars <- data.frame(`speed (mph)` = cars$speed, distance = cars$dist, check.names = FALSE)
warmchain_fit(cars, "distance", "it's a run", "--hidden", "none", "--test-size", "0", small)
new <- data.frame(`speed (mph)` = c(10, 20, NA), check.names = FALSE, row.names = c("a", "b", "c"))
new$note <- "one, \"two\""
predicted <- warmchain_predict("it's a run", new, "--quiet")
line <- predict(lm(dist ~ speed, datasets::cars), data.frame(speed = c(10, 20)))
cat("R: means", predicted$mean[1:2], "beside lm's", line, "\n")
stopifnot(
  abs(predicted$mean[1:2] - line) < 5, identical(row.names(predicted), row.names(new)),
  predicted$q5 < predicted$q95, identical(nzchar(predicted$flags), c(FALSE, FALSE, TRUE))
)

warmchain_fit(iris, "Species", "iris-run", small)
accuracy <- mean(warmchain_predict("iris-run", iris[1:4], "--quiet")$label == iris$Species)
cat("R: accuracy on iris", accuracy, "\n")
stopifnot(accuracy > 0.9, inherits(try(warmchain_predict("no-such-run", iris), silent = TRUE), "try-error"))
