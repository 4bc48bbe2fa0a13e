"""The covariance of the estimates: the model's own, and sandwiches that survive a wrong variance or clustered rows."""

from typing import Any

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import Block, Blocks, LocalBlocks, computing
from glmlite.errors import GlmliteError, check_choice
from glmlite.inference.groups import groups_of
from glmlite.models import Fit, GlmFit, LmFit
from glmlite.models.rows import LocalRows, each_frame
from glmlite.solvers.estimate import Estimate
from glmlite.solvers.likelihood import GlmLikelihood, Likelihood

type Covariance = str | pd.DataFrame | Floats | None
"""The name of a robust type, a matrix such as `fit.vcov(cluster=...)`, or None for the model's own."""

LEVERAGE_POWERS = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}


@computing()
def vcov(fit: Fit, type: str | None = None, cluster: Any = None) -> pd.DataFrame:
    """The covariance matrix of the estimates.

    `type` "HC0" to "HC3" makes it robust to a wrong variance. `cluster`, a column's name, makes it robust to
    correlation among rows that share a value; the type is then "HC1" for an lm and "HC0" otherwise, unless given.
    """
    matrix = covariance(fit, type) if cluster is None else _clustered(fit, type, cluster)
    unknown = ~np.isfinite(fit.parameters)
    matrix[unknown] = matrix[:, unknown] = np.nan
    return pd.DataFrame(matrix, fit.parameter_index, fit.parameter_index, copy=False)


@computing()
def covariance(fit: Fit, choice: Covariance) -> Floats:
    """The matrix that a `vcov=` argument stands for, with no NaN for what is aliased or infinite."""
    if choice is None:
        return np.asarray(fit.dispersion * (fit.estimate.root.T @ fit.estimate.root))
    if isinstance(choice, str):
        return _robust(fit, choice)
    known = np.isfinite(settled_parameters(fit))
    if isinstance(choice, pd.DataFrame) and choice.index.is_unique and set(choice.index) <= set(fit.names):
        choice = choice.reindex(index=fit.names, columns=fit.names)
    matrix = np.array(choice, float)
    if matrix.shape != (len(known),) * 2:
        raise GlmliteError(f'vcov must be a type, such as "HC3", or a {len(known)} by {len(known)} matrix.')
    return np.where(known & known[:, None], matrix, 0)


def settled_parameters(fit: Fit) -> Floats:
    """NaN where aliased and infinite where separated, which a gradient fit learns only with its `estimate`."""
    _ = fit.estimate
    return fit.parameters


def _robust(fit: Fit, type: str) -> Floats:
    check_choice("The type of covariance", type, LEVERAGE_POWERS)
    likelihood, estimate, power = fit.likelihood, fit.estimate, LEVERAGE_POWERS[type]
    if power and not isinstance(fit, GlmFit):
        raise GlmliteError(f'{type} needs leverages, which {fit.call.function}() does not have. Use "HC0" or "HC1".')
    layout = likelihood.parameter_layout(fit.design.layout)
    form = layout.variance_form(estimate.root) if power else None
    # Whitening first keeps the digits that an ill-conditioned Gram matrix would lose.
    whiten = not (estimate.factor.conditioned and estimate.columns.conditioned)

    def meat(block: Block) -> Floats:
        if isinstance(likelihood, GlmLikelihood):
            weights, residuals = likelihood.working(block, estimate)
            x, squares = block.x, np.square(weights * residuals)
            if form is not None:
                squares /= (1 - weights * x.variances(form)) ** power
        else:
            x, squares = likelihood.scores(block, estimate), np.ones(block.x.n_rows)
        if not whiten:
            return x.gram(squares)
        whitened = x.dot(estimate.root)
        return np.asarray(whitened * squares @ whitened.T)

    filling = fit.weighted_blocks.total(meat)
    filling = filling if whiten else estimate.root @ layout.unpack(filling) @ estimate.root.T
    n = fit.tally.count
    return np.asarray(estimate.root.T @ filling @ estimate.root * (np.divide(n, n - fit.rank) if type == "HC1" else 1))


def _clustered(fit: Fit, type: str | None, cluster: Any) -> Floats:
    type = type or ("HC1" if isinstance(fit, LmFit) else "HC0")
    check_choice("With clusters, the type of covariance", type, ("HC0", "HC1"))
    likelihood, estimate, observe = fit.likelihood, fit.estimate, fit.observe
    if isinstance(rows := fit.rows, LocalRows):
        sums = _cluster_scores(rows, cluster, likelihood, estimate).to_numpy()
    else:
        pieces = each_frame(
            fit.frame,
            lambda frame: _cluster_scores(LocalRows(frame, observe), cluster, likelihood, estimate),
            also=[cluster],
        )
        sums = pd.concat(pieces).groupby(level=0).sum().to_numpy()
    count, n = len(sums), fit.tally.count
    if count < 2:
        raise GlmliteError("All the rows are in one cluster, and a clustered covariance needs several.")
    influence = sums @ estimate.root.T @ estimate.root
    scale = count / (count - 1) * (np.divide(n - 1, n - fit.rank) if type == "HC1" else 1)
    return np.asarray(scale * (influence.T @ influence))


def _cluster_scores(rows: LocalRows, cluster: Any, likelihood: Likelihood, estimate: Estimate) -> pd.DataFrame:
    """The summed score of each cluster."""
    groups = groups_of(rows.frame, "cluster", cluster)
    blocks = rows.blocks.total(lambda block: [block])
    pairs: Blocks[tuple[Block, slice]] = LocalBlocks(rows.blocks.layout, list(zip(blocks, rows.slices, strict=True)))

    def add_up(pair: tuple[Block, slice]) -> list[tuple[Any, Floats]]:
        block, span = pair
        codes, present = pd.factorize(groups.codes[span])
        return [(present, likelihood.scores(block, estimate).sums_by(codes, len(present), np.ones(len(codes))))]

    sums = np.zeros((len(groups.levels), len(estimate.values)))
    for present, piece in pairs.total(add_up):
        sums[present] += piece
    return pd.DataFrame(sums, list(groups.levels), copy=False)
