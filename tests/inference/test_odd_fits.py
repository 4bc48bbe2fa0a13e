"""Everything that follows a fit copes with every odd fit: it gives a result, or says why not."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from glmlite import Gamma, GlmliteError, anova, compare, glm, glm_nb, lm, multinom, polr, tweedie
from tests.inference.samples import D, close

SMALL = D.head(40)
GAPPY = SMALL.assign(x=SMALL["x"].mask(SMALL.index % 9 == 0), w=SMALL["w"] - 1)
PURE = SMALL.assign(won=SMALL["won"].mask(SMALL["g"] == "c", 1), grade=SMALL["grade"].mask(SMALL["g"] == "c", "high"))
PURE["count"] *= PURE["g"] != "a"
FITS = {
    "partly separated": lambda: glm("won ~ x + g", PURE),
    "wholly separated": lambda: glm("I(x > 0) ~ x + g", SMALL),
    "separated baseline": lambda: glm("count ~ x + g", PURE, "quasipoisson"),
    "separated multinom": lambda: multinom("grade ~ x + g", PURE),
    "separated polr": lambda: polr("grade ~ x + g", PURE),
    "separated glm_nb": lambda: glm_nb("count ~ x + g", PURE),
    "no overdispersion": lambda: glm_nb("w ~ x + g", SMALL),
    "aliased multinom": lambda: multinom("w ~ x + I(2 * x) + z", SMALL),
    "aliased polr": lambda: polr("grade ~ x + I(2 * x) + z", SMALL),
    "counts": lambda: multinom("cbind(k, n, w) ~ x + z", SMALL),
    "weightless": lambda: glm("won ~ x + z", GAPPY, weights="w", na_action="exclude"),
    "weightless lm": lambda: lm("y ~ x + g", GAPPY, weights=GAPPY["w"], offset=GAPPY["t"]),
    "weightless polr": lambda: polr("grade ~ x + z", GAPPY, weights="w", na_action="exclude"),
    "saturated": lambda: lm("y ~ x + z", D.head(3)),
    "saturated counts": lambda: glm("n ~ g", D.head(3), "poisson"),
    "exact": lambda: lm("I(2 * x) ~ x + z", SMALL),
    "wide": lambda: lm("y ~ x * z * g", D.head(6)),
    "intercept": lambda: glm("won ~ 1", SMALL),
    "intercept multinom": lambda: multinom("grade ~ 1", SMALL),
    "intercept polr": lambda: polr("grade ~ 1", SMALL),
    "empty": lambda: glm("count ~ 0 + offset(t)", SMALL, "poisson"),
    "empty lm": lambda: lm("y ~ 0", SMALL),
    "firth": lambda: glm("won ~ x + g", PURE, method="firth"),
    "gradient": lambda: glm("won ~ x + I(2 * x) + g", PURE, method="gradient"),
    "stopped": lambda: glm("won ~ x + z", SMALL, maxit=1),
    "edge": lambda: glm("amount ~ x + z", SMALL, Gamma("identity")),
    "tweedie": lambda: glm("count ~ x + z", SMALL, tweedie(1.5)),
    "big factor": lambda: glm("count ~ x + factor(n * w)", D, "poisson"),
    "far origin": lambda: glm("won ~ I(x + 1e7) + z", SMALL),
    "repeated rows": lambda: lm("y ~ ns(x, 2) + z", SMALL, subset=np.arange(60) % 40),
    "polars": lambda: glm("won ~ x + g", pl.from_pandas(SMALL)),
    "pickled": lambda: pickle.loads(pickle.dumps(glm("won ~ x + g", SMALL))),
}
OPERATIONS = [
    lambda fit: [fit.summary(vcov="HC1"), fit.vcov(cluster="n")],
    lambda fit: fit.confint(),
    lambda fit: fit.confint(method="wald"),
    lambda fit: fit.test(f"{fit.names[-1] if fit.names else 'x'} = 0"),
    lambda fit: fit.test([f"{name} = 0" for name in fit.names]),
    lambda fit: [fit.anova(), fit.anova(test="Chisq"), fit.anova(test="Rao")],
    lambda fit: [compare(fit, fit, newdata=D), anova(fit, fit.update("~ . + u"), test="Chisq")],
    lambda fit: anova(fit, fit.update("~ . + u"), test="Rao"),
    lambda fit: [fit.drop1("Chisq"), fit.drop1("F"), fit.drop1("Rao")],
    lambda fit: [fit.add1("~ . + u + t", "Chisq"), fit.add1("~ . + u", "Rao")],
    lambda fit: fit.step("~ . + u"),
    lambda fit: [fit.subsets(), fit.subsets("forward")],
    lambda fit: [fit.cv(3, seed=0), fit.cv(3, "mse", seed=0), fit.cv(3, "error", seed=0)],
    lambda fit: [(result := fit.bootstrap(8, seed=0)), result.confint()],
    lambda fit: [fit.confusion(), fit.roc(), fit.lift()],
    lambda fit: fit.odds_ratios(),
    lambda fit: fit.margins(),
    lambda fit: [fit.tidy(exponentiate=True), fit.glance(), fit.augment(), fit.augment(D)],
    lambda fit: [fit.cooks_distance(), fit.rstandard(), fit.rstudent(), fit.dfbetas()],
    lambda fit: fit.vif(),
]


@pytest.mark.parametrize("name", FITS)
@pytest.mark.filterwarnings("error", "ignore::glmlite.GlmliteWarning")
def test_a_result_or_a_reason(name):
    answered = 0
    for operation in OPERATIONS:
        try:
            answered += bool(repr(operation(FITS[name]())))
        except GlmliteError:
            continue
    assert answered >= 7


@pytest.mark.parametrize(
    "operation",
    [
        lambda fit: fit.confint(),
        lambda fit: fit.drop1("Chisq").table,
        lambda fit: fit.add1("~ . + u").table,
        lambda fit: fit.cv(folds="n").estimate,
        lambda fit: fit.margins(),
        lambda fit: fit.roc().auc,
        lambda fit: fit.cooks_distance(),
    ],
)
def test_a_row_of_no_weight_changes_nothing(operation):
    kept = pd.concat([D, D.assign(w=0)]).pipe(lambda both: [both, both[both["w"] > 0]])
    close(*(operation(glm("won ~ x + g", data, weights="w")) for data in kept))
