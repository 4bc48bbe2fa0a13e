"""Write Tabloid_sim.csv, using nothing of the real Tabloid data but the published figures below."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

ROWS = 10_000
SEED = 1
PURCHASE_RATE = 0.026
INTERCEPT = -2.621
SLOPES = pd.Series({"nTab": 0.0553, "moCbook": -0.03249, "iRecMer1": 1.727, "llDol": 0.0784})
# Most customers are dormant, so each column's median is also one end of its range, and `extreme` is the other.
MARGINS = {
    "nTab": {"median": 0, "quartile": 2, "extreme": 81, "mean": 1.857},
    "moCbook": {"median": 50, "quartile": 50, "extreme": 1.248, "mean": 47.6},
    "iRecMer1": {"median": 0.0196, "quartile": 0.074, "extreme": 0.968, "mean": 0.0936},
    "llDol": {"median": -2.303, "quartile": -2.303, "extreme": 7.31, "mean": -1.387},
}


def ordered_values(median, quartile, extreme, mean, decimals):
    """A column's values from the least active customer to the most, with a tail shaped to give the mean."""
    share = (np.arange(ROWS) + 0.5) / ROWS
    body = np.interp(share, [0.55, 0.749], [median, quartile])
    tail = np.maximum(0, -np.log((1 - share) / 0.249))

    def values(power):
        return (body + (extreme - quartile) * (tail / tail.max()) ** power).round(decimals)

    return values(brentq(lambda power: values(power).mean() - mean, 0.05, 20))


def simulate():
    """The customers. Their columns share one hidden level of activity, as much as gives the purchase rate."""
    random = np.random.default_rng(SEED)
    activity, noise = random.normal(size=ROWS), random.normal(size=(len(MARGINS), ROWS))
    ordered = {name: ordered_values(**margin, decimals=0 if name == "nTab" else 4) for name, margin in MARGINS.items()}

    def predictors(shared):
        ranks = (shared * activity + (1 - shared) * noise).argsort().argsort()
        return pd.DataFrame({name: values[rank] for (name, values), rank in zip(ordered.items(), ranks, strict=True)})

    def chance(customers):
        return expit(INTERCEPT + customers @ SLOPES)

    customers = predictors(round(brentq(lambda shared: chance(predictors(shared)).mean() - PURCHASE_RATE, 0, 1), 2))
    customers.insert(0, "purchase", (random.random(ROWS) < chance(customers)).astype(int))
    return customers


if __name__ == "__main__":
    simulate().to_csv(Path(__file__).with_name("Tabloid_sim.csv"), index=False, float_format="%.15g")
