"""Stepwise choice of terms by AIC, with R's trace."""

from collections.abc import Mapping
from itertools import count
from math import isfinite
from numbers import Real

import pandas as pd

from glmlite.errors import GlmliteError, check_choice
from glmlite.formatting import AnovaTable, format_number
from glmlite.formatting.calls import wrap_call
from glmlite.formula import Formula
from glmlite.inference.comparable import SAME_ROWS
from glmlite.inference.progress import progress
from glmlite.inference.scopes import Scope, Term, addable, changed, droppable, terms_in, terms_of
from glmlite.inference.single_terms import additions, criterion, deletions
from glmlite.models import Fit


def step[F: Fit](
    fit: F, scope: Scope | Mapping[str, Scope] | None = None, direction: str = "both", k: float = 2, trace: bool = True
) -> F:
    """Drop or add one term at a time while that lowers the AIC, and return the last fit.

    `scope` is the largest model, such as "~ .^2", or `{"lower": "~ x", "upper": "~ x + z"}`. `direction` is "both",
    "backward" or "forward". `k=log(fit.nobs)` chooses by BIC.
    """
    check_choice("direction", direction, ("both", "backward", "forward"))
    if not (isinstance(k, Real) and k >= 0):
        raise GlmliteError(f"k is the penalty for each coefficient, such as 2. It cannot be {k!r}.")
    if not isfinite(best := criterion(fit, k)):
        raise GlmliteError(f'step chooses by AIC, which is {best} for this model. Use drop1(test="F") instead.')
    bounds = scope if isinstance(scope, Mapping) else {"upper": "~ ." if scope is None else scope}
    for key in bounds:
        check_choice("A key of scope", key, ("lower", "upper"))
    lower, upper = (terms_in(bounds.get(key, "~ 1"), fit.formula) for key in ("lower", "upper"))
    first = fit
    if trace:
        print(f"Start:  AIC={_rounded(best)}\n{wrap_call(fit.formula)}\n")
    for _ in count() if trace else progress(count(), "Steps"):
        own = terms_of(fit.design.terms)
        drops = [] if direction == "forward" else [term for term in droppable(own) if term not in lower]
        formula = _best_change(fit, drops, [] if direction == "backward" else addable(own, upper), k, trace)
        if formula is None:
            break
        fit = type(fit)(fit.call.changed(formula, {}), quiet=True)
        _check_rows(first, fit.frame.n_rows)
        before, best = best, criterion(fit, k)
        if trace:
            print(f"\nStep:  AIC={_rounded(best)}\n{wrap_call(fit.formula)}\n")
        if best >= before + 1e-7:
            break
    if fit is not first:
        fit.announce()
    return fit


def _best_change(fit: Fit, drops: list[Term], adds: list[Term], k: float, trace: bool) -> Formula | None:
    """The next formula; None if nothing is better."""
    if not drops and not adds:
        return None
    changes = {f"{sign} {term.label}": (sign, [term]) for sign, terms in (("-", drops), ("+", adds)) for term in terms}
    table = deletions(fit, drops, None, k)
    if aliased := [term for term, df in zip(drops, table["Df"].iloc[1:], strict=True) if df == 0]:
        return changed(fit.formula, "-", aliased[-1:])
    if adds:
        more, n_rows = additions(fit, adds, None, k)
        _check_rows(fit, n_rows)
        table = pd.concat([table, more.iloc[1:]])
    table = table.set_axis(["<none>", *changes])
    # Rounded, so that of two terms that make the same model the first is always taken.
    table = table[table["Df"] != 0].sort_values("AIC", kind="stable", key=lambda aic: (aic - aic.iloc[0]).round(6))
    if trace:
        print(AnovaTable(table))
    return None if table.index[0] == "<none>" else changed(fit.formula, *changes[table.index[0]])


def _check_rows(fit: Fit, n_rows: int) -> None:
    if n_rows != fit.frame.n_rows:
        raise GlmliteError(f"step would compare fits on {fit.frame.n_rows} and on {n_rows} rows. {SAME_ROWS}")


def _rounded(aic: float) -> str:
    return format_number(round(aic, 2))
