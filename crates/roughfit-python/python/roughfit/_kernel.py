"""Signature kernels, and the discrepancy between two samples of paths."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, Paths, PathsLike, PerPath, Transforms, steps, whole


def _kernel(
    tol: float,
    *,
    bandwidth: float | None = None,
    transforms: Transforms = (),
    normalize: bool = False,
    depth: int | None = None,
) -> _native.Kernel:
    return _native.Kernel(
        tol,
        bandwidth,
        steps(transforms),
        normalize,
        None if depth is None else whole(depth, "depth"),
    )


def _wide(paths: PathsLike) -> Paths:
    return Paths.of(paths, dtype=np.float64)


def signature_gram(
    x: PathsLike, y: PathsLike | None = None, tol: float = 1e-6, **options: Any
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
    first, second = _wide(x), None if y is None else _wide(y)
    return (
        _kernel(tol, **options).gram(first, second).reshape(first.batch + (second or first).batch)
    )


def signature_kernel(x: PathsLike, y: PathsLike, tol: float = 1e-6, **options: Any) -> Array:
    """The kernel of each path of ``x`` with the path of ``y`` in the same place."""
    first = _wide(x)
    return _kernel(tol, **options).pairs(first, _wide(y)).reshape(first.batch)


def mmd(x: PathsLike, y: PathsLike, tol: float = 1e-6, **options: Any) -> float:
    """The unbiased estimate of the squared maximum mean discrepancy. It can be negative."""
    return _kernel(tol, **options).mmd(_wide(x), _wide(y))


def mmd_with_gradient(
    x: PathsLike, y: PathsLike, tol: float = 1e-6, **options: Any
) -> tuple[float, PerPath, PerPath]:
    """``mmd``, with its gradients in the shapes of ``x`` and ``y``."""
    first, second = _wide(x), _wide(y)
    value, of_x, of_y = _kernel(tol, **options).mmd_with_gradient(first, second)
    return value, first.like(of_x).unpack(), second.like(of_y).unpack()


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
    counts = {"permutations": permutations, "seed": seed, "depth": depth}
    options: dict[str, Any] = {
        name: None if count is None else whole(count, name) for name, count in counts.items()
    }
    options |= {
        "tolerance": tol,
        "scale": scale,
        "transforms": None if transforms is None else steps(transforms),
        "bandwidth": bandwidth,
        "normalize": normalize,
    }
    return _native.two_sample_test(_wide(x), _wide(y), options)
