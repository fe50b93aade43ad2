# Fit and predict from base R. Data frames travel as CSV through the warmchain program, which must be on PATH.

# Runs a command on a data frame, and returns the lines of its output. A failure is an error.
warmchain <- function(arguments, data) {
  table <- tempfile(fileext = ".csv")
  on.exit(unlink(table))
  write.csv(data, table, row.names = FALSE, na = "", fileEncoding = "UTF-8")
  layout <- c("--separator", "comma", "--decimal", "point", "--header", "yes")
  output <- suppressWarnings(system2("warmchain", shQuote(c(arguments, table, layout)), stdout = TRUE))
  if (!is.null(attr(output, "status"))) stop("warmchain exited with status ", attr(output, "status"))
  Encoding(output) <- "UTF-8"
  output
}

# Fits a model in the folder `run`, and prints its scores and verdict. Further arguments are flags of fit.
warmchain_fit <- function(data, target, run, ...) {
  writeLines(warmchain(c("fit", "--target", target, "--out", run, ...), data))
  invisible(run)
}

# Returns one row of predictions for each row of `data`.
warmchain_predict <- function(model, data, ...) {
  lines <- warmchain(c("predict", model, ...), data)
  predictions <- read.csv(text = lines, colClasses = "character", check.names = FALSE, na.strings = character())
  numbers <- !names(predictions) %in% c("label", "flags")
  predictions[numbers] <- lapply(predictions[numbers], type.convert, as.is = TRUE)
  row.names(predictions) <- row.names(data)
  predictions
}
