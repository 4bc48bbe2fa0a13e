"""A matrix whose big factors stay as codes must act as the dense matrix that it stands for."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from glmlite.blocks import Layout, Matrix
from glmlite.design import FrameOptions, Table, build_frame

TERMS = ["x", "z", "small", "big", "other", "x:big", "big:small", "poly(z, 2):other", "x:small", "big:other"]
CONTRASTS = ["contr.treatment", "contr.sum", "contr.helmert"]


@st.composite
def matrices(draw):
    """A matrix, its columns written out as rows of a plain array, and a generator."""
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    n = draw(st.integers(40, 90))
    levels = {"small": 3, "big": 17, "other": 14}
    factors = {name: pd.Categorical(rng.permutation(np.arange(n) % count)) for name, count in levels.items()}
    table = Table.of({"x": rng.normal(size=n), "z": rng.normal(size=n), **factors})
    terms = draw(st.lists(st.sampled_from(TERMS), min_size=1, max_size=4, unique=True))
    formula = f"~ {draw(st.sampled_from('01'))} + {' + '.join(terms)}"
    options = FrameOptions(contrasts={name: draw(st.sampled_from(CONTRASTS)) for name in levels})
    matrix = build_frame(formula, table, options.settled(table)).matrix()
    return matrix, matrix.to_dense(), rng


def close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-9 * np.abs(expected).max(initial=1))


@given(matrices())
def test_products(case):
    x, dense, rng = case
    coefficients, weights = rng.normal(size=(3, len(dense))), rng.normal(size=(3, x.n_rows))
    for rows in (0, slice(None)):
        close(x.dot(coefficients[rows]), coefficients[rows] @ dense)
        close(x.sums(weights[rows]), weights[rows] @ dense.T)
    assert (x.magnitudes(coefficients[0]) >= np.abs(coefficients[0]) @ np.abs(dense) - 1e-9).all()


@given(matrices())
def test_gram_matrices(case):
    x, dense, rng = case
    positive, signed = rng.random(x.n_rows), rng.normal(size=(4, x.n_rows))
    close(x.layout.unpack(x.gram(None)), dense @ dense.T)
    close(x.layout.unpack(x.gram(positive)), dense * positive @ dense.T)
    for packed, weights in zip(x.grams(signed), signed, strict=True):
        assert len(packed) == x.layout.packed_size
        close(x.layout.unpack(packed), dense * weights @ dense.T)


@given(matrices())
def test_variances_and_sums_by_group(case):
    x, dense, rng = case
    root, groups, weights = rng.normal(size=(5, len(dense))), rng.integers(4, size=x.n_rows), rng.normal(size=x.n_rows)
    close(x.variances(x.layout.variance_form(root)), np.square(root @ dense).sum(axis=0))
    close(x.sums_by(groups, 4, weights), (groups == np.arange(4)[:, None]) * weights @ dense.T)


@given(matrices())
def test_some_rows_and_some_columns(case):
    x, dense, rng = case
    weights = rng.random(x.n_rows)
    x.gram(weights)  # whatever this caches must not reach the parts
    for rows in (slice(3, 20), rng.random(x.n_rows) < 0.5, rng.integers(x.n_rows, size=30)):
        close(x.layout.unpack(x.take(rows).gram(weights[rows])), (dense * weights)[:, rows] @ dense[:, rows].T)
    columns = np.union1d(np.flatnonzero(rng.random(len(dense)) < 0.3), [0])
    some = x.select(*x.layout.select(columns))
    close(some.to_dense(), dense[columns])
    close(some.layout.unpack(some.gram(weights)), dense[columns] * weights @ dense[columns].T)


@given(matrices())
def test_scaled_copies_side_by_side(case):
    x, dense, rng = case
    multipliers, weights = rng.normal(size=x.n_rows), rng.random(x.n_rows)
    both = Matrix.beside(Layout.beside([x.layout] * 2), [x, x.scaled(multipliers)])
    expected = np.vstack([dense, dense * multipliers])
    close(both.to_dense(), expected)
    close(both.layout.unpack(both.gram(weights)), expected * weights @ expected.T)


def test_a_long_block():
    """Long products and tallies take routes of their own."""
    rng, n = np.random.default_rng(0), 30_011
    factors = {name: pd.Categorical(rng.integers(count, size=n)) for name, count in {"a": 13, "b": 20}.items()}
    table = Table.of({"x": rng.normal(size=n), **factors})
    x = build_frame("~ poly(x, 6) + a + b + x:a", table, FrameOptions().settled(table)).matrix()
    dense, weights = x.to_dense(), rng.normal(size=(6, n))
    close(x.layout.unpack(x.gram(weights[0], signed=True)), dense * weights[0] @ dense.T)
    close(x.sums(weights), weights @ dense.T)
