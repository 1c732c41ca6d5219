"""Models of real series, interchangeable with the command line's."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, PathsLike, Transforms, native_transforms, optional_whole, whole
from ._data import Data, is_labelled, targets_of
from ._files import File
from ._notes import warn


class Model:
    """A fitted model with all of its preprocessing.

    >>> paths = [[[0], [1], [2]], [[1], [3], [4]], [[2], [1], [0]], [[5], [3], [2]]]
    >>> Model.fit(paths, ["up", "up", "down", "down"]).predict(paths[:1]).tolist()
    ['up']
    """

    def __init__(self, fitted: _native.Model) -> None:
        self._fitted = fitted

    @classmethod
    def fit(
        cls,
        data: PathsLike,
        targets: ArrayLike | None = None,
        *,
        model: str | None = None,
        depth: int | None = None,
        transforms: Transforms | None = None,
        least_squares: bool = False,
        bandwidth: float | None = None,
        task: str | None = None,
        axes: str | None = None,
    ) -> "Model":
        """Fits a class or a number for each path. A Dataset or a frame may bring its own targets.

        Text, truth values and categoricals are classes. Up to 20 distinct whole numbers need a
        ``task``: "classification" or "regression". Classes are predicted as text. Targets in a
        pandas Series that is indexed by the paths' ids are matched by those. ``axes`` names an
        array's, such as "path,channel,point".

        ``model`` is "auto" (pooled sliding log signatures and dyadic signatures, with ridge),
        "signature", "log-signature" or "kernel"; by default, the first that takes the options
        given. The last three take ``transforms``: by default time, and a base point too for the
        kernel. Signatures take ``depth`` (by default 4) and ``least_squares``, and the kernel
        takes an RBF ``bandwidth``.
        """
        if axes is None and getattr(data, "ndim", 0) == 2 and not is_labelled(data):
            raise ValueError("the paths need shape (paths, points, channels); try X[:, :, None]")
        options = _native.Options(axes=axes).for_fit(has_own_targets=targets is not None)
        found = Data.of(data, options)
        if targets is not None:
            wanted = targets_of(found.in_path_order(targets, data), task)
        elif found.targets is not None:
            wanted = found.targets if task is None else found.targets.declared(task)
        else:
            raise _native.OptionError("there are no targets; give them with targets=")
        return cls._of_series(
            found.series,
            wanted,
            model=model,
            depth=depth,
            transforms=transforms,
            least_squares=least_squares,
            bandwidth=bandwidth,
        )

    @classmethod
    def _of_series(
        cls,
        series: _native.Series,
        targets: _native.Targets,
        *,
        model: str | None,
        depth: int | None,
        transforms: Transforms | None,
        least_squares: bool,
        bandwidth: float | None,
    ) -> "Model":
        fitted = _native.Model.fit(
            series,
            targets,
            model=model,
            depth=optional_whole(depth, "depth"),
            transforms=None if transforms is None else native_transforms(transforms),
            least_squares=least_squares,
            bandwidth=bandwidth,
        )
        warn(fitted.notes)
        return cls(fitted)

    @classmethod
    def fit_forecast(
        cls,
        data: PathsLike,
        horizon: int,
        channel: str | None = None,
        window: int | None = None,
    ) -> tuple["Model", dict[str, float]]:
        """Fits a forecast of one channel of one (points, channels) series, ``horizon`` ahead.

        Also returns the last fifth's "mse", beside the naive forecast's "naive_mse".
        """
        options = _native.Options(layout="long").for_forecast()
        fitted = _native.Model.fit_forecast(
            Data.of(data, options).series,
            horizon=whole(horizon, "horizon"),
            channel=channel,
            window=optional_whole(window, "window"),
        )
        warn(fitted.model.notes)
        return cls(fitted.model), {"mse": fitted.mse, "naive_mse": fitted.naive_mse}

    @classmethod
    def load(cls, file: File) -> "Model":
        """Reads a model file."""
        return cls(_native.Model.load(file))

    def save(self, file: File) -> None:
        """Writes a model file, whole or not at all."""
        self._fitted.save(file)

    @property
    def channels(self) -> list[str]:
        """The channels that it needs."""
        return self._fitted.channels

    @property
    def classes(self) -> list[str]:
        """The classes that it tells apart; none if it predicts a number."""
        return self._fitted.classes

    @property
    def training(self) -> dict[str, Any]:
        """What was chosen and found when it was fitted."""
        return dict(self._fitted.training)

    def outputs(self, data: PathsLike, *, axes: str | None = None) -> Array:
        """The numbers behind ``predict``: for classes, their scores, as (paths, classes)."""
        return self._predict(self._series(data, axes)).outputs

    def predict(self, data: PathsLike, *, axes: str | None = None) -> Array:
        """A prediction for each path or, for a forecast, from each point after the first window."""
        prediction = self._predict(self._series(data, axes))
        labels = prediction.labels
        return prediction.outputs if labels is None else np.array(labels)

    def _series(self, data: PathsLike, axes: str | None) -> _native.Series:
        return Data.of(
            data, _native.Options(axes=axes).usually_long().for_model(self._fitted)
        ).series

    def _predict(self, series: _native.Series) -> _native.Prediction:
        prediction = self._fitted.predict(series)
        warn(prediction.notes)
        return prediction
