"""Which parts of an expression depend on the other rows of the table."""

from collections.abc import Container, Iterator, Mapping
from typing import Any

from glmlite.formula.evaluate import Memory, calls_in
from glmlite.formula.functions import FUNCTIONS
from glmlite.formula.functions.registry import Role
from glmlite.formula.syntax import Call, Expr, Index

_READ_LEVEL_NUMBERS = frozenset({"as.numeric", "as.double", "as.integer", "cbind", "c", "ifelse"})


def role_of(expr: Expr) -> Role:
    if isinstance(expr, Index) and expr.picks_rows:
        return "summary"
    return FUNCTIONS[expr.function].role if isinstance(expr, Call) and expr.function in FUNCTIONS else "rowwise"


def learning_parts(expr: Expr, columns: Container[str], env: Mapping[str, Any]) -> Iterator[Expr]:
    """The outermost parts of an expression that may learn from the columns."""
    subject = expr.operands[0] if isinstance(expr, Index) else expr
    is_users = isinstance(expr, Call) and callable(env.get(expr.function))
    if role_of(expr) != "rowwise" and not is_users and any(name in columns for name in subject.names):
        yield expr
    else:
        for operand in expr.operands:
            yield from learning_parts(operand, columns, env)


def depends_on_rows(expr: Expr, memory: Memory) -> bool:
    """Whether an expression that has been evaluated learned more from its rows than which levels there are."""
    return any(_learned(part, memory) for part in expr.walk())


def spans_fixed_space(expr: Expr, memory: Memory) -> bool:
    """Whether it is `poly` or `scale` of values that are each row's own."""
    transform = memory.transforms.get(expr)
    if transform is None or not transform.spans_polynomials:
        return False
    return not any(depends_on_rows(operand, memory) for operand in expr.operands)


def _learned(expr: Expr, memory: Memory) -> bool:
    if expr in memory.summaries:
        return any(name in memory.columns for name in expr.names)
    if not isinstance(expr, Call):
        return False
    if callable(memory.constants.get(expr.function)):
        return True  # a Python function may do anything
    if expr.function in _READ_LEVEL_NUMBERS:
        return any(_is_from_data(call, memory) for call in calls_in(expr))
    return role_of(expr) == "transform" and _is_from_data(expr, memory)


def _is_from_data(call: Call, memory: Memory) -> bool:
    return call in memory.transforms and memory.transforms[call].from_data
