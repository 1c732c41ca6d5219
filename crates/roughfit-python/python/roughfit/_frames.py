"""A pandas frame's columns, by their types. What they mean is decided in the native part."""

import sys
from typing import Any

import numpy as np

from . import _native
from ._arrays import floats

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def is_frame(data: Any) -> bool:
    """Whether it is a DataFrame, or a Series of numbers."""
    # Whoever holds a frame has imported pandas, which this package does not need otherwise.
    pandas = sys.modules.get("pandas")
    if pandas is None:
        return False
    is_series = isinstance(data, pandas.Series) and data.dtype != object
    return is_series or isinstance(data, pandas.DataFrame)


def is_default(index: Any) -> bool:
    """Whether an index is the one that pandas gives when there are no labels."""
    return isinstance(index, sys.modules["pandas"].RangeIndex) and index.name is None


def column_labels(data: Any) -> list[Any] | None:
    """The labels of a frame's columns. None for other data."""
    return list(data.columns) if hasattr(data, "columns") else None


def in_fitted_order(data: Any, fitted: list[Any] | None) -> Any:
    """A frame with the columns that were fitted, in their order. Other data stay as they are."""
    labels = column_labels(data)
    if not fitted or not labels or labels == fitted:
        return data
    absent = set(fitted) - set(labels)
    if not absent:
        return data[fitted]
    # Labels that only count the columns say nothing against those of the other side.
    if any(own == list(range(len(own))) for own in (labels, fitted)):
        return data
    raise ValueError(f"the frame lacks columns that were fitted: {sorted(map(str, absent))}")


def by_ids(targets: Any, ids: list[str], id_name: str, source: Any) -> Any:
    """A Series' value for each id. Its index holds the ids, or is that of the ``source`` frame."""
    index = targets.index
    if is_frame(source) and index.equals(source.index):
        if len(targets) == len(ids):
            return targets
        # Each row has the target of its path.
        if id_name in getattr(source, "columns", ()):
            labels = source[id_name]
        else:
            labels = index.get_level_values(id_name if id_name in index.names else 0).to_series()
        labels = labels.rename(id_name)
    else:
        labels = index.get_level_values(id_name if id_name in index.names else -1).to_series()
    rows = _column(labels.name, labels, is_index=True).rows_of(ids)
    if len(targets) > len(ids):
        counts = targets.groupby(labels.to_numpy()).nunique(dropna=False)
        if counts.max() > 1:
            raise ValueError(f"path `{counts.idxmax()}` has several targets")
    return targets.iloc[rows]


def columns_of(frame: Any) -> list[_native.Column]:
    """The levels of the index, and then the columns."""
    if frame.ndim == 1:
        frame = frame.to_frame()
    columns = []
    if not is_default(frame.index):
        for level, name in enumerate(frame.index.names):
            labels = frame.index.get_level_values(level).to_series()
            columns.append(_column(name, labels, is_index=True))
    for name, column in frame.items():
        columns.append(_column(name, column, is_index=False))
    return columns


def _column(name: Any, column: Any, *, is_index: bool) -> _native.Column:
    levels = name if isinstance(name, tuple) else (name,)
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.name.startswith("period"):
        column = column.dt.to_timestamp()
    elif column.dtype.name.startswith(("date32", "date64")):
        column = column.astype("datetime64[s]")
    try:
        values = _values(column)
    except TypeError as error:
        raise TypeError(f"column {name!r} must hold numbers, dates or text: {error}") from None
    return _native.Column(
        [str(level) for level in levels if level is not None],
        values,
        is_index=is_index,
        is_categorical=column.dtype.name == "category",
        is_local=column.dtype.kind == "M" and _zone(column) is None,
    )


def _zone(column: Any) -> Any:
    return column.dt.tz


def _values(column: Any) -> _native.Values:
    kind = column.dtype.kind
    if kind in "Mm":
        if kind == "M" and _zone(column) is not None:
            column = column.dt.tz_convert(None)
        unit = getattr(column.dt, "unit", "ns")
        ticks = np.ascontiguousarray(column.to_numpy(f"{kind}8[{unit}]")).view(np.int64)
        convert = _native.Values.of_instants if kind == "M" else _native.Values.of_spans
        return convert(ticks, _TICKS_PER_SECOND[unit])
    if kind in "iu" and not column.hasnans:
        integers = column.to_numpy(f"{kind}8")
        if integers.max(initial=0) <= np.iinfo(np.int64).max:
            return _native.Values.of_integers(np.ascontiguousarray(integers, np.int64))
    elif kind in "iuf":
        return _native.Values.of_numbers(floats(column.to_numpy(np.float64, na_value=np.nan)))
    elif kind == "c":
        raise TypeError("it is complex")
    codes, texts = column.factorize()
    return _native.Values.of_texts(codes.astype(np.int64), [str(text) for text in texts])
