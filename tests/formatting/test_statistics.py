import numpy as np
import pandas as pd

from glmlite.formatting.numbers import nan_as_na
from glmlite.formatting.statistics import coefficient_parts, stars
from tests.formatting.samples import awkward, p_values, stacked, trimmed

CASES = 50


def coefficients(random):
    size = random.integers(1, 5)
    columns = [awkward(random, size), abs(awkward(random, size)), awkward(random, size), p_values(random, size)]
    table = pd.DataFrame(np.transpose(columns), columns=["Estimate", "Std. Error", "z value", "Pr(>|z|)"])
    table[1:] = table[1:].mask(pd.Series(random.random(size) < 0.15), axis=0)
    return table.assign(name=["n" * random.choice([3, 10, 38, 41, 44, 60]) + str(row) for row in range(size)])


def test_coefficient_tables(r):
    random = np.random.default_rng(2)
    cases = [coefficients(random) for _ in range(CASES)]
    code = """sapply(split(d[-1], d$case), function(x) paste(sub(" +$", "", capture.output(
        printCoefmat(`rownames<-`(as.matrix(x[1:4]), x$name), digits = 4))), collapse = "\\n"))"""
    for case, expected in zip(cases, r(code, d=stacked(cases)), strict=True):
        parts = coefficient_parts(list(case.name), {header: nan_as_na(case[header]) for header in case.columns[:4]})
        assert "\n".join(map(trimmed, parts)) == expected


def test_a_p_value_on_a_limit_earns_that_limits_stars():
    assert [stars(p) for p in (0, 0.001, 0.01, 0.05, 0.1, 0.11, None)] == ["***", "***", "**", "*", ".", "", ""]
