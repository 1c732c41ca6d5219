"""Fast path signatures, signature kernels, SDE simulation and regression.

Paths are arrays of shape (..., points, channels), lists of (points, channels) arrays, pandas
frames, or what ``read`` gives.
``roughfit.sklearn``, ``roughfit.torch`` and ``roughfit.dask`` fit those libraries.

>>> import roughfit as rf
>>> rf.signature([[0, 0], [1, 0], [1, 2]], 2).tolist()
[1.0, 2.0, 0.5, 2.0, 0.0, 2.0]
"""

from . import _native
from ._algebra import (
    brownian_signature,
    convert,
    inverse,
    join,
    lyndon_words,
    weighted_words,
    words,
)
from ._arrays import whole
from ._experiment import Experiment, FeatureFit, Outcome
from ._files import Dataset, read, sniff
from ._kernel import mmd, mmd_with_gradient, signature_gram, signature_kernel, two_sample_test
from ._model import Model
from ._native import OptionError
from ._pricing import Bounds, Calibration, Expectation
from ._regression import ElasticNetCV, LeastSquares, RidgeCV, StreamingLeastSquares
from ._sde import Run, Sde
from ._signature import (
    dyadic_signatures,
    interval_signature,
    log_signature,
    log_signature_vjp,
    mean_signature,
    prefix_signatures,
    signature,
    signature_vjp,
    signature_words,
    sliding_signatures,
    transform,
)

__version__ = _native.VERSION

__all__ = [
    "Bounds",
    "Calibration",
    "Dataset",
    "ElasticNetCV",
    "Expectation",
    "Experiment",
    "FeatureFit",
    "LeastSquares",
    "Model",
    "OptionError",
    "Outcome",
    "RidgeCV",
    "Run",
    "Sde",
    "StreamingLeastSquares",
    "brownian_signature",
    "convert",
    "dyadic_signatures",
    "get_threads",
    "interval_signature",
    "inverse",
    "join",
    "log_signature",
    "log_signature_vjp",
    "lyndon_words",
    "mean_signature",
    "mmd",
    "mmd_with_gradient",
    "prefix_signatures",
    "read",
    "set_threads",
    "signature",
    "signature_gram",
    "signature_kernel",
    "signature_vjp",
    "signature_words",
    "sliding_signatures",
    "sniff",
    "transform",
    "two_sample_test",
    "weighted_words",
    "words",
]


def set_threads(count: int | None) -> None:
    """Sets the threads that a call may use, up to 1024. None is the default.

    That is all cores, or what ``OMP_NUM_THREADS`` says, which Dask and joblib set in their workers.
    A call that starts while others run takes its share of them, and keeps that many to its end.
    Results are the same, bit for bit, on any number.
    """
    if count is not None and not 1 <= whole(count, "count") <= 1024:
        raise ValueError(f"the number of threads must be from 1 to 1024, not {count}")
    _native.set_threads(count or 0)


def get_threads() -> int:
    """The number of threads that a call may use."""
    return _native.get_threads()
