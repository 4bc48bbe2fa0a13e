"""The table of estimates, standard errors and Wald tests."""

from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import computing
from glmlite.inference.covariance import Covariance, covariance
from glmlite.inference.distributions import reference_df, two_sided
from glmlite.models import Fit
from glmlite.models.fit import index_of


@computing()
def wald_columns(fit: Fit, vcov: Covariance = None) -> Floats:
    """Four rows with a value per parameter: the estimate, its standard error, their ratio and its p-value."""
    errors = fit.standard_errors
    if vcov is not None:
        errors = np.where(np.isfinite(fit.parameters), np.sqrt(covariance(fit, vcov).diagonal()), np.nan)
    values = fit.parameters
    return np.array([values, errors, values / errors, two_sided(values / errors, reference_df(fit))])


def coefficient_table(fit: Fit, vcov: Covariance = None) -> pd.DataFrame:
    """R's `coef(summary(fit))`: a row for each parameter that is not aliased."""
    columns, letter = wald_columns(fit, vcov), "t" if fit.estimates_dispersion else "z"
    headers = index_of(("Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)")).view()
    kept, index = fit.determined, fit.parameter_index
    return pd.DataFrame(columns.T[kept], index if len(kept) == len(index) else index[kept], headers, copy=False)


@computing()
def wald_frame(values: Floats, errors: Floats, df: float | None, index: Any) -> pd.DataFrame:
    """Estimates and their tests, under broom's names."""
    ratios = values / errors
    return pd.DataFrame(
        {"estimate": values, "std_error": errors, "statistic": ratios, "p_value": two_sided(ratios, df)}, index
    )
