"""Words, and the algebra of signatures that are already computed.

Arrays do not know what they hold, so these take the channels, the depth and, for log
signatures, the basis.
"""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, floats, numbers, whole
from ._signature import plan_for


def _apply(
    shape: tuple[int, int],
    forms: tuple[str | None, str | None],
    *operands: ArrayLike,
    invert: bool = False,
) -> Array:
    arrays = np.broadcast_arrays(*[np.atleast_1d(floats(operand)) for operand in operands])
    first, *rest = [floats(array.reshape(-1, array.shape[-1]), np.float64) for array in arrays]
    width = plan_for(*shape, forms[1]).width
    values = _native.algebra(shape, forms, first, rest[0] if rest else None, invert)
    return values.reshape(*arrays[0].shape[:-1], width).astype(np.result_type(*arrays), copy=False)


def join(
    first: ArrayLike, second: ArrayLike, channels: int, depth: int, basis: str | None = None
) -> Array:
    """The signature, or log signature, of one path followed by another (Chen's identity).

    >>> join([1, 0.5], [2, 2], channels=1, depth=2).tolist()
    [3.0, 4.5]
    """
    return _apply((channels, depth), (basis, basis), first, second)


def inverse(values: ArrayLike, channels: int, depth: int) -> Array:
    """The signature of the path run backwards."""
    return _apply((channels, depth), (None, None), values, invert=True)


def convert(
    values: ArrayLike, channels: int, depth: int, source: str | None, target: str | None
) -> Array:
    """Converts between bases of log signatures, where None stands for the signature itself.

    >>> convert([1, 2, 1], 2, 2, "words", None).tolist()
    [1.0, 2.0, 0.5, 2.0, 0.0, 2.0]
    """
    return _apply((channels, depth), (source, target), values)


def words(channels: int, depth: int) -> list[tuple[int, ...]]:
    """The word of each coefficient of a signature, with channels counted from 0."""
    return [tuple(word) for word in plan_for(channels, depth, None).columns()]


def lyndon_words(channels: int, depth: int) -> list[tuple[int, ...]]:
    """The word of each coordinate of a log signature in the "words" or "brackets" basis."""
    return [tuple(word) for word in plan_for(channels, depth, "words").columns()]


def weighted_words(weights: ArrayLike, limit: float) -> list[tuple[int, ...]]:
    """The words whose channels' weights sum to at most ``limit``, for ``signature_words``."""
    return [tuple(word) for word in _native.weighted_words(numbers(weights), limit)]


def brownian_signature(
    drift: ArrayLike, covariance: ArrayLike, horizon: float, depth: int, *, time: bool = False
) -> Array:
    """The expected signature of Brownian motion, ``exp(horizon * (drift + covariance / 2))``.

    With ``time``, time is a first channel.
    """
    return np.array(
        _native.brownian_signature(
            numbers(drift), numbers(covariance), horizon, whole(depth, "depth"), time
        )
    )
