"""From whatever users pass to the contiguous arrays that the native part takes, and back."""

import operator
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native

Array: TypeAlias = NDArray[Any]
#: An array, a list of arrays, a frame, a list of frames or a Dataset.
PathsLike: TypeAlias = ArrayLike | Sequence[Any]
#: An array or, for paths whose lengths may differ, a list.
PerPath: TypeAlias = Any
#: Names such as "time" and "lead-lag", or ("scale", factors) and ("stamps", times).
Transforms: TypeAlias = Sequence[str | tuple[str, ArrayLike]]

NO_TRANSFORMS = _native.Transforms([])


def whole(value: Any, name: str) -> int:
    """A count that the native part can hold."""
    try:
        count = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number, not {value!r}") from None
    if not 0 <= count < 2**64:
        raise ValueError(f"{name} must be from 0 to 2**64 - 1, not {count}")
    return count


def optional_whole(value: Any, name: str) -> int | None:
    return None if value is None else whole(value, name)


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


def numbers(values: ArrayLike) -> list[float]:
    """A flat list."""
    return list(floats(values, np.float64).ravel().tolist())


def native_transforms(transforms: Transforms | None) -> _native.Transforms:
    if not transforms:
        return NO_TRANSFORMS
    steps = []
    for step in [transforms] if isinstance(transforms, str) else transforms:
        if isinstance(step, str):
            steps.append(_native.Transform(step))
        else:
            name, values = step
            steps.append(_native.Transform(name, numbers(values)))
    return _native.Transforms(steps)


def plain(setting: Any) -> Any:
    """A copy of some settings, in Python's own types where they held NumPy's."""
    if isinstance(setting, Mapping):
        return {key: plain(value) for key, value in setting.items()}
    if isinstance(setting, list | tuple):
        return [plain(item) for item in setting]
    if hasattr(setting, "tolist"):
        return setting.tolist()
    if setting is None or isinstance(setting, str | int | float):
        return setting
    raise TypeError(f"settings must be numbers, text, lists and dicts, not {setting!r}")


def listed_paths(data: Any) -> list[Any] | None:
    """The items of a list, a tuple or a column of objects, if they are (points, channels) paths."""
    is_column = getattr(data, "ndim", 0) == 1 and data.dtype == object
    if not (is_column or isinstance(data, list | tuple)):
        return None
    items = list(data)
    return items if items and np.ndim(items[0]) == 2 else None


class Paths(NamedTuple):
    """Paths as the native part takes them."""

    #: As (..., point, channel) or, with offsets, as (point, channel), path after path.
    values: Array
    #: If the lengths may differ, each path's first point, and then the number of points.
    offsets: NDArray[np.uintp] | None = None

    @classmethod
    def of(cls, paths: Any, dtype: DTypeLike | None = None) -> "Paths":
        """Takes an array or a list of arrays, just as they are."""
        if items := listed_paths(paths):
            return cls._of_list(items, dtype)
        values = floats(paths, dtype)
        if values.ndim < 2:
            raise ValueError(
                f"paths need shape (..., points, channels), not {values.shape}; "
                + ("for one channel, use x[:, None]" if values.size else "there are none")
            )
        return cls(values)

    @classmethod
    def of_batch(cls, batch: _native.Batch) -> "Paths":
        return cls(batch.values, batch.offsets)

    @classmethod
    def _of_list(cls, arrays: list[Any], dtype: DTypeLike | None) -> "Paths":
        if set(map(type, arrays)) != {np.ndarray}:
            arrays = [floats(path, dtype) for path in arrays]
        try:
            values = np.concatenate(arrays)
        except ValueError:
            channels = arrays[0].shape[1]
            index = [array.shape[1:] == (channels,) for array in arrays].index(False)
            raise ValueError(
                f"path {index} has shape {arrays[index].shape}, not (points, {channels})"
            ) from None
        offsets = accumulate(map(len, arrays), initial=0)
        return cls(floats(values, dtype), np.fromiter(offsets, np.uintp, len(arrays) + 1))

    @property
    def channels(self) -> int:
        return int(self.values.shape[-1])

    @property
    def batch(self) -> tuple[int, ...]:
        """The axes that count paths."""
        return self.values.shape[:-2] if self.offsets is None else (len(self.offsets) - 1,)

    def alike(self, batch: _native.Batch) -> "Paths":
        """As many other paths, in the form of these."""
        if self.offsets is not None:
            return Paths.of_batch(batch)
        points = int(batch.offsets[1]) if len(batch.offsets) > 1 else 1
        return Paths(batch.values.reshape(*self.batch, points, batch.values.shape[-1]))

    def widened(self) -> "Paths":
        return Paths(self.values.astype(np.float64, copy=False), self.offsets)

    def with_values(self, flat: Array) -> "Paths":
        """Other values for the same points."""
        return Paths(flat.reshape(self.values.shape), self.offsets)

    def unpack(self) -> PerPath:
        """An array, or a list of arrays."""
        return self.values if self.offsets is None else split(self.values, self.offsets.tolist())


def split(rows: Array, offsets: list[int]) -> list[Array]:
    return [rows[start:end] for start, end in pairwise(offsets)]
