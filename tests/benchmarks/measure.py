"""Time one contender in a process of its own, so that none inherits another's threads or memory."""

import json
import multiprocessing
import os
import signal
import subprocess
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from math import inf, nan
from pathlib import Path
from select import select
from time import perf_counter
from typing import NamedTuple

import cloudpickle
import numpy as np
import pandas as pd

RSCRIPT = os.environ.get("GLMLITE_RSCRIPT")
BUDGET = 0.7  # seconds for the runs after the first
SLOW = 4.0  # seconds; a job that takes longer runs only once
MOST_RUNS = 300

# A contender does its untimed preparation on the data, and returns the job. The job returns a few numbers.
Contender = Callable[[pd.DataFrame], Callable[[], object]]


@dataclass(frozen=True)
class Workload:
    name: str
    data: Callable[[float], pd.DataFrame]  # given the share of its rows to make
    ours: Contender
    python: dict[str, Contender] = field(default_factory=dict)
    r: dict[str, str] = field(default_factory=dict)  # R code that makes the job, from the functions in peers.R
    target: float = 0.0  # the least ratio to the fastest Python peer
    r_target: float = 0.0
    most_seconds: float = inf
    most_megabytes: float = inf
    tolerance: float | tuple[float, ...] = 0.0  # between the answers, relative


class Measurement(NamedTuple):
    seconds: float
    megabytes: float = nan  # the peak, beyond what the process held before the job
    answer: list[float] | None = None  # None if the job was stopped after `seconds`


def in_python(contender: Contender, folder: Path, patience: float) -> Measurement:
    result = folder / "result.json"
    result.unlink(missing_ok=True)
    context = multiprocessing.get_context("forkserver")
    process = context.Process(target=_run, args=(cloudpickle.dumps(contender), folder, patience))
    process.start()
    process.join()
    if process.exitcode == -signal.SIGALRM:
        return Measurement(patience)
    if process.exitcode:
        raise RuntimeError(f"exit code {process.exitcode}")
    return Measurement(*json.loads(result.read_text()))


def _run(pickled: bytes, folder: Path, patience: float) -> None:
    warnings.simplefilter("ignore")
    job = cloudpickle.loads(pickled)(pd.read_pickle(folder / "data.pickle"))
    before = _peak_megabytes(reset=True)
    signal.setitimer(signal.ITIMER_REAL, patience)
    first, answer = _timed(job)
    signal.setitimer(signal.ITIMER_REAL, 0)
    megabytes, later = _peak_megabytes() - before, []
    while first < SLOW and (sum(later) < BUDGET or len(later) < 2) and len(later) < MOST_RUNS:
        later.append(_timed(job)[0])
    (folder / "result.json").write_text(json.dumps([min([first, *later]), megabytes, np.ravel(answer).tolist()]))


def _timed(job: Callable[[], object]) -> tuple[float, object]:
    start = perf_counter()
    answer = job()
    return perf_counter() - start, answer


def _peak_megabytes(*, reset: bool = False) -> float:
    """The process's most resident memory, which only Linux lets it reset."""
    process = Path("/proc/self")
    if not process.exists():
        return nan
    if reset:
        (process / "clear_refs").write_text("5")
    return int((process / "status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def in_r(code: str, folder: Path, patience: float) -> Measurement:
    here = Path(__file__).parent
    command = [RSCRIPT, here / "measure.R", here / "peers.R", folder, code, *map(str, (BUDGET, SLOW, MOST_RUNS))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()  # R says when it is ready
        if not select([process.stdout], [], [], patience)[0]:  # and when the first run has ended
            process.kill()
            return Measurement(patience)
        output = process.stdout.read()
    if process.returncode:
        raise RuntimeError(f"exit code {process.returncode}")
    megabytes, seconds, *answer = map(float, output.split())
    return Measurement(seconds, megabytes, answer)


def save(data: pd.DataFrame, folder: Path, *, for_r: bool) -> None:
    """R gets a file of doubles for each column, and beside it the labels that they stand for."""
    data.to_pickle(folder / "data.pickle")
    for name, column in data.items() if for_r else ():
        if not pd.api.types.is_numeric_dtype(column):
            kind = "levels" if column.dtype == "category" else "text"
            labels = column.astype("category").cat
            (folder / f"{name}.{kind}").write_text("".join(f"{label}\n" for label in labels.categories))
            column = labels.codes + 1
        column.to_numpy(float).tofile(folder / f"{name}.column")
