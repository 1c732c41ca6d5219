"""Models of real series, against MiniRocket and against the same model glued together."""

from collections.abc import Iterator

import numpy as np
import pysiglib
import roughfit as rf
from aeon import datasets
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.regression.convolution_based import MiniRocketRegressor
from roughfit.sklearn import SignatureClassifier, SignatureRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import TimeSeriesSplit

from .timing import Array, Section, walks

CLASSES = {
    "ACSF1": datasets.load_acsf1,
    "BasicMotions": datasets.load_basic_motions,
    "OSULeaf": datasets.load_osuleaf,
    "ItalyPowerDemand": datasets.load_italy_power_demand,
}
NUMBERS = {"Covid3Month": datasets.load_covid_3month}


def default_row(section: Section, name: str) -> None:
    """aeon's arrays are (series, channels, points)."""
    train, test = ((CLASSES | NUMBERS)[name](split) for split in ("train", "test"))
    score, own, peer = (
        ("accuracy", SignatureClassifier, MiniRocketClassifier)
        if name in CLASSES
        else ("R²", SignatureRegressor, MiniRocketRegressor)
    )

    def ours() -> float:
        model = own().fit(train[0].swapaxes(1, 2), train[1])
        return float(model.score(test[0].swapaxes(1, 2), test[1]))

    def theirs() -> float:
        return float(peer(n_jobs=-1, random_state=0).fit(*train).score(*test))

    work = f"{name}: {score} {ours():.2f}, the peer's {theirs():.2f}"
    section.race("The default model", work, ours, {"MiniRocket": theirs})


def glued_rows(section: Section, paths: int, points: int) -> None:
    x = walks(paths, points, 2)
    y, alphas = np.tanh(x[:, :, 0].max(axis=1)), np.logspace(-6, 4, 22)

    def signature_model() -> Array:
        rows = pysiglib.sig(x, 4, time_aug=True, n_jobs=-1)
        rows /= rows.std(axis=0).clip(1e-9)
        return np.asarray(RidgeCV(alphas).fit(rows, y).predict(rows))

    def kernel_model() -> Array:
        own = x[: len(x) // 20] / 2
        solver = {"method": "polynomial", "order": 5, "time_aug": True, "normalize": True}
        gram = pysiglib.sig_kernel_gram(own, own, n_jobs=-1, **solver)
        return np.asarray(KernelRidge(1e-3, kernel="precomputed").fit(gram, y[: len(own)]))

    section.race(
        "Signature, kernel and forecast models",
        f"A signature model: {paths} x {points} x 2",
        lambda: rf.Model.fit(x, y, model="signature").predict(x),
        {"pysiglib and scikit-learn": signature_model},
        0.1,
    )
    section.race(
        "Signature, kernel and forecast models",
        f"Fitting a kernel model: {paths // 20} x {points} x 2",
        lambda: rf.Model.fit(x[: paths // 20], y[: paths // 20], model="kernel"),
        {"pysiglib and scikit-learn": kernel_model},
    )


def forecast_row(section: Section, points: int) -> None:
    series, lags = walks(1, points, 1)[0], 128

    def autoregression() -> None:
        changes = np.diff(series[:, 0])
        x = np.lib.stride_tricks.sliding_window_view(changes[:-1], lags)
        RidgeCV(np.logspace(-6, 4, 10), cv=TimeSeriesSplit(4)).fit(x, changes[lags:])

    section.race(
        "Signature, kernel and forecast models",
        f"Fitting a forecast: {points} points",
        lambda: rf.Model.fit_forecast(series, 1),
        {"scikit-learn, on lags alone": autoregression},
    )


def series() -> Iterator[Section]:
    text = (
        "Each default model is fitted and then predicts a test set. The sets are from the UCR, UEA "
        "and\nMonash archives, as aeon ships them. The model was developed on ACSF1, so that "
        "accuracy is no\nindependent test."
    )
    section = Section("Models of series", text)
    for name in CLASSES | NUMBERS:
        default_row(section, name)
    glued_rows(section, 3000, 80)
    forecast_row(section, 20_000)
    yield section
