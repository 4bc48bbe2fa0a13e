import numpy as np
import pandas as pd
from scipy.special import expit


def rows(n=120, seed=0):
    """A response of every kind, with predictors x, z and g, and weights w of which some are zero."""
    random = np.random.RandomState(seed)
    x, z = random.randn(n), random.rand(n)
    grade = np.digitize(x + random.logistic(size=n), [-1, 0, 1])
    d = pd.DataFrame({"x": x, "z": z, "g": random.choice(list("abc"), n), "w": random.randint(0, 4, n)})
    return d.assign(
        y=random.binomial(1, expit(x)),
        size=np.exp(x / 2 + random.randn(n) / 2),
        count=random.poisson(random.gamma(2, np.exp(x / 2 + z))),
        yes=random.binomial(6, expit(x)),
        no=random.randint(1, 5, n),
        kind=np.array(["oak", "elm", "ash"])[(np.outer(x, [0, 1, -1]) + random.gumbel(size=(n, 3))).argmax(axis=1)],
        grade=pd.Categorical.from_codes(grade, ["poor", "fair", "good", "best"], ordered=True),
    )
