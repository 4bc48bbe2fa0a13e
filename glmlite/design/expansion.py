"""How terms become columns: R's rule for contrasts, the names, and the filling of a block of rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from glmlite.arrays import Floats, Ints
from glmlite.blocks.layout import Layout
from glmlite.blocks.matrix import Coded, Matrix
from glmlite.errors import GlmliteError
from glmlite.formula import Columns, Factor, Terms, Value
from glmlite.formula.contrasts import Coding, Contrast

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_DENSE_FACTOR_COLUMNS = 11  # from here on, a term's factors are quicker as cell codes than as columns
_MAX_CELLS = 50_000_000

Rows = Ints | slice


class Shape(NamedTuple):
    """What a variable brings to its terms: a factor's levels and contrast, or the suffixes of numeric columns."""

    labels: tuple[str, ...] = ("",)
    contrast: Contrast | None = None


@dataclass(frozen=True, eq=False)
class Part:
    """A variable within one term."""

    variable: int
    suffixes: tuple[str, ...]
    coding: Coding | None

    @cached_property
    def _table(self) -> Floats:
        """For each column of the factor, its value at each level."""
        assert self.coding is not None
        return np.ascontiguousarray(self.coding.dense().T)

    def fill(self, values: Sequence[Value], rows: Rows, out: Floats) -> Floats:
        value = values[self.variable]
        if isinstance(value, Factor):
            codes = value.codes[rows]
            if self.coding is not None and self.coding.indicated is not None:
                out[...] = codes == self.coding.indicated.astype(codes.dtype)[:, None]
            else:
                self._table.take(codes, axis=1, out=out, mode="clip")
        elif isinstance(rows, slice):
            out[...] = value.values[:, rows] if isinstance(value, Columns) else value[rows]
        else:
            (value.values if isinstance(value, Columns) else value[None]).take(rows, axis=1, out=out, mode="clip")
        return out


def _fill_products(parts: Sequence[Part], values: Sequence[Value], rows: Rows, out: Floats) -> Floats:
    """Every product of a column from each part, the first part's changing fastest."""
    filled = len(parts[0].suffixes)
    parts[0].fill(values, rows, out[:filled])
    for part in parts[1:]:
        columns = part.fill(values, rows, np.empty((len(part.suffixes), out.shape[1])))
        with np.errstate(all="ignore"):
            for j in reversed(range(len(columns))):
                np.multiply(out[:filled], columns[j], out=out[j * filled : (j + 1) * filled])
        filled *= len(columns)
    return out


class _Term:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.factors = [(part.variable, part.coding) for part in parts if part.coding]
        self.numeric = [part for part in parts if not part.coding]
        self.width = prod(len(part.suffixes) for part in parts)
        self.n_numeric = prod(len(part.suffixes) for part in self.numeric)
        self.n_cells = prod(coding.n_levels for _, coding in self.factors)
        self.is_coded = self.width > MAX_DENSE_FACTOR_COLUMNS * self.n_numeric

    def names(self, labels: Sequence[str]) -> Iterator[str]:
        choices = [[labels[part.variable] + suffix for suffix in part.suffixes] for part in reversed(self.parts)]
        return (":".join(reversed(choice)) for choice in product(*choices))

    def coded(self, values: Sequence[Any], rows: Rows) -> list[Coded]:
        cells = values[self.factors[-1][0]].codes[rows].astype(np.intp)
        for variable, coding in reversed(self.factors[:-1]):
            cells *= coding.n_levels
            cells += values[variable].codes[rows]
        if not self.numeric:
            return [Coded(cells)]
        columns = _fill_products(self.numeric, values, rows, np.empty((self.n_numeric, len(cells))))
        return [Coded(cells, column) for column in columns]

    def transform(self) -> csr_array:
        """The term's columns in terms of the stored ones: the cells, for each numeric column in turn."""
        from scipy import sparse

        matrices = [coding.sparse() for _, coding in self.factors] + [sparse.eye_array(self.n_numeric)]
        stored: Any = reduce(lambda faster, slower: sparse.kron(slower, faster, format="csr"), matrices)
        # Those columns have the factors changing fastest, and R's follow the order of the variables.
        order = sorted(range(len(self.parts)), key=lambda i: self.parts[i].coding is None)
        positions = np.arange(self.width).reshape([len(self.parts[i].suffixes) for i in order], order="F")
        return sparse.csr_array(stored[:, positions.transpose(np.argsort(order).tolist()).ravel(order="F")])


class Expansion:
    """The columns of a design."""

    def __init__(self, terms: Terms, shapes: Sequence[Shape], max_columns: int | None) -> None:
        self._intercept = terms.intercept
        self._terms = [_Term(parts) for parts in _coded_terms(terms, shapes)]
        _check_size(terms, self._terms, max_columns)
        self.parts = [term.parts for term in self._terms]  # how each term codes its variables
        labels = [variable.label for variable in terms.variables]
        self.names = ("(Intercept)",) * terms.intercept + tuple(n for term in self._terms for n in term.names(labels))
        self.assign: Ints = np.arange(len(self._terms) + 1).repeat([terms.intercept, *(t.width for t in self._terms)])
        self.assign.flags.writeable = False
        self._dense = [term for term in self._terms if not term.is_coded]
        self._coded = [term for term in self._terms if term.is_coded]
        n_dense = terms.intercept + sum(term.width for term in self._dense)
        cells = tuple(term.n_cells for term in self._coded for _ in range(term.n_numeric))
        self.layout = Layout(n_dense, cells, self._transform(n_dense) if cells else None)

    def _transform(self, n_dense: int) -> csr_array:
        from scipy import sparse

        blocks: Any = [sparse.csr_array(sparse.eye_array(n_dense))] if n_dense else []
        dense_first = sparse.csr_array(sparse.block_diag(blocks + [term.transform() for term in self._coded]))
        is_coded = np.array([False, *(term.is_coded for term in self._terms)])[self.assign]
        transform = sparse.csr_array(dense_first[:, np.argsort(np.argsort(is_coded, kind="stable"))])
        transform.eliminate_zeros()
        return transform

    def matrix(self, values: Sequence[Value], rows: Rows, out: Floats) -> Matrix:
        start = int(self._intercept)
        out[:start] = 1.0
        for term in self._dense:
            _fill_products(term.parts, values, rows, out[start : start + term.width])
            start += term.width
        return Matrix(self.layout, out, tuple(part for term in self._coded for part in term.coded(values, rows)))


expand = lru_cache(maxsize=32)(Expansion)


def _coded_terms(terms: Terms, shapes: Sequence[Shape]) -> Iterator[list[Part]]:
    """A factor gets contrasts where the rest of its term lies within an earlier term, and otherwise all its dummies.

    Without an intercept, the first factor gets all its dummies too.
    """
    earlier: defaultdict[int, list[frozenset[int]]] = defaultdict(list)  # the terms that have each variable
    parts: dict[tuple[int, bool], Part] = {}
    spans_constant = terms.intercept
    for term in terms.terms:
        members, own = frozenset(term), []
        for variable in term:
            contrasted = False
            if shapes[variable].contrast:
                rest = members - {variable}
                candidates = min((earlier[other] for other in rest), key=len, default=[rest])
                contrasted = spans_constant and any(rest <= candidate for candidate in candidates)
                spans_constant = True
            if (variable, contrasted) not in parts:
                parts[variable, contrasted] = _part(terms, variable, shapes[variable], contrasted)
            own.append(parts[variable, contrasted])
        yield own
        for variable in term:
            earlier[variable].append(members)


def _part(terms: Terms, variable: int, shape: Shape, contrasted: bool) -> Part:
    if shape.contrast is None:
        return Part(variable, shape.labels, None)
    try:
        coding = shape.contrast.coding(shape.labels) if contrasted else Coding.dummies(shape.labels)
    except GlmliteError as error:
        raise GlmliteError(f"For {terms.variables[variable]}, {error}") from None
    return Part(variable, coding.suffixes, coding)


def _check_size(terms: Terms, expanded: Sequence[_Term], max_columns: int | None) -> None:
    width = terms.intercept + sum(term.width for term in expanded)
    if width > (limit := max_columns or _MAX_CELLS):
        label, widest = max(zip(terms.labels, expanded, strict=True), key=lambda pair: pair[1].width)
        raise GlmliteError(
            f"The model would have {width:,} columns, more than the limit of {limit:,}. The term {label} makes"
            f" {widest.width:,} of them: leave it out if it is an identifier, or merge its levels."
        )
    for label, term in zip(terms.labels, expanded, strict=True):
        if term.is_coded and term.n_cells > _MAX_CELLS:
            raise GlmliteError(f"The term {label} has {term.n_cells:,} cells. Leave it out, or merge its levels.")
