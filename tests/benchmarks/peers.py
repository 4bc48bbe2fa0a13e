"""Each library's quickest way from a formula to standard errors. The answer is x1's estimate and standard error."""

import re
from dataclasses import dataclass
from functools import partial

import formulaic
import glum
import numpy as np
import pyfixest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from sklearn import linear_model
from statsmodels.miscmodels.ordinal_model import OrderedModel

import glmlite

statsmodels.formula.options.formula_engine = "formulaic"  # quicker than patsy, and it has poly()


@dataclass(frozen=True)
class Kind:
    """A family and link, as each library spells it. None where it has no such model."""

    glmlite: glmlite.families.Family
    r: str | None
    statsmodels: sm.families.Family
    discrete: object = None  # statsmodels' Newton solver for this model alone
    glum: dict | None = None
    sklearn: object = None
    pyfixest: object = None


_links, _newton = sm.families.links, {"solver": "newton-cholesky"}
KINDS = {
    "logit": Kind(
        glmlite.binomial(),
        "binomial()",
        sm.families.Binomial(),
        smf.logit,
        {"family": "binomial"},
        partial(linear_model.LogisticRegression, C=np.inf, **_newton),
        partial(pyfixest.feglm, family="logit"),
    ),
    "probit": Kind(
        glmlite.binomial("probit"),
        'binomial("probit")',
        sm.families.Binomial(_links.Probit()),
        smf.probit,
        pyfixest=partial(pyfixest.feglm, family="probit"),
    ),
    "cloglog": Kind(
        glmlite.binomial("cloglog"),
        'binomial("cloglog")',
        sm.families.Binomial(_links.CLogLog()),
        glum={"family": "binomial", "link": "cloglog"},
    ),
    "poisson": Kind(
        glmlite.poisson(),
        "poisson()",
        sm.families.Poisson(),
        smf.poisson,
        {"family": "poisson"},
        partial(linear_model.PoissonRegressor, alpha=0, **_newton),
        pyfixest.fepois,
    ),
    "gaussian": Kind(
        glmlite.gaussian(),
        "gaussian()",
        sm.families.Gaussian(),
        glum={"family": "normal"},
        sklearn=partial(linear_model.Ridge, alpha=0, solver="cholesky"),
        pyfixest=pyfixest.feols,
    ),
    "gamma": Kind(
        glmlite.Gamma("log"),
        'Gamma("log")',
        sm.families.Gamma(_links.Log()),
        glum={"family": "gamma"},
        sklearn=partial(linear_model.GammaRegressor, alpha=0, **_newton),
    ),
    "tweedie": Kind(
        glmlite.tweedie(1.5),
        None,
        sm.families.Tweedie(var_power=1.5),
        glum={"family": glum.TweedieDistribution(1.5), "link": "log"},
        sklearn=partial(linear_model.TweedieRegressor, power=1.5, alpha=0, **_newton),
    ),
}


@dataclass(frozen=True)
class Model:
    formula: str
    kind: Kind
    weighted: bool = False  # by the column w, with the offset log_exposure
    has_gaps: bool = False
    python_formula: str | None = None  # if formulaic spells it otherwise

    @property
    def in_python(self):
        return self.python_formula or self.formula

    def weights(self, data):
        return data.w.to_numpy(float) if self.weighted else None

    def offset(self, data):
        return data.log_exposure.to_numpy() if self.weighted else None


def absorbing(formula):
    """fixest's way: factors after a bar get no standard errors, and cost far less."""
    factor = r" \+ (f\d+)(?= |$)"
    factors = re.findall(factor, formula)
    return re.sub(factor, "", formula) + (" | " + " + ".join(factors) if factors else "")


def x1(estimates, errors):
    return estimates["x1"], errors["x1"]


def by_glmlite(model, data):
    keywords = {"weights": "w", "offset": "log_exposure"} if model.weighted else {}
    if model.kind.glmlite.is_linear:
        fit = glmlite.lm(model.formula, data, **keywords)
    else:
        fit = glmlite.glm(model.formula, data, model.kind.glmlite, **keywords)
    return x1(fit.coef, fit.se)


def by_statsmodels(model, data):
    if model.kind.glmlite.is_linear:
        fit = smf.ols(model.in_python, data).fit()
    else:
        keywords = {"var_weights": model.weights(data), "offset": model.offset(data)}
        fit = smf.glm(model.in_python, data, family=model.kind.statsmodels, **keywords).fit()
    return x1(fit.params, fit.bse)


def by_statsmodels_discrete(model, data):
    fit = model.kind.discrete(model.in_python, data).fit(disp=False)
    return x1(fit.params, fit.bse)


def by_glum(model, data):
    data = data.dropna() if model.has_gaps else data
    keywords = {"drop_first": True, "robust": False, "expected_information": True, **model.kind.glum}
    fit = glum.GeneralizedLinearRegressor(formula=model.in_python, **keywords)
    fit.fit(data, sample_weight=model.weights(data), offset=model.offset(data), store_covariance_matrix=True)
    j = fit.feature_names_.index("x1")
    variance = fit.covariance_matrix_[j + 1, j + 1]
    return fit.coef_[j], np.sqrt(variance)


def by_pyfixest(model, data):
    keywords = {"weights": "w", "offset": "log_exposure"} if model.weighted else {}
    fit = model.kind.pyfixest(absorbing(model.in_python), data, vcov="iid", copy_data=False, lean=True, **keywords)
    return x1(fit.coef(), fit.se())


def matrices(formula, data):
    """The response, the design matrix, and x1's place in it."""
    y, x = formulaic.model_matrix(formula, data, output="numpy")
    return np.asarray(y).squeeze(), np.asarray(x), x.model_spec.column_names.index("x1")


def by_sklearn(model, data):
    """scikit-learn has no standard errors, so they cost it one product of matrices."""
    y, x, j = matrices(model.in_python, data)
    family, weights, exposure = model.kind.statsmodels, 1.0, 1.0
    if model.weighted:  # it has no offset either, but a Poisson rate weighted by its exposure is the same model
        weights, exposure = model.weights(data), np.exp(model.offset(data))
    keywords = {"sample_weight": weights * exposure} if model.weighted else {}
    estimates = model.kind.sklearn(fit_intercept=False).fit(x, y / exposure, **keywords).coef_.ravel()
    mu = family.fitted(x @ estimates) * exposure
    rooted = x if model.kind.glmlite.has_constant_weights else x * np.sqrt(weights * family.weights(mu))[:, None]
    covariance = np.linalg.inv(rooted.T @ rooted)
    if not model.kind.glmlite.fixed_dispersion:
        covariance *= ((y - mu) ** 2 / family.variance(mu)).sum() / (len(y) - len(estimates))
    return estimates[j], np.sqrt(covariance[j, j])


def python_peers(model):
    """Those that can fit the model, with the likeliest to be fastest first."""
    kind = model.kind
    peers = {
        "glum": kind.glum and by_glum,
        "scikit-learn": kind.sklearn and by_sklearn,
        "pyfixest": kind.pyfixest and by_pyfixest,
        "statsmodels Newton": kind.discrete and not model.weighted and by_statsmodels_discrete,
        "statsmodels": by_statsmodels,
    }
    return {name: partial(peer, model) for name, peer in peers.items() if peer}


def r_peers(model):
    if model.kind.r is None:
        return {}
    formula = model.formula.replace("ns(", "splines::ns(") + " + offset(log_exposure)" * model.weighted
    return {
        "fixest": f"by_fixest({absorbing(formula)}, {model.kind.r})",
        **{name: f"by_{name}({formula}, {model.kind.r})" for name in ("fastglm", "speedglm", "glm")},
    }


# The other models


def multinom_by_glmlite(formula, data):
    fit = glmlite.multinom(formula, data)
    return x1(fit.coef.iloc[0], fit.se.iloc[0])


def multinom_by_sklearn(formula, data):
    y, x, j = matrices(formula, data.assign(y=data.y.cat.codes))
    fit = KINDS["logit"].sklearn(fit_intercept=False).fit(x, y)
    p = fit.predict_proba(x).T[1:]
    upper = {(a, b): (x.T * (p[a] * ((a == b) - p[b]))) @ x for a in range(len(p)) for b in range(a, len(p))}
    information = np.block([[upper[min(a, b), max(a, b)] for b in range(len(p))] for a in range(len(p))])
    return fit.coef_[1, j] - fit.coef_[0, j], np.sqrt(np.linalg.inv(information)[j, j])


def multinom_by_statsmodels(formula, data):
    fit = smf.mnlogit(formula, data.assign(y=data.y.cat.codes)).fit(disp=False)
    return x1(fit.params[0], fit.bse[0])


def fitted_by(function, formula, data):
    fit = function(formula, data)
    return x1(fit.coef, fit.se)


def polr_by_statsmodels(formula, data):
    fit = OrderedModel.from_formula(formula, data, distr="logit").fit(method="lbfgs", disp=False)
    return x1(fit.params, fit.bse)


def glm_nb_by_statsmodels(formula, data):
    fit = smf.negativebinomial(formula, data).fit(method="newton", disp=False)
    return x1(fit.params, fit.bse)


def gradient_by_glmlite(data):
    """For seven digits, which is all that scikit-learn reaches at any tolerance."""
    return glmlite.glm("y ~ .", data, method="gradient", epsilon=1e-7).coef.iloc[1:2]


def gradient_by_sklearn(data):
    fit = linear_model.LogisticRegression(C=np.inf, tol=1e-9, max_iter=1000).fit(data.drop(columns="y"), data.y)
    return fit.coef_[0, :1]
