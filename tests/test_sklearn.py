import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from glmlite import GlmliteError, glm, lm, multinom
from glmlite.sklearn import GLMClassifier, GLMRegressor
from tests.models.samples import rows

d = rows(300).assign(answer=lambda d: pd.Categorical.from_codes(d.y, ["yes", "no"]))


UNDETERMINED = {"check_sample_weight_equivalence_on_dense_data": "its 15 rows leave 30 columns' predictions open"}


@parametrize_with_checks(
    [GLMClassifier(), GLMRegressor()],
    expected_failed_checks=lambda estimator: UNDETERMINED if isinstance(estimator, GLMClassifier) else {},
)
@pytest.mark.filterwarnings("ignore::glmlite.GlmliteWarning")
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("formula", ["x + g", "~ x + g", "answer ~ x + g", "answer ~ .", "."])
@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, dict])
def test_a_formula_with_or_without_a_left_side(formula, table):
    X = table(d[["x", "g"]].to_dict("list"))
    model = GLMClassifier(formula).fit(X, d.answer)
    assert model.classes_.tolist() == ["no", "yes"]
    assert_allclose(model.predict_proba(X)[:, 0], glm("answer ~ x + g", d).fitted)


def test_the_response_may_be_a_column_but_is_never_a_predictor():
    model = GLMRegressor("size ~ .").fit(d[["size", "x"]])
    assert_allclose(model.predict(d[["x"]]), lm("size ~ x", d).fitted)
    assert GLMRegressor().fit(d[["x", "y"]], d["size"]).fit_.coef.index.tolist() == ["(Intercept)", "x", "y"]


def test_several_classes():
    model, fit = GLMClassifier("x + g").fit(d, d.kind), multinom("kind ~ x + g", d)
    assert_allclose(model.predict_proba(d), fit.fitted)
    assert model.predict(d).tolist() == fit.predict().tolist()


def test_a_family_an_offset_and_weights_by_position():
    model = GLMRegressor("x + offset(z)", "poisson").fit(d, d["count"], d.w.set_axis(d.index[::-1]))
    assert_allclose(model.predict(d), glm("count ~ x + offset(z)", d, "poisson", weights="w").fitted)


def test_cross_validation_agrees_with_cv():
    folds = np.arange(len(d)) % 5
    scores = cross_val_score(GLMClassifier("x + g"), d, d.y, cv=PredefinedSplit(folds), scoring="neg_log_loss")
    assert -2 * scores.mean() == pytest.approx(glm("y ~ x + g", d).cv(folds=folds).estimate)


def test_a_search_over_formulas_in_a_pipeline():
    X = d[["x", "z"]].mask(d.z < 0.05)
    pipeline = make_pipeline(SimpleImputer(), StandardScaler(), GLMRegressor()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"glmregressor__formula": ["z", "x", "poly(x, 2)"]}).fit(X, d.x**2)
    assert search.best_params_ == {"glmregressor__formula": "poly(x, 2)"}


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda: GLMRegressor("log(size) ~ x").fit(d, d["size"]), "plain name"),
        (lambda: GLMRegressor("x").fit(d), "requires y"),
        (lambda: GLMRegressor("x").fit(d, [1, 2]), "2 values, but X has 300 rows"),
        (lambda: GLMClassifier("x", "probit").fit(d, d.kind), "for two classes"),
        (lambda: GLMClassifier("x").fit(d, d.y).predict({"x": [0, None]}), "Row 2 has no prediction"),
    ],
)
def test_mistakes(use, words):
    with pytest.raises(GlmliteError, match=words):
        use()
