"""The fitted model as an equation, in text and in LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

import numpy as np

from glmlite.errors import GlmliteError
from glmlite.formatting import format_number
from glmlite.formatting.layout import LINE_WIDTH
from glmlite.models import Fit, GlmFit, MultinomFit, PolrFit
from glmlite.plots.scales import event_of, link_of, scales_of
from glmlite.teaching.columns import Column, columns_of, offsets_of, terms_of


class Symbols(NamedTuple):
    """The same mathematics, written twice."""

    text: str
    latex: str

    def of(self, *parts: Symbols) -> Symbols:
        """This pattern with its first part for each @1, and so on."""

        def fill(pattern: str, form: int) -> str:
            return re.sub(r"@(\d)", lambda match: parts[int(match[1]) - 1][form], pattern)

        return Symbols(fill(self.text, 0), fill(self.latex, 1))


class Line(NamedTuple):
    left: Symbols
    right: Sequence[Symbols]  # the summands, each but the first with its sign


@dataclass(frozen=True, repr=False)
class Equation:
    """A fitted model. It prints as text, and a notebook typesets it."""

    lines: Sequence[Line]

    def __str__(self) -> str:
        out = []
        for left, right in self.lines:
            start = f"{left.text} = " if len(left.text) < LINE_WIDTH // 2 else f"{left.text} =\n    "
            indent = " " * len(start.rpartition("\n")[2])
            out.append(start + f"\n{indent}".join(_joined(row, 0) for row in _wrapped(right, LINE_WIDTH - len(indent))))
        return "\n".join(out)

    __repr__ = __str__

    def to_latex(self) -> str:
        """An `aligned` environment, for math mode. LaTeX itself needs the package amsmath."""
        rows = [
            f"{left.latex} &= " + " \\\\\n&\\quad ".join(_joined(row, 1) for row in _wrapped(right, 60))
            for left, right in self.lines
        ]
        return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"

    def to_markdown(self) -> str:
        """The LaTeX as display mathematics."""
        return f"$$\n{self.to_latex()}\n$$"

    def _repr_latex_(self) -> str:
        return self.to_markdown()


_LINKS = {
    "logit": Symbols("log(@1 / (1 - @1))", r"\log\frac{@1}{1 - @1}"),
    "probit": Symbols("probit(@1)", r"\Phi^{-1}(@1)"),
    "cloglog": Symbols("log(-log(1 - @1))", r"\log(-\log(1 - @1))"),
    "cauchit": Symbols("tan(pi * (@1 - 1/2))", r"\tan(\pi(@1 - 1/2))"),
    "log": Symbols("log(@1)", r"\log @1"),
    "identity": Symbols("@1", "@1"),
    "sqrt": Symbols("sqrt(@1)", r"\sqrt{@1}"),
    "inverse": Symbols("1 / @1", r"\frac{1}{@1}"),
    "1/mu^2": Symbols("1 / @1^2", r"\frac{1}{@1^2}"),
}
_POWER = Symbols("@1^@2", "@1^{@2}")
_PROBABILITY = Symbols("P(@1)", "P(@1)")
_EQUALS = Symbols("@1 = @2", "@1 = @2")
_TIMES = Symbols("@1 * @2", r"@1 \cdot @2")
_P = Symbols("p", "p")


def equation(fit: Fit, digits: int = 4) -> Equation:
    """The fitted model, with `digits` significant digits. Aliased columns are left out.

    A factor's column has its coefficient's name: `studentYes` is 1 for a student, and 0 for anyone else.
    """
    if not (isinstance(digits, Integral) and 1 <= digits <= 15):
        raise GlmliteError(f"digits must be a whole number from 1 to 15, not {digits!r}.")
    design, values = fit.design, fit.parameters
    response, columns = _word(str(design.terms.response)), [c for t in terms_of(design) for c in columns_of(t)]
    offsets = [Symbols("+ @1", "+ @1").of(_word(_bracketed(offset))) for offset in offsets_of(design)]

    def right_side(positions: Sequence[int], offsets: list[Symbols] = offsets) -> list[Symbols]:
        known = [(values[j], column) for j, column in zip(positions, columns, strict=True) if j >= 0]
        return _sum([_summand(value, column, digits) for value, column in known if not np.isnan(value)] + offsets)

    scales = scales_of(fit)
    if isinstance(fit, MultinomFit):
        log_ratio = Symbols("log(@1 / @2)", r"\log\frac{@1}{@2}")
        first, *others = (_PROBABILITY.of(_EQUALS.of(response, _word(fit.response.levels[k]))) for k in fit.order)
        # An offset belongs to the second class, which may have been made the baseline.
        own = [Symbols(f"-{o.text[1:]}", f"-{o.latex[1:]}") for o in offsets] if fit.order[0] else offsets
        pairs = zip(others, scales, strict=True)
        return Equation([Line(log_ratio.of(p, first), right_side(s.positions.tolist(), own)) for p, s in pairs])
    link, right = link_of(fit), right_side(scales[0].positions.tolist())
    left = _LINKS.get(link.name) or _POWER.of(Symbols("@1", "@1"), _number(link.power or 1, digits))
    if isinstance(fit, PolrFit):
        return Equation([*_cumulative_lines(fit, response, digits), Line(Symbols("eta", r"\eta"), right)])
    assert isinstance(fit, GlmFit)
    if fit.classes:
        return Equation([Line(left.of(_P), right), Line(_P, [_PROBABILITY.of(_word(event_of(fit)))])])
    return Equation([Line(left.of(Symbols("E[@1]", r"\mathrm{E}[@1]").of(response)), right)])


def _cumulative_lines(fit: PolrFit, response: Symbols, digits: int) -> Iterator[Line]:
    link = Symbols("logit(@1)", r"\operatorname{logit} @1") if link_of(fit).name == "logit" else _LINKS["probit"]
    for level, cut in zip(fit.response.levels, fit.zeta, strict=False):
        at_most = _PROBABILITY.of(Symbols("@1 <= @2", r"@1 \le @2").of(response, _word(level)))
        yield Line(link.of(at_most), _sum([_summand(cut, (), digits), Symbols("- eta", r"- \eta")]))


def _summand(value: float, column: Column, digits: int) -> Symbols:
    summand = _number(abs(value), digits)
    for piece in column:
        summand = _TIMES.of(summand, _word(piece.name))
    sign = "- @1" if value < 0 else "+ @1"
    return Symbols(sign, sign).of(summand)


def _sum(summands: list[Symbols]) -> list[Symbols]:
    first, *rest = summands or [Symbols("+ 0", "+ 0")]
    return [Symbols(*(form[0].strip("+") + form[2:] for form in first)), *rest]


def _number(value: float, digits: int) -> Symbols:
    text = format_number(value, digits)
    mantissa, _, exponent = text.partition("e")
    return Symbols(text, rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else text.replace("Inf", r"\infty"))


def _bracketed(expression: str) -> str:
    return expression if re.fullmatch(r"[\w.]+(\([^()]*\))?", expression) else f"({expression})"


# LaTeX, MathJax and KaTeX disagree about escapes within \text, so these stand outside it.
_IN_MATH = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\backslash ",
    "^": r"{}^{\wedge}",
    "~": r"{\sim}",
    "<": "{<}",
    ">": "{>}",
    "|": "{|}",
}


def _word(text: str) -> Symbols:
    """The user's text, of which LaTeX obeys nothing."""
    runs = re.split(f"([{re.escape(''.join(_IN_MATH))}])", re.sub(r"\s", " ", text))
    return Symbols(text, "".join(_IN_MATH.get(run) or rf"\text{{{run}}}" for run in runs if run))


def _wrapped(summands: Sequence[Symbols], width: int) -> list[list[Symbols]]:
    rows: list[list[Symbols]] = [[]]
    for summand in summands:
        if rows[-1] and len(_joined([*rows[-1], summand], 0)) > width:
            rows.append([])
        rows[-1].append(summand)
    return rows


def _joined(row: Sequence[Symbols], form: int) -> str:
    return " ".join(summand[form] for summand in row)
