"""Time and peak memory at ten times the usual size, each in a process of its own."""

import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import roughfit as rf

from .timing import Array, Section, Work, best_times, duration, walks

SDE = rf.Sde("dY = (1 - Y)*dt + 0.3*Y*dW", "stratonovich", {"Y": 1})


def of_paths(function: Callable[[Array], object], paths: int, points: int, channels: int) -> Work:
    return partial(function, walks(paths, points, channels))


def of_rows(fit: Callable[[Array, Array], object], rows: int, features: int) -> Work:
    x = np.random.default_rng(0).normal(size=(rows, features))
    return partial(fit, x, x[:, :8].sum(axis=1) + np.roll(x[:, 0], 1))


def experiment(paths: int) -> Work:
    table = rf.Experiment.table1()
    table.simulation["paths"] = paths
    return table.run


def reading(points: int) -> Work:
    folder = tempfile.TemporaryDirectory()
    rows = (f"{row % 1000},{row // 1000},{row % 977 / 8},{row % 13}\n" for row in range(points))
    (Path(folder.name) / "paths.csv").write_text("id,t,x,y\n" + "".join(rows))
    return lambda: rf.read(Path(folder.name) / "paths.csv")


def signature(x: Array) -> object:
    return rf.signature(x, 4)


def gradient(x: Array) -> object:
    return rf.signature_vjp(x, 4, np.ones((len(x), 120)))


def model(x: Array) -> object:
    return rf.Model.fit(x, x[:, :, 0].max(axis=1))


#: What grows, its usual size, how many times the job grows with ten times that, and the work.
CASES: dict[str, tuple[int, int, Callable[[int], Work]]] = {
    "Signature, by paths": (5000, 10, lambda n: of_paths(signature, n, 200, 3)),
    "Signature, by points": (10**6, 10, lambda n: of_paths(signature, 1, n, 3)),
    "Gradient, by paths": (5000, 10, lambda n: of_paths(gradient, n, 200, 3)),
    "Gradient, by points": (10**6, 10, lambda n: of_paths(gradient, 1, n, 3)),
    "Sliding windows, by points": (
        10**5,
        10,
        lambda n: of_paths(lambda x: rf.sliding_signatures(x, 4, 100), 1, n, 3),
    ),
    "Prefixes, by points": (
        10**5,
        10,
        lambda n: of_paths(lambda x: rf.prefix_signatures(x, 4), 1, n, 3),
    ),
    "Simulation, by paths": (10**5, 10, lambda n: partial(SDE.simulate, 1, 250, n)),
    "Simulation, by steps": (10**4, 10, lambda n: partial(SDE.simulate, 1, n, 1000)),
    "Fractional noise, by steps": (
        10**4,
        10,
        lambda n: partial(SDE.simulate, 1, n, 256, hurst=0.4),
    ),
    "Least squares, by rows": (50_000, 10, lambda n: of_rows(rf.LeastSquares().fit, n, 100)),
    "Ridge, by rows": (50_000, 10, lambda n: of_rows(rf.RidgeCV().fit, n, 100)),
    "Ridge, by features": (5000, 10, lambda n: of_rows(rf.RidgeCV().fit, 300, n)),
    "Lasso, by rows": (50_000, 10, lambda n: of_rows(rf.ElasticNetCV().fit, n, 100)),
    "Gram matrix, by paths": (
        50,
        100,
        lambda n: of_paths(rf.signature_gram, n, 50, 2),
    ),
    "Gram matrix, by points": (
        200,
        100,
        lambda n: of_paths(rf.signature_gram, 12, n, 2),
    ),
    "The paper's experiment, by paths": (50_000, 10, experiment),
    "Default model, by series": (500, 10, lambda n: of_paths(model, n, 100, 2)),
    "Default model, by points": (1000, 10, lambda n: of_paths(model, 60, n, 2)),
    "Forecast, by points": (
        20_000,
        10,
        lambda n: of_paths(lambda x: rf.Model.fit_forecast(x[0], 1), 1, n, 1),
    ),
    "Reading an interleaved CSV, by rows": (10**6, 10, reading),
}


def resident(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * 1024


def measure(name: str, size: int) -> tuple[float, int]:
    """The least time, and the most memory that the first run took besides its input."""
    work = CASES[name][2](size)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = resident("VmRSS"), time.perf_counter()
    work()
    first, peak = time.perf_counter() - start, resident("VmHWM") - before
    return min([first, *best_times(work)] if first < 1 else [first]), peak


def growth() -> Iterator[Section]:
    if sys.platform != "linux":
        return
    text = (
        "Each pair is for the usual size and for ten times that. Memory is the peak besides the "
        "input, and\nincludes the result."
    )
    header = ["Work", "Usual size", "The job grows", "Time grows", "Time", "Memory"]
    section = Section("At ten times the size", text, header)
    for name, (size, job, _) in CASES.items():
        results = []
        for factor in (1, 10):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results.append(process.submit(measure, name, size * factor).result())
        times, peaks = zip(*results, strict=True)
        section.add(
            name,
            f"{size:,}",
            f"{job}x",
            f"{times[1] / times[0]:.1f}x",
            ", ".join(map(duration, times)),
            ", ".join(f"{peak / 1e6:.0f} MB" for peak in peaks),
        )
    yield section
