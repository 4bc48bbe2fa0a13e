"""The functions that fit a model.

Each takes these keywords beside its own:

- `weights`, `offset`: an R expression as a string, or a value per row.
- `subset`: an R expression, a boolean mask, or row positions.
- `na_action`: "omit", "exclude" (per-row results are padded with NaN) or "fail".
- `contrasts`: by variable, a name such as "contr.sum" or a matrix.
- `env`: values, and Python functions on arrays, that the formula may name.
"""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict, Unpack

from numpy.typing import ArrayLike

from glmlite.families import FamilyLike
from glmlite.fits import Glm, Lm, Multinom, NegativeBinomial, Polr
from glmlite.formula import Formula
from glmlite.models import Call


class FrameKeywords(TypedDict, total=False):
    weights: str | ArrayLike | None
    offset: str | ArrayLike | None
    subset: str | ArrayLike | None
    na_action: Literal["omit", "exclude", "fail"]
    contrasts: Mapping[str, Any] | None
    env: Mapping[str, Any] | None


def glm(
    formula: str | Formula,
    data: Any,
    family: FamilyLike | None = None,
    *,
    method: Literal["fisher", "firth", "gradient"] = "fisher",
    start: ArrayLike | Mapping[str, float] | None = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool = False,
    **frame: Unpack[FrameKeywords],
) -> Glm:
    """Fit a generalised linear model, as R's `glm` does.

    `data` is a pandas, Polars, Arrow or Dask table, or a dict of columns. With no `family`, a two-valued response
    gets the binomial and any other the Gaussian. `method="firth"` gives finite, bias-reduced estimates, and
    `method="gradient"` suits very many predictors. `start`, `epsilon`, `maxit` and `trace` control the iteration.
    """
    settings = {"family": family, "method": method, "start": start, "epsilon": epsilon, "maxit": maxit, "trace": trace}
    return Glm(Call.of("glm", formula, data, frame, **settings))


def lm(formula: str | Formula, data: Any, **frame: Unpack[FrameKeywords]) -> Lm:
    """Fit a linear model by least squares, as R's `lm` does."""
    return Lm(Call.of("lm", formula, data, frame))


def glm_nb(formula: str | Formula, data: Any, **frame: Unpack[FrameKeywords]) -> NegativeBinomial:
    """Fit a negative binomial model for counts, estimating its theta, as `MASS::glm.nb` does."""
    return NegativeBinomial(Call.of("glm.nb", formula, data, frame))


def multinom(
    formula: str | Formula, data: Any, *, baseline: Any = None, maxit: int | None = None, **frame: Unpack[FrameKeywords]
) -> Multinom:
    """Fit a multinomial logit model, as `nnet::multinom` does, but to the exact maximum.

    The response is labels, or counts joined by `cbind`. Log odds are against `baseline`, by default the first class.
    """
    return Multinom(Call.of("multinom", formula, data, frame, baseline=baseline, maxit=maxit))


def polr(
    formula: str | Formula, data: Any, *, link: Literal["logit", "probit"] = "logit", **frame: Unpack[FrameKeywords]
) -> Polr:
    """Fit an ordered logit or probit model, as `MASS::polr` does: link(P(y <= k)) = zeta_k - eta."""
    return Polr(Call.of("polr", formula, data, frame, link=link))
