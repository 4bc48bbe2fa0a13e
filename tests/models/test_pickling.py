import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from glmlite import GlmliteError, binomial, glm, glm_nb, lm, multinom, polr, power, quasi
from tests.models.samples import rows

d = rows().assign(private="not for the pickle")
FITS = {
    "glm": lambda: glm("y ~ poly(x, 2) + g", d, binomial("probit"), weights="w", subset="z > 0.1"),
    "power link": lambda: glm("size ~ x", d, quasi(power(1 / 3), "mu")),
    "firth": lambda: glm("y ~ x", d, method="firth"),
    "gradient": lambda: glm("y ~ x", d, method="gradient"),
    "lm": lambda: lm("size ~ .", d[["size", "x", "g"]], weights=d.z),
    "env": lambda: lm("size ~ tanh(k * x)", d, env={"k": 2, "tanh": np.tanh, "t": lambda: "cannot be pickled"}),
    "glm_nb": lambda: glm_nb("count ~ x", d, offset="z"),
    "multinom": lambda: multinom("kind ~ x", d, baseline="oak"),
    "polr": lambda: polr("grade ~ x", d),
}


@pytest.mark.parametrize("name", FITS)
def test_a_pickle_is_the_same_fit_without_the_other_columns(name):
    fit = FITS[name]()
    text, pickled = str(fit.summary()), pickle.dumps(fit)
    assert b"not for the pickle" not in pickled
    twin = pickle.loads(pickled)
    assert str(twin.summary()) == text
    assert_array_equal(twin.predict(d), fit.predict(d))
    assert_array_equal(twin.fitted, fit.fitted)
    assert twin.update().deviance == pytest.approx(fit.deviance)


def test_a_column_that_was_left_behind_asks_for_data():
    twin = pickle.loads(pickle.dumps(glm("y ~ x", d)))
    with pytest.raises(GlmliteError, match="data="):
        twin.update(". ~ . + z")
    assert "z" in twin.update(". ~ . + z", data=d).coef


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_keeps_every_column(duplicate):
    assert "z" in duplicate(glm("y ~ x", d)).update(". ~ . + z").coef
