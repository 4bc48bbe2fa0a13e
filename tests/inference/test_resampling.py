import io
import sys

import numpy as np
import pandas as pd
import pytest

from glmlite import GlmliteError, GlmliteWarning, compare, glm, lm
from glmlite.inference import progress
from tests.inference.samples import EVERY, SEPARATED, D, close, model, table

FOLDS = np.arange(len(D)) // 3 % 4


def refitted(fit, data=D):
    return [(fit.update(data=data[k != FOLDS]), data[k == FOLDS]) for k in range(4)]


@pytest.mark.parametrize("name", [name for name in EVERY if name != "gamma"])
def test_cv_gives_what_refitting_gives(name):
    fit = model(name)[0]
    close(fit.cv(folds=FOLDS).estimate, sum(refit.score(held) for refit, held in refitted(fit)) / len(D), 1e-5)


@pytest.mark.parametrize(
    "formula", ["y ~ ns(x, 4)", "y ~ I(x > median(x)) + g", "scale(y) ~ x", "y ~ bs(x, df = 5) * g"]
)
@pytest.mark.filterwarnings("ignore:.*boundary")
def test_cv_learns_a_transform_from_the_other_folds_alone(formula):
    fit = lm(formula, D)
    close(fit.cv(folds=FOLDS).estimate, sum(refit.score(held) for refit, held in refitted(fit)) / len(D))


@pytest.mark.parametrize("name", ["logit", "multinom", "polr"])
def test_cv_counts_errors(name):
    fit = model(name)[0]
    wrong = sum((1 - refit.confusion(held).accuracy) * len(held) for refit, held in refitted(fit))
    close(fit.cv(folds=FOLDS, loss="error").estimate, wrong / len(D))


@pytest.mark.parametrize("name", ["logit", "poisson", "weighted lm"])
def test_leaving_one_out_is_refitting_in_r(r, name):
    fit, code = model(name)
    code += """y <- model.response(model.frame(fit))
        left_out <- function(i) predict(update(fit, data = d[-i, ]), d[i, ], type = "response")
        mean((y - sapply(seq_along(y), left_out))^2)"""
    close(fit.cv("loo", "mse").estimate, r(code, d=D))


def test_the_standard_error_of_cv_is_that_of_the_folds_means():
    fit, folds = model("lm")[0], np.arange(90) % 5
    means = [fit.update(data=D[folds != k]).score(D[folds == k]) / 18 for k in range(5)]
    close(fit.cv(folds=folds).se, np.std(means, ddof=1) / np.sqrt(5))


def test_folds_may_be_a_column_or_a_value_for_each_row_used():
    gappy = D.assign(x=D["x"].mask(D.index < 7), fold=FOLDS)
    fit = lm("y ~ x", gappy)
    given = ["fold", FOLDS, FOLDS[7:], gappy["fold"][7:], gappy["fold"].astype(str)[::-1]]
    assert len({fit.cv(folds=folds).estimate for folds in given}) == 1


@pytest.mark.parametrize("function", [lambda d: lm("y ~ x + g", d), lambda d: glm("count ~ x + g", d, "poisson")])
@pytest.mark.parametrize("rare", ["A", "zz"])
@pytest.mark.parametrize("k", [5, "loo"])
def test_a_level_that_only_one_fold_has_is_an_error(function, rare, k):
    with pytest.raises(GlmliteError, match="row 4 cannot be predicted"):
        function(D.assign(g=D["g"].str.replace("a", "aa").mask(D.index == 3, rare))).cv(k, seed=0)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"k": 1}, "2 to 90"), ({"loss": "error"}, "classes"), ({"seed": -1}, "seed"), ({"folds": [1, 2]}, "2 values")],
)
def test_cv_names_a_bad_argument(keywords, message):
    with pytest.raises(GlmliteError, match=message):
        model("lm")[0].cv(**keywords)


@pytest.mark.parametrize("name", EVERY)
def test_each_replicate_is_a_refit_of_its_rows(name):
    fit = model(name, table(300))[0]
    whole = fit.bootstrap(6, seed=1, statistic=lambda refit: type(fit)(refit.call, refit.frame).parameters)
    close(fit.bootstrap(6, seed=1).replicates, whole.replicates, 2e-3 if name in ("gamma", "probit") else 1e-4)


def test_a_statistic_that_fits_again_keeps_to_the_resample():
    fit = lm("y ~ x", D, subset="z < 1", weights=D["w"])
    updated = fit.bootstrap(5, seed=1, statistic=lambda refit: dict(refit.update("~ . + u").coef))
    close(updated.replicates, fit.update("~ . + u").bootstrap(5, seed=1).replicates)
    assert list(updated.se.index) == ["(Intercept)", "x", "u"]


def test_the_bootstrap_repeats_on_any_number_of_threads(monkeypatch):
    fit, results = glm("won ~ x + g", table(5000)), []
    for threads in "13":
        monkeypatch.setenv("GLMLITE_THREADS", threads)
        results.append(fit.bootstrap(450, seed=7).replicates)
    assert results[0].equals(results[1])
    assert not results[0].duplicated().any()


def test_separated_and_failed_resamples_are_counted():
    fit = glm("y ~ x", SEPARATED)
    with pytest.warns(GlmliteWarning, match="were separated"):
        result = fit.bootstrap(200, seed=0)
    assert result.separated == np.isinf(result.replicates).any(axis=1).sum() > 0
    assert np.isfinite(result.se).all()
    assert result.confint(0.99).loc["x", "99.5 %"] == np.inf
    with pytest.warns(GlmliteWarning, match="lacked a level"):
        result = lm("y ~ g", D.assign(g=D["g"].mask(D.index == 3, "0"))).bootstrap(200, seed=0)
    assert 50 < result.failed == result.replicates.isna().all(axis=1).sum() < 100


def test_percentile_and_bca_limits_are_boots_for_the_same_replicates(r):
    result = lm("I(amount^2) ~ 1", D).bootstrap(999, seed=3)
    code = """b <- boot::boot(d$amount^2, function(v, i) mean(v[i]), 999); b$t[] <- t[[1]]
        ci <- boot::boot.ci(b, type = c("perc", "bca"), L = d$amount^2 - b$t0); c(ci$percent[4:5], ci$bca[4:5])"""
    close([result.confint(), result.confint(method="bca")], r(code, d=D[["amount"]], t=result.replicates), 1e-4)


def test_compare_gives_each_distance_from_the_best():
    new = table(seed=2)
    fits = [glm("won ~ x", D), glm("won ~ x + z", D), glm("won ~ x", D, method="firth")]
    found = compare(*fits, newdata=new)
    assert list(found.index) == ["won ~ x (1)", "won ~ x + z", "won ~ x (3)"]
    close(found["delta_aic"], [fit.aic - fits[1].aic for fit in fits])
    close(found["test_deviance"], [fit.score(new) for fit in fits])
    with pytest.raises(GlmliteError, match="83 to 90"):
        compare(*fits, newdata=new.assign(z=new["z"].mask(new.index < 7)))


def test_a_row_that_the_fit_cannot_predict_is_not_scored():
    fit = lm("y ~ x + z", D.assign(z=2 * D["x"]))
    with pytest.raises(GlmliteError, match="aliased"):
        fit.score(D)
    with pytest.raises(GlmliteError, match="no complete row"):
        fit.score(pd.DataFrame({"y": [1.0], "x": np.nan, "z": 1.0}))


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_in_a_terminal_alone(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    model("lm")[0].bootstrap(10)
    assert ("Resampling" in stream.getvalue()) == terminal
