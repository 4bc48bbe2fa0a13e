import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from glmlite import glm
from tests.teaching.models import MODELS, D, fitted


@pytest.mark.parametrize("name", MODELS)
def test_the_losses_sum_to_the_deviance(name):
    fit = fitted(name)
    losses = fit.losses()
    assert losses["deviance"].sum() == pytest.approx(fit.deviance, abs=1e-9)
    assert losses.index.equals(fit.fitted.index)


@pytest.mark.parametrize("name", ["logit", "offset", "polr", "multinom"])
def test_on_new_rows_they_sum_to_the_score(name):
    assert fitted(name).losses(D[:50])["deviance"].sum() == pytest.approx(fitted(name).score(D[:50]))


def test_p_y_is_the_chance_of_what_happened():
    rows = fitted("logit").losses()
    assert list(rows) == ["eta", "p", "y", "p_y", "deviance"]
    assert_allclose(rows["p_y"], np.where(D.y == "yes", rows["p"], 1 - rows["p"]))
    for name in ("counts", "shares"):
        rows = fitted(name).losses()
        assert_allclose(rows["p_y"], stats.binom.pmf(D.hits, 6, rows["p"]))
    for name in ("multinom", "polr"):
        rows = fitted(name).losses()
        assert rows["y"].tolist() == D.k.tolist()
        assert_allclose(rows["p_y"], fitted(name).fitted.to_numpy()[np.arange(len(D)), D.k.cat.codes])


def test_a_row_that_the_fit_cannot_determine_has_no_loss():
    fit = glm("y ~ x + twice", D.assign(twice=2 * D.x))
    rows = fit.losses(D[:2].assign(twice=[2 * D.x.iloc[0], 9]))
    assert rows["deviance"].isna().tolist() == [False, True]
    assert rows["y"].notna().all()
