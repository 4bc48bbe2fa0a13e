"""Design matrices, and the same columns for new rows, against R's."""

import random

import pandas as pd
import pytest

from glmlite.design import FrameOptions, Table, build_frame
from tests.design.samples import R_FINGERPRINT, disagreements, fingerprint, table

RIGHT_SIDES = r"""
I(-x^2 + 2^-z * 3 %% 2 - k %/% 3)
I(-z %% 2) + I(x %/% -2) + I(x^3) + I(x^0.5) + I(k^-1)
I(!k > 2 & ok | m > 3)
I(m > 2 | ok) + I(m > 2 & ok) + xor(ok, x > 3)
I(x * c(1, -1)) + I(1:60) + I(rep(1:3, each = 20)^2) + rep(c(1, 5), c(20, 40))
I(k %in% c(1, 10)) + I(g %in% c("a", "C")) + I(m %in% c(NA, 2.5)) + I(k %in% c("1", "2"))
I(g == "a") + I(f != "lo") + I(o >= "M") + I(g < "b") + I(k == "5") + I(ok == TRUE)
I(k + 1L) + I(1e5 * x) + I(x / 1e-4) + I(0x10 * z) + ifelse(m > 1, NA_real_, x)
log(x, 2) + log(x, base = 3) + log1p(x) + expm1(z) + sqrt(x) + sign(z) + trunc(3 * z)
tan(z) + atan(z) + atan2(z, x) + tanh(z) + asinh(z) + asin(x / 10) + cospi(z) + sinpi(z)
plogis(z) + qlogis(x / 10) + pnorm(z) + qnorm(x / 10) + lgamma(x) + factorial(k) + lfactorial(k)
round(x, 1) + round(x * 10, -1) + round(m) + signif(x, 2) + round(x / 2, digits = 2)
pmin(x, 5, k) + pmax(m, 2, na.rm = TRUE)
I(x - mean(x, trim = 0.1)) + I(x / sd(m, na.rm = TRUE)) + I(z / var(z)) + I(z / mad(z)) + I(x / IQR(x))
I(x / sum(x)) + I(z / length(z)) + I(x - range(x)[2]) + I(z - weighted.mean(z, k)) + I(x / max(x, k))
I(x - mean(x[g == "a"])) + I(z - z[1]) + c(3, 1, 2)[as.integer(o)] + I(x > quantile(x, 0.25))
poly(x, 3)[, 2] + poly(z, 3)[, -1] + scale(k)[, 1] + c(scale(m)) + as.vector(scale(x))
cbind(x, z) + cbind(a = x^2, log(x)) + cbind(z^2, z^3)
cbind(x, z):g + log(cbind(x, k))
rowSums(cbind(x, m), na.rm = TRUE) + rowMeans(cbind(x, z))
is.na(m) + complete.cases(m, x):z + is.finite(1 / (k - 1))
ifelse(ok, "yes", "No") + ifelse(x > 4, ok, FALSE) + ifelse(k > 2, 1, "few")
ifelse(ok, f, 0) + ifelse(x > 4, g, "none")
as.numeric(o) + as.integer(-x) + as.numeric(ok) + as.logical(k - 1) + as.character(k)
as.numeric(as.character(factor(k))) + as.double(factor(g))
factor(k * 1e5) + factor(k / 3)
factor(k, levels = c(10, 1, 2))
factor(k, labels = c("a", "b", "b", "c")) + factor(g, labels = "L")
factor(k, exclude = 5)
factor(m > 2, exclude = NULL) + addNA(factor(m > 4))
factor(g, levels = c("C", "b", "a"), ordered = TRUE) + factor(o, ordered = FALSE)
factor(g, levels = unique(g)) + factor(f, levels = rev(levels(f))) + factor(k, sort(unique(k), decreasing = TRUE))
ordered(k) + as.ordered(g) + droplevels(f) + as.factor(ok)
relevel(factor(g), "C") + relevel(factor(k), ref = "5") + relevel(f, 2)
interaction(g, f) + interaction(k, ok, sep = ":", lex.order = TRUE)
interaction(g, k > 2, f, drop = TRUE)
I(f:o)
cut(x, 3) + cut(1000 * z, 4) + cut(x / 1e5, 2)
cut(x, c(-Inf, 3, Inf)) + cut(z, c(-9, 0, Inf), right = FALSE)
cut(k, c(1, 2, 10), include.lowest = TRUE) + cut(k, c(1, 5, 10), right = FALSE, include.lowest = TRUE)
cut(x, quantile(x, 0:4 / 4), include.lowest = TRUE, dig.lab = 2)
cut(x, 3, labels = FALSE) + cut(z, 3, c("l", "m", "h"), ordered_result = TRUE)
cut(x + 1000, seq(1000, 1010, length.out = 5)) + findInterval(x, c(2, 5))
cut(x, br = seq(0, 9, 1.5))
C(factor(g), sum) + C(f, helmert) + C(o, treatment) + C(factor(k), contr.SAS)
C(o, contr.treatment) + C(factor(g), base = 2) + C(factor(k), SAS) + C(f, "contr.sum")
C(o, contr.poly, 1) + C(factor(k), contr.treatment(4, base = 3)) + C(factor(g), c(1, 0, -1))
C(o, matrix(c(1, -1, 0, 1, 1, -2), 3)) + C(factor(g), cbind(ab = c(1, -1, 0), c = c(1, 1, -2)))
C(factor(big), contr.sum) * x
C(factor(big), contr.helmert):f + f
ordered(big) + big:poly(x, 2):f
scale(m) + scale(x, FALSE) + scale(z, 1, FALSE) + I(scale(k)^2) + scale(cbind(x, z))
poly(x, 6) + poly(k, degree = 3) + poly(m, 2, raw = TRUE)
poly(x, z, degree = 3) + polym(x, k, degree = 2, raw = TRUE) + stats::poly(cbind(z, k), degree = 2)
bs(x, 7) + bs(z, degree = 1, df = 3) + bs(m, df = 5, degree = 2)
bs(x, knots = c(3, 3, 6), intercept = TRUE) + bs(z, df = 5, Boundary.knots = c(-5, 5))
bs(k, df = 8) + bs(pmin(x, 5), df = 6)
ns(x, 2) + ns(z, 3) + ns(m, 4) + ns(log(x), 5) + splines::ns(x^2, 9)
ns(x, 4, intercept = TRUE) + ns(z, intercept = TRUE) + ns(x^2, 3, intercept = TRUE) + ns(k)
ns(x, df = 3, Boundary.knots = c(3, 7)) + ns(pmax(x, 5), df = 4)
toupper(g) + substr(big, 2, 2) + nchar(big) + grepl("^s1[[:digit:]]", big) + startsWith(big, "s1")
paste(g, f) + paste0("k", k) + gsub("[0-9]", "n", big) + sub("(s)(1)?.*", "\\2\\1", big)
I(as.Date("2020-01-30") + k > as.Date("2020-02-01")) + as.numeric(as.Date(paste0("2020-03-", k)))
format(as.Date(paste0("2020-", k, "-1")), "%m") + months(as.Date(paste0(k, "/2021/03"), "%m/%Y/%d"))
factor(as.Date(paste0("2020-03-", k))) + weekdays(as.Date(paste0("2020-03-", k)))
x + offset(z) + g:offset(x) + (k > 2) + !ok
x - (z - 1) + 0 * k + 1:g
""".strip().splitlines()

VARIABLES = [
    *["x", "z", "m", "g", "f", "o", "ok"] * 3,
    *["big", "factor(k)", "log(x)", "I(z^2)", "I(m > 2)", "poly(x, 2)", "ns(z, 2)", "scale(m)", "C(f, sum)"],
]


def random_terms(rng, variables, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(variables)
    operator = rng.choice(["+", "+", "+", "*", ":", ":", "/", "-", "%in%", "^"])
    left = random_terms(rng, variables, depth - 1)
    if operator == "^":
        return f"({left} + {rng.choice(variables)})^{rng.choice([2, 2, 3])}"
    return rng.choice(["{} {} {}", "({} {} {})"]).format(left, operator, random_terms(rng, variables, depth - 1))


def random_formulas(count, seed):
    rng = random.Random(seed)
    ends = ["", "", "", " - 1", " + 0", " + (z - 1)"]
    return [f"y ~ x + {random_terms(rng, rng.sample(VARIABLES, 3), 3)}{rng.choice(ends)}" for _ in range(count)]


def ask(r, formulas):
    code = R_FINGERPRINT + "unname(lapply(formulas$text, function(text) fingerprint(design(text, d))))"
    return r(code, d=table(), formulas=pd.DataFrame({"text": formulas}))


def test_functions_and_operators(r):
    formulas = [f"~ {right}" for right in RIGHT_SIDES]
    assert disagreements(formulas, ask(r, formulas), table()) == []


def test_random_formulas(r):
    formulas = [formula.replace("x + ", "", i % 4 > 0) for i, formula in enumerate(random_formulas(400, seed=7))]
    assert disagreements(formulas, ask(r, formulas), table()) == []


@pytest.mark.filterwarnings("ignore:Some values lie beyond")
def test_new_rows_beyond_the_fit(r):
    formula = "y ~ poly(x, z, degree = 2) + bs(x, 5) + ns(z, 4) * g + scale(x) + factor(k) + o"
    new = table(12, seed=2).assign(x=lambda d: 2 * d.x - 5, z=lambda d: 4 * d.z).query("g != 'a'")
    code = f"""fit <- lm({formula}, d)
        fingerprint(model.matrix(delete.response(terms(fit)), new, xlev = fit$xlevels))"""
    names, numbers = r(R_FINGERPRINT + code, d=table(), new=new)
    design = build_frame(formula, Table.of(table()), FrameOptions()).design
    X = pd.DataFrame(design.apply(Table.of(new)).matrix().to_dense().T, columns=design.names)
    assert fingerprint(X) == (names, pytest.approx(numbers, rel=1e-10))
