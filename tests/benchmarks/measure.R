# R's side of measure.py. It prints the megabytes, the seconds and the answer.
arguments <- commandArgs(trailingOnly = TRUE)
source(arguments[1])
setwd(arguments[2])
limits <- setNames(as.list(as.numeric(arguments[4:6])), c("budget", "slow", "most_runs"))

read_column <- function(name) {
  path <- function(kind) paste0(name, ".", kind)
  values <- readBin(path("column"), "double", file.size(path("column")) / 8)
  if (file.exists(path("text"))) return(readLines(path("text"))[values])
  if (file.exists(path("levels"))) return(factor(as.integer(values), labels = readLines(path("levels"))))
  values
}

peak_megabytes <- function(reset = FALSE) {
  if (!dir.exists("/proc/self")) return(NaN)
  if (reset) cat("5", file = "/proc/self/clear_refs")
  as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) * 1024 / 1e6
}

timed <- function(job) {
  start <- Sys.time()
  answer <- suppressMessages(job())
  list(seconds = as.numeric(Sys.time() - start, units = "secs"), answer = answer)
}

d <- list2DF(sapply(sub("\\.column$", "", list.files(pattern = "\\.column$")), read_column, simplify = FALSE))
job <- eval(str2lang(arguments[3]))
invisible(gc())
before <- peak_megabytes(reset = TRUE)
cat("ready\n")
flush(stdout())
first <- timed(job)
cat(peak_megabytes() - before, "")
flush(stdout())
later <- numeric()
while (first$seconds < limits$slow && (sum(later) < limits$budget || length(later) < 2) && length(later) < limits$most_runs) {
  later <- c(later, timed(job)$seconds)
}
cat(sprintf("%.17g", c(min(first$seconds, later), first$answer)))
