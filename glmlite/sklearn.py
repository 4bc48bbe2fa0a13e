"""Formula models as scikit-learn estimators, for pipelines, cross-validation and searches."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from glmlite.arrays import Floats
from glmlite.design import Table
from glmlite.errors import GlmliteError
from glmlite.families import FamilyLike, binomial
from glmlite.fits import Glm, Multinom
from glmlite.fitting import FrameKeywords, glm, multinom
from glmlite.formula import parse_formula
from glmlite.formula.syntax import Name

__all__ = ["GLMClassifier", "GLMRegressor"]


class _FormulaEstimator(BaseEstimator):  # type: ignore[misc]
    formula: str
    env: Mapping[str, Any] | None

    def _columns(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        """A table keeps its names, and may later lack those that the formula does not read. An array's are x0, x1, …"""
        if (isinstance(X, Mapping) and not issparse(X)) or hasattr(X, "columns"):
            frame = X if isinstance(X, pd.DataFrame) else Table.of(X).to_pandas()
            return validate_data(self, frame, skip_check_array=True) if reset else frame
        values = validate_data(self, X, reset=reset)
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(values.shape[1])])
        return pd.DataFrame(values, columns=names, copy=False)

    def _problem(self, X: Any, y: ArrayLike | None) -> tuple[str, pd.DataFrame, str, NDArray[Any]]:
        """The two-sided formula, the predictors, and the response's name and values."""
        data, formula = (
            self._columns(X, reset=True),
            parse_formula(self.formula if "~" in self.formula else f"~ {self.formula}"),
        )
        if formula.left is None:
            name = "y"
            while name in data.columns:
                name += "_"
        elif isinstance(formula.left, Name):
            name = formula.left.names[0]
            y = data.get(name) if y is None else y
        else:
            raise GlmliteError(
                f"The left side of the formula must be a plain name, which stands for y, not {formula.left}."
            )
        if y is None:
            raise GlmliteError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        response = column_or_1d(y, warn=True)
        if len(response) != len(data):
            raise GlmliteError(f"y has {len(response):,} values, but X has {len(data):,} rows.")
        if (missing := pd.isna(response)).any():
            raise GlmliteError(f"y is missing (NaN) in row {missing.argmax() + 1:,}.")
        assert_all_finite(response, input_name="y")
        return f"{name} {formula}" if formula.left is None else str(formula), data, name, response

    def _keywords(self, sample_weight: ArrayLike | None) -> FrameKeywords:
        # As an array, since scikit-learn matches by position where glmlite would match a Series by label.
        return {"weights": None if sample_weight is None else np.asarray(sample_weight), "env": self.env}


class GLMRegressor(RegressorMixin, _FormulaEstimator):  # type: ignore[misc]
    """`glm` as a regressor, which predicts the mean. After `fit`, `fit_` is the glmlite fit.

    `formula` is a right-hand side, such as "x + ns(z, 3)", or has on its left a name that stands for `y`.
    """

    def __init__(
        self,
        formula: str = ".",
        family: FamilyLike = "gaussian",
        *,
        method: Literal["fisher", "firth", "gradient"] = "fisher",
        env: Mapping[str, Any] | None = None,
    ) -> None:
        self.formula, self.family, self.method, self.env = formula, family, method, env

    def fit(self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Without `y`, the response is the column of `X` that the formula names."""
        formula, data, name, response = self._problem(X, y)
        data = data.assign(**{name: response})
        self.fit_ = glm(formula, data, self.family, method=self.method, **self._keywords(sample_weight))
        return self

    def predict(self, X: Any) -> Floats:
        """Each row's mean; NaN for an incomplete row."""
        check_is_fitted(self, "fit_")
        return np.array(self.fit_.predict(self._columns(X), type="response"))


class GLMClassifier(ClassifierMixin, _FormulaEstimator):  # type: ignore[misc]
    """A binomial `glm` for two classes, and `multinom` for more. After `fit`, `fit_` is the glmlite fit.

    `formula` is as for `GLMRegressor`. `link` and `method` can be chosen only for two classes.
    """

    fit_: Glm | Multinom

    def __init__(
        self,
        formula: str = ".",
        link: str = "logit",
        *,
        method: Literal["fisher", "firth", "gradient"] = "fisher",
        env: Mapping[str, Any] | None = None,
    ) -> None:
        self.formula, self.link, self.method, self.env = formula, link, method, env

    def fit(self, X: Any, y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Without `y`, the response is the column of `X` that the formula names."""
        formula, data, name, response = self._problem(X, y)
        check_classification_targets(response)
        self.classes_, codes = np.unique(response, return_inverse=True)
        data = data.assign(**{name: pd.Categorical.from_codes(codes, pd.Index(self.classes_))})
        if len(self.classes_) < 2:
            raise GlmliteError(f"y has one class, {self.classes_[0]}, and a classifier needs two or more.")
        if len(self.classes_) == 2:
            self.fit_ = glm(formula, data, binomial(self.link), method=self.method, **self._keywords(sample_weight))
        elif (self.link, self.method) == ("logit", "fisher"):
            self.fit_ = multinom(formula, data, **self._keywords(sample_weight))
        else:
            raise GlmliteError(f"link and method are for two classes, and y has {len(self.classes_)}.")
        return self

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`; NaN for an incomplete row."""
        check_is_fitted(self, "fit_")
        if isinstance(self.fit_, Glm):
            success = self.fit_.predict(self._columns(X), type="response").to_numpy()
            return np.column_stack([1 - success, success])
        # A class that only incomplete rows had is unknown to the fit.
        probabilities = self.fit_.predict(self._columns(X), type="probs")
        return np.array(probabilities.reindex(columns=self.classes_, fill_value=0.0))

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's most probable class."""
        probabilities = self.predict_proba(X)
        if (unknown := np.isnan(probabilities).any(axis=1)).any():
            raise GlmliteError(
                f"Row {unknown.argmax() + 1:,} has no prediction, and so no class. If it has a missing value, impute "
                "or drop that first."
            )
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])
