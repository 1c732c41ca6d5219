"""From whatever users pass as data to series, and to paths that are ready for a signature."""

from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import (
    Array,
    Paths,
    PathsLike,
    PerPath,
    Transforms,
    floats,
    listed_paths,
    narrowed,
    native_transforms,
)
from ._files import Dataset, reading_of
from ._frames import by_ids, is_frame
from ._notes import warn

WHOLE = _native.Windows.whole()
AS_PATHS = _native.Options().usually_long().for_paths()


class Data(NamedTuple):
    """Series, with what else their source told."""

    series: _native.Series
    targets: _native.Targets | None
    #: The columns that gave the paths' ids and their times, if any did.
    id: str | None = None
    time: str | None = None
    #: Whether the source was one path, and not a collection that holds one.
    is_one_path: bool = False

    @classmethod
    def of(cls, data: PathsLike, options: _native.Options = AS_PATHS) -> "Data":
        """A Dataset as it is, and anything else by the rules of ``read``."""
        if isinstance(data, Dataset):
            targets = None if data.targets is None else targets_of(data.targets, data._task)
            return cls(data._series(), targets, id=_picked((data.dialect or {}).get("id")))
        if isinstance(data, np.ndarray) and data.ndim == 3 and len(data) == 0:
            empty = Paths.of(data, np.float64)
            series = _native.Series(
                empty, ids=None, channels=None, times=None, is_dated=False, columns=None
            )
            return cls(series, None)
        reading = _read_unasked(data, options)
        dialect = reading.dialect
        id = _picked(dialect["id"])
        is_one_path = getattr(data, "ndim", 0) == 2
        if is_frame(data):
            is_one_path = id is None and dialect["layout"] == "long"
        return cls(reading.series, reading.targets, id, _picked(dialect["time"]), is_one_path)

    def in_path_order(self, targets: Any, source: Any) -> Any:
        """Targets in a pandas Series, matched by its index if the ``source`` gave the paths ids."""
        if not hasattr(targets, "iloc"):
            return targets
        if targets.ndim == 2 and targets.shape[1] == 1:
            targets = targets.iloc[:, 0]
        return targets if self.id is None else by_ids(targets, self.series.ids, self.id, source)


def _picked(column: str | None) -> str | None:
    return None if column == "none" else column


def _read_unasked(data: Any, options: _native.Options) -> _native.Reading:
    if isinstance(data, np.ndarray) and data.ndim > 3:
        data = data.reshape(-1, *data.shape[-2:])
    try:
        return reading_of(data, options)
    except _native.OptionError as error:
        if not is_labelled(data):
            raise
        raise _native.OptionError(f"{error} (in roughfit.read; pass on its result)") from None


def is_labelled(data: Any) -> bool:
    """Whether it is a Dataset, a frame or a list of frames."""
    if isinstance(data, Dataset) or is_frame(data):
        return True
    items = listed_paths(data)
    return items is not None and all(map(is_frame, items))


def targets_of(targets: Any, task: str | None) -> _native.Targets:
    """Text, truth values and a pandas categorical can only be classes, unless a task is given."""
    values = np.asanyarray(targets)
    if values.ndim != 1:
        raise ValueError(f"the targets need shape (paths,), not {values.shape}")
    is_categorical = getattr(getattr(targets, "dtype", None), "name", None) == "category"
    if task is not None:
        task = _native.task_named(task)
    elif is_categorical or values.dtype.kind == "b":
        task = "classification"
    is_text = values.dtype.kind in "USb"
    if values.dtype == object:
        is_text = any(isinstance(value, str | bool | np.bool_) for value in values)
    if not is_text or task == "regression":
        native = _native.Targets.of_values(floats(values.astype(np.float64)))
    else:
        native = _native.Targets.of_texts(_texts(values))
    return native if task is None else native.declared(task)


def _texts(values: Array) -> list[str]:
    if values.dtype == object:
        for index, value in enumerate(values):
            if not isinstance(value, str | bool | np.bool_):
                raise ValueError(f"target {index} is {value!r}, but others are text")
    return list(values.astype(str).tolist())


class Prepared(NamedTuple):
    """Paths with no value missing, and the transforms that are still to be applied."""

    paths: Paths
    #: Where the data have times, these hold them.
    transforms: _native.Transforms
    #: The precision of results.
    dtype: np.dtype[Any]
    #: The shape of the array that the paths came in, if NaN padded them.
    padded: tuple[int, ...] | None = None

    @classmethod
    def of(
        cls, data: PathsLike, transforms: Transforms = (), windows: _native.Windows = WHOLE
    ) -> "Prepared":
        steps = native_transforms(transforms)
        if type(data) is np.ndarray and _native.is_ready(data):
            return cls(Paths(data), steps, data.dtype)
        prepared = cls._of_labelled(data, steps) if is_labelled(data) else cls._of_bare(data, steps)
        if steps:
            windows.check_causal(prepared.paths, prepared.transforms)
        return prepared

    @classmethod
    def of_series(cls, series: _native.Series, steps: _native.Transforms) -> "Prepared":
        paths = Paths.of_batch(series.filled(steps))
        return cls(paths, series.with_own_clock(steps), paths.values.dtype)

    @classmethod
    def _of_labelled(cls, data: Any, steps: _native.Transforms) -> "Prepared":
        if isinstance(data, Dataset) and not steps.has_time():
            # With no clock to read and nothing to fill, the series need not be made.
            paths = Paths.of(list(data.paths), np.float64)
            if not (data._missing.size or np.isnan(paths.values).any()):
                return cls(paths, steps, paths.values.dtype)
        found = Data.of(data)
        prepared = cls.of_series(found.series, steps)
        if isinstance(data, Dataset):
            return prepared
        first = data if is_frame(data) else next(iter(data))
        if found.time in getattr(first, "columns", ()) and not steps.has_time():
            warn([f'the column `{found.time}` is the time, and only "time" makes that a channel'])
        dtypes = [first.dtype] if first.ndim == 1 else first.dtypes
        if all(dtype == np.float32 for dtype in dtypes):
            prepared = prepared._replace(dtype=np.dtype(np.float32))
        if found.is_one_path:
            prepared = prepared.as_one_path()
        return prepared

    @classmethod
    def _of_bare(cls, data: Any, steps: _native.Transforms) -> "Prepared":
        """Bare arrays may be padded, but any other NaN in them is refused."""
        paths = Paths.of(data)
        dtype = paths.values.dtype
        if not _native.may_be_padded(paths.values):
            return cls(paths, steps, dtype)
        reading = AS_PATHS.read_arrays([floats(paths.values, np.float64)], None)
        if not reading.series.missing().size:
            warn(reading.notes)
        return cls(Paths.of_batch(reading.series.as_given()), steps, dtype, paths.values.shape)

    def as_one_path(self) -> "Prepared":
        """The only path, without an axis that counts it."""
        return self._replace(paths=Paths(self.paths.values))

    def transformed(self) -> Paths:
        """In float64 if there are transforms, since time stamps and sums need it."""
        if not self.transforms:
            return self.paths
        return self.paths.alike(self.transforms.apply(self.paths.widened()))

    def gradient(self, at_transformed: Paths) -> PerPath:
        """A gradient at the transformed paths, as one at the data, in their form."""
        flat = at_transformed.values
        if self.transforms:
            flat = self.transforms.vjp(self.paths.widened(), at_transformed).values
        gradient = self.paths.with_values(narrowed(flat, self.dtype)).unpack()
        if self.padded is None:
            return gradient
        padded = np.zeros(self.padded, self.dtype)
        for rows, own in zip(padded, gradient, strict=True):
            rows[: len(own)] = own
        return padded
