"""Reading paths from files, frames and arrays."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._arrays import Array, Paths, floats, listed_paths, optional_whole, split
from ._frames import columns_of, is_frame
from ._notes import warn

File: TypeAlias = str | PathLike[str]


class _Fields(NamedTuple):
    #: A (points, channels) array for each path. A missing value has taken the one before it, and
    #: is NaN if there is none.
    paths: list[Array]
    ids: list[str]
    channels: list[str]
    #: An array for each path, if the data have times. Dates are in days since 1970.
    times: list[Array] | None
    #: Text for classes and floats for numbers, if the data have targets.
    targets: Array | None


#: What a Dataset knows of each field.
_FACT_OF_FIELD = {"paths": "_missing", "channels": "_is_named", "targets": "_task"}


class Dataset(_Fields):
    """Paths with their ids, channels' names, times and targets.

    Pass it whole to a signature, a kernel or a model, which then use its times and its gaps.
    """

    #: How it was read, as keywords of ``read``. None if it was made in another way.
    dialect: dict[str, Any] | None = None

    # What the fields cannot tell. A Dataset that users build has these defaults.
    _is_named = True
    _is_dated = False
    _columns: "_native.Columns | None" = None
    _task: str | None = None
    #: The positions of the missing values, among all values.
    _missing = np.empty(0, np.uintp)

    @classmethod
    def _of(cls, reading: _native.Reading) -> "Dataset":
        series = reading.series
        ids = series.ids
        missing = series.missing()
        arrays = series.take_arrays()
        offsets = arrays.paths.offsets.tolist()
        dataset = cls(
            paths=split(arrays.paths.values, offsets),
            ids=ids,
            channels=series.channels,
            times=None if arrays.times is None else split(arrays.times, offsets),
            targets=_array_of(reading.targets),
        )
        dataset.dialect = _keywords(reading.dialect)
        dataset._is_named = series.is_named
        dataset._is_dated = series.is_dated
        dataset._columns = series.columns
        dataset._task = reading.targets.declared_task if reading.targets else None
        dataset._missing = missing
        return dataset

    def _replace(self, **fields: Any) -> "Dataset":
        """A copy with other fields. It keeps what is known of those that stay."""
        changed = Dataset(**(self._asdict() | fields))
        outdated = {_FACT_OF_FIELD.get(field) for field in fields}
        vars(changed).update(
            {name: fact for name, fact in vars(self).items() if name not in outdated}
        )
        return changed

    def _series(self) -> _native.Series:
        """Made from the fields at each use, since users may change the arrays."""
        paths = Paths.of(list(self.paths), np.float64)
        values = paths.values.reshape(-1)
        gaps = self._missing[(paths.channels <= self._missing) & (self._missing < values.size)]
        # A value that users have filled in themselves is no longer missing.
        values[gaps[values[gaps] == values[gaps - paths.channels]]] = np.nan
        return _native.Series(
            paths,
            ids=[str(own) for own in self.ids] if len(self.ids) == len(self.paths) else None,
            channels=list(self.channels) if self._is_named else None,
            times=None if self.times is None else np.concatenate(self.times, dtype=np.float64),
            is_dated=self._is_dated,
            columns=self._columns,
        )


def _array_of(targets: _native.Targets | None) -> Array | None:
    if targets is None:
        return None
    values = targets.values
    return np.array(targets.texts) if values is None else values


def _keywords(dialect: "_native.Dialect") -> dict[str, Any]:
    return {name: value for name, value in dialect.items() if value is not None}


def _column(name: str | int | None) -> str | None:
    return None if name is None else str(name)


def _options(
    *,
    id: str | int | None = None,
    time: str | int | None = None,
    target: str | int | None = None,
    channels: Sequence[str | int] | None = None,
    header: bool | None = None,
    layout: str | None = None,
    separator: str | None = None,
    skip: int | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    axes: str | None = None,
) -> _native.Options:
    if isinstance(channels, str):
        channels = channels.split(",")
    return _native.Options(
        id=_column(id),
        time=_column(time),
        target=_column(target),
        channels=None if channels is None else [str(name) for name in channels],
        header=header,
        layout=layout,
        separator=separator,
        skip=optional_whole(skip, "skip"),
        dates=dates,
        decimal=decimal,
        axes=axes,
    )


def reading_of(data: Any, options: _native.Options, targets: File | None = None) -> _native.Reading:
    """Reads a frame, an array or a list of either, and warns of the notes."""
    items = listed_paths(data)
    if is_frame(data):
        reading = options.read_frame(columns_of(data), targets)
    elif items and all(map(is_frame, items)):
        reading = options.read_frames([columns_of(frame) for frame in items], targets)
    elif items:
        reading = options.read_arrays([floats(path, np.float64) for path in items], targets)
    else:
        reading = options.read_arrays([floats(data, np.float64)], targets)
    warn(reading.notes)
    return reading


def read(
    file: File | Any,
    *,
    targets: File | None = None,
    id: str | int | None = None,
    time: str | int | None = None,
    target: str | int | None = None,
    channels: Sequence[str | int] | None = None,
    header: bool | None = None,
    layout: str | None = None,
    separator: str | None = None,
    skip: int | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    axes: str | None = None,
) -> Dataset:
    """Reads CSV, .ts, .npy or Parquet as the command line does, with its options as keywords.

    A pandas frame is read as its file would be, and an array as a .npy file. A list of either
    has a path for each item. ``targets`` names a second file.

    A column is given by its name or its position from 1; "none" says that no column has that role.
    Where the data could mean two things, an OptionError names the keyword that decides.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"patient": ["a", "b", "a"], "hour": [2, 0, 1], "pulse": [64, 72, 60]})
    >>> data = read(frame.sort_values("hour"), id="patient", time="hour")
    >>> data.ids, data.paths[1].tolist(), data.times[1].tolist()
    (['b', 'a'], [[60.0], [64.0]], [1.0, 2.0])
    """
    options = _options(
        id=id,
        time=time,
        target=target,
        channels=channels,
        header=header,
        layout=layout,
        separator=separator,
        skip=skip,
        dates=dates,
        decimal=decimal,
        axes=axes,
    )
    if not isinstance(file, str | PathLike):
        return Dataset._of(reading_of(file, options, targets))
    reading = options.read_file(file, targets)
    warn(f"{file}: {note}" for note in reading.notes)
    return Dataset._of(reading)


def sniff(file: File | Any, **options: Any) -> dict[str, Any]:
    """How ``read`` would read a file or a frame, as keywords that may be changed and given to it.

    >>> import pandas as pd
    >>> sniff(pd.DataFrame({"Year": [1970, 1971], "CO2": [325.7, 326.3]}))["time"]
    'Year'
    """
    if isinstance(file, str | PathLike):
        return _keywords(_options(**options).sniff(file))
    if is_frame(file):
        return _keywords(_options(**options).sniff_frame(columns_of(file)))
    return _keywords(reading_of(file, _options(**options)).dialect)
