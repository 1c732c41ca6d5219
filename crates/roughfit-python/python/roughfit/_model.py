"""Models of real series, interchangeable with the command line's."""

import json
import warnings
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Paths, PathsLike, Transforms, column_names, numbers, steps, whole
from ._files import Dataset


def _series(
    data: PathsLike | Dataset, names: list[str] | None = None
) -> tuple[Paths, list[str], Array | None]:
    """A dataset's or a frame's channels have names of their own; an array's take ``names``."""
    if isinstance(data, Dataset):
        times = None if data.times is None else np.concatenate(data.times, dtype=np.float64)
        return Paths.of(data.paths, dtype=np.float64), data.channels, times
    paths = Paths.of(data, dtype=np.float64)
    usual = [f"x{number + 1}" for number in range(paths.channels)]
    return paths, column_names(data) or names or usual, None


def _warn(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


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
        data: PathsLike | Dataset,
        targets: ArrayLike | None = None,
        *,
        model: str | None = None,
        depth: int | None = None,
        transforms: Transforms | None = None,
        least_squares: bool = False,
        bandwidth: float | None = None,
    ) -> "Model":
        """Fits classes if the targets are text, and numbers otherwise. A Dataset brings its own.

        ``model`` is "auto" (pooled sliding log signatures and dyadic signatures, with ridge),
        "signature", "log-signature" or "kernel"; by default, the first that takes the options
        given. The last three take ``transforms``: by default time, and a base point too for the
        kernel. Signatures take ``depth`` (by default 4) and ``least_squares``, and the kernel
        takes an RBF ``bandwidth``.
        """
        if targets is None and (targets := getattr(data, "targets", None)) is None:
            raise ValueError("there are no targets")
        values = np.asarray(targets)
        if values.ndim != 1:
            raise ValueError(f"the targets need shape (paths,), not {values.shape}")
        is_text = values.dtype.kind in "USb" or any(isinstance(value, str) for value in values)
        if is_text and values.dtype == object:
            for index, value in enumerate(values):
                if not isinstance(value, str):
                    raise ValueError(f"target {index} is {value!r}, but others are text")
        series = _series(data)
        if not series[0].batch:
            raise ValueError("the paths need shape (paths, points, channels); try X[:, :, None]")
        options = (
            model,
            None if depth is None else whole(depth, "depth"),
            None if transforms is None else steps(transforms),
            least_squares,
            bandwidth,
        )
        listed = values.astype(str).tolist() if is_text else numbers(values)
        fitted = cls(_native.Model.fit(series, listed, options))
        _warn(fitted.training["notes"])
        return fitted

    @classmethod
    def fit_forecast(
        cls,
        data: PathsLike | Dataset,
        horizon: int,
        channel: str | None = None,
        window: int | None = None,
    ) -> tuple["Model", dict[str, float]]:
        """Fits a forecast of one channel of one (points, channels) series, ``horizon`` ahead.

        Also returns the last fifth's "mse", beside the naive forecast's "naive_mse".
        """
        series = _series(data)
        if channel is None and len(series[1]) > 1:
            raise ValueError(f"name the channel to forecast: one of {series[1]}")
        points = whole(horizon, "horizon"), None if window is None else whole(window, "window")
        fitted, mse, naive = _native.Model.fit_forecast(series, channel or series[1][0], *points)
        model = cls(fitted)
        _warn(model.training["notes"])
        return model, {"mse": mse, "naive_mse": naive}

    @classmethod
    def load(cls, file: str | PathLike[str]) -> "Model":
        """Reads a model file."""
        return cls(_native.Model.load(file))

    def save(self, file: str | PathLike[str]) -> None:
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
        return dict(json.loads(self._fitted.training))

    def outputs(self, data: PathsLike | Dataset) -> Array:
        """The numbers behind ``predict``: for classes, their scores, as (paths, classes)."""
        values, notes = self._fitted.outputs(_series(data, self.channels))
        _warn(notes)
        return values.reshape(-1, len(self.classes)) if self.classes else values

    def predict(self, data: PathsLike | Dataset) -> Array:
        """A prediction for each path or, for a forecast, from each point after the first window."""
        values = self.outputs(data)
        return np.array(self.classes).take(values.argmax(axis=1)) if self.classes else values
