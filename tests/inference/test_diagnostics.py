import numpy as np
import pytest

from glmlite import GlmliteError, glm, lm
from tests.inference.samples import LINEAR, D, close, model, separated

MEASURES = "cbind(hatvalues(fit), cooks.distance(fit), rstandard(fit), rstudent(fit), dfbetas(fit))"


def measures(fit):
    return np.column_stack([fit.hatvalues(), fit.cooks_distance(), fit.rstandard(), fit.rstudent(), fit.dfbetas()])


@pytest.mark.parametrize("name", [*LINEAR, "glm_nb"])
def test_influence_is_rs(r, name):
    fit, code = model(name)
    close(measures(fit)[:8], r(f"{code} {MEASURES}[1:8, ]", d=D), 1e-4 if name == "glm_nb" else 1e-6)


def test_a_weightless_row_is_left_out_and_a_lone_one_has_no_residual(r):
    data = D.head(12).assign(w=[0, *D["w"][:11]], g=[*D["g"][:11], "d"])
    fit = lm("y ~ x + g", data, weights="w")
    assert list(fit.hatvalues().index) == list(range(1, 12))
    close(measures(fit), r(f"fit <- lm(y ~ x + g, d, weights = w); {MEASURES}", d=data))


def test_separated_rows_have_no_influence():
    fit = separated()
    assert fit.cooks_distance()[4:7].tolist() == fit.hatvalues()[4:7].tolist() == [0, 0, 0]
    assert fit.dfbetas().isna().all().tolist() == [False, False, True]


@pytest.mark.parametrize("name", ["logit", "probit", "quasi", "weighted lm", "polr", "glm_nb"])
def test_vif_is_cars(r, name):
    fit, code = model(name)
    close(fit.vif(), r(code + "car::vif(fit)", d=D), 1e-4)


@pytest.mark.parametrize("name", [*LINEAR, "glm_nb"])
def test_robust_covariances_are_sandwichs(r, name):
    fit, code = model(name)
    kept = fit.coef.dropna().index
    ours = [fit.vcov(kind) for kind in ("HC0", "HC1", "HC2", "HC3")] + [fit.vcov(cluster="n")]
    code += """library(sandwich); robust <- lapply(paste0("HC", 0:3), function(type) vcovHC(fit, type))
        clustered <- vcovCL(fit, d[rownames(model.frame(fit)), "n"], type = if (inherits(fit, "glm")) "HC0")
        t(sapply(c(robust, list(clustered)), diag))"""
    close([np.diag(each.loc[kept, kept]) for each in ours], r(code, d=D), 1e-4 if name == "glm_nb" else 1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: model("multinom")[0].hatvalues(), "leverages"),
        (lambda: model("multinom")[0].vif(), "multinom"),
        (lambda: model("polr")[0].vcov("HC3"), "HC0"),
        (lambda: model("aliased")[0].vif(), r"I\(x \+ z\)"),
        (lambda: glm("won ~ x", D).vif(), "two or more"),
        (lambda: lm("y ~ x", D.assign(c=D["g"].mask(D.index == 2))).vcov(cluster="c"), "c is missing in row 3"),
    ],
)
def test_what_has_no_meaning_says_so(call, message):
    with pytest.raises(GlmliteError, match=message):
        call()
