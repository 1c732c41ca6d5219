"""Estimators for scikit-learn.

X is one of these:

- an array of shape (series, points, channels), or (series, points) for one channel. ``axes`` names
  another order, such as aeon's "path,channel,point". NaN may pad the shorter series;
- a frame with a row for each series. Its points count as evenly spaced;
- a list of arrays or frames, whose lengths may differ;
- a frame with a MultiIndex of the series and the time, or a ``roughfit.Dataset``. scikit-learn
  cannot split these into folds, so for that use a list of frames.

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
from ._frames import column_labels, in_fitted_order, is_frame
from ._model import Model
from ._notes import warn
from ._signature import plan_for, rows_of

__all__ = ["SignatureClassifier", "SignatureFeatures", "SignatureRegressor"]


class _SeriesEstimator(BaseEstimator):
    """Reads X as it read the X of its fit."""

    # A pickle of 0.1.0 lacks these, and reads X as it did then.
    axes: str | None = None
    #: Whether the rows of a frame with a MultiIndex are points. Otherwise they are series.
    _is_long = False
    #: The columns of a frame with a row for each series, and the order of their points.
    _point_labels: list[Any] | None = None
    _point_order: list[int] | None = None

    def _training_data(self, X: Any, y: Any) -> Data:
        has_levels = is_frame(X) and X.index.nlevels > 1
        self._is_long = has_levels and (y is None or len(y) != len(X))
        self._point_labels = None if self._is_long else column_labels(X)
        self._point_order = None
        if any(str(label).lower() == "id" for label in self._point_labels or ()):
            raise ValueError(
                "each row of X is a series, and its column `id` would be a point; move that to "
                "the index, with the time if each row is a point"
            )
        if self._point_labels:
            self._point_order = _native.point_order([str(label) for label in self._point_labels])
        return self._read(X, lambda options: options.for_fit(has_own_targets=True))

    def _read(
        self,
        X: Any,
        purpose: Callable[[_native.Options], _native.Options],
        channels: list[str] | None = None,
    ) -> Data:
        if self._is_labelled(X):
            return Data.of(X, purpose(_native.Options(layout="long", channels=channels)))
        arrays, axes = self._arrays(X)
        return Data.of(arrays, purpose(_native.Options(axes=axes)))

    def _is_labelled(self, X: Any) -> bool:
        if is_frame(X):
            return self._is_long and X.index.nlevels > 1
        return is_labelled(X)

    def _arrays(self, X: Any) -> tuple[Array | list[Array], str | None]:
        """The paths, and their axes unless those are the usual ones. Flat series get a channel."""
        if isinstance(X, list | tuple) or (np.ndim(X) == 1 and X.dtype == object):
            paths = [floats(path) for path in X]
            if any(path.ndim == 1 for path in paths):
                return [path[:, None] if path.ndim == 1 else path for path in paths], None
            return paths, self.axes
        if np.ndim(X) == 3:
            return floats(X), self.axes
        if np.ndim(X) != 2:
            raise ValueError(
                f"X needs shape (series, points) or (series, points, channels), not {np.shape(X)}"
            )
        rows = floats(in_fitted_order(X, self._point_labels))
        order = self._point_order
        if order and len(order) == rows.shape[1] and order != sorted(order):
            rows = floats(rows[:, order])
        return rows[:, :, None], None


class SignatureFeatures(TransformerMixin, _SeriesEstimator):
    """Each series' signature or, given a ``basis``, its log signature.

    By default, series of one channel get a time channel, without which their signatures would
    hold nothing but the difference of their ends. ``transforms=()`` asks for none.

    >>> features = SignatureFeatures(depth=2, transforms=["time"]).fit([[0, 1, 3]])
    >>> features.get_feature_names_out().tolist()
    ['t', 'x1', 't.t', 't.x1', 'x1.t', 'x1.x1']
    """

    _is_timed = False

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
        """Learns only the channels, and whether the series have times."""
        data = self._training_data(X, y)
        if hasattr(y, "iloc") and not data.in_path_order(y, X).index.equals(y.index):
            raise ValueError("y must have the ids in the order in which they first appear in X")
        self.n_channels_ = len(data.series.channels)
        self.channel_names_ = data.series.channels if data.series.is_named else None
        self._is_timed = data.series.is_timed
        return self

    def transform(self, X: Any) -> Array:
        """A row for each series."""
        check_is_fitted(self)
        prepared = self._prepared(X)
        if is_frame(X) and self._is_labelled(X) and not X.index.unique(0).is_monotonic_increasing:
            warn(["the rows follow the ids as they first appear in X, not sorted as by groupby"])
        if prepared.paths.channels != self.n_channels_:
            raise ValueError(
                f"expected {self.n_channels_} channels, found {prepared.paths.channels}"
            )
        return rows_of(prepared, self.depth, self.basis)

    def _prepared(self, X: Any) -> Prepared:
        steps = self._transforms()
        needs_times = self._is_timed and native_transforms(steps).has_time()
        if not (self._is_labelled(X) or self.axes or needs_times):
            return Prepared.of(self._arrays(X)[0], steps)
        series = self._read(X, _native.Options.for_paths, self.channel_names_).series
        if needs_times and not series.is_timed:
            raise ValueError("the features were fitted on series with times, and these have none")
        if self.channel_names_:
            series = series.select(self.channel_names_)
        if not self._is_timed:
            series = series.without_times()
        return Prepared.of_series(series, native_transforms(steps))

    def _transforms(self) -> Transforms:
        if self.transforms is None:
            return ["time"] if _native.needs_time(self.n_channels_) else []
        return self.transforms

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The columns' words. ``input_features`` may name the channels."""
        check_is_fitted(self)
        names = self.channel_names_ or [f"x{number + 1}" for number in range(self.n_channels_)]
        if input_features is not None and len(input_features) == self.n_channels_:
            names = [str(name) for name in input_features]
        names = native_transforms(self._transforms()).names_after(names)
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
        return self._new_data(X).in_path_order(y, X) if self._is_labelled(X) else y


class SignatureClassifier(ClassifierMixin, _ModelEstimator):
    """The command line's model of classes. The parameters are those of ``roughfit.Model.fit``."""

    def fit(self, X: Any, y: ArrayLike) -> "SignatureClassifier":
        """Fits, and leaves a ``roughfit.Model`` in ``model_``."""
        data = self._training_data(X, y)
        labels = column_or_1d(data.in_path_order(y, X))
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
        data = self._training_data(X, y)
        self._fit(data, targets_of(column_or_1d(data.in_path_order(y, X)), "regression"))
        return self

    def predict(self, X: Any) -> Array:
        """A number for each series."""
        return self._outputs(X)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R^2."""
        return float(super().score(X, self._matched(X, y), sample_weight))
