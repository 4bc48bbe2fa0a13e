"""A fit as plain DataFrames: a row per coefficient, one row for the whole, or a row per observation."""

from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, computing
from glmlite.formatting.table import Unabridged
from glmlite.inference.coefficients import wald_columns, wald_frame
from glmlite.inference.covariance import Covariance
from glmlite.inference.distributions import f_tail, reference_df
from glmlite.inference.influence import Influence
from glmlite.inference.intervals import interval_limits
from glmlite.inference.predict import predict, predict_classes
from glmlite.inference.residuals import residual_function
from glmlite.models import ClassFit, Fit, GlmFit, LmFit, MultinomFit, NbFit, PolrFit
from glmlite.models.rows import columns_named


@computing()
def tidy(
    fit: Fit, exponentiate: bool = False, conf_int: bool = False, conf_level: float = 0.95, vcov: Covariance = None
) -> pd.DataFrame:
    """A row for each coefficient: `term`, `estimate`, `std_error`, `statistic` and `p_value`.

    `conf_int` adds profile intervals or, with `vcov`, Wald ones. `exponentiate` applies to the estimates and their
    intervals, and leaves the standard errors alone.
    """
    values, errors = wald_columns(fit, vcov)[:2]
    table = wald_frame(values, errors, reference_df(fit), None)
    if conf_int:
        table[["conf_low", "conf_high"]] = interval_limits(fit, np.arange(len(table)), conf_level, vcov)
    if exponentiate:
        scaled = ["estimate", *["conf_low", "conf_high"] * bool(conf_int)]
        table[scaled] = np.exp(table[scaled].to_numpy())
    if isinstance(fit, MultinomFit):
        table.insert(0, "term", list(fit.design.names) * (len(fit.classes) - 1))
        table.insert(0, "y_level", fit.coef.index.repeat(len(fit.design.names)))
        return table
    table.insert(0, "term", list(fit.names))
    if isinstance(fit, PolrFit):
        table["coef_type"] = ["coefficient"] * len(fit.coef) + ["scale"] * len(fit.zeta)
    return table


def glance(fit: GlmFit | ClassFit) -> pd.DataFrame:
    """One row of figures for the whole fit."""
    row: dict[str, float]
    if isinstance(fit, LmFit):
        f = fit.fstatistic or (np.nan,) * 3
        row = {"r_squared": fit.r_squared, "adj_r_squared": fit.adj_r_squared, "sigma": fit.sigma}
        row |= {"statistic": f[0], "p_value": float(f_tail(*f)), "df": f[1]}
    else:
        row = {"null_deviance": fit.null_deviance, "df_null": fit.df_null}
    row |= {"logLik": fit.loglik, "AIC": fit.aic, "BIC": fit.bic, "deviance": fit.deviance}
    row |= {"df_residual": fit.df_residual, "nobs": fit.nobs}
    if isinstance(fit, NbFit):
        row["theta"] = fit.theta
    return Unabridged([row])


def augment(fit: GlmFit | ClassFit, newdata: Any = None) -> pd.DataFrame:
    """The rows that the fit used, with `.fitted`, `.resid`, `.hat`, `.sigma`, `.cooksd` and `.std_resid`.

    `newdata` gets only `.fitted`. It is on the link scale or, for several classes, the most probable one, beside which
    stands each one's probability.
    """
    rows = fit.local_rows("augment", newdata)
    if isinstance(fit, ClassFit):
        added = predict_classes(fit, newdata, "probs").add_prefix(".prob_")
        added.insert(0, ".fitted", predict_classes(fit, newdata).array)
    else:
        added = predict(fit, newdata).to_frame(".fitted")
        if newdata is None:
            measures = _measures(fit)
            added[list(measures)] = measures.to_numpy()
    frame = rows.frame
    shown = frame.selection.chosen if frame.pads else frame.rows
    table = (frame.table if shown is None else frame.table.take(shown)).to_pandas()
    return table.assign(**{name: column.array for name, column in added.items()})


def _measures(fit: GlmFit) -> Any:
    influence, residuals = Influence(fit), residual_function(fit, "response" if isinstance(fit, LmFit) else "deviance")

    def compute(block: Block) -> Floats:
        hat = influence.leverage(block)
        measures = (measure(block, hat) for measure in (influence.sigma, influence.cooks, influence.standardised))
        return np.array([residuals(block), hat, *measures])

    return fit.rows.per_row(compute, columns_named([".resid", ".hat", ".sigma", ".cooksd", ".std_resid"]))
