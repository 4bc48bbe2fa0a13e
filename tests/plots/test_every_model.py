import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

from glmlite import GlmliteError, glm, lm, multinom
from tests.teaching.models import MODELS, D, fitted

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PLOTS = [
    lambda fit, ax: fit.plot_fit("x", by="z", ax=ax),
    lambda fit, ax: fit.plot_coef(ax=ax),
    lambda fit, ax: fit.plot_against(fit, ax=ax),
]
CLASS_PLOTS = [
    lambda fit, ax: fit.plot_regions("x", "z", ax=ax),
    lambda fit, ax: fit.plot_calibration(ax=ax),
    lambda fit, ax: fit.plot_box("z", ax=ax),
]


@pytest.mark.parametrize("name", MODELS)
def test_every_model_draws_every_plot_on_labelled_axes(name):
    fit = fitted(name)
    plots = PLOTS + CLASS_PLOTS * bool(fit.classes)
    axes = pyplot.subplots(len(plots))[1]
    for plot, ax in zip(plots, axes, strict=True):
        assert plot(fit, ax) is ax
    for ax in (*axes, *fit.plot().axes, *fit.plot_terms().axes):
        assert ax.get_xlabel()
        assert ax.has_data()


@pytest.mark.parametrize("plot", CLASS_PLOTS)
def test_a_plot_of_classes_refuses_a_measurement_and_leaves_no_figure(plot):
    with pytest.raises(GlmliteError, match="response of classes"):
        plot(fitted("gamma"), None)
    assert not pyplot.get_fignums()


def test_importing_glmlite_does_not_import_matplotlib():
    subprocess.run([sys.executable, "-c", "import sys, glmlite; assert 'matplotlib' not in sys.modules"], check=True)


def test_names_are_not_read_as_mathematics():
    odd = r"$\nosuch$"
    d = D.rename(columns={"x": odd}).assign(f=D.f.replace({"a": "_" + odd}))
    fit = multinom(r"f ~ `$\\nosuch$` + z", d)
    axes = [fit.plot_regions(odd, "z"), fit.plot_box(odd), fit.plot_coef(), fit.plot_fit("z")]
    for figure in (*(ax.figure for ax in axes), fit.plot_terms()):
        figure.draw_without_rendering()
    assert axes[0].get_legend().get_texts()[0].get_text() == r"_\$\nosuch\$"


@pytest.mark.parametrize("formula", ["size ~ 1", "size ~ x", "I(2 * x) ~ x", "y ~ 1"])
@pytest.mark.parametrize("rows", [2, 30])
def test_degenerate_fits_still_draw(formula, rows):
    fit = glm(formula, pd.concat([D[D.y == "no"][: rows // 2], D[D.y == "yes"][: rows // 2]]))
    for figure in (fit.plot(), fit.plot_coef().figure, fit.steps().plot().figure):
        figure.draw_without_rendering()
        assert figure.axes[0].get_xlabel()


def test_the_marks_do_not_grow_with_the_rows():
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 60_000))
    d = {"x": x, "z": z, "w": x + noise, "y": x + noise > 0}
    fit = glm("y ~ x + z", d)
    axes = [plot(fit, None) for plot in PLOTS + CLASS_PLOTS] + [fit.roc().plot(), fit.lift().plot()]
    for ax in (*axes, *fit.plot().axes, *lm("w ~ x", d).plot().axes, *fit.plot_terms().axes):
        marks = sum(len(c.get_offsets()) for c in ax.collections) + sum(len(line.get_xdata()) for line in ax.lines)
        assert marks < 11_000
    assert "10,000 of 60,000 rows shown" in axes[0].get_title("left")
