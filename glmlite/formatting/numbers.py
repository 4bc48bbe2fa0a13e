"""Numbers as R writes them.

R tells a missing number (NA) from an undefined one (NaN). Here the first is `None` and the second is `nan`.
"""

import math
import sys
from collections.abc import Iterable, Sequence
from typing import TypeGuard

type Number = float | None

DEFAULT_DIGITS = 7
_RELIABLE_DIGITS = 15
_SMALLEST_P = sys.float_info.epsilon


def is_finite(x: Number) -> TypeGuard[float]:
    """Whether `x` is none of NA, NaN, Inf and -Inf."""
    return x is not None and math.isfinite(x)


def is_missing(x: Number) -> bool:
    """Whether `x` is NA or NaN."""
    return x is None or math.isnan(x)


def nan_as_na(values: Iterable[Number]) -> list[Number]:
    """Python's numbers, in which NaN stands for a missing value, as R's."""
    return [None if is_missing(x) else x for x in values]


def format_numbers(values: Sequence[Number], digits: int = DEFAULT_DIGITS, nsmall: int = 0) -> list[str]:
    """R's `format` of a vector: one notation and one width for all, enough to show each to `digits` figures.

    Fixed notation is used unless scientific is narrower, and then has at least `nsmall` decimals.
    """
    width, notation = _common_layout([x for x in values if is_finite(x)], digits, nsmall)
    # Adding zero turns -0.0 into 0.0.
    cells = [format(x + 0.0, notation) if is_finite(x) else _special(x) for x in values]
    width = max([width, *(len(cell) for cell, x in zip(cells, values, strict=True) if not is_finite(x))])
    return [cell.rjust(width) for cell in cells]


def format_number(x: Number, digits: int = DEFAULT_DIGITS, nsmall: int = 0) -> str:
    """R's `format` of one number."""
    return format_numbers([x], digits, nsmall)[0]


def as_character(x: float) -> str:
    """R's `as.character` of a number, to 15 significant digits: `1e+05`, `0.1`, `123456`."""
    return format_number(x, _RELIABLE_DIGITS).lstrip()


def format_g(x: Number, digits: int, width: int | None = None) -> str:
    """R's `formatC(x, digits=)`: C's `%g`, padded to `width`, which is one more than `digits` unless given."""
    text = f"{x:.{digits}g}" if is_finite(x) else _special(x)
    return text.rjust(digits + 1 if width is None else width)


def format_p_values(values: Sequence[Number], digits: int) -> list[str]:
    """R's `format.pval`: large and small values each share a layout, and the tiniest are only bounded."""
    known = {at: p for at, p in enumerate(values) if is_finite(p)}
    large = {at: p for at, p in known.items() if p >= _SMALLEST_P and _magnitude(p) >= (-4 if digits > 1 else -3)}
    small = {at: p for at, p in known.items() if p >= _SMALLEST_P and at not in large}
    cells: dict[int, str] = {}
    for group in (large, small):
        cells.update(zip(group, format_numbers(list(group.values()), digits), strict=True))
    bound = _p_value_bound(digits, max(map(len, cells.values()), default=0))
    return [cells.get(at, bound) if at in known else "NA" for at in range(len(values))]


def round_decimals(x: float, decimals: int) -> float:
    """R's `round`: the nearer of the two neighbours as doubles, so that 0.15 is judged as it is stored."""
    if not math.isfinite(x) or x == 0 or decimals + (math.frexp(x)[1] - 0.5) * math.log10(2) > _RELIABLE_DIGITS:
        return x
    if abs(decimals) > sys.float_info.max_10_exp:
        return round(x, decimals)
    size, scale = abs(x), 10.0**decimals
    steps = math.floor(size * scale)
    down, up = steps / scale, math.ceil(size * scale) / scale
    below, above = size - down, up - size
    return math.copysign(down if below < above or (below == above and steps % 2 == 0) else up, x)


def round_all(values: Iterable[Number], decimals: int) -> list[Number]:
    """R's `round` of a vector."""
    return [None if x is None else round_decimals(x, decimals) for x in values]


def signif(x: float, digits: int) -> float:
    """R's `signif`: `x` to so many significant digits."""
    if not math.isfinite(x) or x == 0:
        return x
    decimals = digits - 1 - _magnitude(x)
    if abs(decimals) > sys.float_info.max_10_exp:
        return round(x, decimals)
    scale = 10.0 ** abs(decimals)
    return round(x * scale) / scale if decimals > 0 else round(x / scale) * scale


def zapsmall(values: Sequence[Number], digits: int = DEFAULT_DIGITS) -> list[Number]:
    """R's `zapsmall`: round away what is negligible beside the largest value."""
    largest = max((abs(x) for x in values if x is not None and not math.isnan(x)), default=0.0)
    decimals = max(0.0, digits - math.log10(largest)) if largest > 0 else digits
    return round_all(values, math.floor(decimals + 0.5))


def _magnitude(x: float) -> int:
    return math.floor(math.log10(abs(x)))


def _special(x: Number) -> str:
    if x is None:
        return "NA"
    return "NaN" if math.isnan(x) else "Inf" if x > 0 else "-Inf"


def _common_layout(values: Sequence[float], digits: int, nsmall: int) -> tuple[int, str]:
    """The width and the format specification that suit all of these finite values."""
    whole = decimals = figures = sign = 0
    exponent_width = len("e+00")
    for x in values:
        mantissa, _, power = f"{abs(x):.{digits - 1}e}".partition("e")
        exponent = int(power)
        needed = max(1, len(mantissa.rstrip("0")) - 1)
        # 9996 to three figures is 1e+04, but still has four digits when written out.
        carried = 0 < exponent <= 22 and abs(x) < 10**exponent - 0.5 / 10 ** max(0, digits - exponent)
        whole = max(whole, (x < 0) + max(1, exponent + 1 - carried))
        decimals = max(decimals, needed - exponent - 1)
        figures = max(figures, needed)
        sign |= x < 0
        if not -99 < exponent < 100:
            exponent_width = len("e+100")
    scientific_width = sign + figures + (figures > 1) + exponent_width
    if whole + decimals + (decimals > 0) > scientific_width:
        return scientific_width, f".{figures - 1}e"
    decimals = max(decimals, nsmall)
    return (whole + decimals + (decimals > 0) if values else 0), f".{decimals}f"


def _p_value_bound(digits: int, room: int) -> str:
    """`< 2.2e-16`, shortened to fit the `room` that the other p-values take; zero if there are no others."""
    figures = max(1, digits - 2)
    if room and figures + 6 > room:
        figures = max(1, room - 7)
    gap = "" if figures == 1 and room <= 6 else " "
    return f"<{gap}{format_number(_SMALLEST_P, figures)}"
