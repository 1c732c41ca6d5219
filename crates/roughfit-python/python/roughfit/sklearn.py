"""Estimators for scikit-learn.

X is (series, points, channels), (series, points) for one channel, or a list of series whose
lengths may differ.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _native
from ._arrays import Array, Paths, Transforms, check_columns, column_names, floats, steps
from ._model import Model
from ._signature import log_signature, plan_for, signature

__all__ = ["SignatureClassifier", "SignatureFeatures", "SignatureRegressor"]


def _with_channels(X: Any) -> Any:
    if isinstance(X, list | tuple) or (np.ndim(X) == 1 and X.dtype == object):
        return [floats(one)[:, None] if np.ndim(one) == 1 else one for one in X]
    if np.ndim(X) not in (2, 3):
        raise ValueError(
            f"X needs shape (series, points) or (series, points, channels), not {np.shape(X)}"
        )
    return np.atleast_3d(floats(X))


class SignatureFeatures(TransformerMixin, BaseEstimator):
    """Each series' signature or, given a ``basis``, its log signature.

    By default, series of one channel get a time channel, without which their signatures would
    hold nothing but the difference of their ends. ``transforms=()`` asks for none.

    >>> features = SignatureFeatures(depth=2, transforms=["time"]).fit([[0, 1, 3]])
    >>> features.get_feature_names_out().tolist()
    ['t', 'x1', 't.t', 't.x1', 'x1.t', 'x1.x1']
    """

    def __init__(
        self, depth: int = 3, *, basis: str | None = None, transforms: Transforms | None = None
    ) -> None:
        self.depth, self.basis, self.transforms = depth, basis, transforms

    def fit(self, X: Any, y: Any = None) -> "SignatureFeatures":
        """Learns only the number of channels."""
        paths = _with_channels(X)
        self.n_channels_, self.channel_names_ = Paths.of(paths).channels, column_names(paths)
        return self

    def transform(self, X: Any) -> Array:
        """A row for each series."""
        check_is_fitted(self)
        paths = _with_channels(X)
        check_columns(paths, self.channel_names_)
        if len(paths) and np.shape(paths[0])[-1] != self.n_channels_:
            raise ValueError(
                f"expected {self.n_channels_} channels, found {np.shape(paths[0])[-1]}"
            )
        if self.basis is None:
            return signature(paths, self.depth, transforms=self._transforms())
        return log_signature(paths, self.depth, self.basis, transforms=self._transforms())

    def _transforms(self) -> Transforms:
        if self.transforms is None:
            return ["time"] if _native.needs_time(self.n_channels_) else []
        return self.transforms

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The columns' words. ``input_features`` may name the channels."""
        check_is_fitted(self)
        is_named = input_features is not None and len(input_features) == self.n_channels_
        names = (
            [str(name) for name in input_features]
            if is_named
            else self.channel_names_ or [f"x{i + 1}" for i in range(self.n_channels_)]
        )
        names = _native.channel_names(names, steps(self._transforms()))
        columns = plan_for(len(names), self.depth, self.basis).columns()
        return np.array(
            [".".join(names[letter] for letter in word) for word in columns], dtype=object
        )


class _Estimator(BaseEstimator):
    def __init__(
        self,
        model: str | None = None,
        *,
        depth: int | None = None,
        transforms: Transforms | None = None,
        least_squares: bool = False,
        bandwidth: float | None = None,
    ) -> None:
        self.model, self.depth, self.transforms = model, depth, transforms
        self.least_squares, self.bandwidth = least_squares, bandwidth

    def _fit(self, X: Any, targets: Array) -> None:
        self.model_ = Model.fit(_with_channels(X), targets, **self.get_params())

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.model_.outputs(_with_channels(X))


class SignatureClassifier(ClassifierMixin, _Estimator):
    """The command line's model of classes. The parameters are those of ``roughfit.Model.fit``."""

    def fit(self, X: Any, y: ArrayLike) -> "SignatureClassifier":
        """Fits, and leaves a ``roughfit.Model`` in ``model_``."""
        labels = column_or_1d(y)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        self._fit(X, labels.astype(str))
        return self

    def _scores(self, X: Any) -> Array:
        return self._outputs(X)[
            :, [self.model_.classes.index(name) for name in self.classes_.astype(str)]
        ]

    def decision_function(self, X: Any) -> Array:
        """Each class's score or, for two classes, the second one's."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Each series' class."""
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class SignatureRegressor(RegressorMixin, _Estimator):
    """The command line's model of numbers. The parameters are those of ``roughfit.Model.fit``."""

    def fit(self, X: Any, y: ArrayLike) -> "SignatureRegressor":
        """Fits, and leaves a ``roughfit.Model`` in ``model_``."""
        self._fit(X, floats(column_or_1d(y), np.float64))
        return self

    def predict(self, X: Any) -> Array:
        """A number for each series."""
        return self._outputs(X)
