"""A model's response, checked and coded as its likelihood takes it."""

from typing import Any, TypeGuard

import numpy as np

from glmlite.arrays import Bools, Floats
from glmlite.design import Design, ModelFrame
from glmlite.errors import GlmliteError
from glmlite.families import Family
from glmlite.families.variances import PowerVariance
from glmlite.formatting import as_character
from glmlite.formula import Columns, Factor
from glmlite.formula.values import numbers, sample
from glmlite.models.rows import Outcomes


def is_zero_or_one(y: Floats) -> bool:
    return bool(_zero_or_one(y[:64]).all() and _zero_or_one(y).all())


def has_columns(response: object) -> TypeGuard[Columns]:
    """Whether the response is counts joined by `cbind`."""
    return isinstance(response, Columns) and len(response.names) > 1


def two_labels(design: Design) -> tuple[Any, ...]:
    """The failure's label and the success's."""
    response = design.response
    if isinstance(response, Factor):
        return response.labels
    if isinstance(response, Columns) and len(response.names) == 2:
        return response.names[1] or "failure", response.names[0] or "success"
    return 0, 1


def glm_outcomes(family: Family, frame: ModelFrame) -> Outcomes:
    response, name = frame.response, frame.design.terms.response
    if response is None:
        return Outcomes(np.zeros(frame.n_rows), None, frame.offset)
    if family.is_binomial:
        return _binomial_outcomes(frame)
    if isinstance(response, Factor) and response.kind != "logical":
        cure = "glm(family=binomial)" if len(response.levels) <= 2 else "multinom(), or polr() if they are ordered"
        raise GlmliteError(
            f"The {family.name} family needs numbers, but the response {name} has the labels "
            f"{sample(response.levels)}. Model labels with {cure}."
        )
    if has_columns(response):
        raise GlmliteError(f"The response {name} has several columns. Fit one at a time, or use family=binomial.")
    y = numbers(response)
    if family.variance.means[0] == 0 and y.min(initial=1) <= 0:
        power = family.variance.power if isinstance(family.variance, PowerVariance) else 1
        positive = power >= 2 and not (power == 2 and family.name == "quasi")
        need = "a positive response" if positive else "a response that is not negative"
        refuse(frame, y, y <= 0 if positive else y < 0, f"The {family.name} family needs {need}")
    return Outcomes(y, frame.weights, frame.offset)


def _binomial_outcomes(frame: ModelFrame) -> Outcomes:
    response, name = frame.response, frame.design.terms.response
    assert response is not None
    if isinstance(response, Factor):
        if len(response.levels) > 2:
            raise GlmliteError(
                f"The response {name} has {len(response.levels)} labels ({sample(response.levels)}), and a binomial "
                "response has two. Use multinom(), or polr() if they are ordered, or model one against the rest with "
                f'I({name} == "{response.levels[-1]}").'
            )
        if len(response.levels) < 2:
            raise GlmliteError(
                f"The response {name} is {sample(response.levels)} in every row: there is nothing to fit."
            )
        return Outcomes(response.codes.astype(float), frame.weights, frame.offset, binary=True)
    if has_columns(response):
        if len(response.names) > 2:
            raise GlmliteError(f"{name} has more columns than successes and failures. Use multinom().")
        shares, trials = class_shares(frame, response)
        weights = trials if frame.weights is None else trials * frame.weights
        return Outcomes(shares[0], weights, frame.offset, trials, is_zero_or_one(shares[0]))
    y = numbers(response)
    if not (binary := is_zero_or_one(y)):
        y = y if frame.weights is None else np.where(frame.weights == 0, np.clip(y, 0, 1), y)
        cure = " Give counts as cbind(successes, failures), and two codes as factor(...)."
        refuse(frame, y, (y < 0) | (y > 1), "A binomial response lies between 0 and 1", cure)
    return Outcomes(y, frame.weights, frame.offset, binary=binary)


def class_shares(frame: ModelFrame, counts: Columns) -> tuple[Floats, Floats]:
    """Each column's share of its row's total, and those totals."""
    lowest = counts.values.min(axis=0)
    refuse(frame, lowest, lowest < 0, "Counts cannot be negative")
    totals = counts.values.sum(axis=0)
    return counts.values / np.where(totals > 0, totals, 1), totals


def refuse(frame: ModelFrame, y: Floats, wrong: Bools, rule: str, cure: str = "") -> None:
    """Name the first `wrong` row, if there is one."""
    if wrong.any():
        first = int(wrong.argmax())
        found = f"{frame.design.terms.response} has {as_character(float(y[first]))} in {frame.describe_row(first)}"
        raise GlmliteError(f"{rule}, but {found}.{cure}")


def _zero_or_one(y: Floats) -> Bools:
    return np.asarray((y == 0) | (y == 1))
