"""The other regressions, on features that are not the paper's, against scikit-learn and SciPy."""

from collections.abc import Iterator

import numpy as np
import roughfit as rf
import scipy.linalg
from sklearn import linear_model

from .timing import Array, Section, Work

#: Rows and features.
SIZES = [(60, 8), (30_000, 200)]
ALPHAS = np.logspace(-3, 3, 20)


def problem(rows: int, features: int, targets: int = 1) -> tuple[Array, Array]:
    """Correlated features, a tenth of which matter."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features))
    x[:, 1:] += 0.7 * x[:, :-1]
    weights = random.normal(size=(features, targets)) * (np.arange(features) % 10 == 0)[:, None]
    return x, (x @ weights + random.normal(size=(rows, targets))).squeeze()


def plain_rows(section: Section, rows: int, features: int) -> None:
    x, y = problem(rows, features, 6)
    weights, blocks = np.random.default_rng(1).uniform(0.5, 2, rows), 10

    def race(feature: str, work: str, ours: Work, peers: dict[str, Work]) -> None:
        section.race(feature, f"{work}: {rows} x {features}", ours, peers, 1e-8)

    def streamed() -> Array:
        state = rf.StreamingLeastSquares(fit_intercept=False)
        for block in zip(np.split(x, blocks), np.split(y, blocks), strict=True):
            state.push(*block)
        return state.solve().coef_

    def stacked_factors() -> Array:
        r = np.empty((0, features + y.shape[1]))
        for block in zip(np.split(x, blocks), np.split(y, blocks), strict=True):
            r = np.asarray(np.linalg.qr(np.vstack([r, np.hstack(block)]), "r"))
        return np.asarray(scipy.linalg.solve_triangular(*np.hsplit(r[:features], [features])).T)

    race(
        "Weighted and streaming least squares",
        "Weights and 6 targets",
        lambda: rf.LeastSquares().fit(x, y, weights).coef_,
        {"scikit-learn": lambda: linear_model.LinearRegression().fit(x, y, weights).coef_},
    )
    race("Weighted and streaming least squares", "10 blocks", streamed, {"NumPy": stacked_factors})
    ours, theirs = rf.LeastSquares().fit(x, y), linear_model.LinearRegression().fit(x, y)
    race(
        "Prediction",
        "Predict",
        lambda: ours.predict(x),
        {"scikit-learn": lambda: theirs.predict(x)},
    )


def ridge_row(section: Section, rows: int, features: int) -> None:
    x, y = problem(rows, features)
    section.race(
        "Ridge, other sizes",
        f"Ridge, 20 penalties: {rows} x {features}",
        lambda: rf.RidgeCV(ALPHAS).fit(x, y).coef_,
        {"scikit-learn": lambda: linear_model.RidgeCV(ALPHAS).fit(x, y).coef_},
        1e-8,
    )


def lasso_row(section: Section, rows: int, features: int, l1_ratio: float) -> None:
    x, y = problem(rows, features)
    alphas, numbers = np.logspace(0, -2.5, 30), np.arange(rows)
    folds = [(numbers[numbers % 5 != k], numbers[k::5]) for k in range(5)]
    theirs = linear_model.ElasticNetCV(l1_ratio=l1_ratio, alphas=alphas, cv=folds)
    section.race(
        "Lasso and elastic net",
        f"`l1_ratio` {l1_ratio}, 30 penalties, 5 folds: {rows} x {features}",
        lambda: rf.ElasticNetCV(alphas, l1_ratio=l1_ratio).fit(x, y).predict(x),
        {"scikit-learn": lambda: theirs.fit(x, y).predict(x)},
        1e-2,
    )


def solvers() -> Iterator[Section]:
    text = (
        "Features are correlated normals. scikit-learn's lasso stops at its default tolerance, "
        "which is\nlooser than ours."
    )
    section = Section("Other regressions", text)
    for size in SIZES:
        plain_rows(section, *size)
    for size in [*SIZES, (250, 6000), (1500, 900)]:
        ridge_row(section, *size)
    for size in [*SIZES, (300, 1500)]:
        lasso_row(section, *size, 1)
    lasso_row(section, 2000, 300, 0.5)
    yield section
