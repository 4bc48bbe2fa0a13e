"""Functions that make factors, and that choose their baselines and contrasts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from glmlite.arrays import Floats
from glmlite.errors import GlmliteError, did_you_mean
from glmlite.formula.contrasts import CONTRAST_NAMES, Contrast
from glmlite.formula.functions.registry import Transform, check_length, check_width, function, scalar
from glmlite.formula.functions.vectors import cross
from glmlite.formula.operators import recycled
from glmlite.formula.values import (
    Columns,
    Counted,
    Factor,
    Operand,
    as_factor,
    as_text,
    is_kind,
    is_missing,
    numbers,
    recode,
    sample,
    strings,
    take,
)

_MAX_LABEL_DIGITS = 12


def without_rows(factor: Factor) -> Factor:
    return factor.with_codes(np.empty(0, np.int8))


def in_levels_of(template: Factor, value: Operand) -> Factor:
    """New values as a factor like the fit's, which must have had them all."""
    given = value if isinstance(value, Factor) else as_factor(value)
    codes = given.codes_in(template.levels)
    if codes is not given.codes and (unseen := (codes < 0) & (given.codes >= 0)).any():
        strangers = given.with_codes(given.codes[unseen]).drop_unused().levels
        hint = did_you_mean(strangers[0], template.levels)
        raise GlmliteError(
            f"the fit did not see {sample(strangers)}. Its levels are {sample(template.levels, 8)}.{hint}"
        )
    return template.with_codes(codes)


def _labelled(x: Operand) -> Factor:
    """The value as a factor that keeps any unused levels."""
    return x if isinstance(x, Factor) and x.kind in ("factor", "ordered") else as_factor(x)


@dataclass(frozen=True)
class _Levels(Transform):
    """Values that are matched with `source` and then named by the levels of `result`, whose codes pair the two."""

    source: Factor
    result: Factor
    from_data: bool = True  # if so, another value is an error; if the user listed the levels, it is missing

    def __call__(self, x: Operand) -> Factor:
        given = x if isinstance(x, Factor) else as_factor(x)
        if None in self.source.labels:
            given = _with_missing_level(given)
        codes = in_levels_of(self.source, given).codes if self.from_data else given.codes_in(self.source.levels)
        return self.result.with_codes(recode(codes, self.result.codes.tolist()))


def _with_missing_level(factor: Factor) -> Factor:
    if None in factor.labels:
        return factor
    codes = np.where(factor.codes < 0, len(factor.levels), factor.codes.astype(np.intp))
    return Factor(codes, (*factor.levels, "NA"), factor.kind, (*factor.labels, None))


def _keeping(factor: Factor) -> _Levels:
    return _Levels(without_rows(factor), factor.with_codes(np.arange(len(factor.levels))))


def _names(labels: Operand) -> list[str]:
    return ["NA" if name is None else name for name in strings(labels)]


def _relabelled(labels: Operand, n_levels: int) -> Factor:
    """Each old level's new one. Levels that get the same label are merged."""
    names = _names(labels)
    if len(names) == 1 and n_levels > 1:
        names = [f"{names[0]}{i + 1}" for i in range(n_levels)]
    if len(names) != n_levels:
        raise GlmliteError(f"there are {len(names)} labels for {n_levels} levels.")
    position = {name: i for i, name in enumerate(dict.fromkeys(names))}
    return Factor(np.array([position[name] for name in names], np.intp), tuple(position))


def _listed(levels: Operand, x: Operand) -> Factor:
    levels = take(levels, np.flatnonzero(~is_missing(levels)))
    if isinstance(x, Counted | np.ndarray) and not isinstance(levels, Factor):
        levels = Counted(numbers(levels), x.unit) if isinstance(x, Counted) else numbers(levels)
    listed = as_factor(levels)
    if len(listed.levels) < len(listed):
        raise GlmliteError("a level is listed twice.")
    return listed.select(listed.codes.tolist())


@function("factor", role="levels")
def factor(
    x: Operand,
    levels: Operand | None = None,
    labels: Operand | None = None,
    exclude: Operand | None = np.array([np.nan]),  # noqa: B008
    ordered: bool | None = None,
) -> Transform:
    source = as_factor(x) if levels is None else _listed(levels, x)
    excluded = [] if exclude is None else strings(exclude)
    if None not in excluded and is_missing(x if levels is None else levels).any():
        source = _with_missing_level(source)
    kept = without_rows(source).select([i for i, level in enumerate(source.levels) if level not in excluded])
    result = _keeping(kept).result if labels is None else _relabelled(labels, len(kept.levels))
    codes = recode(_keeping(source).result.codes_in(kept.levels), result.codes.tolist())
    is_ordered = is_kind(x, "ordered") if ordered is None else ordered
    result = replace(result, codes=codes, kind="ordered" if is_ordered else "factor")
    return _Levels(without_rows(source), result, from_data=levels is None)


@function("ordered", "as.ordered", role="levels")
def ordered(x: Operand, levels: Operand | None = None, labels: Operand | None = None) -> Transform:
    return factor(x, levels, labels, ordered=True)


@function("as.factor", role="levels")
def as_factor_(x: Operand) -> Transform:
    return _keeping(_labelled(x))


@function("droplevels", role="levels")
def droplevels(x: Operand) -> Transform:
    return _keeping(as_factor(x))


@function("addNA", role="levels")
def add_na(x: Operand, ifany: bool = False) -> Transform:
    labelled = _labelled(x)
    return _keeping(labelled if ifany and not is_missing(x).any() else _with_missing_level(labelled))


@function("relevel", role="levels")
def relevel(x: Operand, ref: Operand) -> Transform:
    if not is_kind(x, "factor", "text"):
        raise GlmliteError("only an unordered factor has a baseline. Use factor(x, ordered = FALSE) first.")
    labelled = without_rows(_labelled(x))
    levels = labelled.levels
    if isinstance(ref, Factor):
        if len(ref) != 1 or (name := _names(ref)[0]) not in levels:
            hint = did_you_mean(" ".join(_names(ref)), levels)
            raise GlmliteError(f"ref must be one of the levels {sample(levels, 8)}, not {sample(_names(ref))}.{hint}")
        first = levels.index(name)
    elif 1 <= scalar(ref) < len(levels) + 1:
        first = int(scalar(ref)) - 1
    else:
        raise GlmliteError(f"a number as ref is a position from 1 to {len(levels)}. Put a level's name in quotes.")
    return _keeping(labelled.select([first, *range(first), *range(first + 1, len(levels))]))


@dataclass(frozen=True)
class _Cells(Transform):
    margins: tuple[Factor, ...]
    separator: str
    first_fastest: bool
    cells: Factor

    def __call__(self, *values: Operand) -> Factor:
        margins = [in_levels_of(*pair) for pair in zip(self.margins, recycled(*values), strict=True)]
        return in_levels_of(self.cells, cross(margins, self.separator, self.first_fastest))


@function("interaction", role="levels")
def interaction(
    x: Operand, *others: Operand, drop: bool = False, sep: str = ".", lex_order: bool = False, max_length: int
) -> Transform:
    margins = [_labelled(value) for value in recycled(x, *others)]
    check_length(math.prod(len(margin.levels) for margin in margins), max_length)
    cells = cross(margins, sep, not lex_order)
    cells = Factor(cells.codes, cells.levels)
    return _Cells(
        tuple(map(without_rows, margins)), sep, not lex_order, without_rows(cells.drop_unused() if drop else cells)
    )


@dataclass(frozen=True)
class _Intervals(Transform):
    breaks: Floats
    right: bool
    include_lowest: bool
    result: Factor | None  # each interval's level, or None for its number
    from_data: bool

    def __call__(self, x: Floats) -> Operand:
        n = len(self.breaks) - 1
        codes = np.searchsorted(self.breaks, x, "left" if self.right else "right") - 1
        if self.include_lowest:
            codes[x == self.breaks[0 if self.right else -1]] = 0 if self.right else n - 1
        codes[codes == n] = -1
        if self.result is None:
            return np.where(codes < 0, np.nan, codes + 1.0)
        return self.result.with_codes(recode(codes, self.result.codes.tolist()))


def _even_breaks(x: Floats, n_intervals: float) -> Floats:
    """Equal intervals over the range of `x`, the outer ones a thousandth of it wider."""
    if not n_intervals >= 2 or not np.isfinite(x).any() or np.isinf(x).any():
        raise GlmliteError("cutting takes two intervals or more, and finite values.")
    check_width(int(min(n_intervals, 2**31)))
    low, high = np.nanmin(x), np.nanmax(x)
    margin = (high - low or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, int(n_intervals) + 1)
    return np.concatenate([[low - margin], np.linspace(low, high, int(n_intervals) + 1)[1:-1], [high + margin]])


def _interval_names(breaks: Sequence[float], digits: int, right: bool, include_lowest: bool) -> list[str]:
    infinity = " Inf" if breaks[0] == -math.inf else "Inf"  # R pads it to the width of -Inf
    for precision in range(digits, max(digits, _MAX_LABEL_DIGITS) + 1):
        ends = [infinity if end == math.inf else f"{end + 0.0:.{precision}g}".replace("inf", "Inf") for end in breaks]
        if len(set(ends)) == len(ends):
            break
    else:
        return [f"Range_{i}" for i in range(1, len(breaks))]
    names = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(ends)]
    if include_lowest:
        outer = 0 if right else -1
        names[outer] = f"[{names[outer][1:-1]}]"
    return names


@function("cut", role="transform")
def cut(
    x: Floats,
    breaks: Floats,
    labels: Operand | None = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Transform:
    edges = _even_breaks(x, breaks[0]) if len(breaks) == 1 else np.sort(breaks[~np.isnan(breaks)])
    if len(edges) < 2 or (edges[1:] == edges[:-1]).any():
        raise GlmliteError("the breaks must be two or more, and distinct. Use unique() on them.")
    check_width(n := len(edges) - 1)
    result: Factor | None = None
    if labels is None:
        names = _interval_names(edges.tolist(), min(max(dig_lab, 1), 22), right, include_lowest)
        result = Factor(np.arange(n), tuple(names))
    elif strings(labels) != ["FALSE"]:
        if len(labels) != n:
            raise GlmliteError(f"there are {len(labels)} labels for {n} intervals.")
        result = _relabelled(labels, n)
    if result is not None and ordered_result:
        result = replace(result, kind="ordered")
    return _Intervals(edges, right, include_lowest, result, from_data=len(breaks) == 1)


@function("findInterval")
def find_interval(x: Floats, vec: Floats) -> Floats:
    if not (np.diff(vec) >= 0).all():
        raise GlmliteError("vec must be in increasing order.")
    return np.where(np.isnan(x), np.nan, np.searchsorted(vec, x, "right"))


@function("C", role="levels")
def with_contrast(
    object_: Operand, contr: Operand | None = None, how_many: int | None = None, *, base: int | None = None
) -> Transform:
    labelled = without_rows(_labelled(object_))
    if contr is None:
        contrast = Contrast.of("contr.poly" if labelled.ordered else "contr.treatment")
    elif isinstance(contr, Factor):
        name = " ".join(_names(contr))
        contrast = Contrast.of(name if name.startswith("contr.") else f"contr.{name}")
    else:
        given = contr if isinstance(contr, Columns) else Columns(numbers(contr)[None], ("",))
        contrast = replace(Contrast.of(given.values.T), suffixes=given.names if any(given.names) else ())
    # Given a function and not a name, R numbers the levels.
    if base is not None or (contr is not None and is_kind(contr, "factor")):
        contrast = replace(contrast, by_number=True)
    if base is not None:
        if contrast.name != "contr.treatment":
            raise GlmliteError("only contr.treatment has a base.")
        contrast = replace(contrast, base=base - 1)
    if how_many is not None or contrast.matrix is not None:
        contrast = _of_width(contrast, labelled.levels, len(labelled.levels) - 1 if how_many is None else how_many)
    return _keeping(replace(labelled, contrast=contrast))


def _of_width(contrast: Contrast, levels: tuple[str, ...], width: int) -> Contrast:
    """The contrast cut to a number of columns, or filled up with ones orthogonal to it and to the mean."""
    if not 1 <= width < len(levels) <= 2_000:
        raise GlmliteError(f"{len(levels):,} levels cannot be given {width} contrasts.")
    coding = contrast.coding(levels)
    matrix, suffixes = coding.dense(), contrast.suffixes if contrast.name == "custom" else coding.suffixes
    if (given := matrix.shape[1]) < width:
        basis, triangle = np.linalg.qr(np.column_stack([np.ones(len(levels)), matrix]), mode="complete")
        if np.abs(np.diag(triangle)).min() < 1e-7 * np.abs(triangle).max():
            raise GlmliteError("the contrasts must be independent of each other and of a constant.")
        matrix = np.column_stack([matrix, basis[:, given + 1 :]])
        suffixes = suffixes and suffixes + ("",) * (width - given)
    return Contrast("custom", matrix=matrix[:, :width], suffixes=suffixes[:width])


def _enter_contrast_matrix(name: str) -> None:
    @function(name)
    def run(n: Operand, base: int = 1) -> Columns:
        count = scalar(n) if len(n) == 1 else len(n)
        if not 2 <= count <= 2_000:
            raise GlmliteError("a contrast matrix takes from 2 to 2,000 levels.")
        levels = tuple(map(str, range(1, int(count) + 1)) if len(n) == 1 else _names(as_text(n)))
        coding = Contrast(name, base - 1).coding(levels)
        return Columns(coding.dense().T, coding.suffixes)


for _name in CONTRAST_NAMES:
    _enter_contrast_matrix(_name)
