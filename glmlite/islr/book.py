"""How the book sets each table: its labels, its decimals, and the cells whose last digit it has wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from glmlite.islr import recipes

type Cell = tuple[int, int]
"""A row's position and a column's."""


@dataclass(frozen=True)
class Entry:
    """One table of the book. None of its numbers is stored, except the misprints."""

    title: str
    data: str
    recipe: Callable[[], pd.DataFrame]
    rows: Sequence[str]
    columns: Sequence[str]
    decimals: Sequence[int] = ()
    """For each column of a table of numbers."""
    odd_decimals: Mapping[Cell, int] = field(default_factory=dict)
    misprints: Mapping[Cell, str] = field(default_factory=dict)
    upper_triangle: bool = False
    note: str = ""


_T = ["Coefficient", "Std. error", "t-statistic", "p-value"]
_Z = ["Coefficient", "Std. error", "z-statistic", "p-value"]
_QUALITY = ["Residual standard error", "R^2", "F-statistic"]
_MEDIA = ["TV", "radio", "newspaper"]
_WEATHER = ["weathersit[cloudy/misty]", "weathersit[light rain/snow]", "weathersit[heavy rain/snow]"]
_MONTHS_AND_HOURS = "The coefficients for month and hour, which are coded to sum to zero, are left out."

ENTRIES = {
    "3.1": Entry(
        "sales on TV",
        "Advertising",
        recipes.sales_on_tv,
        rows=["Intercept", "TV"],
        columns=_T,
        decimals=[4, 4, 2, 4],
        misprints={(0, 0): "7.0325"},
    ),
    "3.2": Entry(
        "how well sales on TV fits",
        "Advertising",
        recipes.quality_of_sales_on_tv,
        rows=_QUALITY,
        columns=["Value"],
        decimals=[2],
        odd_decimals={(1, 0): 3, (2, 0): 1},
    ),
    "3.3": Entry(
        "sales on radio, and on newspaper",
        "Advertising",
        recipes.sales_on_radio_and_on_newspaper,
        rows=["Intercept", "radio", "Intercept", "newspaper"],
        columns=_T,
        decimals=[3, 3, 2, 5],
        misprints={(1, 0): "0.203"},
    ),
    "3.4": Entry(
        "sales on all three media",
        "Advertising",
        recipes.sales_on_all_media,
        rows=["Intercept", *_MEDIA],
        columns=_T,
        decimals=[3, 4, 2, 4],
    ),
    "3.5": Entry(
        "correlations of the media and sales",
        "Advertising",
        recipes.advertising_correlations,
        rows=[*_MEDIA, "sales"],
        columns=[*_MEDIA, "sales"],
        decimals=[4, 4, 4, 4],
        misprints={(0, 2): "0.0567"},
        upper_triangle=True,
    ),
    "3.6": Entry(
        "how well sales on all three media fits",
        "Advertising",
        recipes.quality_of_sales_on_all_media,
        rows=_QUALITY,
        columns=["Value"],
        decimals=[2],
        odd_decimals={(1, 0): 3, (2, 0): 0},
    ),
    "3.7": Entry(
        "balance on home ownership",
        "Credit",
        recipes.balance_on_own,
        rows=["Intercept", "own[Yes]"],
        columns=_T,
        decimals=[2, 2, 3, 4],
        misprints={(1, 3): "0.6690"},
    ),
    "3.8": Entry(
        "balance on region",
        "Credit",
        recipes.balance_on_region,
        rows=["Intercept", "region[South]", "region[West]"],
        columns=_T,
        decimals=[2, 2, 3, 4],
        misprints={(1, 3): "0.8260"},
        note="The book's prose has the South and the West the other way round, as has the table in some printings.",
    ),
    "3.9": Entry(
        "sales on TV, radio and their interaction",
        "Advertising",
        recipes.sales_with_interaction,
        rows=["Intercept", "TV", "radio", "TV:radio"],
        columns=_T,
        decimals=[4, 3, 2, 4],
    ),
    "3.10": Entry(
        "mpg on horsepower and its square",
        "Auto",
        recipes.mpg_on_horsepower,
        rows=["Intercept", "horsepower", "horsepower^2"],
        columns=_T,
        decimals=[4, 4, 1, 4],
    ),
    "3.11": Entry(
        "balance with and without collinearity",
        "Credit",
        recipes.balance_with_collinearity,
        rows=["Intercept", "age", "limit", "Intercept", "rating", "limit"],
        columns=_T,
        decimals=[3, 3, 3, 4],
        misprints={(1, 0): "-2.292"},
    ),
    "4.1": Entry(
        "default on balance",
        "Default",
        recipes.default_on_balance,
        rows=["Intercept", "balance"],
        columns=_Z,
        decimals=[4, 4, 1, 4],
        misprints={(1, 2): "24.9"},
    ),
    "4.2": Entry(
        "default on student status",
        "Default",
        recipes.default_on_student,
        rows=["Intercept", "student[Yes]"],
        columns=_Z,
        decimals=[4, 4, 2, 4],
    ),
    "4.3": Entry(
        "default on balance, income and student status",
        "Default",
        recipes.default_on_all,
        rows=["Intercept", "balance", "income", "student[Yes]"],
        columns=_Z,
        decimals=[4, 4, 2, 4],
        misprints={(3, 1): "0.2362"},
        note="Income is in thousands of dollars.",
    ),
    "4.10": Entry(
        "bikers by least squares",
        "Bikeshare",
        recipes.bikers_by_least_squares,
        rows=["Intercept", "workingday", "temp", *_WEATHER],
        columns=_T,
        decimals=[2, 2, 2, 2],
        misprints={(4, 2): "-22.43", (5, 0): "-109.75"},
        note=_MONTHS_AND_HOURS,
    ),
    "4.11": Entry(
        "bikers by Poisson regression",
        "Bikeshare",
        recipes.bikers_by_poisson,
        rows=["Intercept", "workingday", "temp", *_WEATHER],
        columns=_Z,
        decimals=[2, 2, 2, 2],
        odd_decimals={(1, 2): 1},
        misprints={(4, 2): "-141.91"},
        note=_MONTHS_AND_HOURS,
    ),
    "6.1": Entry(
        "best subsets and forward selection for balance",
        "Credit",
        recipes.best_and_forward_subsets,
        rows=["One", "Two", "Three", "Four"],
        columns=["Best subset", "Forward stepwise"],
    ),
}

NOT_REGRESSION = {
    **dict.fromkeys(["4.4", "4.5"], "comes from linear discriminant analysis, which glmlite does not fit"),
    **dict.fromkeys(["4.6", "4.7"], "holds definitions, so there is nothing to compute"),
    **dict.fromkeys(["4.8", "4.9"], "comes from naive Bayes, which glmlite does not fit"),
}
