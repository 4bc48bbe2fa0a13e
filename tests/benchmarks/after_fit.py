"""The workloads that follow a fit. The fit is not timed, and peers that refit start from a matrix that is built."""

from functools import partial

import formulaic
import glum
import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.stats import norm

from glmlite import datasets, glm, lm
from tests.benchmarks.data import formula_for
from tests.benchmarks.fits import MILLION, table
from tests.benchmarks.measure import MOST_RUNS, Workload
from tests.benchmarks.peers import KINDS, matrices

DEFAULT, TWENTY, BIG = "y ~ x1 + student", formula_for(20), formula_for(20, 2)
RESAMPLES, FOLDS = 1_000, 10


def default(share):
    data = datasets.load("Default")
    return data.assign(y=1 * (data.default == "Yes"), x1=data.balance).iloc[: max(int(len(data) * share), 1_000)]


def after(fit, job):
    return lambda data: partial(job, fit(data), data)


def on_matrix(formula, job, *arguments):
    return lambda data: partial(job, *arguments, *matrices(formula, data)[:2])


def r_after(formula, job, function="glm"):
    family = ", family = binomial" * (function == "glm")
    return f"after({function}({formula}, data = d{family}), function(fit) {job})"


# Logistic fits on a matrix


def statsmodels_refit(y, x, start, offset=None):
    return sm.Logit(y, x, offset=offset, check_rank=False).fit(start, disp=False, skip_hessian=True).params


def sklearn_refit(y, x, start):
    model = KINDS["logit"].sklearn(fit_intercept=False, warm_start=True, tol=1e-6)
    if start is not None:
        model.coef_ = start[None].copy()
    return model.fit(x, y).coef_[0]


def refitting(formula, job):
    refits = {"scikit-learn": sklearn_refit, "statsmodels": statsmodels_refit}
    return {name: on_matrix(formula, job, refit) for name, refit in refits.items()}


def deviance(y, eta):
    return 2 * (np.log1p(np.exp(eta)).sum() - y @ eta)


# The jobs, as a user of those libraries would write them


def bootstrap(refit, y, x):
    start, rng = refit(y, x, None), np.random.default_rng(0)
    draws = (rng.integers(len(y), size=len(y)) for _ in range(RESAMPLES))
    return np.std([refit(y[rows], x[rows], start) for rows in draws], axis=0, ddof=1)


def cross_validate(refit, y, x):
    start, total = None, 0.0
    for fold in range(FOLDS):
        held = np.arange(len(y)) % FOLDS == fold
        start = refit(y[~held], x[~held], start)
        total += deviance(y[held], x[held] @ start)
    return total / len(y)


def step(refit, y, x):
    """From the full model, add or drop a column while that lowers the AIC."""
    full = refit(y, x, None)

    def aic(columns):
        kept = sorted(columns)
        some = x[:, kept]
        return deviance(y, some @ refit(y, some, full[kept])) + 2 * len(kept), columns

    best = aic(frozenset(range(x.shape[1])))
    while (rival := min(aic(best[1] ^ {j}) for j in range(1, x.shape[1])))[0] < best[0]:
        best = rival
    return best[0]


def profile(data):
    """Each limit by two refits, the first at the Wald limit."""
    y, x, _ = matrices(TWENTY, data)
    fit, z = sm.Logit(y, x).fit(disp=False), norm.ppf(0.975)

    def limit(j, shift):
        others, along = np.delete(x, j, axis=1), fit.cov_params()[j] / fit.bse[j] ** 2
        for _ in range(2):
            offset = x[:, j] * (fit.params[j] + shift)
            rest = statsmodels_refit(y, others, np.delete(fit.params + shift * along, j), offset)
            shift *= z / np.sqrt(deviance(y, others @ rest + offset) + 2 * fit.llf)
        return fit.params[j] + shift

    return lambda: [[limit(j, side * z * fit.bse[j]) for side in (-1, 1)] for j in range(x.shape[1])][1]


def fresh(fit):
    """A statsmodels fit without its cached results, but with the pseudo-inverse that it has already made."""
    return sm.regression.linear_model.OLSResults(fit.model, fit.params, fit.normalized_cov_params)


def ols(formula):
    return lambda data: sm.OLS(*matrices(formula, data)[:2]).fit()


def sklearn_predictor(data):
    y, x = formulaic.model_matrix(BIG, data, output="numpy")
    model = KINDS["logit"].sklearn(fit_intercept=False).fit(np.asarray(x), np.ravel(y))
    return lambda new: model.predict_proba(np.asarray(x.model_spec.get_model_matrix(new)))[:, 1]


PREDICTORS = {
    "glum": lambda data: (
        glum.GeneralizedLinearRegressor(formula=BIG, family="binomial", drop_first=True).fit(data).predict
    ),
    "scikit-learn": sklearn_predictor,
    "statsmodels": lambda data: smf.logit(BIG, data).fit(disp=False).predict,
}


def predict(name, n_rows):
    """From a table to probabilities, for every contender: on a built matrix there is nothing left to do."""
    fitted = 20_000

    def contender(predictor):
        def prepare(data):
            probabilities, new = predictor(data.iloc[:fitted]), data.iloc[:n_rows]
            return lambda: np.asarray(probabilities(new))[0]

        return prepare

    r_fit = f"list(glm({BIG}, binomial, head(d, {fitted})), head(d, {n_rows}))"
    return Workload(
        name,
        table((max(n_rows, fitted), *MILLION[1:])),
        contender(lambda data: partial(glm(BIG, data).predict, type="response")),
        {peer: contender(predictor) for peer, predictor in PREDICTORS.items()},
        {"predict": f'after({r_fit}, function(both) predict(both[[1]], both[[2]], type = "response")[[1]])'},
        target=2,
        r_target=2,
        tolerance=2e-3,
    )


def summaries(data):
    """Each run gets a fit of its own, so that it finds nothing cached."""
    fits = [glm(DEFAULT, data) for _ in range(MOST_RUNS + 1)]
    return lambda: len(str(fits.pop().summary()))


_candidates = table((100_000, 20, ()), n_idle=8)
_linear = table((100_000, 20, ()), "gaussian", n_idle=8)

AFTER_FIT = [
    Workload(
        "bootstrap, 1,000 refits",
        default,
        after(partial(glm, DEFAULT), lambda fit, data: fit.bootstrap(RESAMPLES, seed=0).se),
        refitting(DEFAULT, bootstrap),
        {"boot and fastglm": f"bootstrap({DEFAULT}, {RESAMPLES})"},
        target=5,
        r_target=5,
        tolerance=0.15,  # each draws its own resamples
    ),
    Workload(
        "cv, 10 folds",
        default,
        after(partial(glm, DEFAULT), lambda fit, data: fit.cv(folds=np.arange(len(data)) % FOLDS).estimate),
        refitting(DEFAULT, cross_validate),
        {"boot": r_after(DEFAULT, f"boot::cv.glm(d, fit, log_loss, {FOLDS})$delta[1]")},
        target=5,
        r_target=5,
        tolerance=1e-2,  # R draws its own folds
    ),
    Workload(
        "step, 20 candidates",
        _candidates,
        after(partial(glm, TWENTY), lambda fit, data: fit.step(trace=False).aic),
        refitting(TWENTY, step),
        {"step": r_after(TWENTY, 'AIC(step(fit, direction = "both", trace = 0))')},
        target=5,
        r_target=5,
        tolerance=1e-7,
    ),
    Workload(
        "profile intervals",
        _candidates,
        after(partial(glm, TWENTY), lambda fit, data: fit.confint().loc["x1"]),
        {"statsmodels": profile},
        {"confint": r_after(TWENTY, 'confint(fit)["x1", ]')},
        target=5,
        r_target=5,
        tolerance=1e-4,
    ),
    Workload(
        "leave-one-out, lm",
        _linear,
        after(partial(lm, TWENTY), lambda fit, data: fit.cv(k="loo").estimate),
        {"statsmodels": after(ols(TWENTY), lambda fit, data: fresh(fit).get_influence().ess_press / len(data))},
        {"hatvalues": r_after(TWENTY, "mean((residuals(fit) / (1 - hatvalues(fit)))^2)", "lm")},
        tolerance=1e-9,
    ),
    Workload(
        "subsets of 20 predictors",
        _linear,
        after(partial(lm, TWENTY), lambda fit, data: fit.subsets().table.deviance),
        most_seconds=1.2,
    ),
    predict("predict, a million rows", 1_000_000),
    predict("predict, one row", 1),
    Workload(
        "HC3, a million rows",
        table(MILLION, "gaussian"),
        after(partial(lm, BIG), lambda fit, data: np.sqrt(fit.vcov("HC3").loc["x1", "x1"])),
        {"statsmodels": after(ols(BIG), lambda fit, data: fresh(fit).HC3_se[1])},
        {"sandwich": r_after(BIG, 'sqrt(sandwich::vcovHC(fit)["x1", "x1"])', "lm")},
        target=2,
        r_target=2,
        tolerance=1e-7,
    ),
    Workload("printing a summary", default, summaries, most_seconds=1.5e-3),
]
