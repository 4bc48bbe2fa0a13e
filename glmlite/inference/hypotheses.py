"""Wald tests of linear hypotheses, written as equations in the coefficients' names."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glmlite.arrays import Floats
from glmlite.blocks import computing
from glmlite.errors import GlmliteError, check_choice, did_you_mean
from glmlite.formatting import AnovaTable, Part, Printable, format_number
from glmlite.formatting.calls import wrap_call
from glmlite.inference.covariance import Covariance, covariance, settled_parameters
from glmlite.inference.distributions import chi_squared_tail, f_tail, reference_df, two_sided, upper_tail
from glmlite.models import Fit, LmFit


@dataclass(frozen=True, eq=False)
class HypothesisTest(Printable):
    """What `fit.test()` gives."""

    statistic: float
    """For one equation z or t, with its sign; for a list, χ² or F."""
    p_value: float
    table: pd.DataFrame
    heading: str

    def parts(self) -> Sequence[Part]:
        return AnovaTable(self.table, self.heading).parts()


@computing()
def wald_test(
    fit: Fit, hypothesis: str | Sequence[str], alternative: str = "two-sided", *, vcov: Covariance = None
) -> HypothesisTest:
    """Test an equation such as "balance = 0.005" or "2 * a - b = 0", or a list of them together.

    `alternative` is "two-sided", or for one equation that its left side is "greater" or "less". `vcov` is a robust
    type or a matrix. The result has `.statistic` and `.p_value`.
    """
    alternative = str(alternative).replace(".", "-")
    check_choice("alternative", alternative, ("two-sided", "greater", "less"))
    single, df = isinstance(hypothesis, str), reference_df(fit)
    texts = [hypothesis] if isinstance(hypothesis, str) else list(hypothesis)
    if not texts or (not single and alternative != "two-sided"):
        raise GlmliteError("A list needs one or more equations, and its test is two-sided.")
    forms = np.array([_linear_form(text, fit) for text in texts])
    weights, targets = forms[:, :-1], -forms[:, -1]
    gaps = weights @ fit.estimate.values - targets
    variance = weights @ covariance(fit, vcov) @ weights.T
    errors = np.sqrt(variance.diagonal())
    equations = [
        f"{_spelled(row, fit.names)} = {format_number(value)}"
        for row, value in zip(weights, targets + 0.0, strict=True)
    ]
    heading = "Linear hypothesis test\n\nHypothesis:\n" + "\n".join(equations) + "\n"
    if single:
        statistic, letter = float(gaps[0] / errors[0]), "z" if df is None else "t"
        tails = {
            "two-sided": two_sided(statistic, df),
            "greater": upper_tail(statistic, df),
            "less": upper_tail(-statistic, df),
        }
        header = {"two-sided": f"Pr(>|{letter}|)", "greater": f"Pr(>{letter})", "less": f"Pr(<{letter})"}[alternative]
        row = {
            "Estimate": gaps + targets,
            "Std. Error": errors,
            f"{letter} value": statistic,
            header: tails[alternative],
        }
        return HypothesisTest(
            statistic, float(tails[alternative]), pd.DataFrame(row, [_spelled(weights[0], fit.names)]), heading
        )
    correlation, q = variance / errors / errors[:, None], len(texts)
    if not np.isfinite(correlation).all() or np.linalg.matrix_rank(correlation, 1e-13, hermitian=True) < q:
        raise GlmliteError("Some of the equations follow from the others, or have no variance. Leave those out.")
    wald = float(gaps / errors @ np.linalg.solve(correlation, gaps / errors))
    statistic, name = (wald, "Chisq") if df is None else (wald / q, "F")
    p_value = float(chi_squared_tail(wald, q) if df is None else f_tail(statistic, q, df))
    table = {"Res.Df": [fit.df_residual + q, fit.df_residual], "Df": [np.nan, q]}
    if isinstance(fit, LmFit) and vcov is None:
        lost = wald * fit.dispersion
        table = {
            "Res.Df": table["Res.Df"],
            "RSS": [fit.deviance + lost, fit.deviance],
            **table,
            "Sum of Sq": [np.nan, lost],
        }
    table |= {name: [np.nan, statistic], f"Pr(>{name})": [np.nan, p_value]}
    heading += f"\nModel 1: restricted model\nModel 2: {wrap_call(fit.formula)}\n"
    heading += "" if vcov is None else "\nNote: Coefficient covariance matrix supplied.\n"
    return HypothesisTest(statistic, p_value, pd.DataFrame(table, [1, 2]), heading)


def _linear_form(text: str, fit: Fit) -> Floats:
    """The left side less the right: a multiplier for each coefficient, and then a constant."""
    if not isinstance(text, str):
        raise GlmliteError(f'A hypothesis is an equation in a string, such as "x = 0", not {text!r}.')
    squeezed = "".join(text.split())
    names = sorted((name for name in fit.names if "".join(name.split()) in squeezed), key=len, reverse=True)
    # Coefficients' names are not expressions, so they are found as they are spelled, the longest first.
    spellings = "|".join("(" + r"\s*".join(map(re.escape, "".join(name.split()))) + ")" for name in names) or "(?!)"
    marked = re.sub(rf"(?<![\w.])(?:{spellings})(?![\w.])", lambda match: f" _{match.lastindex} ", text)
    if unknown := re.search(r"(?<![\w.])(?!_\d+ )[^\W\d][^\s=+*/-]*", marked):
        raise GlmliteError(f"The fit has no coefficient {unknown[0]!r}.{did_you_mean(unknown[0], fit.names)}")

    def value(node: ast.expr) -> Floats:
        match node:
            case ast.Constant(int() | float() as number):
                return np.append(np.zeros(len(fit.names)), number)
            case ast.Name(mark):
                return np.eye(1, len(fit.names) + 1, fit.names.index(names[int(mark[1:]) - 1])).ravel()
            case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand):
                return value(operand) * (1 if isinstance(sign, ast.UAdd) else -1)
            case ast.BinOp(left, operator, right):
                a, b = value(left), value(right)
                match operator:
                    case ast.Add() | ast.Sub():
                        return a + b if isinstance(operator, ast.Add) else a - b
                    case ast.Mult() if not (a[:-1].any() and b[:-1].any()):
                        return np.asarray(a * b[-1] if a[:-1].any() else b * a[-1])
                    case ast.Div() if b[-1] and not b[:-1].any():
                        return np.asarray(a / b[-1])
        raise SyntaxError

    try:
        left, right = [*re.split("==?", marked, maxsplit=1), "0"][:2]
        form = value(ast.parse(left.strip(), mode="eval").body) - value(ast.parse(right.strip(), mode="eval").body)
    except SyntaxError, ValueError, IndexError, RecursionError:
        form = np.zeros(len(fit.names) + 1)
    if not form[:-1].any():
        raise GlmliteError(f'{text!r} is not a linear equation in the coefficients, such as "2 * a - b = 0".')
    if unusable := [fit.names[j] for j in np.flatnonzero((form[:-1] != 0) & ~np.isfinite(settled_parameters(fit)))]:
        raise GlmliteError(f'{unusable[0]} is aliased or infinite, and has no Wald test. Use drop1(test="Chisq").')
    return form


def _spelled(weights: Floats, names: Sequence[str]) -> str:
    pieces = (
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else format_number(abs(weight)) + ' '}{name}"
        for weight, name in zip(weights.tolist(), names, strict=True)
        if weight
    )
    return " ".join(pieces).removeprefix("+ ")
