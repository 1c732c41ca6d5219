"""The default model against MiniRocket, and the command line against pandas."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pysiglib
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.datasets import load_acsf1, load_basic_motions
from roughfit.sklearn import SignatureClassifier

from .timing import Array, Section, agree, walks


def model_row(
    section: Section, name: str, train: tuple[Array, Array], test: tuple[Array, Array]
) -> None:
    """aeon's arrays are (series, channels, points)."""

    def ours() -> float:
        return float(
            SignatureClassifier()
            .fit(train[0].swapaxes(1, 2), train[1])
            .score(test[0].swapaxes(1, 2), test[1])
        )

    def theirs() -> float:
        return float(MiniRocketClassifier(n_jobs=-1, random_state=0).fit(*train).score(*test))

    work = f"Fit and predict {name}: accuracy {ours():.2f}, the peer's {theirs():.2f}"
    section.race("The default classifier", work, ours, {"MiniRocket": theirs})


def csv_row(section: Section, file: Path) -> None:
    paths, points = 10_000, 1000
    x = walks(paths, points, 2).reshape(-1, 2).round(6)
    columns = {"id": np.repeat(np.arange(paths), points), "t": np.tile(np.arange(points), paths)}
    pd.DataFrame(columns | {"x": x[:, 0], "y": x[:, 1]}).to_csv(file, index=False)
    outputs = [file.with_name(name) for name in ("ours.csv", "theirs.csv")]

    def ours() -> None:
        subprocess.run(
            ["target/release/roughfit", "signature", file, "--depth", "3", "--out", outputs[0]],
            check=True,
        )

    def theirs() -> None:
        values = pd.read_csv(file)[["x", "y"]].to_numpy().reshape(paths, points, 2)
        pd.DataFrame(pysiglib.sig(values.copy(order="C"), 3, n_jobs=-1)).to_csv(outputs[1])

    work = "`roughfit signature` on a CSV of ten million rows"
    section.race("From a CSV to signatures", work, ours, {"pandas and pysiglib": theirs})
    agree(
        pd.read_csv(outputs[0]).to_numpy()[:, 1:], pd.read_csv(outputs[1]).to_numpy()[:, 1:], 1e-9
    )


def series() -> Iterator[Section]:
    text = (
        "The two sets are from the UCR and UEA archives, as aeon ships them. The default model "
        "was developed\n"
        "on ACSF1, so that accuracy is no independent test. pandas is told that the rows are in"
        " order."
    )
    section = Section("Real series and files", text)
    for name, load in [("ACSF1", load_acsf1), ("BasicMotions", load_basic_motions)]:
        model_row(section, name, load("train"), load("test"))
    with tempfile.TemporaryDirectory() as folder:
        csv_row(section, Path(folder) / "paths.csv")
    yield section
