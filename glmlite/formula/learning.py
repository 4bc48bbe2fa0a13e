"""Which parts of an expression depend on the other rows of the table."""

from glmlite.formula.evaluate import Memory, calls_in
from glmlite.formula.functions import FUNCTIONS
from glmlite.formula.syntax import Call, Expr, Index

_READ_LEVEL_NUMBERS = frozenset({"as.numeric", "as.double", "as.integer", "cbind", "c", "ifelse"})


def role_of(call: Call) -> str:
    return FUNCTIONS[call.function].role if call.function in FUNCTIONS else "rowwise"


def depends_on_rows(expr: Expr, memory: Memory) -> bool:
    """Whether an expression that has been evaluated learned more from its rows than which levels there are."""
    return any(_learned(call, memory) for call in calls_in(expr)) or any(
        isinstance(part, Index) and part.operands[1].text for part in expr.walk()
    )


def spans_fixed_space(expr: Expr, memory: Memory) -> bool:
    """Whether it is `poly` or `scale` of values that are each row's own."""
    transform = memory.transforms.get(expr)
    if transform is None or not transform.spans_polynomials:
        return False
    return not any(depends_on_rows(operand, memory) for operand in expr.operands)


def _learned(call: Call, memory: Memory) -> bool:
    if callable(memory.constants.get(call.function)):
        return True  # a Python function may do anything
    if call.function in _READ_LEVEL_NUMBERS:
        return any(inner in memory.transforms and memory.transforms[inner].from_data for inner in calls_in(call))
    if role_of(call) == "transform":
        return call in memory.transforms and memory.transforms[call].from_data
    return role_of(call) == "summary" and any(name in memory.columns for name in call.names)
