"""Residuals of each of R's kinds."""

from collections.abc import Callable
from typing import Any

import numpy as np

from glmlite.arrays import Floats
from glmlite.blocks import Block
from glmlite.errors import check_choice
from glmlite.models import ClassFit, Fit, GlmFit, LmFit, MultinomFit
from glmlite.models.rows import columns_named, named
from glmlite.solvers.likelihood import linear_predictor

KINDS = ("deviance", "pearson", "working", "response")


def residuals(fit: Fit, type: str | None = None) -> Any:
    """Each row's residual: "deviance" (a glm's default), "pearson", "working" or "response" (an lm's default).

    For several classes there are only "response" residuals, with a column per class.
    """
    if isinstance(fit, GlmFit):
        kind = type or ("response" if isinstance(fit, LmFit) else "deviance")
        return fit.rows.per_row(residual_function(fit, kind), named("residuals"))
    assert isinstance(fit, ClassFit)
    check_choice(f"For {fit.call.function}(), type", type or "response", ("response",))
    probabilities, observed = fit.probabilities, observed_shares(fit)
    return fit.rows.per_row(lambda block: observed(block) - probabilities(block), columns_named(list(fit.classes)))


def residual_function(fit: GlmFit, kind: str) -> Callable[[Block], Floats]:
    """The function from a block to its residuals."""
    check_choice("type", kind, KINDS)
    likelihood, family, estimate = fit.likelihood, fit.family, fit.current

    def compute(block: Block) -> Floats:
        if kind == "working":
            return likelihood.working(block, estimate)[1]
        eta = linear_predictor(block, estimate)
        if kind == "response":
            return block.y - family.link.mean(eta)
        local = family.at(block.y, eta, binary=block.binary)
        gap = block.y - local.mu
        if kind == "deviance":
            size = np.sqrt(np.maximum(local.deviance, 0))
        else:
            size = np.where(gap == 0, 0, np.abs(gap) / np.sqrt(family.variance.value(local.mu)))
        signed = np.copysign(size, gap)
        return signed if block.weights is None else np.where(block.weights > 0, signed * np.sqrt(block.weights), 0)

    return compute


def observed_shares(fit: GlmFit | ClassFit) -> Callable[[Block], Floats]:
    """The function from a block to a row for each of `fit.classes`, with that class's share of each observation."""
    if isinstance(fit, GlmFit):
        return lambda block: np.array([1 - block.y, block.y])
    positions = np.argsort(fit.order)
    if isinstance(fit, MultinomFit):
        return lambda block: block.y[positions]
    return lambda block: (block.y == positions[:, None]).astype(float)
