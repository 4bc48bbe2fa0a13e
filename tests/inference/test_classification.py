import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite import GlmliteError, glm, multinom
from tests.inference.samples import D, close, model, separated, table


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_the_area_is_the_share_of_pairs_in_order(seed):
    data = table(seed=seed)
    fit = glm("won ~ round(x) + g", data)
    gaps = np.subtract.outer(*(fit.fitted[data["won"] == k].to_numpy() for k in (1, 0))).round(12)
    close(fit.roc().auc, np.mean((gaps > 0) + (gaps == 0) / 2))


def test_each_point_of_the_curve_is_a_confusion_matrix():
    fit = glm("won ~ g", D)
    for threshold, *rates in fit.roc().table.to_numpy():
        found = fit.confusion(threshold=max(threshold, 0))
        close([found.sensitivity, found.specificity], rates)


def test_counts_and_weights_are_repeated_rows():
    grouped, repeated = glm("cbind(k, n - k) ~ x", D), D.loc[D.index.repeat(D["n"])]
    repeated = glm("won ~ x", repeated.assign(won=repeated.groupby(level=0).cumcount() < repeated["k"]))
    close(grouped.confusion().table, repeated.confusion().table)
    close(grouped.roc().table, repeated.roc().table)
    close(grouped.lift().table, repeated.lift().table)


def test_lift_is_the_share_captured_over_the_share_targeted():
    fit = model("logit")[0]
    top = D["won"][fit.fitted.nlargest(18).index]
    close(fit.lift().at(0.2), top.sum() / D["won"].sum())
    close(fit.lift().table["lift"].iloc[17], top.mean() / D["won"].mean())
    assert len(str(fit.lift()).splitlines()) == 11


@pytest.mark.parametrize("fit", [model("polr")[0], multinom("grade ~ x + g", D, baseline="high")])
def test_several_classes_are_tabled_in_level_order(fit):
    new = table(seed=5)
    found, expected = fit.confusion(new), pd.crosstab(fit.predict(new), new["grade"], dropna=False)
    assert list(found.table) == list(found.table.index) == ["low", "middle", "high"]
    close(found.table, expected)
    low = new["grade"] == "low"
    close(found.sensitivity["low"], (fit.predict(new)[low] == "low").mean())
    close(found.specificity["low"], (fit.predict(new)[~low] != "low").mean())


def test_a_class_that_is_never_predicted_keeps_its_row():
    found = model("logit")[0].confusion(threshold=1)
    assert found.table.loc[1].tolist() == [0, 0]
    assert np.isnan(found.precision)


def test_separated_rows_rank_first():
    assert separated().roc().table["threshold"].iloc[0] == 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: model("lm")[0].confusion(), "gaussian"),
        (lambda: model("polr")[0].roc(), "two classes"),
        (lambda: model("polr")[0].confusion(threshold=0.2), "two classes"),
        (lambda: model("logit")[0].confusion(threshold=50), "probability"),
        (lambda: model("logit")[0].roc(D[D["won"] == 1]), "every row is 1"),
        (lambda: model("logit")[0].confusion(D.assign(won=2)), "won has 2"),
    ],
)
def test_what_cannot_be_classified_says_why(call, message):
    with pytest.raises(GlmliteError, match=message):
        call()
