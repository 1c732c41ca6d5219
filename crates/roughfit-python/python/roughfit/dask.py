"""Experiments, fits and expectations on a Dask cluster.

Each task returns sums, or the state of a streaming fit, and those merge in a fixed order. Tasks
are pure, so Dask redoes those of a lost worker, and the result is the one-process result to
rounding.
"""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from dask.delayed import delayed

from . import _native, _pricing
from ._arrays import Transforms, native_transforms, whole
from ._data import Data, Prepared, is_labelled
from ._experiment import Experiment, Outcome, native, reported
from ._regression import LeastSquares, StreamingLeastSquares
from ._sde import Sde
from ._signature import plan_for, rows_of

__all__ = ["expect", "fit", "run"]

#: In seconds of one core: the most work of a partition, and the least that is worth sending away.
_MOST_WORK = 4.0
_LEAST_WORK = 0.2


def _compute(parts: list[Any], merge: Callable[[Any, Any], Any], client: Any) -> Any:
    if not parts:
        raise ValueError("there are no partitions")
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [delayed(merge)(*pair) for pair in pairs] + parts[len(parts) // 2 * 2 :]
    return parts[0].compute(scheduler=client)


def _run_range(experiment: Experiment, first: int, end: int) -> _native.Partial:
    return native(experiment).run_range(first, end)


def _merge_ranges(first: _native.Partial, second: _native.Partial) -> _native.Partial:
    return first.merge(second)


def run(experiment: Experiment, client: Any = None, *, partitions: int = 32) -> Outcome:
    """Runs an experiment once, in ranges of paths, on ``client`` or Dask's current scheduler."""
    paths = whole(experiment.simulation["paths"], "paths")
    count = min(whole(partitions, "partitions"), paths)
    parts = [
        delayed(_run_range)(experiment, k * paths // count, (k + 1) * paths // count)
        for k in range(count)
    ]
    merged = _compute(parts, _merge_ranges, client)
    whole_run = native(experiment)
    return reported(whole_run, [whole_run.finish(merged)])[0]


def _fold(paths: Any, targets: Any, depth: int, transforms: Transforms) -> StreamingLeastSquares:
    if len(paths) == 0 and len(targets) == 0:
        return StreamingLeastSquares()
    prepared = Prepared.of(paths, transforms)._replace(dtype=np.dtype(np.float64))
    rows = rows_of(prepared._replace(paths=prepared.paths.widened()), depth, None)
    state = StreamingLeastSquares().push(rows, targets)
    if is_labelled(paths):
        # With these, partitions whose channels differ do not merge.
        names = native_transforms(transforms).names_after(Data.of(paths).series.channels)
        state._columns = plan_for(len(names), depth, None).names(names)
    return state


def fit(
    paths: Iterable[Any],
    targets: Iterable[Any],
    depth: int,
    client: Any = None,
    *,
    transforms: Transforms = (),
) -> LeastSquares:
    """Least squares of the targets on the paths' signatures.

    Takes Dask arrays of shapes (paths, points, channels) and (paths, ...), or two lists of
    matching partitions: arrays, lists of paths, delayed objects or futures.
    """
    own: list[Any] = [paths, targets]
    if hasattr(paths, "chunks"):
        import dask.array as da

        rows = own[0].chunks[0]
        arrays = [da.asanyarray(array) for array in own]
        own = [array.rechunk((rows, *array.shape[1:])).to_delayed().ravel() for array in arrays]
    parts = [delayed(_fold)(*part, depth, transforms) for part in zip(*own, strict=True)]
    state: StreamingLeastSquares = _compute(parts, StreamingLeastSquares.merge, client)
    return state.solve()


def _run_tasks(experiment: dict[str, Any], tasks: list[Any]) -> list[Any]:
    return _native.Estimation(experiment).run(tasks)


def expect(
    sde: Sde,
    formula: str | Iterable[str],
    horizon: float,
    tol: float | None = None,
    client: Any = None,
    *,
    wrt: str | Iterable[str] | None = None,
    seed: int = 0,
    budget: float | None = None,
    progress: _pricing.Progress = None,
    partitions: int = 32,
) -> _pricing.Expectation:
    """``sde.expect``, with the same bits, on ``client`` or Dask's current scheduler.

    Each round of paths is cut into at most so many ``partitions``. Small rounds run here.
    """
    if whole(partitions, "partitions") == 0:
        raise ValueError("partitions must be at least 1")
    experiment = _pricing.expect_tables(sde, formula, horizon, tol, wrt, seed, budget)

    def advance(estimation: _native.Estimation) -> bool:
        tasks = estimation.tasks(_MOST_WORK * partitions)
        count = min(partitions, len(tasks), int(estimation.work(tasks) / _LEAST_WORK))
        if count < 2:
            estimation.absorb(estimation.run(tasks))
        else:
            shares = [
                tasks[k * len(tasks) // count : (k + 1) * len(tasks) // count] for k in range(count)
            ]
            # Wrapped in a call, the plain lists and dicts are not searched for tasks of Dask's own.
            parts = [delayed(partial(_run_tasks, experiment, share))() for share in shares]
            estimation.absorb(_compute(parts, operator.add, client))
        return bool(tasks)

    return _pricing.estimate(experiment, isinstance(formula, str), progress, advance)
