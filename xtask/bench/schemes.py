"""The simulator's other schemes, drivers and sizes, against compiled loops and NumPy."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numba
import numpy as np
import roughfit as rf
import scipy.fft

from .simulation import compiled
from .timing import Array, Section, Work, same_law

inlined = numba.njit(fastmath=True, inline="always")
Step = Callable[[float, float, float], float]


@inlined
def euler(y: float, dt: float, w: float) -> float:
    return y + (1 - y) * dt + 0.3 * y * w


@inlined
def tamed_euler(y: float, dt: float, w: float) -> float:
    return y + (1 - y) * dt / (1 + dt * abs(1 - y) / (1 + abs(y))) + 0.3 * y * w


@inlined
def slope(y: float, dt: float, w: float) -> float:
    return (1 - 1.045 * y) * dt + 0.3 * y * w


@inlined
def heun(y: float, dt: float, w: float) -> float:
    first = slope(y, dt, w)
    return float(y + 0.5 * (first + slope(y + first, dt, w)))


@inlined
def wong_zakai(y: float, dt: float, w: float) -> float:
    k1 = slope(y, dt, w)
    k2 = slope(y + 0.5 * k1, dt, w)
    k3 = slope(y + 0.5 * k2, dt, w)
    return float(y + (k1 + 2 * (k2 + k3) + slope(y + k3, dt, w)) / 6)


@inlined
def sra1(y: float, dt: float, w: float) -> float:
    mean = 0.5 * w + math.sqrt(dt / 12) * np.random.standard_normal()
    first = (1 - y) * dt
    return y + (first + 2 * (1 - y - 0.75 * first - 0.45 * mean) * dt) / 3 + 0.3 * w


@inlined
def waves(y: float, dt: float, w: float) -> float:
    return y + math.sin(y) * dt + 0.3 * math.exp(-y * y) * w


@inlined
def powers(y: float, dt: float, w: float) -> float:
    return float(y - y * math.log(y) * dt + 0.2 * y**0.8 * w)


def loop(step: Step, keep: bool = False) -> Callable[[int, int], Array]:
    """Compiles a simulator. With ``keep`` it stores the solution and the driver, as we do."""

    def run(paths: int, steps: int) -> Array:
        out, dt = np.empty((paths, steps + 1 if keep else 1, 3)), 1 / steps
        for path in numba.prange(paths):
            y, total = 1.0, 0.0
            for point in range(1, steps + 1):
                w = math.sqrt(dt) * np.random.standard_normal()
                y, total = step(y, dt, w), total + w
                if keep:
                    out[path, point, 0] = y
                    out[path, point, 1] = point * dt
                    out[path, point, 2] = total
            out[path, -1, 0] = y
        return out[:, -1, 0]

    return compiled(run)  # type: ignore[no-any-return]


@compiled
def along(driver: Array) -> Array:
    out = np.ones(driver.shape[:2])
    for path in numba.prange(len(driver)):
        for point in range(1, driver.shape[1]):
            dt = driver[path, point, 0] - driver[path, point - 1, 0]
            w = driver[path, point, 1] - driver[path, point - 1, 1]
            out[path, point] = wong_zakai(out[path, point - 1], dt, w)
    return out


def fractional(paths: int, steps: int, hurst: float) -> Array:
    """Davies and Harte's method, two paths from each complex transform."""
    lags = np.abs(np.r_[: steps + 1, 1 - steps : 0] + np.c_[-1, 0, 1].T) ** (2 * hurst)
    size = np.sqrt(scipy.fft.fft([0.5, -1, 0.5] @ lags).real.clip(0) / (2 * steps)) / steps**hurst
    normals = np.random.default_rng(0).standard_normal((paths // 2, 4 * steps)).view(complex)
    noise = scipy.fft.fft(normals * size, workers=-1, overwrite_x=True)[:, :steps]
    return np.cumsum(np.concatenate([noise.real, noise.imag]), axis=1)


def schemes() -> Iterator[Section]:
    text = "Sizes are paths x steps. The peers' loops are written out and compiled for each row."
    section = Section("Other simulations", text)
    linear = rf.Sde("dY = (1 - Y)*dt + 0.3*Y*dW", "ito", {"Y": 1})

    def race(feature: str, work: str, ours: Work, theirs: Work, peer: str = "numba") -> None:
        if len(found := ours()) >= 10_000:
            same_law(found - found.min(), np.abs(theirs() - found.min()))
        section.race(feature, work, ours, {peer: theirs})

    def add(
        names: tuple[str, str],
        sde: rf.Sde,
        step: Step,
        size: tuple[int, int] = (12_000, 600),
        scheme: str = "euler",
        keep: str = "terminal",
    ) -> None:
        race(
            names[0],
            f"{names[1]}: {size[0]} x {size[1]}",
            lambda: sde.simulate(1, size[1], size[0], keep=keep, scheme=scheme).terminal[:, 0],
            partial(loop(step, keep == "paths"), *size),
        )

    for scheme, step in [("tamed-euler", tamed_euler), ("heun", heun), ("wong-zakai", wong_zakai)]:
        add(("Other schemes", f"`{scheme}`"), linear, step, scheme=scheme)
    additive = rf.Sde("dY = (1 - Y)*dt + 0.3*dW", "ito", {"Y": 1})
    add(("Other schemes", "`sra1`"), additive, sra1, scheme="sra1")
    for work, terms, step in [
        ("sin and exp", "sin(Y)*dt + 0.3*exp(-Y^2)*dW", waves),
        ("log and a power", "-Y*log(Y)*dt + 0.2*Y^0.8*dW", powers),
    ]:
        add(("Equations with functions", work), rf.Sde(f"dY = {terms}", "ito", {"Y": 1}), step)
    add(("Keeping whole paths", "Whole paths"), linear, euler, keep="paths")
    for size in [(100, 50), (1, 300_000), (400_000, 4)]:
        add(("Few paths or few steps", "`euler`"), linear, euler, size)

    noise = rf.Sde("dY = dW", "stratonovich", {"Y": 0})
    race(
        "Fractional noise",
        "Fractional Brownian paths: 10000 x 600",
        lambda: noise.simulate(1, 600, 10_000, keep="paths", hurst=0.3).terminal[:, 0],
        lambda: fractional(10_000, 600, 0.3)[:, -1],
        "NumPy and SciPy",
    )
    race(
        "Refined paths",
        "75 steps halved 3 times: 12000 x 600",
        lambda: linear.simulate(1, 75, 12_000, halvings=3, scheme="euler").terminal[:, 0],
        partial(loop(euler), 12_000, 600),
        "numba, without refinement",
    )
    driver = noise.simulate(1, 600, 6000, keep="paths").driver
    smooth = rf.Sde("dY = (1 - 1.045*Y)*dt + 0.3*Y*dW", "stratonovich", {"Y": 1})
    assert driver is not None
    section.race(
        "Solving along given paths",
        "Along given paths: 6000 x 600",
        lambda: smooth.solve(driver).solution,
        {"numba": lambda: along(driver)},
        1e-12,
    )
    yield section
