"""A wrong argument to what follows a fit gets a message that says what to give."""

import numpy as np
import pytest

from glmlite import GlmliteError
from tests.inference.samples import D, model

MISTAKES = {
    "whole number of at least 2": lambda fit: fit.bootstrap(1),
    "must give a number or several": lambda fit: fit.bootstrap(5, statistic=lambda refit: "x"),
    "5 by 5 matrix": lambda fit: fit.summary(vcov=np.eye(2)),
    "one cluster": lambda fit: fit.vcov(cluster=np.ones(len(D))),
    "every row in one fold": lambda fit: fit.cv(folds=np.ones(len(D))),
    "an equation in a string": lambda fit: fit.test([0]),
    "a dict by coefficient": lambda fit: fit.odds_ratios(per=100),
    "other than zero": lambda fit: fit.odds_ratios(per={"x": 0}),
    "no term that the model lacks": lambda fit: fit.add1("~ x"),
    "the penalty for each coefficient": lambda fit: fit.step(k="BIC"),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_the_message_says_what_is_wanted(words):
    with pytest.raises(GlmliteError, match=words):
        MISTAKES[words](model("logit")[0])
