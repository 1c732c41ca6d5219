"""Simulating stochastic differential equations."""

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, Paths, PathsLike, plain, to_json, whole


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
        self._table = to_json(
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
        counts = {"steps": steps, "paths": paths, "seed": seed}
        table = {name: whole(count, name) for name, count in counts.items()}
        settings = {
            "horizon": horizon,
            "scheme": scheme,
            "hurst": hurst,
            "antithetic": antithetic,
            "bound": bound,
        }
        return self._run(
            table | settings,
            keep,
            whole(first, "first"),
            min(whole(halvings, "halvings"), 99),
            None,
        )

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
        paths = Paths.of(driver, dtype=np.float64)
        if paths.values.size == 0 or paths.values.shape[-2] < 2:
            raise ValueError("the driver needs at least one path, of at least two points")
        table = {
            "horizon": 1,
            "steps": 1,
            "paths": int(np.prod(paths.batch)),
            "scheme": scheme,
            "bound": bound,
        }
        return self._run(table, keep, 0, 0, (paths, brownian))

    def _run(
        self,
        table: dict[str, Any],
        keep: str | int,
        first: int,
        halvings: int,
        given: tuple[Paths, bool] | None,
    ) -> Run:
        every = (
            {"terminal": 0, "paths": 1}.get(keep)
            if isinstance(keep, str)
            else whole(keep, "keep") or None
        )
        if every is None:
            raise ValueError(f'keep must be "terminal", "paths" or at least 1, not {keep!r}')
        found = _native.simulate(
            (json.loads(self._table), plain(table)), (first, every, halvings), given
        )
        if found["failures"]:
            message = f"{found['failures']}; their states are NaN from then on"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        status, states, (points, channels) = found["status"], found["states"], found["shape"]
        return Run(
            terminal=found["terminal"].reshape(-1, len(states)),
            completed=status == 0,
            exploded=status == 1,
            left_domain=status == 2,
            stopped_at=found["stopped_at"],
            solution=found["solution"].reshape(-1, points, len(states)) if every else None,
            driver=found["driver"].reshape(-1, points, channels) if every else None,
            states=states,
            scheme=found["scheme"],
        )
