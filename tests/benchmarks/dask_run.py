"""A logistic regression on more Parquet than a cluster can hold: `python -m tests.benchmarks.dask_run [ROWS]`.

Each contender gets a fresh cluster of two single-threaded workers of 1 GB, and is timed from the files' path.
"""

import logging
import resource
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from time import perf_counter

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.distributed import Client, LocalCluster
from dask_glm.algorithms import newton
from scipy.special import expit

from glmlite import glm

TRIM = "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_"
PARTITION_ROWS = 500_000
PREDICTORS = [f"x{j}" for j in range(1, 10)]
SLOPES = np.linspace(-0.5, 0.5, len(PREDICTORS))


def write(folder, n_rows):
    for number in range(n_rows // PARTITION_ROWS):
        random = np.random.default_rng(number)
        x = random.standard_normal((PARTITION_ROWS, len(PREDICTORS)))
        y = (random.random(PARTITION_ROWS) < expit(x @ SLOPES - 1)).astype(float)
        pd.DataFrame(x, columns=PREDICTORS).assign(y=y).to_parquet(folder / f"{number:04}.parquet")


def with_glmlite(data):
    fit = glm("y ~ .", data)
    assert fit.se.notna().all()
    return fit.coef.to_numpy()


def with_dask_glm(data):
    """It has no standard errors."""
    table = data.assign(one=1.0)[["one", *PREDICTORS, "y"]].to_dask_array(lengths=True)
    return newton(table[:, :-1], table[:, -1], tol=1e-6, normalize=False)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def run(contender, folder):
    limits = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "1GB", "silence_logs": logging.ERROR}
    with LocalCluster(**limits, dashboard_address="127.0.0.1:0") as cluster, Client(cluster) as client:
        for module in ("glmlite", "dask_glm.algorithms", "dask.dataframe"):
            client.run(lambda name: import_module(name).__name__, module)
        start = perf_counter()
        coefficients = contender(dd.read_parquet(folder))
        seconds, peak = perf_counter() - start, max(client.run(peak_megabytes).values())
    print(f"{contender.__name__}: {seconds:.1f} s, at most {peak:.0f} MB in a worker", flush=True)
    return coefficients


def main(n_rows=40_000_000):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, n_rows)
        print(f"{n_rows:,} rows, {sum(file.stat().st_size for file in folder.iterdir()) / 1e9:.1f} GB", flush=True)
        # Dask leaves its default in the environment, where it would override None, so that goes last.
        for threshold in (None, dask.config.get(TRIM)):
            print(f"MALLOC_TRIM_THRESHOLD_: {threshold}")
            with dask.config.set({TRIM: threshold}):
                ours, theirs = run(with_glmlite, folder), run(with_dask_glm, folder)
    print(f"The coefficients differ by at most {np.abs(ours - theirs).max():.0e}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
