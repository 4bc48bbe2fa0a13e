import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from glmlite.formatting import AnovaTable, LikelihoodRatioTable, Table
from tests.formatting.samples import awkward, p_values, stacked, trimmed

CASES = 15


def numbered(frame):
    return frame.set_axis(range(1, len(frame) + 1))


def test_data_frames(r):
    random = np.random.default_rng(4)
    labels = {"text": ["a", None, "longer"], "flag": [True, False, True], "count": [1, 20, -3]}
    cases = [pd.DataFrame({f"x{j}": awkward(random, 3, gaps=0.1) for j in range(5)} | labels) for _ in range(CASES)]
    expected = r("sapply(split(d[-1], d$case), function(x) printed(`rownames<-`(x, NULL)))", d=stacked(cases))
    assert [trimmed(Table(numbered(case))) for case in cases] == expected


@pytest.mark.parametrize(
    "headers",
    [
        ["Df", "Sum Sq", "Mean Sq", "F value", "Pr(>F)"],
        ["Df", "Deviance", "Resid. Df", "Resid. Dev", "Rao", "Pr(>Chi)"],
        ["Res.Df", "RSS", "Df", "Sum of Sq", "F", "Cp"],
    ],
    ids=["variance", "deviance", "no p-value"],
)
def test_anova_tables(r, headers):
    random = np.random.default_rng(5)

    def column(header):
        if header.endswith("Df"):
            return random.integers(0, 500, 3)
        return [np.nan, *p_values(random, 2)] if header.startswith("Pr") else awkward(random, 3, gaps=0.2)

    cases = [pd.DataFrame({header: column(header) for header in headers}) for _ in range(CASES)]
    code = """sapply(split(d[-1], d$case), function(x)
        printed(structure(`rownames<-`(x, NULL), heading = "Title\\n", class = c("anova", "data.frame"))))"""
    assert [trimmed(AnovaTable(numbered(case), "Title\n")) for case in cases] == r(code, d=stacked(cases))


def test_likelihood_ratio_table(r):
    answer = r("""set.seed(1); d <- data.frame(x = rnorm(50), z = rnorm(50), y = rnbinom(50, 2, mu = 5))
        a <- anova(MASS::glm.nb(y ~ x, d), MASS::glm.nb(y ~ x + z, d))
        list(text = printed(a), columns = setNames(as.list(a), trimws(names(a))))""")
    heading = "Likelihood ratio tests of Negative Binomial Models\n\nResponse: y"
    assert trimmed(LikelihoodRatioTable(numbered(pd.DataFrame(answer["columns"])), heading)) == answer["text"]


@pytest.mark.parametrize("title", ["p", "predicted"])
def test_a_frame_with_both_axes_named_is_a_two_way_table(r, title):
    counts = pd.DataFrame([[9627, 40], [228, 105]], pd.Index(["No", "Yes"], name=title), ["No", "Yes"])
    labels = f'list({title} = c("No", "Yes"), observed = c("No", "Yes"))'
    expected = r(f"printed(as.table(matrix(c(9627, 228, 40, 105), 2, dimnames = {labels})))")
    assert trimmed(Table(counts.rename_axis(columns="observed"))) == expected


@dataclass(frozen=True, kw_only=True)
class Scored(Table):
    score: float


def test_a_dataclass_that_extends_table_still_shows_as_a_table():
    scored = pickle.loads(pickle.dumps(Scored(pd.DataFrame({"a": [1.5]}, ["x"]), "Top", "Bottom", score=1)))
    assert repr(scored) == str(scored) == "Top\n    a\nx 1.5\nBottom"
