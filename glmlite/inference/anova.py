"""Analysis of variance and of deviance: of one fit's terms in turn, or of several nested fits."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, LocalBlocks, computing
from glmlite.errors import GlmliteError, check_choice, warn
from glmlite.formatting import AnovaTable, LikelihoodRatioTable, Table
from glmlite.formatting.calls import wrap_call
from glmlite.inference.comparable import check_comparable
from glmlite.inference.distributions import chi_squared_tail, f_tail, reference_df
from glmlite.inference.nested import Nested, explained_squares
from glmlite.models import ClassFit, Fit, GlmFit, LmFit, NbFit

LIKELIHOOD_RATIO_TITLES = {
    "glm.nb": "Negative Binomial Models",
    "multinom": "Multinomial Models",
    "polr": "ordinal regression models",
}


@computing()
def anova(fit: Fit, *others: Fit, test: str | None = None) -> Table:
    """Add one fit's terms in order, or compare several nested fits, as R's `anova` does.

    `test` is "Chisq" (also spelled "LRT"), "F", "Rao" or "Cp". The result prints as R's, and has a `.table`.
    """
    if len(others) == 1 and isinstance(others[0], str) and test is None:
        test, others = others[0], ()
    fits = [fit, *others]
    check_comparable("anova", fits)
    test = checked_test(fit, test, also=("Cp",))
    if not others:
        return _of_variance(fit) if isinstance(fit, LmFit) else _of_deviance(fit, test)
    kinds = {each.call.function for each in fits}
    if kinds <= {"lm", "glm"}:
        return _between_fits([each for each in fits if isinstance(each, GlmFit)], test)
    if len(kinds) > 1:
        raise GlmliteError(f"anova needs fits of one kind, not {' and '.join(sorted(kinds))}. Use compare().")
    if test not in (None, "Chisq"):
        raise GlmliteError(f'{fit.call.function}() fits are compared by test="Chisq", not "{test}".')
    return _likelihood_ratios(fits)


def checked_test(fit: Fit, test: str | None, also: Sequence[str] = ()) -> str | None:
    """The test's usual name, if it is one that the fit has."""
    if test is None or test == "none":
        return None
    others = () if isinstance(fit, ClassFit) else ("F", *also) if isinstance(fit, LmFit) else ("F", "Rao", *also)
    check_choice(f"For {fit.call.function}(), test", test, ("Chisq", "LRT", *others))
    if test == "F" and isinstance(fit, GlmFit) and not fit.estimates_dispersion:
        warn(f'The F test is for an estimated dispersion, and the {fit.family.name} family fixes it. Use test="Chisq".')
    return "Chisq" if test == "LRT" else test


def _of_variance(fit: LmFit) -> Table:
    factor, labels = fit.estimate.factor, fit.design.terms.labels
    owners, effects = fit.design.assign[factor.kept], factor.upper @ fit.estimate.values[factor.kept]
    present = np.unique(owners[owners > 0])
    df = np.append(np.bincount(owners)[present], fit.df_residual)
    squares = np.append(np.bincount(owners, effects**2)[present], fit.deviance)
    ratios = np.append((squares / df)[:-1] / fit.dispersion, np.nan)
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / df, "F value": ratios}
    table = pd.DataFrame(
        columns | {"Pr(>F)": f_tail(ratios, df, df[-1])}, [*(labels[i - 1] for i in present), "Residuals"]
    )
    response = wrap_call(fit.design.terms.response).replace("\n", "\nResponse: ")
    return AnovaTable(table, f"Analysis of Variance Table\n\nResponse: {response}")


def _of_deviance(fit: Fit, test: str | None) -> Table:
    labels, nested = fit.design.terms.labels, Nested(fit)
    sets = [np.flatnonzero(fit.design.assign <= i) for i in range(len(labels) + 1)]
    null = (fit.null_deviance, fit.df_residual + fit.rank - fit.df_null)
    deviances, ranks = np.array([null, *nested.measure(sets[1:-1]), (fit.deviance, fit.rank)][: len(sets)]).T
    left = fit.df_residual + fit.rank - ranks
    columns = {
        "Df": _falls(left),
        "Deviance": np.maximum(_falls(deviances), 0),
        "Resid. Df": left,
        "Resid. Dev": deviances,
    }
    if test == "Rao":
        columns["Rao"] = np.array([np.nan, *(nested.score_test(*pair) for pair in pairwise(sets))])
    columns |= _tests(fit, test or ("Chisq" if isinstance(fit, NbFit) else None), *columns.values())
    model = f"{fit.family.name}, link: {fit.family.link.name}" if isinstance(fit, GlmFit) else fit.call.function
    heading = f"Analysis of Deviance Table\n\nModel: {model}\n\nResponse: {fit.design.terms.response}\n\n"
    return AnovaTable(
        pd.DataFrame(columns, ["NULL", *labels]), f"{heading}Terms added sequentially (first to last)\n\n"
    )


def _between_fits(fits: Sequence[GlmFit], test: str | None) -> Table:
    linear = isinstance(fits[0], LmFit) and all(fit.family.is_linear for fit in fits)
    left, deviances = np.array([(fit.df_residual, fit.deviance) for fit in fits]).T
    headers = ("Res.Df", "RSS", "Df", "Sum of Sq") if linear else ("Resid. Df", "Resid. Dev", "Df", "Deviance")
    df, gains = _falls(left), _falls(deviances)
    columns = dict(zip(headers, (left, deviances, df, gains), strict=True))
    scores = None
    if test == "Rao":
        columns["Rao"] = scores = np.array([np.nan, *(_score_between(*pair) for pair in pairwise(fits))])
    columns |= _tests(fits[left.argmin()], test or ("F" if linear else None), df, gains, left, deviances, scores)
    width = len(str(len(fits)))
    models = "\n".join(f"Model {i:{width}}: {wrap_call(fit.formula)}" for i, fit in enumerate(fits, 1))
    title = "Analysis of Variance Table" if linear else "Analysis of Deviance Table"
    return AnovaTable(pd.DataFrame(columns, range(1, len(fits) + 1)), f"{title}\n\n{models}")


def _tests(
    largest: Fit,
    test: str | None,
    df: Floats,
    gains: Floats,
    left: Floats,
    deviances: Floats,
    scores: Floats | None = None,
) -> dict[str, Floats]:
    """The columns that a test adds. A step from a larger model to a smaller has negative df and gain."""
    scale = largest.dispersion
    match test:
        case "Chisq" | "Rao":
            statistics = (gains if scores is None else scores) * np.sign(df) / scale
            return {"Pr(>Chi)": chi_squared_tail(statistics, np.abs(df))}
        case "F":
            ratios = np.where((df != 0) & (gains * df >= 0), gains / df / scale, np.nan)
            return {"F": ratios, "Pr(>F)": f_tail(ratios, np.abs(df), reference_df(largest))}
        case "Cp":
            return {"Cp": deviances + 2 * scale * (largest.nobs - left)}
    return {}


def _score_between(before: GlmFit, after: GlmFit) -> float:
    smaller, larger = sorted((before, after), key=lambda fit: fit.rank)
    if smaller.rank == larger.rank:
        return 0.0
    rows = larger.local_rows('anova of several fits with test="Rao"')
    weights, residuals = smaller.rows.blocks.gather(lambda b: np.array(smaller.likelihood.working(b, smaller.estimate)))
    pieces = zip(rows.blocks.total(lambda block: [block.x]), rows.slices, strict=True)
    blocks = LocalBlocks[Block](rows.blocks.layout, [Block(x, residuals[span], weights[span]) for x, span in pieces])
    return explained_squares(blocks, smaller.design.terms.intercept) * (1 if larger is after else -1)


def _likelihood_ratios(fits: Sequence[Fit]) -> Table:
    fits = sorted(fits, key=lambda fit: fit.rank)
    left, twice = np.array([(fit.df_residual, 2 * fit.loglik) for fit in fits]).T
    df, statistics = _falls(left), -_falls(twice)
    thetas = [fit.theta for fit in fits if isinstance(fit, NbFit)]
    columns: dict[str, Any] = {"Model": [str(fit.formula.right) for fit in fits]}
    if thetas:
        columns |= {"theta": thetas, "Resid. df": left, "2 x log-lik.": twice}
    else:
        columns |= {"Resid. df": left, "Resid. Dev": -twice}
    columns["Test"] = ["", *(f"{i} vs {i + 1}" for i in range(1, len(fits)))]
    columns |= {"df" if thetas else "Df": df, "LR stat.": statistics, "Pr(Chi)": chi_squared_tail(statistics, df)}
    title, response = LIKELIHOOD_RATIO_TITLES[fits[0].call.function], fits[0].design.terms.response
    table = pd.DataFrame(columns, range(1, len(fits) + 1))
    return LikelihoodRatioTable(table, f"Likelihood ratio tests of {title}\n\nResponse: {response}")


def _falls(values: Floats) -> Floats:
    return np.append(np.nan, values[:-1] - values[1:])
