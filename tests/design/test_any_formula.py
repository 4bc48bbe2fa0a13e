"""Any formula at all gives a matrix or a GlmliteError."""

import pickle
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmlite.design import FrameOptions, Table, build_frame
from glmlite.errors import GlmliteError, GlmliteWarning
from glmlite.formula.functions import FUNCTIONS
from glmlite.formula.operators import BINARY
from tests.design.samples import table

DATA = Table.of(table(20))
ATOMS = [
    *DATA.names * 2,
    *["0", "1", "2", "3", "-1", "0.5", "1e300", "Inf", "NA", "NULL", "TRUE", "FALSE", '"a"', '""', "."],
    *["c(1, 5)", "c()", "cbind(x, z)", "contr.sum", 'as.Date("2020-01-01")', "NA_character_"],
]


def random_expression(rng, depth):
    def inner():
        return random_expression(rng, depth - 1 - (rng.random() < 0.5))

    if depth <= 0:
        return rng.choice(ATOMS)
    if rng.random() < 0.3:
        form = rng.choice(["({} @ {})"] * 6 + ["{}[{}]", "{}[, {}]", "-{}:{}", "!{} + {}"])
        return form.replace("@", rng.choice([*BINARY, ":"])).format(inner(), inner())
    name = rng.choice(list(FUNCTIONS))
    function = FUNCTIONS[name]
    arguments = [inner() for p in (*function.leading, function.dots) if p and (not p.optional or rng.random() < 0.3)]
    optional = [p.name for p in (*function.leading, *function.trailing) if p.optional]
    named = [f"{keyword} = {inner()}" for keyword in optional if rng.random() < 0.15]
    return f"{name}({', '.join(arguments + named)})"


def check(formula):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", GlmliteWarning)
        try:
            frame = build_frame(formula, DATA, FrameOptions())
            again = frame.design.apply(DATA.take(np.arange(3)))
        except GlmliteError:
            return
    for each in (frame, again):
        assert each.matrix().to_dense().shape == (len(frame.design.names), each.n_rows)


@settings(max_examples=40)
@given(st.randoms(use_true_random=True))
def test_any_expression(rng):
    for _ in range(50):
        check(f"y ~ I({random_expression(rng, rng.randint(1, 3))})")


@given(st.text() | st.lists(st.sampled_from([*"xgf.~+-*/:^()01 |", "%in%", "I("])).map("".join))
def test_any_text(text):
    check(text)
    check(f"y ~ {text}")


@pytest.mark.parametrize(("opening", "closing"), [("abs(", ")"), ("(", ")"), ("pmax(1, ", ")"), ("factor(", ")")])
def test_the_deepest_expression_allowed(opening, closing):
    frame = build_frame("y ~ " + opening * 200 + "k" + closing * 200, DATA, FrameOptions())
    design = pickle.loads(pickle.dumps(frame.design))
    assert (design.apply(DATA).matrix().dense == frame.matrix().dense).all()
    assert design.terms.formula.update(". ~ . + x").terms().labels[1] == "x"
