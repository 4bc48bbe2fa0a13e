# Each function prepares, untimed, and returns the job. `d` is the data, and `w` its column of weights if it has one.

x1 <- function(fit) c(coef(fit)[["x1"]], sqrt(diag(vcov(fit)))[["x1"]])

by_glm <- function(formula, family) {
  if (identical(family$link, "identity")) return(function() x1(lm(formula, d, weights = d$w)))
  function() x1(glm(formula, family, d, weights = d$w))
}

by_speedglm <- function(formula, family) {
  loadNamespace("speedglm")
  if (identical(family$link, "identity")) return(function() x1(speedglm::speedlm(formula, d, weights = d$w)))
  function() x1(speedglm::speedglm(formula, d, family, weights = d$w))
}

# `fit` takes the matrix, the response and the offset.
on_matrix <- function(formula, fit) {
  loadNamespace("fastglm")
  has_gaps <- anyNA(d)
  function() {
    frame <- model.frame(formula, d, na.action = if (has_gaps) na.omit else na.pass)
    x <- model.matrix(formula, frame)
    result <- fit(x, model.response(frame), model.offset(frame))
    j <- match("x1", colnames(x))
    c(result$coefficients[[j]], result$se[[j]])
  }
}

by_fastglm <- function(formula, family) {
  cholesky <- 2L
  on_matrix(formula, function(x, y, offset) fastglm::fastglm(x, y, family, d$w, offset, method = cholesky))
}

by_fastglm_nb <- function(formula) on_matrix(formula, function(x, y, offset) fastglm::fastglm_nb(x, y, method = 2L))

by_fixest <- function(formula, family) {
  fixest::setFixest_nthreads(0)  # all the cores
  given <- c(list(formula, quote(d), vcov = "iid"), if (!is.null(d$w)) list(weights = ~w))
  if (identical(family$link, "identity")) return(function() x1(do.call(fixest::feols, given)))
  function() x1(do.call(fixest::feglm, c(given, list(family = family))))
}

by_nnet <- function(formula) {
  loadNamespace("nnet")
  function() {
    fit <- summary(nnet::multinom(formula, d, trace = FALSE, Hess = TRUE))
    c(fit$coefficients[1, "x1"], fit$standard.errors[1, "x1"])
  }
}

by_polr <- function(formula) {
  loadNamespace("MASS")
  function() x1(MASS::polr(formula, d, Hess = TRUE))
}

by_glm_nb <- function(formula) {
  loadNamespace("MASS")
  function() x1(MASS::glm.nb(formula, d))
}

# After the fit

# `job` takes the fitted model.
after <- function(fit, job) {
  force(fit)
  function() job(fit)
}

bootstrap <- function(formula, n) {
  x <- model.matrix(formula, d)
  start <- fastglm::fastglmPure(x, d$y, binomial())$coefficients
  refit <- function(rows, i) fastglm::fastglmPure(x[i, ], d$y[i], binomial(), start = start, method = 2L)$coefficients
  function() apply(boot::boot(seq_len(nrow(d)), refit, n)$t, 2, sd)
}

log_loss <- function(y, p) -2 * mean(log(ifelse(y == 1, p, 1 - p)))
