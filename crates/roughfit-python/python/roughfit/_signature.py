"""Signatures of paths and of their windows, and their gradients."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    Array,
    Paths,
    PathsLike,
    PerPath,
    Transforms,
    floats,
    narrowed,
    numbers,
    split,
    whole,
)


@lru_cache(maxsize=4, typed=True)
def plan_for(channels: int, depth: int, basis: str | None) -> _native.Plan:
    return _native.Plan(whole(channels, "channels"), whole(depth, "depth"), basis)


def _prepared(paths: PathsLike, transforms: Transforms) -> tuple[Paths, np.dtype[Any]]:
    """The transformed paths, and the results' type. Time stamps and sums need float64 between."""
    plain = Paths.of(paths)
    return plain.widened().transformed(transforms) if transforms else plain, plain.values.dtype


def _rows(plan: _native.Plan, paths: Paths, dtype: np.dtype[Any]) -> Array:
    return narrowed(plan.along(paths, "whole", 0, 0)[0].reshape((*paths.batch, plan.width)), dtype)


def _windows(
    prepared: tuple[Paths, np.dtype[Any]],
    depth: int,
    basis: str | None,
    kind: str,
    size: int = 0,
    step: int = 0,
) -> PerPath:
    paths, dtype = prepared
    plan = plan_for(paths.channels, depth, basis)
    values, offsets = plan.along(paths, kind, size, step)
    values = narrowed(values, dtype)
    if paths.offsets is None:
        return values.reshape(*paths.batch, offsets[:2][-1], plan.width)
    return split(values.reshape(-1, plan.width), offsets)


def _vjp(
    paths: PathsLike, depth: int, cotangent: ArrayLike, basis: str | None, transforms: Transforms
) -> PerPath:
    given = Paths.of(paths)
    plain = given.widened() if transforms else given
    transformed = plain.transformed(transforms)
    plan = plan_for(transformed.channels, depth, basis)
    weights = floats(cotangent, plain.values.dtype)
    if weights.shape != (*plain.batch, plan.width):
        raise ValueError(
            f"the cotangent has shape {weights.shape}, not {(*plain.batch, plan.width)}"
        )
    gradient = plain.transformed(transforms, transformed.like(plan.vjp(transformed, weights)))
    return given.like(narrowed(gradient.values, given.values.dtype)).unpack()


def signature(paths: PathsLike, depth: int, *, transforms: Transforms = ()) -> Array:
    """Maps (..., points, d) to (..., d + d**2 + ... + d**depth).

    Coefficients go by level, then lexicographically, without the leading 1. A list of
    (points, d) arrays may have unequal lengths. float32 stays float32; all else is float64.
    For ``transforms``, see ``transform``.
    """
    batch, dtype = _prepared(paths, transforms)
    return _rows(plan_for(batch.channels, depth, None), batch, dtype)


def log_signature(
    paths: PathsLike, depth: int, basis: str = "words", *, transforms: Transforms = ()
) -> Array:
    """The logarithm of the signature.

    The basis is "words" (the tensor logarithm at the Lyndon words), "brackets" (the
    coefficients of their standard brackets) or "expanded" (the whole tensor).

    >>> log_signature([[0, 0], [1, 0], [1, 2]], 2).tolist()
    [1.0, 2.0, 1.0]
    """
    batch, dtype = _prepared(paths, transforms)
    return _rows(plan_for(batch.channels, depth, basis), batch, dtype)


def signature_words(
    paths: PathsLike, words: Iterable[Iterable[int]], *, transforms: Transforms = ()
) -> Array:
    """The coefficients of some words of channels, counted from 0, at a cost that follows them.

    >>> signature_words([[0, 0], [1, 0], [1, 2]], [(0, 1), (1, 0)]).tolist()
    [2.0, 0.0]
    """
    batch, dtype = _prepared(paths, transforms)
    letters = [[whole(letter, "a letter") for letter in word] for word in words]
    return _rows(_native.Plan.of_words(batch.channels, letters), batch, dtype)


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
    paths: PathsLike, depth: int, *, basis: str | None = None, transforms: Transforms = ()
) -> PerPath:
    """The signature up to each point but the first: (..., points - 1, width).

    A ``basis``, here and in the other windows, gives log signatures. A list of paths gives a list.
    """
    return _windows(_prepared(paths, transforms), depth, basis, "prefixes")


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
    prepared = _prepared(paths, transforms)
    return _windows(prepared, depth, basis, "sliding", whole(window, "window"), whole(step, "step"))


def dyadic_signatures(
    paths: PathsLike,
    depth: int,
    levels: int,
    *,
    basis: str | None = None,
    transforms: Transforms = (),
) -> PerPath:
    """The signature of each path, its halves and so on: (..., 2**levels - 1, width)."""
    return _windows(_prepared(paths, transforms), depth, basis, "dyadic", whole(levels, "levels"))


def interval_signature(
    paths: PathsLike, depth: int, times: ArrayLike, start: float, end: float
) -> Array:
    """The signature between two times, which may fall between the points' ``times``.

    >>> interval_signature([[0], [4]], 2, [0, 1], 0.25, 0.75).tolist()
    [2.0, 2.0]
    """
    batch = Paths.of(paths)
    parts = _native.between(batch.widened(), numbers(times), start, end)
    points = parts.size // max(math.prod(batch.batch) * batch.channels, 1)
    rows = signature(parts.reshape(*batch.batch, max(points, 1), batch.channels), depth)
    return narrowed(rows, batch.values.dtype)


def mean_signature(
    paths: PathsLike, depth: int, *, transforms: Transforms = ()
) -> tuple[Array, Array]:
    """The mean signature of independent paths, and its standard errors."""
    batch = Paths.of(paths, transforms, np.float64)
    mean, errors = plan_for(batch.channels, depth, None).mean(batch)
    return mean, errors


def transform(paths: PathsLike, transforms: Transforms) -> PerPath:
    """Applies transforms in turn.

    They are "time" (a first channel from 0 to 1), "base-point", "lead-lag", "visibility",
    "cumulative-sum", "rectilinear", ("scale", factors) and ("stamps", times).

    >>> transform([[1], [2]], ["lead-lag"]).tolist()
    [[1.0, 1.0], [2.0, 1.0], [2.0, 2.0]]
    """
    return Paths.of(paths, transforms).unpack()
