import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from glmlite.formatting.calls import wrap_call

CASES = 25


def expression(random, depth):
    if depth == 0 or random.random() < 0.15:
        return random.choice(["x", "income", "`net, (yield) + a`", '"a + b, c"', "1000", "größe", "a_longer_name"])
    operands = [expression(random, depth - 1) for _ in range(random.integers(2, 4))]
    joined = random.choice([" + ", " + ", " - ", " * ", ":", "/", " & ", " %in% "]).join(operands)
    return random.choice([joined, joined, f"({joined})", f"f({', '.join(operands)})", f"I({joined} > 1)"])


def test_calls_break_where_r_breaks_them(r):
    random = np.random.default_rng(6)
    sides = [(expression(random, 1), expression(random, 3), expression(random, 2)) for _ in range(CASES)]
    calls = [f"glm(formula = {y} ~ {x}, family = binomial, data = d, subset = {rows})" for y, x, rows in sides]
    code = 'sapply(d$call, function(call) paste(deparse(str2lang(call)), collapse = "\\n"))'
    assert [wrap_call(call) for call in calls] == r(code, d=pd.DataFrame({"call": calls}))


@given(st.text('ab ,+()["`', max_size=300))
def test_wrapping_changes_only_white_space(call):
    assert wrap_call(call).split() == call.split()
