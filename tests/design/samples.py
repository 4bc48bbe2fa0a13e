"""A small table with a column of every kind, and R's design matrix in a few numbers."""

import numpy as np
import pandas as pd

from glmlite.design import model_matrix

# `fingerprint(X)` is the column names, the number of rows, and two weighted sums that any wrong cell changes.
R_FINGERPRINT = """
fingerprint <- function(X) {
  sums <- drop((2 + sin(seq_len(nrow(X)))) %*% X)
  list(paste(colnames(X), collapse = " ; "), c(nrow(X), sum(abs(sums)), sum(sums * cos(seq_along(sums)))))
}
design <- function(text, data) {
  frame <- model.frame(as.formula(text), data, drop.unused.levels = TRUE)
  model.matrix(terms(frame), frame)
}
"""


def table(n=60, seed=1):
    rng = np.random.default_rng(seed)

    def evenly(labels):
        return rng.permutation(np.resize(labels, n))

    return pd.DataFrame(
        {
            "y": rng.normal(size=n).round(2),
            "x": rng.uniform(1, 9, n).round(2),
            "z": rng.normal(size=n).round(2),
            "k": evenly([1, 2, 5, 10]),
            "m": np.where(evenly(range(10)) == 0, np.nan, rng.uniform(0, 5, n).round(1)),
            "g": evenly(["b", "a", "C"]),
            "f": pd.Categorical(evenly(["lo", "hi"]), ["lo", "hi"]),
            "o": pd.Categorical(evenly(["S", "M", "L"]), ["S", "M", "L"], ordered=True),
            "ok": evenly([True, False]),
            "big": evenly([f"s{i}" for i in range(13)]),
        }
    )


def fingerprint(X):
    sums = (2 + np.sin(np.arange(1, len(X) + 1))) @ X.to_numpy()
    return " ; ".join(X.columns), [len(X), np.abs(sums).sum(), sums @ np.cos(np.arange(1, len(sums) + 1))]


def disagreements(formulas, answers, data):
    """The formulas whose matrix is not the one that R's answers describe."""
    wrong = []
    for formula, (names, numbers) in zip(formulas, answers, strict=True):
        own_names, own_numbers = fingerprint(model_matrix(formula, data))
        if own_names != names or not np.allclose(own_numbers, numbers, rtol=0, atol=1e-9 * max(numbers[1], 1)):
            wrong.append((formula, own_names, names, own_numbers, numbers))
    return wrong
