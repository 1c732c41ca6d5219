"""Expectations, calibration and stopping: their results, and their tables for the native part."""

import math
import numbers
import operator
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._arrays import plain, whole
from ._notes import warn

if TYPE_CHECKING:
    from ._sde import Sde

#: Whether to show progress, or what to call with the share done. None shows it on a terminal.
Progress: TypeAlias = bool | Callable[[float], object] | None

#: Shorter runs show no progress unless it is asked for.
_QUIET_SECONDS = 2.0


@dataclass(frozen=True)
class Expectation:
    """The mean of a formula. For a list of them, each number is an array, and this is indexable."""

    value: Any
    #: A 95% bound on the distance from the truth, from sampling and discretisation together
    error: Any
    #: For each name in ``wrt``, the derivative, and a 95% bound on its error
    gradient: dict[str, Any]
    gradient_error: dict[str, Any]
    #: The paths that were simulated, and the steps of the finest grid
    paths: int
    steps: int

    def __getitem__(self, position: int) -> "Expectation":
        if np.ndim(self.value) == 0:
            raise TypeError("this is the result for one formula; read its value and its error")

        position = operator.index(position)
        return Expectation(
            value=float(self.value[position]),
            error=float(self.error[position]),
            gradient={name: float(own[position]) for name, own in self.gradient.items()},
            gradient_error={
                name: float(own[position]) for name, own in self.gradient_error.items()
            },
            paths=self.paths,
            steps=self.steps,
        )


class Calibration(NamedTuple):
    """Parameters that were fitted to prices."""

    parameters: dict[str, float]
    #: For each, the most by which the errors of the model's prices could move it
    errors: dict[str, float]
    #: The model's price for each quote
    prices: Expectation
    #: The equation, with the fitted values
    sde: "Sde"


class Bounds(NamedTuple):
    """The value of stopping at the best time lies from ``lower - error`` to ``upper + error``."""

    #: What the learned rule earns on fresh paths
    lower: float
    #: What no rule can beat
    upper: float
    #: A 95% bound on the error of each, from sampling and discretisation together
    error: float
    #: The number of fresh paths, and the steps of each
    paths: int
    steps: int


def texts(given: str | Iterable[str] | None, argument: str) -> list[str]:
    """One text or several, as a list."""
    if given is None:
        return []
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f"{argument} must be a string or a list of strings")
    return [str(item) for item in items]


def real(value: Any, argument: str) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{argument} must be a number, not {value!r}")
    return float(value)


def optional_real(value: Any, argument: str) -> float | None:
    return None if value is None else real(value, argument)


def tables(
    sde: "Sde", horizon: float, seed: int, hurst: float | None = None, **others: dict[str, Any]
) -> dict[str, Any]:
    simulation = {
        "horizon": real(horizon, "horizon"),
        "seed": whole(seed, "seed"),
        "hurst": optional_real(hurst, "hurst"),
    }
    return {"sde": sde._table, "simulation": simulation, **plain(others)}


def accuracy(tol: float | None, budget: float | None) -> dict[str, float | None]:
    return {"tol": optional_real(tol, "tol"), "budget": optional_real(budget, "budget")}


def expect_tables(
    sde: "Sde",
    formula: str | Iterable[str],
    horizon: float,
    tol: float | None,
    wrt: str | Iterable[str] | None,
    seed: int,
    budget: float | None,
) -> dict[str, Any]:
    table = {"formulas": texts(formula, "formula"), "wrt": texts(wrt, "wrt")}
    return tables(sde, horizon, seed, expect=table | accuracy(tol, budget))


def bounds_of(free: Mapping[str, Any] | str | Iterable[str]) -> dict[str, list[float]]:
    """Each name's lower and upper bounds. A bound that is not given is infinite."""
    given = free if isinstance(free, Mapping) else dict.fromkeys(texts(free, "free"), (None, None))
    bounds = {}
    for name, pair in given.items():
        if np.array(pair, dtype=object).shape != (2,):
            raise TypeError(f"free[{name!r}] must be a lower and an upper bound")
        ends = zip(pair, (-math.inf, math.inf), strict=True)
        bounds[name] = [far if end is None else real(end, f"free[{name!r}]") for end, far in ends]
    return bounds


def gathered(found: list[_native.Expectation], wrt: list[str]) -> Expectation:
    """The results for a list of formulas, as arrays."""
    return Expectation(
        value=np.array([own.value for own in found]),
        error=np.array([own.error for own in found]),
        gradient=dict(zip(wrt, np.array([own.gradient for own in found]).T, strict=True)),
        gradient_error=dict(
            zip(wrt, np.array([own.gradient_error for own in found]).T, strict=True)
        ),
        paths=max(own.paths for own in found),
        steps=max(own.steps for own in found),
    )


def estimate(
    experiment: dict[str, Any],
    is_single: bool,
    progress: Progress,
    advance: Callable[[_native.Estimation], bool] = _native.Estimation.advance,
) -> Expectation:
    """Calls ``advance`` until it returns False."""
    estimation = _native.Estimation(experiment)
    with _reporter(progress) as report:
        while advance(estimation):
            report(estimation.share_done)
    results = estimation.finish()
    warn(note for own in results for note in own.notes)
    found = gathered(results, experiment["expect"]["wrt"])
    return found[0] if is_single else found


@contextmanager
def _reporter(progress: Progress) -> Iterator[Callable[[float], object]]:
    if callable(progress):
        yield progress
        return
    is_shown = progress if progress is not None else sys.stderr is not None and sys.stderr.isatty()
    quiet_until = time.monotonic() + (0 if progress else _QUIET_SECONDS)
    line = ""

    def report(share: float) -> None:
        nonlocal line
        if is_shown and time.monotonic() >= quiet_until:
            line = f"expect: about {share:4.0%} done"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
