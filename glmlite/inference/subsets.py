"""The best model of each size."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from glmlite.blocks import computing
from glmlite.errors import GlmliteError, check_choice
from glmlite.formatting import Table
from glmlite.inference.nested import Nested, Submodel
from glmlite.inference.progress import progress
from glmlite.models import Fit, GlmFit, LmFit

type Subset = frozenset[int]  # positions among the fit's terms

MOST_LINEAR_TERMS, MOST_TERMS = 40, 20  # of an exhaustive search


@computing()
def subsets(fit: Fit, method: str = "exhaustive") -> Table:
    """For each number of terms, the model of least deviance, as `leaps::regsubsets` finds it. A factor is one term.

    `method` is "exhaustive", "forward" or "backward". The result's `.table` has a row for each size.
    """
    check_choice("method", method, ("exhaustive", "forward", "backward"))
    labels, search = fit.design.terms.labels, _Search(fit)
    limit = MOST_LINEAR_TERMS if isinstance(fit, GlmFit) and fit.family.is_linear else MOST_TERMS
    if method == "exhaustive" and len(labels) > limit:
        raise GlmliteError(f'An exhaustive search takes up to {limit} terms, not {len(labels)}. Use method="forward".')
    everything = frozenset(range(len(labels)))
    search.measure([everything])
    walk = (
        search.branch(everything, sorted(everything)) if method == "exhaustive" else search.greedy(method == "forward")
    )
    for _ in progress(walk, "Searching"):
        pass
    best = [search.best[size] for size in range(1, len(labels) + 1)]
    deviances, ranks = np.array([model for _, model in best]).reshape(-1, 2).T
    losses, counted = np.array([-2 * fit.loglik_of(d) for d in deviances]), ranks + fit.n_parameters - fit.rank
    table = {
        "terms": [" + ".join(labels[i] for i in sorted(subset)) for subset, _ in best],
        "deviance": deviances,
        "aic": losses + 2 * counted,
        "bic": losses + np.log(fit.nobs) * counted,
    }
    if isinstance(fit, LmFit):
        table["cp"] = deviances / fit.dispersion + 2 * ranks - fit.nobs
        table["adj_r_squared"] = 1 - deviances / (fit.nobs - ranks) / (fit.null_deviance / fit.df_null)
    return Table(pd.DataFrame(table, pd.RangeIndex(1, len(best) + 1, name="size")))


class _Search:
    """Keeps the best subset of each size that it has measured."""

    def __init__(self, fit: Fit) -> None:
        self.nested, design = Nested(fit), fit.design
        self.assign, self.n_terms = design.assign, len(design.terms.terms)
        self.best: dict[int, tuple[Subset, Submodel]] = {}
        # A factor's columns in an interaction are contrasts, which mean something else without the rest of the term.
        positions = {frozenset(term): i for i, term in enumerate(design.terms.terms)}
        self.needs = [
            (i, positions[term - {v}])
            for term, i in positions.items()
            for v in term
            if design.shapes[v].contrast and term - {v} in positions
        ]

    def is_model(self, subset: Subset) -> bool:
        return all(margin in subset for term, margin in self.needs if term in subset)

    def measure(self, candidates: Sequence[Subset]) -> list[float]:
        chosen = np.zeros((len(candidates), self.n_terms + 1), bool)
        for row, subset in zip(chosen, candidates, strict=True):
            row[[0, *(i + 1 for i in subset)]] = True
        models = self.nested.measure([row.nonzero()[0] for row in chosen[:, self.assign]])
        for subset, model in zip(candidates, models, strict=True):
            if model.deviance < self.lowest(len(subset)) and self.is_model(subset):
                self.best[len(subset)] = subset, model
        return [model.deviance for model in models]

    def lowest(self, size: int) -> float:
        return self.best[size][1].deviance if size in self.best else np.inf

    def greedy(self, forward: bool) -> Iterator[None]:
        here = frozenset(() if forward else range(self.n_terms))
        for _ in range(self.n_terms - 1):
            moves = (here ^ {i} for i in range(self.n_terms) if (i in here) != forward)
            candidates = list(filter(self.is_model, moves))
            here = candidates[np.argmin(self.measure(candidates))]
            yield

    def branch(self, subset: Subset, free: list[int]) -> Iterator[None]:
        """Branch and bound over the ways to drop some of `free`: no subset fits better than one that contains it."""
        yield
        ranked = sorted(zip(self.measure([subset - {i} for i in free]), free, strict=True))
        # A costly term's branch is the largest, and comes last, when the bounds can cut it off.
        for place, (deviance, term) in enumerate(ranked):
            sizes = range(max(len(subset) - 1 - place, 1), len(subset) - 1)
            if any(deviance < self.lowest(size) for size in sizes):
                yield from self.branch(subset - {term}, [i for _, i in ranked[:place]])
