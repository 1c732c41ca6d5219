"""Reading paths from files."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np

from . import _native
from ._arrays import Array, offsets_of, split


class Dataset(NamedTuple):
    """The paths of a file."""

    #: A (points, channels) array for each path.
    paths: list[Array]
    ids: list[str]
    channels: list[str]
    #: An array for each path, if the file has times. Dates are in days since 1970.
    times: list[Array] | None
    #: Text for classes and floats for numbers, if the file has targets.
    targets: Array | None


def read(
    file: str | PathLike[str],
    *,
    targets: str | PathLike[str] | None = None,
    id: str | None = None,
    time: str | None = None,
    target: str | None = None,
    channels: Sequence[str] | None = None,
    header: bool | None = None,
    layout: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    axes: str | None = None,
) -> Dataset:
    """Reads CSV, .ts, .npy or Parquet as the command line does, with its options as keywords.

    Missing values take the one before them, and a warning counts them.
    """
    names = [id, time, target, layout, dates, decimal, axes]
    found = _native.read(file, targets, None if channels is None else list(channels), header, names)
    ids, own_channels, notes = found["text"]
    for note in notes:
        warnings.warn(f"{file}: {note}", stacklevel=2)
    offsets, (labels, numbers) = (
        offsets_of(found["points"]).tolist(),
        found["targets"] or (None, None),
    )
    return Dataset(
        paths=split(found["values"].reshape(-1, len(own_channels)), offsets),
        ids=ids,
        channels=own_channels,
        times=None if found["times"] is None else split(found["times"], offsets),
        targets=None if labels is None else np.array(numbers or labels),
    )
