"""Simulating stochastic differential equations."""

import copy
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _pricing
from ._arrays import Array, Paths, PathsLike, optional_whole, plain, whole
from ._notes import warn
from ._pricing import Bounds, Calibration, Expectation, Progress, texts

#: More halvings than this are refused alike, and need not fit the native part's type.
_MOST_HALVINGS = 99


class Run(NamedTuple):
    """Simulated paths. A failed path's states are NaN from the point at which it failed."""

    #: (paths, states)
    terminal: Array
    #: (paths,) of bool
    completed: Array
    exploded: Array
    left_domain: Array
    #: (paths,): the time at which each failed, or NaN
    stopped_at: Array
    #: (paths, points, states), unless only final values were kept
    solution: Array | None
    #: (paths, points, 1 + noises): time, then the noises that were used
    driver: Array | None
    states: list[str]
    scheme: str
    #: For each name in ``wrt``, the derivatives of ``terminal``
    sensitivities: dict[str, Array] | None = None
    #: And those of ``solution``
    solution_sensitivities: dict[str, Array] | None = None


class Sde:
    """An equation for each state, typed as in a paper, in a declared calculus.

    ``calculus`` is "ito" or "stratonovich". Several noises are dW1, dW2, ..., with an optional
    ``correlation`` matrix. ``boundaries`` maps a state to a dict of "lower", "upper" and
    "policy", which is "stop", "absorb", "reflect" or "truncate".

    ``tables`` maps a function's name to its "axes" and "values". ``jumps`` maps a counting
    process, such as N in dN, to its "rate" and "sizes". ``volterra`` maps a Gaussian Volterra
    process to its "noise" and "hurst".

    >>> sde = Sde(["dS = v*S*dW"], calculus="ito", initial={"S": 1}, parameters={"v": 0.2})
    >>> sde.simulate(horizon=1, steps=100, paths=5, keep="paths").solution.shape
    (5, 101, 1)
    """

    def __init__(
        self,
        equations: str | Sequence[str],
        calculus: str,
        initial: Mapping[str, float],
        parameters: Mapping[str, float] | None = None,
        *,
        correlation: ArrayLike | None = None,
        boundaries: Mapping[str, Mapping[str, Any]] | None = None,
        commutative: bool = False,
        tables: Mapping[str, Mapping[str, Any]] | None = None,
        jumps: Mapping[str, Mapping[str, Any]] | None = None,
        volterra: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        self._table = plain(
            {
                "equations": [equations] if isinstance(equations, str) else list(equations),
                "calculus": calculus,
                "initial": dict(initial),
                "parameters": dict(parameters or {}),
                "correlation": correlation,
                "boundaries": dict(boundaries or {}),
                "commutative": commutative,
                "tables": dict(tables or {}),
                "jumps": dict(jumps or {}),
                "volterra": dict(volterra or {}),
            }
        )
        #: The states' names, in the order of their equations.
        self.states = self.simulate(1, 1, 0).states

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # A pickle of 0.1.0 holds the table as JSON.
        if isinstance(self._table, str):
            self._table = json.loads(self._table)

    def simulate(
        self,
        horizon: float,
        steps: int,
        paths: int,
        seed: int = 0,
        keep: str | int | ArrayLike = "terminal",
        *,
        scheme: str | None = None,
        hurst: float | None = None,
        antithetic: bool = False,
        halvings: int = 0,
        bound: float | None = None,
        first: int = 0,
        initial: Mapping[str, ArrayLike] | None = None,
        parameters: Mapping[str, ArrayLike] | None = None,
        wrt: str | Sequence[str] | None = None,
    ) -> Run:
        """Simulates paths ``first`` to ``first + paths``. Each depends on the seed and its index.

        ``keep`` is "terminal", "paths", a number k for every kth point, or a list of times.
        ``scheme`` is "euler", "tamed-euler", "heun", "milstein", "sra1" or "wong-zakai"; the
        default suits the equation, and subdivides any step that is too long for it. ``hurst`` makes
        the driver fractional. ``halvings`` refines the same Brownian paths. A state past ``bound``
        has exploded. If some paths fail, a RuntimeWarning counts them by cause.

        ``initial`` and ``parameters`` replace the equation's own, by a number or by one for each
        path. ``wrt`` names the parameters and starts by which to differentiate the paths.

        >>> sde = Sde("dY = k*dt", calculus="ito", initial={"Y": 0}, parameters={"k": 1})
        >>> run = sde.simulate(2, 8, paths=2, parameters={"k": [3, 4]}, wrt="k")
        >>> run.terminal.tolist(), run.sensitivities["k"].tolist()
        ([[6.0], [8.0]], [[2.0], [2.0]])
        """
        simulation = {
            "horizon": horizon,
            "steps": whole(steps, "steps"),
            "paths": whole(paths, "paths"),
            "seed": whole(seed, "seed"),
            "scheme": scheme,
            "hurst": hurst,
            "antithetic": antithetic,
            "bound": bound,
        }
        request: _native.Request = {
            "first": whole(first, "first"),
            "every": None,
            "halvings": min(whole(halvings, "halvings"), _MOST_HALVINGS),
            "wrt": texts(wrt, "wrt"),
        }
        if isinstance(keep, str | int) or np.ndim(keep) == 0:
            request["every"] = _kept_gap(keep)
        else:
            request["dates"] = _numbers(keep, "keep").tolist()
        if initial is not None:
            request["initial"] = _columns(initial, "initial")
        if parameters is not None:
            request["parameters"] = _columns(parameters, "parameters")
        return self._run(simulation, request)

    def solve(
        self,
        driver: PathsLike,
        keep: str | int = "paths",
        *,
        brownian: bool = False,
        scheme: str | None = None,
        bound: float | None = None,
    ) -> Run:
        """Solves along given paths of shape (paths, points, 1 + noises), with time first.

        They need equally many points. An Ito equation needs them declared ``brownian``.
        """
        paths = Paths.of(getattr(driver, "paths", driver), np.float64)
        if paths.values.size == 0 or paths.values.shape[-2] < 2:
            raise ValueError("the driver needs at least one path, of at least two points")
        # The driver's own times replace the horizon and the steps.
        simulation = {
            "horizon": 1,
            "steps": 1,
            "paths": int(np.prod(paths.batch)),
            "scheme": scheme,
            "bound": bound,
        }
        request: _native.Request = {"every": _kept_gap(keep), "driver": paths, "brownian": brownian}
        return self._run(simulation, request)

    def expect(
        self,
        formula: str | Iterable[str],
        horizon: float,
        tol: float | None = None,
        *,
        wrt: str | Iterable[str] | None = None,
        seed: int = 0,
        budget: float | None = None,
        progress: Progress = None,
    ) -> Expectation:
        """The mean of a formula of the path, or of each in a list, with a 95% bound on its error.

        A state's name is its final value, and ``S(0.5)`` its value at a date. ``mean``, ``min`` and
        ``max`` of one argument run over continuous time. ``t`` and ``T`` are the horizon.

        Paths and steps are chosen so that the error is at most ``tol``. If that would take more
        than the ``budget``, 600 seconds of one core, or if paths fail, a ValueError says so.
        Without ``tol``, the aim is a thousandth of the formula's spread, within 5 seconds.

        ``wrt`` names the parameters and starts by which to differentiate. ``progress`` is True,
        False, or a function that is given the share done, and may raise to cancel; by default a
        long run shows it on a terminal.

        >>> sde = Sde("dS = 0.2*S*dW", calculus="ito", initial={"S": 100})
        >>> price = sde.expect("max(S - 100, 0)", horizon=1, tol=0.001, wrt="S")
        >>> round(price.value, 2), round(price.gradient["S"], 2)
        (7.97, 0.54)
        """
        experiment = _pricing.expect_tables(self, formula, horizon, tol, wrt, seed, budget)
        return _pricing.estimate(experiment, isinstance(formula, str), progress)

    def calibrate(
        self,
        formulas: str | Iterable[str],
        prices: ArrayLike,
        horizon: ArrayLike,
        free: Mapping[str, Any] | str | Iterable[str],
        tol: float | None = None,
        *,
        weights: ArrayLike = 1.0,
        seed: int = 0,
        budget: float | None = None,
    ) -> Calibration:
        """Fits parameters and starts, so that ``expect`` of each formula is near its price.

        ``free`` maps each name to its lower and upper bounds, or lists names that have none. The
        search starts from the equation's values, and finds a local minimum of the sum of
        ``weights * (model's price - price) ** 2``. ``horizon`` and ``weights`` are a number, or one
        for each formula. ``tol`` is that of each of the model's prices.

        >>> sde = Sde("dS = v*S*dW", "ito", {"S": 100}, {"v": 0.5})
        >>> fit = sde.calibrate("max(S - 100, 0)", 7.9656, horizon=1, free={"v": (0.01, 2)})
        >>> round(fit.parameters["v"], 3)
        0.2
        """
        columns: dict[str, list[Any]] = {"formula": texts(formulas, "formulas")}
        count = len(columns["formula"])
        given = [("price", "prices", prices), ("horizon", "horizon", horizon)]
        for key, argument, values in [*given, ("weight", "weights", weights)]:
            column = _numbers(values, argument).tolist()
            columns[key] = column * count if key != "price" and np.ndim(values) == 0 else column
            if len(columns[key]) != count:
                raise ValueError(f"{argument} has {len(column)} values, for {count} formulas")
        bounds = _pricing.bounds_of(free)
        quotes = [
            dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
        ]
        table = {"free": bounds, "quotes": quotes, **_pricing.accuracy(tol, budget)}
        # Each quote has its own horizon.
        fit = _native.calibrate(_pricing.tables(self, 1, seed, calibrate=table))
        warn(fit.notes)
        places = {name: fit.names.index(name) for name in bounds}
        parameters = {name: fit.values[place] for name, place in places.items()}
        return Calibration(
            parameters=parameters,
            errors={name: fit.errors[place] for name, place in places.items()},
            prices=_pricing.gathered(fit.prices, []),
            sde=self._with_values(parameters),
        )

    def stop(
        self,
        reward: str,
        horizon: float,
        dates: int | ArrayLike,
        *,
        seed: int = 0,
        hurst: float | None = None,
        paths: int | None = None,
    ) -> Bounds:
        """Bounds the largest mean reward that can be had by stopping at one of the dates.

        The ``reward`` is a formula of ``t`` and the states then, with any discount in it. ``dates``
        is a number of equally spaced ones, after 0 and up to the horizon, or a list of times.
        ``hurst`` makes the noise fractional. More ``paths`` to learn from bring the bounds closer.

        >>> sde = Sde("dS = 0.06*S*dt + 0.2*S*dW", calculus="ito", initial={"S": 36})
        >>> put = sde.stop("exp(-0.06*t)*max(40 - S, 0)", horizon=1, dates=50)
        >>> round(put.lower, 1), round(put.upper, 1)
        (4.5, 4.5)
        """
        if not isinstance(reward, str):
            raise TypeError("reward must be one formula, as a string")
        table = {
            "reward": reward,
            "dates": whole(dates, "dates") if np.ndim(dates) == 0 else _numbers(dates, "dates"),
            "paths": optional_whole(paths, "paths"),
        }
        found = _native.stop(_pricing.tables(self, horizon, seed, hurst, stop=table))
        warn(found.notes)
        return Bounds(found.lower, found.upper, found.error, found.paths, found.steps)

    def _with_values(self, values: Mapping[str, float]) -> "Sde":
        other = copy.deepcopy(self)
        for name, value in values.items():
            other._table["initial" if name in self.states else "parameters"][name] = value
        return other

    def _run(self, simulation: dict[str, Any], request: "_native.Request") -> Run:
        run = _native.simulate(sde=self._table, simulation=plain(simulation), request=request)
        if run.failures:
            warn([f"{run.failures}; their states are NaN from then on"], RuntimeWarning)
        names = request.get("wrt", [])
        kept = run.solution_sensitivities if names else None
        return Run(
            terminal=run.terminal,
            completed=~(run.exploded | run.left_domain),
            exploded=run.exploded,
            left_domain=run.left_domain,
            stopped_at=run.stopped_at,
            solution=run.solution,
            driver=run.driver,
            states=run.states,
            scheme=run.scheme,
            sensitivities=_by_name(names, run.sensitivities) if names else None,
            solution_sensitivities=None if kept is None else _by_name(names, kept),
        )


def _by_name(names: list[str], derivatives: Array) -> dict[str, Array]:
    """Splits a last axis of (name, state)."""
    return dict(zip(names, np.split(derivatives, len(names), axis=-1), strict=True))


def _numbers(values: ArrayLike, argument: str) -> Array:
    """A number or a list of them, as an array of one axis."""
    array = np.asanyarray(values)
    if array.ndim > 1 or array.dtype.kind not in "iuf":
        raise TypeError(f"{argument} must be a number or a list of numbers")
    return np.ascontiguousarray(np.ma.filled(array.astype(np.float64), np.nan))


def _columns(values: Mapping[str, ArrayLike], argument: str) -> dict[str, Array]:
    if not hasattr(values, "items"):
        raise TypeError(f"{argument} must map names to values")
    return {name: _numbers(own, f"{argument}[{name!r}]") for name, own in values.items()}


def _kept_gap(keep: object) -> int | None:
    """The gap between kept points, or None for final values alone."""
    if keep == "terminal":
        return None
    if keep == "paths":
        return 1
    if isinstance(keep, str) or whole(keep, "keep") == 0:
        raise ValueError(f'keep must be "terminal", "paths" or at least 1, not {keep!r}')
    return whole(keep, "keep")
