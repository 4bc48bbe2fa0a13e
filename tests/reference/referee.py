"""R's answers for the tests: read from `answers/`, or asked of R while `record.py` runs."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
RECORDING = "GLMLITE_RECORD" in os.environ


class Referee:
    """The recorded answers of one test module."""

    def __init__(self, module):
        self.path = HERE / "answers" / module.relative_to(HERE.parent).with_suffix(".json")
        self.answers = {} if RECORDING else json.loads(self.path.read_text("utf-8"))

    def ask(self, test, code, /, **frames):
        key = f"{test}: {' '.join(code.split())}"
        if RECORDING:
            self.answers[key] = run_r(code, frames)
        assert key in self.answers, "R's answer is not recorded: run tests/reference/record.py on this file"
        return decode(self.answers[key])

    def save(self):
        rows = (f"{json.dumps(key)}: {json.dumps(answer, ensure_ascii=False)}" for key, answer in self.answers.items())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("{\n" + ",\n".join(rows) + "\n}\n", "utf-8")


def run_r(code, frames):
    tables = {name: {label: encode(column) for label, column in frame.items()} for name, frame in frames.items()}
    done = subprocess.run(
        ["Rscript", HERE / "ask.R"],
        input=json.dumps({"code": code, "frames": tables}),
        env=os.environ | {"LC_ALL": "en_US.UTF-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    return json.loads(done.stdout)


def encode(column):
    values = [None if pd.isna(value) else str(value) for value in column]
    if isinstance(column.dtype, pd.CategoricalDtype):
        kind = "ordered" if column.cat.ordered else "factor"
        return {"kind": kind, "values": values, "levels": [str(level) for level in column.cat.categories]}
    return {"kind": {"b": "logical", "O": "text"}.get(column.dtype.kind, "number"), "values": values}


def decode(answer):
    """A named list is a dict; strings are a list and numbers an array, unless there is just one."""
    if "list" in answer:
        items = answer["list"]
        return {k: decode(v) for k, v in items.items()} if isinstance(items, dict) else [decode(v) for v in items]
    if "strings" in answer:
        return answer["strings"][0] if len(answer["strings"]) == 1 else answer["strings"]
    numbers = np.array(answer["numbers"].split(), float).reshape(answer["shape"])
    return numbers[0] if numbers.shape == (1,) else numbers
