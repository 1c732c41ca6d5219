"""Signature kernels, and the discrepancy between two samples of paths."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import (
    Array,
    Paths,
    PathsLike,
    PerPath,
    Transforms,
    native_transforms,
    optional_whole,
)
from ._data import Data, Prepared, is_labelled


def _kernel(
    tol: float, *, bandwidth: float | None = None, normalize: bool = False, depth: int | None = None
) -> _native.Kernel:
    depth = optional_whole(depth, "depth")
    return _native.Kernel(tolerance=tol, bandwidth=bandwidth, normalize=normalize, depth=depth)


def _prepared_pair(x: PathsLike, y: PathsLike, transforms: Transforms) -> list[Prepared]:
    """Both samples in float64, with the channels of ``x`` and with one meaning of time."""
    if not (is_labelled(x) or is_labelled(y)):
        pair = [Prepared.of(x, transforms), Prepared.of(y, transforms)]
        return [own._replace(dtype=np.dtype(np.float64)) for own in pair]
    found = [Data.of(x), Data.of(y)]
    matched = found[0].series.matched_with(found[1].series)
    pair = []
    for data, series in zip(found, matched, strict=True):
        prepared = Prepared.of_series(series, native_transforms(transforms))
        pair.append(prepared.as_one_path() if data.is_one_path else prepared)
    return pair


def _points(prepared: Prepared) -> Paths:
    return prepared.transformed().widened()


def signature_gram(
    x: PathsLike,
    y: PathsLike | None = None,
    tol: float = 1e-6,
    *,
    transforms: Transforms = (),
    **options: Any,
) -> Array:
    """The signature kernel of each path of ``x`` with each of ``y``, or of ``x`` with itself.

    Each value ``k`` is within ``tol * max(1, abs(k))`` of the exact one, in float64. Paths too
    large for that raise a ValueError that suggests a scaling.

    The options, here and in the other kernel functions, are ``bandwidth`` (lifts points by the
    RBF kernel ``exp(-distance**2 / (2 * bandwidth**2))``), ``transforms``, ``normalize``
    (divides by ``sqrt(k(x, x) k(y, y))``) and ``depth`` (truncates the signatures).

    >>> round(float(signature_gram([[[0], [5]]], [[[0], [-5]]])[0, 0]), 5)
    -0.24594
    """
    kernel = _kernel(tol, **options)
    if y is None:
        paths = _points(Prepared.of(x, transforms))
        return kernel.gram(paths).reshape(paths.batch + paths.batch)
    first, second = map(_points, _prepared_pair(x, y, transforms))
    return kernel.cross(first, second).reshape(first.batch + second.batch)


def signature_kernel(
    x: PathsLike, y: PathsLike, tol: float = 1e-6, *, transforms: Transforms = (), **options: Any
) -> Array:
    """The kernel of each path of ``x`` with the path of ``y`` in the same place."""
    first, second = map(_points, _prepared_pair(x, y, transforms))
    return _kernel(tol, **options).pairs(first, second).reshape(first.batch)


def mmd(
    x: PathsLike, y: PathsLike, tol: float = 1e-6, *, transforms: Transforms = (), **options: Any
) -> float:
    """The unbiased estimate of the squared maximum mean discrepancy. It can be negative."""
    first, second = map(_points, _prepared_pair(x, y, transforms))
    return _kernel(tol, **options).mmd(first, second)


def mmd_with_gradient(
    x: PathsLike, y: PathsLike, tol: float = 1e-6, *, transforms: Transforms = (), **options: Any
) -> tuple[float, PerPath, PerPath]:
    """``mmd``, with its gradients in the shapes of ``x`` and ``y``, by the channels of ``x``."""
    given_x, given_y = _prepared_pair(x, y, transforms)
    first = _points(given_x)
    second = _points(given_y)
    found = _kernel(tol, **options).mmd_with_gradient(first, second)
    of_x = given_x.gradient(first.with_values(found.of_x))
    of_y = given_y.gradient(second.with_values(found.of_y))
    return found.mmd, of_x, of_y


def two_sample_test(
    x: PathsLike,
    y: PathsLike,
    tol: float | None = None,
    *,
    permutations: int | None = None,
    seed: int | None = None,
    scale: bool = True,
    bandwidth: float | None = None,
    transforms: Transforms | None = None,
    normalize: bool | None = None,
    depth: int | None = None,
) -> tuple[float, float]:
    """A squared MMD, and the p-value of a permutation test that both samples come from one law.

    This is ``roughfit compare``. It sees differences in level, volatility, roughness, shape and
    the dependence of channels, whatever the units and offsets. The defaults are 999
    ``permutations``, ``seed`` 0 and ``tol`` 1e-5.

    The MMD is that of the normalised kernel, with time and a base point, on paths scaled to size 1.
    Given ``bandwidth``, ``transforms`` or ``depth``, that kernel alone decides. With
    ``scale=False`` the paths and the options count as in ``mmd``, and its value is returned.

    >>> walks = np.random.default_rng(0).normal(size=(60, 50, 1)).cumsum(axis=1)
    >>> two_sample_test(walks[:30], 1.5 * walks[30:])[1]
    0.001
    """
    settings: _native.Comparison = {
        "permutations": optional_whole(permutations, "permutations"),
        "seed": optional_whole(seed, "seed"),
        "tolerance": tol,
        "scale": scale,
        "transforms": None if transforms is None else native_transforms(transforms),
        "bandwidth": bandwidth,
        "normalize": normalize,
        "depth": optional_whole(depth, "depth"),
    }
    test = _native.two_sample_test(Data.of(x).series, Data.of(y).series, settings)
    return test.mmd, test.p_value
