import numpy as np
import pytest
from matplotlib import dates
from numpy.testing import assert_allclose

from glmlite import GlmliteError, glm, lm
from glmlite.plots import canvas, path
from tests.teaching.models import D, fitted


def points(ax):
    return np.asarray(ax.collections[0].get_offsets())


def test_the_curves_are_predictions_with_the_others_typical():
    fit = fitted("logit")
    ax, median = fit.plot_fit("x", by="f"), np.sort(D.z)[120]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "Probability of y = yes")
    assert ax.get_title("left") == f"At z = {median:.4g}"
    bands = [c for c in ax.collections if "Poly" in type(c).__name__]
    for line, band, level in zip(ax.lines, bands, "abc", strict=True):
        want = fit.predict({"x": line.get_xdata(), "f": level, "z": median}, "response", interval="confidence")
        assert_allclose(line.get_ydata(), want["fit"])
        heights = band.get_paths()[0].vertices[:, 1]
        assert_allclose([heights.min(), heights.max()], [want["lwr"].min(), want["upr"].max()])


def test_observed_shares_are_drawn_only_if_nothing_is_held():
    d = D.assign(step=np.sign(D.x))
    assert_allclose(
        glm("y ~ step", d).plot_fit("step").collections[1].get_offsets()[:, 1], (d.y == "yes").groupby(d.step).mean()
    )
    assert len(glm("y ~ step + z", d).plot_fit("step").collections) == 2


def test_numbers_that_the_model_takes_as_levels_get_a_point_each():
    fit = lm("size ~ factor(w) + cut(z, 3) + day", D)
    ax = fit.plot_fit("w")
    assert [tick.get_text() for tick in ax.get_xticklabels()] == list("0123")
    assert_allclose(np.diff(ax.lines[0].get_ydata()).cumsum(), fit.coef.iloc[1:4])
    assert len(np.unique(fit.plot_fit("z").lines[0].get_ydata().round(9))) == 3
    assert fit.plot_fit("day").lines[0].get_xdata()[0] == D.day.min()


def test_the_diagnostics_are_the_fits_own_and_rows_are_numbered_in_the_data():
    fit = lm("size ~ gappy + z", D)
    first, second, third, fourth = fit.plot().axes
    for ax, x, y in [
        (first, fit.fitted, fit.residuals()),
        (third, fit.fitted, np.sqrt(fit.rstandard().abs())),
        (fourth, fit.hatvalues(), fit.rstandard()),
    ]:
        assert_allclose(sorted(map(tuple, points(ax))), sorted(zip(x, y, strict=True)), atol=1e-12)
    for ax, measure in [(second, fit.rstandard().abs()), (fourth, fit.cooks_distance())]:
        named = {int(text.get_text()) for text in ax.texts if text.get_text().isdigit()}
        assert named == set(D.index.get_indexer(measure.nlargest(3).index) + 1)


def test_a_binary_response_has_binned_residuals():
    fit = glm("y ~ f", D)
    ax = fit.plot().axes[0]
    assert ax.get_title("left") == "Binned residuals"
    assert_allclose(ax.collections[1].get_offsets(), [(p, 0) for p in np.unique(fit.fitted)], atol=1e-8)


def test_a_term_plot_is_rs(r):
    code = """p <- predict(glm(n ~ poly(x, 2) + f, quasipoisson, d), type = "terms", se.fit = TRUE)
        rows <- match(c("a", "b", "c"), d$f)
        list(ends = unname(p$fit[order(d$x)[c(1, nrow(d))], 1]),
             f = unname(p$fit[rows, 2]), se = unname(p$se.fit[rows, 2]))"""
    want = r(code, d=D[["n", "x", "f"]])
    curve, levels = glm("n ~ poly(x, 2) + f", D, "quasipoisson").plot_terms().axes
    assert_allclose(curve.lines[0].get_ydata()[[0, -1]], want["ends"])
    assert_allclose(levels.lines[0].get_ydata(), want["f"])
    lengths = [np.ptp(segment[:, 1]) for segment in levels.collections[0].get_segments()]
    assert_allclose(lengths, 2 * 1.9701 * want["se"], rtol=1e-4)


def test_terms_of_one_column_share_a_panel():
    axes = lm("size ~ x + I(x^2) + z * f", D).plot_terms().axes
    assert [(ax.get_xlabel(), bool(ax.get_title("left"))) for ax in axes] == [("x", False), ("z", True), ("f", True)]


def test_odds_ratios_are_drawn_with_their_intervals():
    fit = fitted("logit")
    ax, want = fit.plot_coef("f", exponentiate=True), fit.odds_ratios().loc[["fb", "fc"]]
    assert (ax.get_xscale(), [tick.get_text() for tick in ax.get_yticklabels()]) == ("log", ["fb", "fc"])
    assert_allclose(ax.lines[0].get_xdata(), want["odds_ratio"])
    assert_allclose([s[:, 0] for s in ax.collections[0].get_segments()], want[["conf_low", "conf_high"]], rtol=1e-6)
    assert [text.get_text() for text in fitted("separated").plot_coef().texts] == ["+∞ →"]


def test_the_regions_are_the_predicted_classes():
    fit = fitted("multinom").update(". ~ x + z")
    mesh = fit.plot_regions("x", "z").collections[0]
    corners = mesh.get_coordinates()
    centres = np.asarray(corners[:-1, :-1] + corners[1:, 1:])[::17, ::17].reshape(-1, 2) / 2
    want = fit.predict({"x": centres[:, 0], "z": centres[:, 1]}).cat.codes
    assert_allclose(mesh.get_array()[::17, ::17].ravel(), want)
    assert want.nunique() > 1


def test_calibration_pools_the_rows_by_weight():
    fit = fitted("weights")
    predicted, observed = fit.plot_calibration(D[:99], bins=1).lines[1].get_xydata()[0]
    assert predicted == pytest.approx(np.average(fit.fitted[:99], weights=D.w[:99]))
    assert observed == pytest.approx(np.average(D.y[:99] == "yes", weights=D.w[:99]))


def test_a_box_is_rs_of_the_repeated_rows(r):
    want = r("boxplot.stats(with(d[d$y == 'no', ], rep(n, w)))$stats", d=D[["y", "n", "w"]])
    lower, upper, _, _, median = (line.get_ydata() for line in fitted("weights").plot_box("n").lines[:5])
    assert_allclose([lower[1], lower[0], median[0], upper[0], upper[1]], want)


def test_a_box_of_dates_is_on_a_calendar():
    median = fitted("logit").plot_box("day").lines[4].get_ydata()[0]
    assert dates.num2date(median).date() == D.day[D.y == "no"].median().date()


def test_two_models_are_paired_by_row():
    whole, gappy = glm("y ~ z", D), glm("y ~ gappy", D)
    want = zip(gappy.fitted, whole.fitted[gappy.fitted.index], strict=True)
    assert_allclose(sorted(map(tuple, points(whole.plot_against(gappy)))), sorted(want))


def test_roc_curves_keep_their_area_and_differ_on_shared_axes():
    roc = fitted("logit").roc()
    ax = fitted("probit").roc().plot(roc.plot())
    _, first, second = ax.lines
    x, y = first.get_data()
    assert np.diff(x) @ (y[1:] + y[:-1]) / 2 == pytest.approx(roc.auc)
    assert (first.get_color(), second.get_color()) == canvas.COLOURS[:2]


def test_the_path_lies_over_true_contours():
    fit = glm("y ~ x", D)
    ax = fit.steps().plot()
    assert_allclose(ax.lines[0].get_xydata(), fit.steps().table.iloc[:, 1:])
    contours = ax.collections[0]
    a, b = contours.get_paths()[3].vertices[0]
    rise = 2 * np.logaddexp(0, np.where(D.y == "yes", -1, 1) * (a + b * D.x)).sum() - fit.deviance
    assert rise == pytest.approx(contours.levels[3] - fit.deviance, rel=0.05)


def test_contours_from_a_sample_are_centred_on_the_estimate(monkeypatch):
    monkeypatch.setattr(path, "_MOST_ROWS", 100)
    fit = glm("y ~ x", D)
    deviance = path._deviance_near(fit, fit.coef.to_numpy())
    assert deviance(np.zeros(2)) == pytest.approx(fit.deviance)
    assert all(deviance(move) > fit.deviance for move in 0.01 * np.vstack([np.eye(2), -np.eye(2)]))


@pytest.mark.parametrize("name", ["separated", "wholly separated", "aliased", "gamma", "lm", "weights", "polr"])
def test_every_path_can_be_drawn(name):
    steps = fitted(name).steps()
    assert len(steps.plot().lines[0].get_xdata()) == len(steps.table)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: fitted("logit").plot_fit("X"), "Did you mean 'x'"),
        (lambda: fitted("logit").plot_fit("x", by="g"), "'g' is not one of the model's predictors"),
        (lambda: fitted("logit").plot_fit("x", by="x"), "both 'x'"),
        (lambda: fitted("logit").plot_regions("x", "x"), "two predictors"),
        (lambda: fitted("logit").plot_box("f"), "f is a factor"),
        (lambda: fitted("logit").plot_terms("g"), "not 'g'"),
        (lambda: fitted("logit").plot_coef("g"), "not 'g'"),
        (lambda: fitted("logit").plot_calibration(bins=0), "bins"),
        (lambda: fitted("logit").plot_against(fitted("polr")), "same thing"),
        (lambda: fitted("logit").plot_against(glm("y ~ x", D[5:])), "different tables"),
        (lambda: fitted("logit").steps().plot("x", "x"), "y must be"),
        (lambda: fitted("probit").plot_coef(exponentiate=True), "probit"),
        (lambda: lm("size ~ x + v", D, env={"v": D.z.to_numpy()}).plot_fit("x"), "Make it a column"),
        (lambda: fitted("logit").plot_coef(True), "not True"),
        (lambda: fitted("logit").plot_box(["x"]), "one column"),
        (lambda: fitted("logit").plot_calibration(D[:0]), "no complete row"),
        (lambda: lm("size ~ x:z", D).plot_terms(), "one predictor alone"),
    ],
)
def test_what_cannot_be_drawn_is_explained(draw, message):
    with pytest.raises(GlmliteError, match=message):
        draw()
