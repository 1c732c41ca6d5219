"""The same work through the crates, the Python package and the command line."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pysiglib
import roughfit as rf
from sklearn.linear_model import RidgeClassifierCV

from .timing import Section, Work, best_times, command, duration, walks

#: Paths and points, of three channels.
SIZES = [(12, 30), (1500, 200)]
DEPTH = 4
EQUATION = "dY = (1 - Y)*dt + 0.3*Y*dW"
EXPERIMENT = """
sde = { equations = ["%s"], calculus = "ito", initial = { Y = 1 } }
simulation = { horizon = 1, steps = %d, paths = %d }
regression = { target = "Y", depths = [2] }
"""


def add_rows(shared: Section, only_rust: Section, folder: Path, paths: int, points: int) -> None:
    x, size = walks(paths, points, 3), f"{paths} x {points}"
    rows, y, few = rf.signature(x, DEPTH), x[:, points // 2, 0], x[:100]
    file, targets, some, out = (folder / f"{name}.npy" for name in ("x", "y", "few", "out"))
    for target, array in [(file, x), (targets, y), (some, few)]:
        np.save(target, array)
    toml = folder / "experiment.toml"
    toml.write_text(EXPERIMENT % (EQUATION, points, paths))

    def in_rust(work: str) -> float:
        return float(subprocess.check_output([os.environ["XTASK"], "time", work, file, toml]))

    def add(work: str, python: Work, *arguments: str | Path) -> None:
        times = best_times(python, *([partial(command, *arguments)] if arguments else []))
        shared.add(work, size, *[*map(duration, [in_rust(work), *times]), ""][:3])

    signature: list[str | Path] = ["signature", file, "--depth", str(DEPTH), "--out", out]
    add("Signature", lambda: rf.signature(x, DEPTH), *signature)
    add("Log signature", lambda: rf.log_signature(x, DEPTH), *signature, "--log")
    add("Dyadic windows", lambda: rf.dyadic_signatures(x, DEPTH, 3), *signature, "--dyadic", "3")
    add("Gradient", lambda: rf.signature_vjp(x, DEPTH, rows))
    sde = rf.Sde(EQUATION, "ito", {"Y": 1})
    simulate = partial(sde.simulate, 1, points, paths, keep="paths")
    add("Simulation", simulate, "simulate", toml, "--out", out)
    add("Experiment", rf.Experiment.load(toml).run, "run", toml)
    add("Least squares", lambda: rf.LeastSquares().fit(rows, y))
    add("Ridge", lambda: rf.RidgeCV().fit(rows, y))
    add("Two-sample test", lambda: rf.two_sample_test(few, few), "compare", some, some)
    fit: list[str | Path] = ["fit", file, "--targets", targets, "--out", folder / "model.json"]
    add("Default model", lambda: rf.Model.fit(x, y), *fit)

    def stream() -> None:
        state = pysiglib.SigStream(3, DEPTH, n_jobs=-1)
        for path in x:
            state.push_batch(path)

    join_vjp = partial(pysiglib.sig_combine_backprop, rows, rows, rows, 3, DEPTH, n_jobs=-1)
    classifier = RidgeClassifierCV(np.logspace(-6, 4, 22))
    peers: list[tuple[str, str, Work]] = [
        ("`Accumulator`", "pysiglib", stream),
        ("`Signature::join_vjp`", "pysiglib, on the batch", join_vjp),
        ("`RidgeClassifier`", "scikit-learn", lambda: classifier.fit(rows, y > 0)),
    ]
    for work, name, peer in peers:
        only_rust.record(work, f"{work}: {size}", in_rust(work), name, *best_times(peer))


def interfaces() -> Iterator[Section]:
    text = (
        "Sizes are paths x points, with three channels and depth 4; the two-sample test takes at "
        "most 100\npaths. A command's time includes starting it, and reading and writing `.npy` "
        "files. `compare` also\nscales its paths."
    )
    shared = Section("Through each interface", text, ["Work", "Size", "Rust", "Python", "Command"])
    only_rust = Section("Only in Rust", "The inputs are those above.")
    with tempfile.TemporaryDirectory() as name:
        for size in SIZES:
            add_rows(shared, only_rust, Path(name), *size)
    yield shared
    yield only_rust
