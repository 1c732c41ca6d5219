"""Reading and writing files, against the fastest of pandas, Arrow, NumPy and aeon."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pysiglib
import roughfit as rf
from aeon.datasets import load_from_ts_file

from .timing import Array, Section, Work, agree, command, walks

EXPERIMENT = """
sde = {{ equations = ["dY = dW"], calculus = "ito", initial = {{ Y = 0 }} }}
simulation = {{ horizon = 1, steps = {steps}, paths = {paths} }}
"""


def long_table(x: Array) -> dict[str, Array]:
    paths, points, _ = x.shape
    keys = {"id": np.repeat(np.arange(paths), points), "t": np.tile(np.arange(points), paths)}
    return keys | {name: x[..., c].ravel() for c, name in enumerate("xy"[: x.shape[2]])}


def values_of(table: Any) -> Array:
    return np.column_stack([np.asarray(table[name]) for name in "xy"])


def reading_rows(section: Section, folder: Path, paths: int, points: int) -> None:
    x = walks(paths, points, 2).round(6)
    files = {kind: folder / f"paths.{kind}" for kind in ("csv", "parquet", "npy", "ts")}
    pyarrow.csv.write_csv(pa.table(long_table(x)), files["csv"])
    pyarrow.parquet.write_table(pa.table(long_table(x)), files["parquet"])
    np.save(files["npy"], x)
    header = "@problemName walks\n@timeStamps false\n@univariate false\n@classLabel true a\n@data\n"
    series = (":".join(",".join(map(str, channel)) for channel in path.T.tolist()) for path in x)
    files["ts"].write_text(header + "".join(f"{line}:a\n" for line in series))
    peers: dict[str, dict[str, Work]] = {
        "csv": {
            "pandas": lambda: values_of(pd.read_csv(files["csv"])),
            "Arrow": lambda: values_of(pyarrow.csv.read_csv(files["csv"])),
        },
        "parquet": {"Arrow": lambda: values_of(pyarrow.parquet.read_table(files["parquet"]))},
        "npy": {"NumPy": lambda: np.load(files["npy"])},
        "ts": {"aeon": lambda: load_from_ts_file(str(files["ts"]))[0].swapaxes(1, 2)},
    }
    for kind, file in files.items():

        def ours(file: Path = file) -> list[Array]:
            return rf.read(file, axes="path,point,channel").paths

        work = f"Read .{kind}: {paths} x {points} x 2"
        section.race(f"Reading .{kind}", work, ours, peers[kind], 1e-12)


def writing_rows(section: Section, folder: Path, paths: int, steps: int) -> None:
    (folder / "walk.toml").write_text(EXPERIMENT.format(paths=paths, steps=steps))

    def table() -> dict[str, Array]:
        columns = long_table(walks(paths, steps + 1, 1))
        return columns | {"t": columns["t"] / steps}

    def as_array(file: Path) -> None:
        columns = table()
        np.save(file, np.column_stack([columns["t"], columns["x"]]))

    for kind, name, write in [
        ("csv", "Arrow", lambda file: pyarrow.csv.write_csv(pa.table(table()), file)),
        ("parquet", "Arrow", lambda file: pyarrow.parquet.write_table(pa.table(table()), file)),
        ("npy", "NumPy", as_array),
    ]:
        file = folder / f"out.{kind}"
        section.race(
            "Simulating to a file",
            f"`roughfit simulate` to .{kind}: {paths} x {steps}",
            partial(command, "simulate", folder / "walk.toml", "--out", file),
            {name: partial(write, file)},
        )


def pipeline_row(section: Section, folder: Path, paths: int, points: int) -> None:
    file, ours, theirs = (folder / f"{name}.csv" for name in ("paths", "ours", "theirs"))
    pyarrow.csv.write_csv(pa.table(long_table(walks(paths, points, 2).round(6))), file)

    def glued(read: Any) -> None:
        x = values_of(read(file)).reshape(paths, points, 2).copy()
        pyarrow.csv.write_csv(pa.table(pd.DataFrame(pysiglib.sig(x, 3, n_jobs=-1))), theirs)

    section.race(
        "From a CSV to signatures",
        f"`roughfit signature` on a CSV: {paths} x {points} x 2",
        lambda: command("signature", file, "--depth", "3", "--out", ours),
        {
            "pandas and pysiglib": partial(glued, pd.read_csv),
            "Arrow and pysiglib": partial(glued, pyarrow.csv.read_csv),
        },
    )
    agree(pd.read_csv(ours).to_numpy()[:, 1:], pd.read_csv(theirs).to_numpy(), 1e-9)


def files() -> Iterator[Section]:
    text = (
        "Sizes are paths x points x channels. The peers are told that rows are in order and "
        "complete, which\nwe check. Our commands start a process each time; the peers do not."
    )
    section = Section("Files", text)
    with tempfile.TemporaryDirectory() as name:
        for size in [(10, 50), (4000, 500)]:
            reading_rows(section, Path(name), *size)
        writing_rows(section, Path(name), 4000, 500)
        pipeline_row(section, Path(name), 10_000, 1000)
    yield section
