"""Estimators for scikit-learn.

X is one of these:

- an array of shape (series, points, channels), or (series, points) for one channel. ``axes`` names
  another order, such as aeon's "path,channel,point". NaN may pad the shorter series;
- a list of series whose lengths may differ;
- a frame with a row for each series, or with a MultiIndex of the series and the time;
- a ``roughfit.Dataset``.

Frames' columns are matched by name.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from . import _native
from ._arrays import Array, Transforms, floats, native_transforms
from ._data import Data, Prepared, is_labelled, targets_of
from ._files import Dataset
from ._frames import column_names, in_fitted_order, is_default, is_frame
from ._model import Model, in_path_order
from ._signature import plan_for, rows_of

__all__ = ["SignatureClassifier", "SignatureFeatures", "SignatureRegressor"]


def _is_wide(X: Any) -> bool:
    return is_frame(X) and X.ndim == 2 and X.index.nlevels == 1


class _SeriesEstimator(BaseEstimator):
    """Reads X."""

    # These are the values for a pickle that lacks them.
    axes: str | None = None
    _point_names: list[str] | None = None

    def _training_data(self, X: Any) -> Data:
        self._point_names = column_names(X) if _is_wide(X) else None
        return self._read(X, lambda options: options.for_fit(has_own_targets=True))

    def _read(self, X: Any, purpose: Callable[[_native.Options], _native.Options]) -> Data:
        options = _native.Options(axes=self.axes, layout="long")
        if _is_wide(X) and not is_default(X.columns):
            # Resampling repeats the rows' labels, so those are no ids.
            X = in_fitted_order(X, self._point_names).reset_index(drop=True)
            options = _native.Options(layout="wide")
        elif _is_wide(X) or not is_labelled(X):
            X = self._arrays(X)
            if isinstance(X, np.ndarray) and X.ndim == 2:
                options = _native.Options(axes="path,point")
        return Data.of(X, purpose(options))

    def _arrays(self, X: Any) -> Array | list[Array]:
        if isinstance(X, list | tuple) or (np.ndim(X) == 1 and X.dtype == object):
            paths = [floats(one) for one in X]
            axis = 0 if (self.axes or "").endswith("point") else 1
            return [np.expand_dims(one, axis) if one.ndim == 1 else one for one in paths]
        if np.ndim(X) not in (2, 3):
            raise ValueError(
                f"X needs shape (series, points) or (series, points, channels), not {np.shape(X)}"
            )
        return floats(X)


class SignatureFeatures(TransformerMixin, _SeriesEstimator):
    """Each series' signature or, given a ``basis``, its log signature.

    By default, series of one channel get a time channel, without which their signatures would
    hold nothing but the difference of their ends. ``transforms=()`` asks for none.

    >>> features = SignatureFeatures(depth=2, transforms=["time"]).fit([[0, 1, 3]])
    >>> features.get_feature_names_out().tolist()
    ['t', 'x1', 't.t', 't.x1', 'x1.t', 'x1.x1']
    """

    def __init__(
        self,
        depth: int = 3,
        *,
        basis: str | None = None,
        transforms: Transforms | None = None,
        axes: str | None = None,
    ) -> None:
        self.depth = depth
        self.basis = basis
        self.transforms = transforms
        self.axes = axes

    def fit(self, X: Any, y: Any = None) -> "SignatureFeatures":
        """Learns only the channels."""
        series = self._training_data(X).series
        self.n_channels_ = len(series.channels)
        self.channel_names_ = series.channels if series.is_named else None
        return self

    def transform(self, X: Any) -> Array:
        """A row for each series."""
        check_is_fitted(self)
        series = self._read(X, _native.Options.for_paths).series
        if self.channel_names_:
            series = series.select(self.channel_names_)
        if len(series.channels) != self.n_channels_:
            raise ValueError(f"expected {self.n_channels_} channels, found {len(series.channels)}")
        prepared = Prepared.of_series(series, self._transforms())
        if getattr(X, "dtype", None) == np.float32:
            prepared = prepared._replace(dtype=X.dtype)
        return rows_of(prepared, self.depth, self.basis)

    def _transforms(self) -> _native.Transforms:
        if self.transforms is None and _native.needs_time(self.n_channels_):
            return native_transforms(["time"])
        return native_transforms(self.transforms)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The columns' words. ``input_features`` may name the channels."""
        check_is_fitted(self)
        names = self.channel_names_ or [f"x{number + 1}" for number in range(self.n_channels_)]
        if input_features is not None and len(input_features) == self.n_channels_:
            names = [str(name) for name in input_features]
        names = self._transforms().names_after(names)
        return np.array(plan_for(len(names), self.depth, self.basis).names(names), dtype=object)


class _ModelEstimator(_SeriesEstimator):
    model_: Model

    def __init__(
        self,
        model: str | None = None,
        *,
        depth: int | None = None,
        transforms: Transforms | None = None,
        least_squares: bool = False,
        bandwidth: float | None = None,
        axes: str | None = None,
    ) -> None:
        self.model = model
        self.depth = depth
        self.transforms = transforms
        self.least_squares = least_squares
        self.bandwidth = bandwidth
        self.axes = axes

    def _fit(self, data: Data, targets: _native.Targets) -> None:
        self.model_ = Model._of_series(
            data.series,
            targets,
            model=self.model,
            depth=self.depth,
            transforms=self.transforms,
            least_squares=self.least_squares,
            bandwidth=self.bandwidth,
        )

    def _new_data(self, X: Any) -> Data:
        check_is_fitted(self)
        return self._read(X, lambda options: options.for_model(self.model_._fitted))

    def _outputs(self, X: Any) -> Array:
        series = self._new_data(X).series
        return self.model_._predict(series).outputs

    def _matched(self, X: Any, y: Any) -> Any:
        """The targets to score against, in the order of the predictions."""
        is_keyed = isinstance(X, Dataset) or (is_frame(X) and not _is_wide(X))
        return in_path_order(y, self._new_data(X)) if is_keyed else y


class SignatureClassifier(ClassifierMixin, _ModelEstimator):
    """The command line's model of classes. The parameters are those of ``roughfit.Model.fit``."""

    def fit(self, X: Any, y: ArrayLike) -> "SignatureClassifier":
        """Fits, and leaves a ``roughfit.Model`` in ``model_``."""
        data = self._training_data(X)
        labels = column_or_1d(in_path_order(y, data))
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        self._fit(data, targets_of(labels.astype(str), "classification"))
        return self

    def _scores(self, X: Any) -> Array:
        outputs = self._outputs(X)
        return outputs[:, [self.model_.classes.index(name) for name in self.classes_.astype(str)]]

    def decision_function(self, X: Any) -> Array:
        """Each class's score or, for two classes, the second one's."""
        scores = self._scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Each series' class."""
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy."""
        return float(super().score(X, self._matched(X, y), sample_weight))


class SignatureRegressor(RegressorMixin, _ModelEstimator):
    """The command line's model of numbers. The parameters are those of ``roughfit.Model.fit``."""

    def fit(self, X: Any, y: ArrayLike) -> "SignatureRegressor":
        """Fits, and leaves a ``roughfit.Model`` in ``model_``."""
        data = self._training_data(X)
        self._fit(data, targets_of(column_or_1d(in_path_order(y, data)), "regression"))
        return self

    def predict(self, X: Any) -> Array:
        """A number for each series."""
        return self._outputs(X)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R^2."""
        return float(super().score(X, self._matched(X, y), sample_weight))
