"""Bad input is an error that names the column, and the first offending row and value."""

import numpy as np
import pandas as pd
import pytest

from glmlite import GlmliteError, glm, glm_nb, lm, multinom, polr, tweedie
from tests.models.samples import rows

d = rows()


def spoiled(column, value):
    return d.assign(**{column: d[column].astype(float).where(d.index != 4, value)})


MISTAKES = {
    "no rows": (lambda: glm("y ~ x", d.head(0)), "no rows"),
    "no response": (lambda: glm("~ x", d), "no response"),
    "infinity": (lambda: lm("size ~ x", spoiled("x", np.inf)), "x.*Inf.*row 5"),
    "infinite response": (lambda: lm("size ~ x", spoiled("size", -np.inf)), "size.*-Inf.*row 5"),
    "negative count": (lambda: glm("count ~ x", spoiled("count", -2), "poisson"), "count has -2 in row 5"),
    "negative count for glm_nb": (lambda: glm_nb("count ~ x", spoiled("count", -2)), "count has -2 in row 5"),
    "negative trials": (lambda: glm("cbind(yes, no) ~ x", spoiled("no", -1)), "has -1 in row 5"),
    "zero for Gamma": (lambda: glm("size ~ x", spoiled("size", 0), "Gamma"), "positive.*size has 0 in row 5"),
    "zero for tweedie": (lambda: glm("size ~ x", spoiled("size", 0), tweedie(3)), "positive.*size has 0 in row 5"),
    "not a proportion": (lambda: glm("y ~ x", spoiled("y", 2), "binomial"), "y has 2 in row 5"),
    "negative weight": (lambda: glm("y ~ x", spoiled("w", -1), weights="w"), "row 5 has the weight -1"),
    "no weight": (lambda: glm("y ~ x", d, weights="0 * w"), "weight of zero"),
    "wrong length": (lambda: glm("y ~ x", d, weights=[1, 2]), "2.*120"),
    "repeated name": (lambda: glm("y ~ x", pd.concat([d, d.x], axis=1)), "'x'"),
    "missing": (lambda: glm("y ~ x", spoiled("x", np.nan), na_action="fail"), "x.*row 5"),
    "three labels": (lambda: glm("kind ~ x", d), "3 labels.*multinom"),
    "one label": (lambda: glm("g ~ x", d, subset='g == "a"'), "in every row"),
    "labels for lm": (lambda: lm("kind ~ x", d), "needs numbers"),
    "two responses": (lambda: lm("cbind(x, z) ~ g", d), "several columns"),
    "three counts": (lambda: glm("cbind(yes, no, y) ~ x", d), "multinom"),
    "keyword": (lambda: glm("y ~ x", d, wieghts="w"), "Did you mean 'weights'"),
    "method": (lambda: glm("y ~ x", d, method="frith"), "Did you mean 'firth'"),
    "firth's family": (lambda: glm("size ~ x", d, method="firth"), "not gaussian"),
    "short start": (lambda: glm("y ~ x", d, start=[0]), "start needs 2 finite numbers"),
    "text start": (lambda: glm("y ~ x", d, start=["a", 0]), "start needs 2 finite numbers"),
    "epsilon": (lambda: glm("y ~ x", d, epsilon=0), "epsilon must be a positive number"),
    "maxit": (lambda: glm("y ~ x", d, maxit=2.5), "maxit must be a whole number"),
    "baseline": (lambda: multinom("kind ~ x", d, baseline="oaks"), "Did you mean 'oak'"),
    "a measurement as classes": (lambda: multinom("size ~ x", rows(300)), "2 to 200 classes"),
    "offset for three classes": (lambda: multinom("kind ~ x", d, offset="z"), "more than two classes"),
    "text has no order": (lambda: polr("kind ~ x", d), "Categorical"),
    "two ordered classes": (lambda: polr("y ~ x", d), "three or more"),
    "polr without intercept": (lambda: polr("grade ~ 0 + x", d), "intercept"),
    "a weightless class": (lambda: polr("grade ~ x", d, weights=(d.grade != "fair") * 1), "class 'fair'"),
    "polr's link": (lambda: polr("grade ~ x", d, link="cloglog"), "'logit', 'probit'"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake(name):
    fit, words = MISTAKES[name]
    with pytest.raises(GlmliteError, match=words):
        fit()
