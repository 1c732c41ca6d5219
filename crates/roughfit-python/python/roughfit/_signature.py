"""Signatures of paths and of their windows, and their gradients."""

from collections.abc import Iterable
from functools import lru_cache

from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    Array,
    PathsLike,
    PerPath,
    Transforms,
    floats,
    narrowed,
    numbers,
    split,
    whole,
)
from ._data import WHOLE, Prepared


@lru_cache(maxsize=4, typed=True)
def plan_for(channels: int, depth: int, basis: str | None) -> _native.Plan:
    return _native.Plan(whole(channels, "channels"), whole(depth, "depth"), basis)


def rows_of(prepared: Prepared, depth: int, basis: str | None) -> Array:
    """The signature, or the log signature, of each whole path."""
    paths = prepared.transformed()
    plan = plan_for(paths.channels, depth, basis)
    return narrowed(plan.along(paths, WHOLE).reshape((*paths.batch, plan.width)), prepared.dtype)


def _over_windows(
    data: PathsLike, depth: int, windows: _native.Windows, basis: str | None, transforms: Transforms
) -> PerPath:
    prepared = Prepared.of(data, transforms, windows)
    paths = prepared.transformed()
    plan = plan_for(paths.channels, depth, basis)
    rows = narrowed(plan.along(paths, windows), prepared.dtype).reshape(-1, plan.width)
    offsets = windows.offsets(paths)
    if paths.offsets is not None:
        return split(rows, offsets)
    return rows.reshape(*paths.batch, offsets[1] if len(offsets) > 1 else 0, plan.width)


def _vjp(
    data: PathsLike, depth: int, cotangent: ArrayLike, basis: str | None, transforms: Transforms
) -> PerPath:
    prepared = Prepared.of(data, transforms)
    paths = prepared.transformed()
    plan = plan_for(paths.channels, depth, basis)
    weights = floats(cotangent, paths.values.dtype)
    shape = (*paths.batch, plan.width)
    if weights.shape != shape:
        raise ValueError(f"the cotangent has shape {weights.shape}, not {shape}")
    return prepared.gradient(paths.with_values(plan.vjp(paths, weights)))


def signature(paths: PathsLike, depth: int, *, transforms: Transforms = ()) -> Array:
    """Maps (..., points, d) to (..., d + d**2 + ... + d**depth).

    Coefficients go by level, then lexicographically, without the leading 1. A list of
    (points, d) arrays may have unequal lengths. float32 stays float32; all else is float64.
    For ``transforms``, see ``transform``.

    A Dataset or a pandas frame gives the numbers that ``roughfit signature`` gives for its file.
    """
    return rows_of(Prepared.of(paths, transforms), depth, None)


def log_signature(
    paths: PathsLike, depth: int, basis: str = "words", *, transforms: Transforms = ()
) -> Array:
    """The logarithm of the signature.

    The basis is "words" (the tensor logarithm at the Lyndon words), "brackets" (the
    coefficients of their standard brackets) or "expanded" (the whole tensor).

    >>> log_signature([[0, 0], [1, 0], [1, 2]], 2).tolist()
    [1.0, 2.0, 1.0]
    """
    return rows_of(Prepared.of(paths, transforms), depth, basis)


def signature_words(
    paths: PathsLike, words: Iterable[Iterable[int]], *, transforms: Transforms = ()
) -> Array:
    """The coefficients of some words of channels, counted from 0, at a cost that follows them.

    >>> signature_words([[0, 0], [1, 0], [1, 2]], [(0, 1), (1, 0)]).tolist()
    [2.0, 0.0]
    """
    prepared = Prepared.of(paths, transforms)
    batch = prepared.transformed()
    letters = [[whole(letter, "a letter") for letter in word] for word in words]
    plan = _native.Plan.of_words(batch.channels, letters)
    return narrowed(plan.along(batch, WHOLE).reshape((*batch.batch, plan.width)), prepared.dtype)


def signature_vjp(
    paths: PathsLike, depth: int, cotangent: ArrayLike, *, transforms: Transforms = ()
) -> PerPath:
    """The gradient of ``sum(cotangent * signature(paths, depth))``, in the shape of ``paths``."""
    return _vjp(paths, depth, cotangent, None, transforms)


def log_signature_vjp(
    paths: PathsLike,
    depth: int,
    cotangent: ArrayLike,
    basis: str = "words",
    *,
    transforms: Transforms = (),
) -> PerPath:
    """As ``signature_vjp``, for ``log_signature``."""
    return _vjp(paths, depth, cotangent, basis, transforms)


def prefix_signatures(
    paths: PathsLike,
    depth: int,
    *,
    decay: float | None = None,
    basis: str | None = None,
    transforms: Transforms = (),
) -> PerPath:
    """The signature up to each point but the first: (..., points - 1, width).

    A ``basis``, here and in the other windows, gives log signatures. A list of paths gives a list.
    With a ``decay`` from 0 to 1, each earlier step is multiplied by ``decay ** age``, so that the
    past fades. Steps are counted after the transforms.

    >>> prefix_signatures([[0.0], [4.0], [5.0]], 1, decay=0.5).tolist()
    [[4.0], [3.0]]
    """
    windows = _native.Windows.prefixes() if decay is None else _native.Windows.fading(decay)
    return _over_windows(paths, depth, windows, basis, transforms)


def sliding_signatures(
    paths: PathsLike,
    depth: int,
    window: int,
    step: int = 1,
    *,
    basis: str | None = None,
    transforms: Transforms = (),
) -> PerPath:
    """The signature of each run of ``window`` points: (..., windows, width).

    The cost does not depend on the window's length. Points are counted after the transforms.
    """
    windows = _native.Windows.sliding(whole(window, "window"), whole(step, "step"))
    return _over_windows(paths, depth, windows, basis, transforms)


def dyadic_signatures(
    paths: PathsLike,
    depth: int,
    levels: int,
    *,
    basis: str | None = None,
    transforms: Transforms = (),
) -> PerPath:
    """The signature of each path, its halves and so on: (..., 2**levels - 1, width)."""
    windows = _native.Windows.dyadic(whole(levels, "levels"))
    return _over_windows(paths, depth, windows, basis, transforms)


def interval_signature(
    paths: PathsLike, depth: int, times: ArrayLike, start: float, end: float
) -> Array:
    """The signature between two times, which may fall between the points' ``times``.

    >>> interval_signature([[0], [4]], 2, [0, 1], 0.25, 0.75).tolist()
    [2.0, 2.0]
    """
    prepared = Prepared.of(paths)
    parts = _native.between(prepared.paths.widened(), numbers(times), start, end)
    return rows_of(prepared._replace(paths=prepared.paths.alike(parts)), depth, None)


def mean_signature(
    paths: PathsLike, depth: int, *, transforms: Transforms = ()
) -> tuple[Array, Array]:
    """The mean signature of independent paths, and its standard errors."""
    batch = Prepared.of(paths, transforms).transformed().widened()
    mean = plan_for(batch.channels, depth, None).mean(batch)
    return mean.values, mean.standard_errors


def transform(paths: PathsLike, transforms: Transforms) -> PerPath:
    """Applies transforms in turn.

    They are "time", "base-point", "lead-lag", "visibility", "cumulative-sum", "rectilinear",
    ("scale", factors) and ("stamps", times). "time" is a first channel: the time since each
    path's first point if the data have times, and otherwise from 0 to 1.

    >>> transform([[1], [2]], ["lead-lag"]).tolist()
    [[1.0, 1.0], [2.0, 1.0], [2.0, 2.0]]
    """
    prepared = Prepared.of(paths, transforms)
    given = prepared.paths.with_values(narrowed(prepared.paths.values, prepared.dtype))
    return given.alike(prepared.transforms.apply(given)).unpack()
