"""From whatever users pass to the contiguous arrays that the native part takes, and back."""

import json
import operator
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native

Array: TypeAlias = NDArray[Any]
PathsLike: TypeAlias = ArrayLike | Sequence[ArrayLike]
#: An array or, for paths given as a list of arrays, a list.
PerPath: TypeAlias = Any
#: Names such as "time" and "lead-lag", or ("scale", factors) and ("stamps", times).
Transforms: TypeAlias = Sequence[str | tuple[str, ArrayLike]]


_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def whole(value: Any, name: str) -> int:
    """A count that the native part can hold."""
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not 0 <= count < 2**64:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, not {count}")
    return count


def _unmasked(values: Any) -> Any:
    """NaN for whatever is masked. NumPy would drop the masks of arrays inside lists."""
    if isinstance(values, list | tuple) and values and not np.isscalar(values[0]):
        return [_unmasked(item) for item in values]
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan, values.data)
    return values


def narrowed(values: Array, dtype: np.dtype[Any]) -> Array:
    """A result in the input's precision, which it must fit."""
    if values.dtype == dtype:
        return values
    if np.abs(values).max(initial=0) > np.finfo(dtype).max:
        raise ValueError(f"the result overflows {dtype}; use float64, or scale the paths down")
    return values.astype(dtype)


def floats(values: Any, dtype: DTypeLike | None = None) -> Array:
    """Aligned, C-ordered floats, copied only if need be. By default float32 stays float32."""
    array = values if type(values) is np.ndarray else np.asarray(_unmasked(values))
    if array.dtype.kind not in "fiubO":
        raise TypeError(f"expected real numbers, not {array.dtype}")
    if dtype is None:
        dtype = np.float32 if array.dtype.kind == "f" and array.itemsize == 4 else np.float64
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def column_names(data: Any) -> list[str] | None:
    """The names of a frame's columns, or those that the frames of a list share."""
    frames = data if isinstance(data, list | tuple) else [data]
    found = {tuple(frame.columns) for frame in frames if hasattr(frame, "columns")}
    if len(found) > 1:
        raise ValueError("the frames must have the same columns in the same order")
    names = list(found.pop()) if found else []
    return names if names and all(isinstance(name, str) for name in names) else None


def check_columns(data: Any, fitted: list[str] | None) -> None:
    """Refuses frames whose columns are not those that were fitted."""
    if fitted and (names := column_names(data)) and names != fitted:
        raise ValueError(f"expected the columns {fitted}, in that order, not {names}")


def numbers(values: ArrayLike) -> list[float]:
    """A flat list."""
    return list(floats(values, np.float64).ravel().tolist())


def steps(transforms: Transforms) -> list[str | tuple[str, list[float]]]:
    """Transforms as the native part takes them."""
    listed = [transforms] if isinstance(transforms, str) else transforms or ()
    return [step if isinstance(step, str) else (step[0], numbers(step[1])) for step in listed]


def to_json(value: Any) -> str:
    """Python's JSON of settings, which may hold NumPy's numbers and infinities."""
    try:
        return json.dumps(value, default=lambda item: item.tolist())
    except AttributeError as error:
        raise TypeError(f"settings must be numbers, text, lists and dicts: {error}") from None


def plain(settings: dict[str, Any]) -> dict[str, Any]:
    """Settings in Python's own types."""
    return dict(json.loads(to_json(settings)))


def _is_ready(paths: Array) -> bool:
    """A quick test for the usual input, where a microsecond counts."""
    flags = paths.flags
    return paths.dtype in _FLOATS and paths.ndim > 1 and flags.c_contiguous and flags.aligned


class Paths(NamedTuple):
    """Values as (..., point, channel), and each path's offset if they came as a list."""

    values: Array
    offsets: NDArray[np.uintp] | None

    @classmethod
    def of(
        cls, paths: PathsLike, transforms: Transforms = (), dtype: DTypeLike | None = None
    ) -> "Paths":
        """Reads an array or a list of arrays, and transforms it."""
        if type(paths) is np.ndarray and dtype is None and _is_ready(paths):
            return cls(paths, None).transformed(transforms)
        items: Any = getattr(paths, "paths", paths)
        paths = items
        if type(items) is list and set(map(type, items)) == {np.ndarray} and items[0].ndim == 2:
            return cls._of_list(items, dtype).transformed(transforms)
        if type(paths) is not np.ndarray or paths.dtype == object:
            items = getattr(paths, "values", paths) if getattr(paths, "ndim", 0) == 1 else paths
            is_list = isinstance(items, list | tuple) or getattr(items, "dtype", None) == np.dtype(
                object
            )
            if is_list and len(items) and np.ndim(items[0]) == 2 and getattr(items, "ndim", 1) == 1:
                column_names(list(items))
                return cls._of_list([floats(path, dtype) for path in items], dtype).transformed(
                    transforms
                )
        values = floats(items, dtype)
        if values.ndim < 2:
            raise ValueError(
                f"paths need shape (..., points, channels), not {values.shape}; "
                + ("for one channel, use x[:, None]" if values.size else "there are none")
            )
        return cls(values, None).transformed(transforms)

    @classmethod
    def _of_list(cls, arrays: list[Array], dtype: DTypeLike | None) -> "Paths":
        try:
            values = np.concatenate(arrays)
        except ValueError:
            channels = arrays[0].shape[1]
            index = [array.shape[1:] == (channels,) for array in arrays].index(False)
            raise ValueError(
                f"path {index} has shape {arrays[index].shape}, not (points, {channels})"
            ) from None
        return cls(floats(values, dtype), offsets_of(list(map(len, arrays))))

    @property
    def channels(self) -> int:
        return int(self.values.shape[-1])

    @property
    def batch(self) -> tuple[int, ...]:
        """The axes that count paths."""
        return self.values.shape[:-2] if self.offsets is None else (len(self.offsets) - 1,)

    def transformed(self, transforms: Transforms, cotangent: "Paths | None" = None) -> "Paths":
        """These paths transformed or, given a cotangent of that shape, its gradient."""
        if not transforms:
            return cotangent or self
        values, points, channels = _native.transform(self, steps(transforms), cotangent)
        if self.offsets is None:
            return Paths(values.reshape(*self.batch, max(points, default=1), channels), None)
        return Paths(values.reshape(-1, channels), offsets_of(points))

    def widened(self) -> "Paths":
        return Paths(self.values.astype(np.float64, copy=False), self.offsets)

    def like(self, flat: Array) -> "Paths":
        """Other values for the same points."""
        return Paths(flat.reshape(self.values.shape), self.offsets)

    def unpack(self) -> PerPath:
        """The form in which the paths came."""
        return self.values if self.offsets is None else split(self.values, self.offsets.tolist())


def offsets_of(points: list[int]) -> NDArray[np.uintp]:
    return np.fromiter(accumulate(points, initial=0), np.uintp, len(points) + 1)


def split(rows: Array, offsets: list[int]) -> list[Array]:
    return [rows[start:end] for start, end in pairwise(offsets)]
