"""Awkward numbers, seeded, for comparing printed text with R's."""

import numpy as np
import pandas as pd


def awkward(random, size, gaps=0.0):
    """Numbers of one rough magnitude, among them round ones, ties, zeros and values just short of a power of ten."""
    centre, spread = random.choice([0, 0, 0, 2, 5, -3, -6, 12]), random.choice([0.3, 1, 3])
    values = random.normal(size=size) * 10.0 ** np.round(random.normal(centre, spread, size))
    kinds = random.choice(5, size, p=random.dirichlet([2, 1, 0.2, 0.2, 0.2]))
    rounded = [float(f"{x:.{random.integers(0, 5)}e}") for x in values]
    nearly = 10.0 ** np.round(np.log10(np.abs(values))) * (1 - 10.0 ** -random.uniform(2, 9, size))
    values = np.choose(kinds, [values, rounded, nearly, np.round(values), np.zeros(size)])
    return np.where(random.random(size) < gaps, np.nan, values)


def p_values(random, size):
    return random.random(size) ** random.choice([1, 1, 5, 20, 100], size)


def stacked(cases):
    """Frames with the same columns as one, which R takes apart again by `split(d[-1], d$case)`."""
    return pd.concat(cases, keys=range(len(cases)), names=["case", None]).reset_index(0).reset_index(drop=True)


def trimmed(printout):
    """The text without trailing spaces, as R's `printed` gives it."""
    return "\n".join(line.rstrip(" ") for line in str(printout).split("\n"))
