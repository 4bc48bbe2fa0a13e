"""The workloads that fit a model."""

import os
import subprocess
import sys
from functools import partial

import polars

import glmlite
from tests.benchmarks import data as tables
from tests.benchmarks import peers
from tests.benchmarks.data import formula_for, simulate
from tests.benchmarks.measure import Workload
from tests.benchmarks.peers import KINDS, Model

MILLION = (1_000_000, 20, (5, 10))  # rows, numeric columns, and each factor's levels
MIDDLING = (200_000, 10, (5, 10))
# For the estimate, and for its standard error: glum estimates every dispersion, and fixest corrects for small samples.
TOLERANCE = (1e-3, 2e-2)


def table(shape, response="logit", change=lambda data: data, **keywords):
    n_rows, n_numeric, levels = shape
    return lambda share: change(simulate(max(int(n_rows * share), 100), n_numeric, levels, response, **keywords))


def whole(job):
    """The contender that prepares nothing."""
    return lambda data: partial(job, data)


def model_for(shape, kind="logit", *, formula=None, **keywords):
    return Model(formula or formula_for(shape[1], len(shape[2])), KINDS[kind], **keywords)


def fit(
    name,
    shape,
    kind="logit",
    *,
    change=lambda data: data,
    model=None,
    ours=None,
    failing=(),
    target=3,
    r_target=2,
    **limits,
):
    model = model or model_for(shape, kind)
    return Workload(
        name,
        table(shape, kind, change),
        ours or whole(partial(peers.by_glmlite, model)),
        {peer: whole(job) for peer, job in peers.python_peers(model).items() if peer not in failing},
        {peer: code for peer, code in peers.r_peers(model).items() if peer not in failing},
        target,
        r_target,
        **{"tolerance": TOLERANCE} | limits,
    )


def other_model(name, response, ours, python, r):
    shape = (200_000, 10, (5,))
    formula = formula_for(10, 1)
    return Workload(
        f"{name}, 200,000 rows",
        table(shape, response),
        whole(partial(ours, formula)),
        {peer: whole(partial(job, formula)) for peer, job in python.items()},
        {peer: f"{function}({formula})" for peer, function in r.items()},
        target=3,
        r_target=3,
        tolerance=TOLERANCE,
    )


def from_polars(data):
    return partial(peers.by_glmlite, model_for(MIDDLING), polars.from_pandas(data))


def importing(modules):
    """With bytecode, as an installed package has."""

    def prepare(data):
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        job = partial(subprocess.check_call, [sys.executable, "-c", f"import {modules}"], env=environment)
        job()
        return job

    return prepare


_million = partial(peers.by_glmlite, model_for(MILLION))
_splines = model_for(
    MILLION,
    formula="y ~ x1 + poly(x2, 3) + ns(x3, 4) + x4 + x4:f1 + f1",
    python_formula="y ~ x1 + poly(x2, 3) + cr(x3, df=4, constraints='center') + x4 + x4:f1 + f1",
)
_curved = model_for(
    MIDDLING, formula=formula_for(10, 2) + " + I(x2^2)", python_formula=formula_for(10, 2) + " + I(x2**2)"
)
_slopes = model_for(MIDDLING, formula="y ~ x1 + x2 + x3 + x2:f1 + f1")

FITS = [
    fit("logistic, 100 rows", (100, 3, ()), target=2, r_target=0, tolerance=(1e-3, 0.1)),
    fit("logistic, 10,000 rows", (10_000, 3, ())),
    fit("logistic, a million rows", MILLION, target=4, most_megabytes=400),
    fit("logistic, 300 columns", (50_000, 300, ()), target=2.5),
    fit("Poisson, factors of 500 and 50", (500_000, 5, (500, 50)), "poisson", target=6, most_megabytes=150),
    fit("lm, a million rows", MILLION, "gaussian", target=8),
    fit("poly, ns and an interaction", (1_000_000, 4, (5,)), model=_splines),
    fit("logistic, 60,000 rows", (60_000, 10, (5, 10))),
    fit("probit", MIDDLING, "probit"),
    fit("cloglog", MIDDLING, "cloglog"),
    fit("gamma", MIDDLING, "gamma"),
    fit("Tweedie", MIDDLING, "tweedie"),
    fit(
        "Poisson, weights and offset",
        MIDDLING,
        "poisson",
        change=tables.with_weights_and_exposure,
        model=model_for(MIDDLING, "poisson", weighted=True),
    ),
    fit("text columns", (200_000, 5, (3, 8, 30)), change=tables.with_text),
    fit("missing values", MIDDLING, change=tables.with_gaps, model=model_for(MIDDLING, has_gaps=True)),
    fit("a column of years", MIDDLING, change=tables.with_years),
    fit(
        "a year and its square", MIDDLING, change=tables.with_years, model=_curved, failing=("scikit-learn", "speedglm")
    ),
    fit("Polars input", MIDDLING, ours=from_polars),
    fit("ten factors of 20 levels", (100_000, 3, (20,) * 10)),
    fit("Poisson, a factor of 3,000 levels", (100_000, 3, (3_000,)), "poisson"),
    fit("a slope for each of 200 levels", (100_000, 3, (200,)), model=_slopes),
    other_model(
        "multinom",
        "classes",
        peers.multinom_by_glmlite,
        {"scikit-learn": peers.multinom_by_sklearn, "statsmodels": peers.multinom_by_statsmodels},
        {"nnet": "by_nnet"},
    ),
    other_model(
        "polr",
        "ordered",
        partial(peers.fitted_by, glmlite.polr),
        {"statsmodels": peers.polr_by_statsmodels},
        {"MASS": "by_polr"},
    ),
    other_model(
        "glm_nb",
        "overdispersed",
        partial(peers.fitted_by, glmlite.glm_nb),
        {"statsmodels": peers.glm_nb_by_statsmodels},
        {"fastglm": "by_fastglm_nb", "MASS": "by_glm_nb"},
    ),
    Workload(
        "gradient, 5,000 columns",
        lambda share: simulate(int(20_000 * share), int(5_000 * share)),
        whole(peers.gradient_by_glmlite),
        {"scikit-learn": whole(peers.gradient_by_sklearn)},
        target=1,
        tolerance=1e-5,
    ),
]

# These are measured against something other than a peer, so a ratio under 1 is expected.
OWN_COSTS = [
    Workload(
        "ten times the rows",
        table(MILLION),
        whole(_million),
        {"a tenth of the rows": lambda data: partial(_million, data.iloc[: len(data) // 10].copy())},
        target=1 / 12,
        tolerance=float("inf"),
    ),
    Workload(
        "separated, a million rows",
        table(MILLION),
        lambda data: partial(_million, tables.with_separation(data)),
        {"not separated": whole(_million)},
        tolerance=float("inf"),
    ),
    Workload(
        "import",
        table((100, 1, ())),
        importing("glmlite"),
        {"pandas and SciPy": importing("pandas, scipy.linalg, scipy.special")},
        target=3 / 4,
    ),
]
