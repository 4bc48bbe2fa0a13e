"""Time glmlite beside its peers. GLMLITE_RSCRIPT names an Rscript that has the R peers."""

import argparse
import multiprocessing
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.benchmarks import measure
from tests.benchmarks.after_fit import AFTER_FIT
from tests.benchmarks.fits import FITS, OWN_COSTS
from tests.benchmarks.results import Result, chart, duration, fastest, table

# A peer is stopped once it has taken a few seconds and is clearly not the fastest.
LEAST_PATIENCE, MOST_PATIENCE = 3.0, 120.0
REMATCHES = 3


def run(workload, folder, share, *, alone):
    print(workload.name, flush=True)
    r_peers = workload.r if measure.RSCRIPT and not alone else {}
    measure.save(workload.data(share), folder, for_r=bool(r_peers))
    result = Result(workload, measure.in_python(workload.ours, folder, MOST_PATIENCE), {}, {})
    _show("glmlite", result.ours, result)
    contenders = [
        (result.python, measure.in_python, {} if alone else workload.python),
        (result.r, measure.in_r, r_peers),
    ]
    patience = MOST_PATIENCE
    for measured, time, peers in contenders:
        for name, peer in peers.items():
            measured[name] = time(peer, folder, patience)
            patience = min(patience, max(2 * measured[name].seconds, LEAST_PATIENCE))
            _show(name, measured[name], result)
    # A shared machine has slow spells, so glmlite and its nearest rivals take more turns.
    for _ in range(REMATCHES):
        result = replace(result, ours=_better(result.ours, measure.in_python, workload.ours, folder))
        for measured, time, peers in contenders:
            if measured:
                name, best = fastest(measured)
                measured[name] = _better(best, time, peers[name], folder)
    return result


def _better(best, time, contender, folder):
    if best.answer is None or best.seconds > measure.SLOW:
        return best
    return best._replace(seconds=min(best.seconds, time(contender, folder, MOST_PATIENCE).seconds))


def _show(name, measurement, result):
    time, ratio = duration(measurement.seconds), measurement.seconds / result.ours.seconds
    rest = f"{measurement.megabytes:6.0f} MB   differs by {np.max(result.gap(measurement)):.0e}"
    print(f"  {name:20}{time:>9}{ratio:8.2f}×  {'stopped' if measurement.answer is None else rest}", flush=True)


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the workloads whose names have any of these")
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--share", type=float, default=1.0, help="of the rows to use")
    parser.add_argument("--chart", type=Path, help="a picture file for the ratios")
    options = parser.parse_args()
    workloads = [w for w in FITS + AFTER_FIT + OWN_COSTS if any(word in w.name for word in options.words or [""])]
    if not workloads:
        parser.error("no workload's name has any of those words")
    multiprocessing.set_forkserver_preload(["tests.benchmarks.after_fit"])
    results = []
    for workload in workloads:
        with TemporaryDirectory() as folder:
            results.append(run(workload, Path(folder), options.share, alone=options.alone))
    print(f"\n{table(results)}")
    if options.chart:
        chart([result for result in results if result.python and result.workload not in OWN_COSTS], options.chart)
    if wrong := [f"{name} on {result.workload.name}" for result in results for name in result.disagreeing]:
        sys.exit(f"These answers differ from glmlite's: {'; '.join(wrong)}.")


if __name__ == "__main__":
    main()
