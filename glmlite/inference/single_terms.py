"""What dropping or adding one term would do: R's `drop1` and `add1`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from glmlite.arrays import Floats, Ints
from glmlite.blocks import computing
from glmlite.errors import GlmliteError, did_you_mean, warn
from glmlite.formatting import AnovaTable
from glmlite.formatting.calls import wrap_call
from glmlite.formula.syntax import Chain, Group
from glmlite.inference.anova import checked_test
from glmlite.inference.distributions import chi_squared_tail, f_tail
from glmlite.inference.nested import Nested
from glmlite.inference.scopes import Scope, Term, addable, changed, droppable, terms_in, terms_of
from glmlite.models import Fit, GlmFit, LmFit, NbFit
from glmlite.models.rows import training_rows


def drop1(fit: Fit, test: str | None = None, *, scope: Scope | None = None, k: float = 2) -> AnovaTable:
    """The fit without each term in turn: those of `scope`, or all that are not part of an interaction.

    `test` is "Chisq" (also spelled "LRT"), "F" or "Rao". `k` is the AIC's penalty for a coefficient.
    """
    own = terms_of(fit.design.terms)
    terms = droppable(own) if scope is None else terms_in(scope, fit.formula)
    for term in terms:
        if term not in own:
            raise GlmliteError(
                f"The model has no term {term.label}.{did_you_mean(term.label, fit.design.terms.labels)}"
            )
    table = deletions(fit, terms, checked_test(fit, test), k)
    return AnovaTable(table, f"Single term deletions\n\nModel:\n{wrap_call(fit.formula)}")


def add1(fit: Fit, scope: Scope, test: str | None = None, *, k: float = 2) -> AnovaTable:
    """The fit with each term of `scope` in turn, such as "~ . + x + z". An interaction waits for its main effects.

    `test` is "Chisq" (also spelled "LRT"), "F" or "Rao". `k` is the AIC's penalty for a coefficient.
    """
    terms = addable(terms_of(fit.design.terms), terms_in(scope, fit.formula))
    if not terms:
        raise GlmliteError(f"The scope {scope} has no term that the model lacks.")
    table, n_rows = additions(fit, terms, checked_test(fit, test), k)
    if n_rows != fit.frame.n_rows:
        warn(f"The new terms have missing values, so every line uses {n_rows} of the fit's {fit.frame.n_rows} rows.")
    return AnovaTable(table, f"Single term additions\n\nModel:\n{wrap_call(fit.formula)}")


def deletions(fit: Fit, terms: list[Term], test: str | None, k: float) -> pd.DataFrame:
    numbers = {term: i for i, term in enumerate(terms_of(fit.design.terms), 1)}
    sets = [np.flatnonzero(fit.design.assign != numbers[term]) for term in terms]
    return _table(fit, Nested(fit), np.arange(len(fit.design.names)), sets, terms, test, k)


def additions(fit: Fit, terms: list[Term], test: str | None, k: float) -> tuple[pd.DataFrame, int]:
    """The table, and how many rows are complete in all the terms."""
    frame = fit.read(replace(fit.call, formula=changed(fit.formula, "+", terms)))
    design, numbers = frame.design, {term: i for i, term in enumerate(terms_of(frame.design.terms), 1)}
    is_old = ~np.isin(design.assign, [numbers[term] for term in terms])
    if frame.n_rows != fit.frame.n_rows:
        fit = _on_complete_rows(fit, terms)
    elif len(terms) > 1 and (is_old.sum() != len(fit.design.names) or not design.terms.intercept):
        # One new term changes which of the others get contrasts, so they cannot share a design.
        tables = [additions(fit, [term], test, k)[0] for term in terms]
        return pd.concat([tables[0], *(table.iloc[1:] for table in tables[1:])]), frame.n_rows
    values = _among(fit, design.names)
    nested = Nested(fit, fit.without_weightless(training_rows(frame, fit.observe).blocks), values)
    sets = [np.flatnonzero(is_old | (design.assign == numbers[term])) for term in terms]
    return _table(fit, nested, np.flatnonzero(is_old), sets, terms, test, k), frame.n_rows


def criterion(fit: Fit, k: float) -> float:
    """R's `extractAIC`, which for an lm leaves out the constants, and never counts theta."""
    if isinstance(fit, LmFit):
        return float(_losses(fit, np.array(fit.deviance))) + k * fit.rank
    return (-2 * fit.loglik + k * fit.rank) if isinstance(fit, NbFit) else fit.aic + (k - 2) * fit.rank


def _among(fit: Fit, names: tuple[str, ...]) -> Floats:
    """The fit's estimates as parameters of a wider design: zero for a column that the fit lacks or names otherwise."""
    position = {name: j for j, name in enumerate(names)}
    own = [j for j, name in enumerate(fit.design.names) if name in position]
    wider = np.array([position[fit.design.names[j]] for j in own], np.intp)
    among = fit.likelihood.parameters_of
    values = np.zeros(len(among(np.arange(len(names)), len(names))))
    values[among(wider, len(names))] = fit.estimate.values[among(np.array(own, np.intp), len(fit.design.names))]
    return values


def _on_complete_rows(fit: Fit, terms: list[Term]) -> Fit:
    """A variable that is named only to be removed still drops its incomplete rows."""
    right = Chain(["-"] * len(terms), [Group(fit.formula.right), *(term.expression for term in terms)])
    return type(fit)(replace(fit.call, formula=replace(fit.formula, right=right)), quiet=True)


def _losses(fit: Fit, deviances: Floats) -> Floats:
    """Minus twice the log-likelihood, up to a constant."""
    if isinstance(fit, GlmFit) and fit.family.name == "gaussian":
        return np.asarray(fit.frame.n_rows * np.log(deviances / fit.frame.n_rows))
    return deviances / fit.dispersion


@computing()
def _table(
    fit: Fit, nested: Nested, own: Ints, sets: Sequence[Ints], terms: list[Term], test: str | None, k: float
) -> pd.DataFrame:
    deviances, ranks = np.array([(fit.deviance, fit.rank), *nested.measure(sets)]).T
    # 1 for a larger model, -1 for a smaller, and NaN to leave the fit's own line blank.
    signs = np.array([np.nan, *(np.sign(len(columns) - len(own)) for columns in sets)])
    df, gains = (
        np.abs(signs * (ranks - fit.rank)),
        np.maximum(signs * (fit.deviance - deviances), 0) * (ranks != fit.rank),
    )
    losses = _losses(fit, deviances)
    aic = criterion(fit, k) + losses - losses[0] + k * (ranks - fit.rank)
    table = {"Df": df}
    if isinstance(fit, GlmFit):
        table |= {"Sum of Sq": gains, "RSS": deviances} if isinstance(fit, LmFit) else {"Deviance": deviances}
    if not np.isnan(aic).all():
        table["AIC"] = aic
    if test == "F":
        left = fit.df_residual - np.maximum(ranks - fit.rank, 0)
        ratios = gains / df / (np.minimum(deviances, fit.deviance) / left)
        table |= {"F value": ratios, "Pr(>F)": f_tail(ratios, df, left)}
    elif test:
        if test == "Rao":
            scores = [nested.score_test(*sorted((own, columns), key=len)) for columns in sets]
            headers, statistics = ("Rao score", "scaled Rao sc."), np.array([np.nan, *scores]) / fit.dispersion
        else:
            headers, statistics = ("LRT", "scaled dev."), np.maximum(signs * (losses[0] - losses), 0) * (df > 0)
        if not isinstance(fit, LmFit):
            table[headers[fit.estimates_dispersion]] = statistics
        table["Pr(>Chi)"] = chi_squared_tail(statistics, df)
    return pd.DataFrame(table, ["<none>", *(term.label for term in terms)])
