"""Regression and the paper's tables, against scikit-learn and SciPy."""

from collections.abc import Iterator

import iisignature
import numpy as np
import roughfit as rf
import scipy.linalg
from sklearn import linear_model

from .timing import Array, Section, agree

SIZES = [(800, 6), (869, None), (100_000, 6), (20_000, 9)]
ALPHAS = np.logspace(-3, 3, 20)


def design(rows: int, depth: int | None) -> tuple[Array, Array]:
    """The paper's features: signatures, which are exactly redundant, or 1,000 increments."""
    sde = rf.Sde("dY = (1 - Y)*dt + 2*Y^2*dW", "stratonovich", {"Y": 0})
    run = sde.simulate(0.25, 50 if depth else 1000, rows, keep="paths")
    assert run.driver is not None
    return rf.signature(run.driver, depth) if depth else np.diff(run.driver[:, :, 1]), run.terminal[
        :, 0
    ]


def least_squares_row(section: Section, x: Array, y: Array) -> None:
    def gelsy() -> Array:
        centred = x - x.mean(axis=0)
        found = scipy.linalg.lstsq(
            centred, y - y.mean(), 1e-13, lapack_driver="gelsy", check_finite=False
        )
        return np.asarray(found[0])

    agree(rf.LeastSquares().fit(x, y).predict(x), (x - x.mean(axis=0)) @ gelsy() + y.mean(), 1e-4)
    peers = {
        "SciPy gelsy": gelsy,
        "scikit-learn": lambda: linear_model.LinearRegression().fit(x, y),
    }
    section.race(
        "Least squares",
        f"Least squares, {len(x)} x {x.shape[1]}",
        lambda: rf.LeastSquares().fit(x, y),
        peers,
    )


def ridge_row(section: Section, x: Array, y: Array) -> None:
    ours, theirs = rf.RidgeCV(ALPHAS), linear_model.RidgeCV(ALPHAS)
    work = f"Ridge, 20 penalties, {len(x)} x {x.shape[1]}"
    section.race(
        "Ridge by leave-one-out",
        work,
        lambda: ours.fit(x, y),
        {"scikit-learn": lambda: theirs.fit(x, y)},
    )
    agree(ours.predict(x), theirs.predict(x), 1e-7)


def regression() -> Iterator[Section]:
    text = (
        "The designs are the paper's: redundant signatures of depth 6 and 9, and 1,000 increments."
    )
    section = Section("Regression", text)
    designs = [design(*size) for size in SIZES]
    for add_row in (least_squares_row, ridge_row):
        for x, y in designs:
            add_row(section, x, y)
    yield section


def glued_table(horizon: float, steps: int, paths: int, cut_off: float) -> list[float]:
    """One of the paper's tables, as its author would compute it."""
    dt = horizon / steps
    noise = np.random.default_rng(0).normal(scale=dt**0.5, size=(steps, paths))
    y, total = np.zeros(paths), np.zeros(paths)
    with np.errstate(all="ignore"):
        for w in noise:
            y = y + (1 - y) * dt + 2 * y * y * w * (1 + 2 * y * w)
            total += y
    kept = (np.abs(y) < 1e12) & (np.abs(total) / (steps + 1) <= cut_off)
    increments, y = noise.T[kept], y[kept]
    driver = np.zeros((len(y), steps + 1, 2))
    driver[:, :, 0], driver[:, 1:, 1] = (
        np.linspace(0, horizon, steps + 1),
        increments.cumsum(axis=1),
    )
    signature, half = iisignature.sig(driver, 6), len(y) // 2
    errors = []
    for x in (increments, signature[:, :6], signature[:, :30], signature):
        fit = linear_model.LinearRegression().fit(x[:half], y[:half])
        errors.append(float(np.mean((fit.predict(x[half:]) - y[half:]) ** 2)))
    return errors


def paper() -> Iterator[Section]:
    def ours() -> list[float]:
        return [
            fit.mse
            for table in (rf.Experiment.table1(), rf.Experiment.table2())
            for fit in table.run().fits.values()
        ]

    def theirs() -> list[float]:
        return glued_table(0.25, 250, 1600, np.inf) + glued_table(1, 1000, 20_000, 0.3)

    # The noise differs, and the deepest fits vary tenfold between seeds.
    agree(np.log(ours()), np.log(theirs()), 0.15)
    section = Section("The paper", "Simulation, features, fits and scores.")
    section.race(
        "Both of the paper's tables",
        "Both tables",
        ours,
        {"NumPy, iisignature, scikit-learn": theirs},
    )
    yield section
