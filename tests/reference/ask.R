# Run the job on standard input and print its answer as JSON. See referee.py.
suppressPackageStartupMessages({library(jsonlite); library(splines)})
options(useFancyQuotes = FALSE, width = 80, warn = -1)

as_column <- function(column) {
  values <- vapply(column$values, function(x) if (is.null(x)) NA_character_ else as.character(x), "")
  switch(column$kind,
    number = as.numeric(values),
    logical = as.logical(values),
    text = values,
    factor(values, unlist(column$levels), ordered = column$kind == "ordered"))
}

as_answer <- function(x) {
  if (is.data.frame(x)) x <- as.matrix(x)
  if (is.list(x)) return(list(list = lapply(x, as_answer)))
  shape <- I(if (length(dim(x)) == 2) dim(x) else length(x))
  if (length(dim(x)) == 2) x <- t(unclass(x))
  if (is.factor(x) || is.character(x)) list(strings = I(as.character(x)))
  else list(numbers = paste(sub("NA", "nan", sprintf("%.15g", as.numeric(x))), collapse = " "), shape = shape)
}

job <- fromJSON(readLines(file("stdin"), encoding = "UTF-8"), simplifyVector = FALSE)
scope <- list2env(lapply(job$frames, function(frame) data.frame(lapply(frame, as_column), check.names = FALSE)))
scope$printed <- function(x) paste(sub(" +$", "", capture.output(print(x))), collapse = "\n")
invisible(capture.output(value <- suppressMessages(eval(parse(text = job$code, encoding = "UTF-8"), scope))))
cat(toJSON(as_answer(value), auto_unbox = TRUE))
