"""Equations with functions, tables, jumps and rough volatility, against scripts for each."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numba
import numpy as np
import roughfit as rf
import scipy.fft
import stochastic_rs

from .simulation import compiled
from .timing import Array, Section, Work, same_law

PATHS, STEPS = 20_000, 250
DT, ROOT = 1 / STEPS, math.sqrt(1 / STEPS)

TIMES, PRICES = np.linspace(0, 1, 12), np.linspace(0.4, 2, 30)
SURFACE = 0.2 + 0.1 * (PRICES - 1) ** 2 / (1 + TIMES[:, None])
JUMP_RATE, JUMP_MEAN, JUMP_DEVIATION = 1.0, -0.1, 0.2
HURST, ETA, RHO = 0.07, 1.9, -0.9

inlined = numba.njit(inline="always", fastmath=True)


def euler_loop(change: Callable[[float, float, float], float]) -> Work:
    """Compiles a loop from 1, given the change in a step as a function of t, Y and dW."""
    step = inlined(change)

    @compiled
    def loop() -> Array:
        out = np.empty(PATHS)
        for path in numba.prange(PATHS):
            y = 1.0
            for k in range(STEPS):
                y += step(k * DT, y, ROOT * np.random.standard_normal())
            out[path] = y
        return out

    work: Work = loop
    return work


def local_volatility(t: float, y: float, dw: float) -> float:
    # The knots are even, which spares this side a search.
    row = t * (TIMES.size - 1)
    column = (min(max(y, PRICES[0]), PRICES[-1]) - PRICES[0]) * (1 / (PRICES[1] - PRICES[0]))
    i, j = min(int(row), TIMES.size - 2), min(int(column), PRICES.size - 2)
    before = SURFACE[i, j] + (column - j) * (SURFACE[i, j + 1] - SURFACE[i, j])
    after = SURFACE[i + 1, j] + (column - j) * (SURFACE[i + 1, j + 1] - SURFACE[i + 1, j])
    volatility: float = before + (row - i) * (after - before)
    return volatility * y * dw


def merton(t: float, y: float, dw: float) -> float:
    after = y + 0.15 * y * dw
    if np.random.random() < JUMP_RATE * DT:
        after *= math.exp(JUMP_MEAN + JUMP_DEVIATION * np.random.standard_normal())
    return after - y


def hybrid_bergomi() -> Array:
    """The hybrid scheme of Bennedsen, Lunde and Pakkanen (2017), with a convolution by FFT."""
    power = HURST + 0.5
    first, second, third = np.random.default_rng(0).standard_normal((3, PATHS, STEPS))
    dw = ROOT * first
    weights = np.diff((DT * np.arange(STEPS + 1)) ** power) / (power * DT)
    size = scipy.fft.next_fast_len(2 * STEPS, real=True)
    spectrum = scipy.fft.rfft(dw, size, workers=-1) * scipy.fft.rfft(weights, size)
    rest = math.sqrt(DT ** (2 * HURST) / (2 * HURST) - weights[0] ** 2 * DT)
    z = scipy.fft.irfft(spectrum, size, workers=-1)[:, : STEPS - 1] + rest * second[:, :-1]
    z = np.pad(math.sqrt(2 * HURST) * z, ((0, 0), (1, 0)))
    volatility = 0.2 * np.exp(ETA / 2 * z - ETA**2 / 4 * (DT * np.arange(STEPS)) ** (2 * HURST))
    own = RHO * dw + math.sqrt(1 - RHO**2) * ROOT * third
    return np.asarray(np.prod(1 + volatility * own, axis=1))


def final_values(sde: rf.Sde) -> Work:
    return lambda: sde.simulate(1, STEPS, PATHS, scheme="euler").terminal[:, 0]


def equations() -> Iterator[Section]:
    text = f"{PATHS:,} paths of {STEPS} Euler steps, final values unless a row says otherwise."
    section = Section("Functions, jumps and rough volatility", text)

    def race(feature: str, work: str, sde: rf.Sde, name: str, peer: Work) -> None:
        ours = final_values(sde)
        same_law(ours(), peer())
        section.race(feature, work, ours, {name: peer})

    changes: dict[str, Callable[[float, float, float], float]] = {
        "(1 - exp(Y))*dt + 0.3*dW": lambda t, y, dw: (1 - math.exp(y)) * DT + 0.3 * dw,
        "-Y*log(Y)*dt + 0.2*Y*dW": lambda t, y, dw: -y * math.log(y) * DT + 0.2 * y * dw,
        "-sin(Y)*dt + cos(Y)*dW": lambda t, y, dw: -math.sin(y) * DT + math.cos(y) * dw,
        "-tanh(Y)*dt + 0.5*dW": lambda t, y, dw: -math.tanh(y) * DT + 0.5 * dw,
        "0.2*Y^0.7*dW": lambda t, y, dw: 0.2 * y**0.7 * dw,
        "vol(t, Y)*Y*dW": local_volatility,
    }
    tables = {"vol": {"axes": [TIMES, PRICES], "values": SURFACE}}
    for side, change in changes.items():
        sde = rf.Sde(f"dY = {side}", "ito", {"Y": 1}, tables=tables)
        race("Equations with functions", f"`{side}`", sde, "numba", euler_loop(change))

    jumps = {"N": {"rate": JUMP_RATE, "sizes": {"J": f"normal({JUMP_MEAN}, {JUMP_DEVIATION})"}}}
    sde = rf.Sde("dS = 0.15*S*dW + S*(exp(J) - 1)*dN", "ito", {"S": 1}, jumps=jumps)
    race("Jumps and rough volatility", "Merton", sde, "numba", euler_loop(merton))
    size = partial(np.random.default_rng(0).normal, JUMP_MEAN, JUMP_DEVIATION)
    # With sizes that come from Python, its `sample_par` does not return.
    jumping = stochastic_rs.PyMerton(0.0, 0.15, JUMP_RATE, 0.0, size, STEPS + 1, x0=0.0, t=1.0)
    section.race(
        "Jumps and rough volatility",
        "Merton, whole paths; the laws are not compared",
        lambda: sde.simulate(1, STEPS, PATHS, keep="paths", scheme="euler"),
        {"stochastic-rs": lambda: [jumping.sample() for _ in range(PATHS)]},
    )

    bergomi = rf.Sde(
        f"dS = 0.2*exp({ETA / 2}*Z - {ETA**2 / 4}*t^{2 * HURST})*S*dW1",
        "ito",
        {"S": 1},
        correlation=[[1, RHO], [RHO, 1]],
        volterra={"Z": {"noise": "W2", "hurst": HURST}},
    )
    race("Jumps and rough volatility", "Rough Bergomi", bergomi, "NumPy", hybrid_bergomi)
    theirs = stochastic_rs.PyRoughBergomi(HURST, ETA, 0.0, RHO, STEPS + 1, v0=0.2, s0=1.0, t=1.0)
    section.race(
        "Jumps and rough volatility",
        "Rough Bergomi, whole paths; the laws are not compared",
        lambda: bergomi.simulate(1, STEPS, PATHS, keep="paths", scheme="euler"),
        {"stochastic-rs": lambda: theirs.sample_par(PATHS)},
    )
    yield section
