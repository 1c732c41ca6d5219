"""Simulating stochastic differential equations."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Paths, PathsLike, plain, whole
from ._notes import warn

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


class Sde:
    """An equation for each state, typed as in a paper, in a declared calculus.

    ``calculus`` is "ito" or "stratonovich". Several noises are dW1, dW2, ..., with an optional
    ``correlation`` matrix. ``boundaries`` maps a state to a dict of "lower", "upper" and
    "policy", which is "stop", "absorb", "reflect" or "truncate".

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
        keep: str | int = "terminal",
        *,
        scheme: str | None = None,
        hurst: float | None = None,
        antithetic: bool = False,
        halvings: int = 0,
        bound: float | None = None,
        first: int = 0,
    ) -> Run:
        """Simulates paths ``first`` to ``first + paths``. Each depends on the seed and its index.

        ``keep`` is "terminal", "paths", or a number k for every kth point. ``scheme`` is "euler",
        "tamed-euler", "heun", "milstein", "sra1" or "wong-zakai"; the default suits the equation,
        and subdivides any step that is too long for it. ``hurst`` makes the driver fractional.
        ``halvings`` refines the same Brownian paths. A state past ``bound`` has exploded. If some
        paths fail, a RuntimeWarning counts them by cause.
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
            "every": _kept_gap(keep),
            "halvings": min(whole(halvings, "halvings"), _MOST_HALVINGS),
        }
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

    def _run(self, simulation: dict[str, Any], request: "_native.Request") -> Run:
        run = _native.simulate(sde=self._table, simulation=plain(simulation), request=request)
        if run.failures:
            warn([f"{run.failures}; their states are NaN from then on"], RuntimeWarning)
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
        )


def _kept_gap(keep: str | int) -> int | None:
    """The gap between kept points, or None for final values alone."""
    if keep == "terminal":
        return None
    if keep == "paths":
        return 1
    if isinstance(keep, str) or whole(keep, "keep") == 0:
        raise ValueError(f'keep must be "terminal", "paths" or at least 1, not {keep!r}')
    return whole(keep, "keep")
