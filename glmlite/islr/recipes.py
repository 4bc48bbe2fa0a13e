"""The few lines that make each table, as a student would type them. Their source is what `.code` shows."""

# Each of these fits has slopes, and so an F statistic.
# mypy: disable-error-code="union-attr"

import pandas as pd

from glmlite import datasets
from glmlite.fitting import glm, lm


def sales_on_tv() -> pd.DataFrame:
    fit = lm("sales ~ TV", data=datasets.load("Advertising"))
    return fit.summary().coefficients


def quality_of_sales_on_tv() -> pd.DataFrame:
    fit = lm("sales ~ TV", data=datasets.load("Advertising"))
    return pd.DataFrame([fit.sigma, fit.r_squared, fit.fstatistic.value])


def sales_on_radio_and_on_newspaper() -> pd.DataFrame:
    advertising = datasets.load("Advertising")
    fits = {medium: lm(f"sales ~ {medium}", data=advertising) for medium in ["radio", "newspaper"]}
    return pd.concat({f"sales on {medium}": fit.summary().coefficients for medium, fit in fits.items()})


def sales_on_all_media() -> pd.DataFrame:
    fit = lm("sales ~ TV + radio + newspaper", data=datasets.load("Advertising"))
    return fit.summary().coefficients


def advertising_correlations() -> pd.DataFrame:
    return datasets.load("Advertising").corr()


def quality_of_sales_on_all_media() -> pd.DataFrame:
    fit = lm("sales ~ TV + radio + newspaper", data=datasets.load("Advertising"))
    return pd.DataFrame([fit.sigma, fit.r_squared, fit.fstatistic.value])


def balance_on_own() -> pd.DataFrame:
    fit = lm("Balance ~ Own", data=datasets.load("Credit"))
    return fit.summary().coefficients


def balance_on_region() -> pd.DataFrame:
    fit = lm("Balance ~ Region", data=datasets.load("Credit"))
    return fit.summary().coefficients


def sales_with_interaction() -> pd.DataFrame:
    fit = lm("sales ~ TV * radio", data=datasets.load("Advertising"))
    return fit.summary().coefficients


def mpg_on_horsepower() -> pd.DataFrame:
    fit = lm("mpg ~ horsepower + I(horsepower^2)", data=datasets.load("Auto"))
    return fit.summary().coefficients


def balance_with_collinearity() -> pd.DataFrame:
    credit = datasets.load("Credit")
    first = lm("Balance ~ Age + Limit", data=credit)
    second = lm("Balance ~ Rating + Limit", data=credit)
    return pd.concat({"Model 1": first.summary().coefficients, "Model 2": second.summary().coefficients})


def default_on_balance() -> pd.DataFrame:
    fit = glm("default ~ balance", data=datasets.load("Default"))
    return fit.summary().coefficients


def default_on_student() -> pd.DataFrame:
    fit = glm("default ~ student", data=datasets.load("Default"))
    return fit.summary().coefficients


def default_on_all() -> pd.DataFrame:
    fit = glm("default ~ balance + I(income / 1000) + student", data=datasets.load("Default"))
    return fit.summary().coefficients


def bikers_by_least_squares() -> pd.DataFrame:
    formula = "bikers ~ mnth + hr + workingday + temp + weathersit"
    sum_to_zero = {"mnth": "contr.sum", "hr": "contr.sum"}
    fit = lm(formula, data=datasets.load("Bikeshare"), contrasts=sum_to_zero)
    return fit.summary().coefficients.filter(regex="^(?!mnth|hr)", axis="index")


def bikers_by_poisson() -> pd.DataFrame:
    formula = "bikers ~ mnth + hr + workingday + temp + weathersit"
    sum_to_zero = {"mnth": "contr.sum", "hr": "contr.sum"}
    fit = glm(formula, data=datasets.load("Bikeshare"), family="poisson", contrasts=sum_to_zero)
    return fit.summary().coefficients.filter(regex="^(?!mnth|hr)", axis="index")


def best_and_forward_subsets() -> pd.DataFrame:
    fit = lm("Balance ~ .", data=datasets.load("Credit"))
    chosen = pd.DataFrame({method: fit.subsets(method).table["terms"] for method in ["exhaustive", "forward"]})
    return chosen.loc[1:4].map(lambda terms: terms.lower().replace(" + ", ", "))
