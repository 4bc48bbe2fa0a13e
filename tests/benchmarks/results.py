"""A workload's measurements, judged against its targets and written as a table or a chart."""

from dataclasses import dataclass
from math import inf, isfinite

import numpy as np
from matplotlib.figure import Figure
from tabulate import tabulate

from tests.benchmarks.measure import Measurement, Workload


@dataclass(frozen=True)
class Result:
    workload: Workload
    ours: Measurement
    python: dict[str, Measurement]
    r: dict[str, Measurement]

    def ratio(self, peers):
        return fastest(peers)[1].seconds / self.ours.seconds if peers else inf

    def gap(self, peer):
        """The relative differences between a peer's answer and ours."""
        if peer.answer is None or peer.answer == self.ours.answer:
            return 0.0
        return np.abs(np.divide(peer.answer, self.ours.answer) - 1)

    @property
    def disagreeing(self):
        peers = self.python | self.r
        return [name for name in peers if not np.all(self.gap(peers[name]) <= np.array(self.workload.tolerance))]

    @property
    def missed(self):
        workload = self.workload
        misses = {
            f"{workload.target:.2g}× Python": self.ratio(self.python) < workload.target,
            f"{workload.r_target:.2g}× R": self.ratio(self.r) < workload.r_target,
            duration(workload.most_seconds): self.ours.seconds > workload.most_seconds,
            f"{workload.most_megabytes:.0f} MB": self.ours.megabytes > workload.most_megabytes,
        }
        return [target for target, is_missed in misses.items() if is_missed]

    def against(self, peers):
        if not peers:
            return ""
        name, best = fastest(peers)
        return f"{'over ' * (best.answer is None)}{_digits(self.ratio(peers))}× {name}"

    def memory(self):
        """Ours, and how many times as much the leanest Python peer needs. Small figures are the allocator's noise."""
        if not self.ours.megabytes >= 20:
            return ""
        leanest = min((peer.megabytes for peer in self.python.values() if isfinite(peer.megabytes)), default=None)
        return f"{self.ours.megabytes:.0f} MB" + (f" ({leanest / self.ours.megabytes:.1f}×)" if leanest else "")


def fastest(peers):
    return min(peers.items(), key=lambda item: item[1].seconds)


def duration(seconds):
    return f"{_digits(seconds * 1e3)} ms" if seconds < 1 else f"{_digits(seconds)} s"


def _digits(value):
    return f"{value:.0f}" if value >= 9.95 else f"{value:#.2g}"


def table(results):
    headers = ["workload", "glmlite", "against Python", "against R", "memory", "target missed"]
    rows = [
        [
            x.workload.name,
            duration(x.ours.seconds),
            x.against(x.python),
            x.against(x.r),
            x.memory(),
            ", ".join(x.missed),
        ]
        for x in results
    ]
    return tabulate(rows, headers, "github", disable_numparse=True)


def chart(results, path):
    figure = Figure(figsize=(7, 1 + 0.22 * len(results)), layout="constrained")
    axes = figure.subplots()
    names = [result.workload.name for result in results]
    axes.plot([x.ratio(x.python) for x in results], names, "o", color="#0072b2", label="fastest Python peer")
    axes.plot([x.ratio(x.r) for x in results], names, "D", color="#d55e00", fillstyle="none", label="fastest R peer")
    axes.axvline(1, color="black", linewidth=0.8)
    ticks = [1, 2, 3, 5, 10, 20, 50, 100]
    axes.set(xscale="log", xlabel="the peer's time over glmlite's", ylim=(len(names), -1))
    axes.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    axes.grid(color="0.9")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)
