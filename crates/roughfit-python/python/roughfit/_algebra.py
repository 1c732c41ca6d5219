"""Words, and the algebra of signatures that are already computed.

Arrays do not know what they hold, so these take the channels, the depth and, for log
signatures, the basis.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, floats, narrowed, numbers, whole
from ._signature import plan_for


def _apply(
    operation: Callable[..., Array], plan: _native.Plan, width: int, *operands: ArrayLike
) -> Array:
    """An operation on the plan's rows, whose results have this width, over any batch axes."""
    arrays = [np.atleast_1d(floats(operand)) for operand in operands]
    for array in arrays:
        if array.shape[-1] != plan.width:
            raise ValueError(f"expected {plan.width} coefficients, found {array.shape[-1]}")
    if arrays[0].shape != arrays[-1].shape:
        arrays = list(np.broadcast_arrays(*arrays))
    values = operation(*[floats(array.reshape(-1, plan.width), np.float64) for array in arrays])
    return narrowed(values.reshape(*arrays[0].shape[:-1], width), np.result_type(*arrays))


def join(
    first: ArrayLike, second: ArrayLike, channels: int, depth: int, basis: str | None = None
) -> Array:
    """The signature, or log signature, of one path followed by another (Chen's identity).

    >>> join([1, 0.5], [2, 2], channels=1, depth=2).tolist()
    [3.0, 4.5]
    """
    plan = plan_for(channels, depth, basis)
    return _apply(plan.join, plan, plan.width, first, second)


def inverse(values: ArrayLike, channels: int, depth: int) -> Array:
    """The signature of the path run backwards."""
    plan = plan_for(channels, depth, None)
    return _apply(plan.invert, plan, plan.width, values)


def convert(
    values: ArrayLike, channels: int, depth: int, source: str | None, target: str | None
) -> Array:
    """Converts between bases of log signatures, where None stands for the signature itself.

    >>> convert([1, 2, 1], 2, 2, "words", None).tolist()
    [1.0, 2.0, 0.5, 2.0, 0.0, 2.0]
    """
    plan = plan_for(channels, depth, source)
    other = plan_for(channels, depth, target)
    return _apply(lambda rows: plan.convert(rows, other), plan, other.width, values)


def words(channels: int, depth: int) -> list[tuple[int, ...]]:
    """The word of each coefficient of a signature, with channels counted from 0."""
    return plan_for(channels, depth, None).columns()


def lyndon_words(channels: int, depth: int) -> list[tuple[int, ...]]:
    """The word of each coordinate of a log signature in the "words" or "brackets" basis."""
    return plan_for(channels, depth, "words").columns()


def weighted_words(weights: ArrayLike, limit: float) -> list[tuple[int, ...]]:
    """The words whose channels' weights sum to at most ``limit``, for ``signature_words``."""
    return _native.weighted_words(numbers(weights), limit)


def brownian_signature(
    drift: ArrayLike, covariance: ArrayLike, horizon: float, depth: int, *, time: bool = False
) -> Array:
    """The expected signature of Brownian motion, ``exp(horizon * (drift + covariance / 2))``.

    With ``time``, time is a first channel.
    """
    return _native.brownian_signature(
        drift=numbers(drift),
        covariance=numbers(covariance),
        horizon=horizon,
        depth=whole(depth, "depth"),
        time=time,
    )
