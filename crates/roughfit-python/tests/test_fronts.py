"""Python and the command line give the same numbers for the same data.

The command's own tests hold it to the crates in the same way.
"""

import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest
import roughfit as rf
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = [
    pytest.mark.skipif("ROUGHFIT" not in os.environ, reason="needs the command's path in ROUGHFIT"),
    pytest.mark.filterwarnings("ignore::UserWarning"),
    pytest.mark.parametrize("seed", range(12)),
]

TRANSFORMS = ["time", "base-point", "lead-lag", "cumulative-sum", "visibility"]


class Case:
    """Random tables, each as a frame and as a file, that share one style."""

    def __init__(self, seed, folder):
        self.random = np.random.default_rng(seed)
        self.folder = folder
        self.clock = ["dates", "numbers", None][seed % 3]
        self.format = ["csv", "parquet"][seed % 2]

    def table(self, name, lengths, gaps=(1, 2, 5)):
        frames = []
        for number, points in enumerate(lengths):
            values = self.random.normal(size=(points, 2)).cumsum(axis=0)
            values[self.random.random(size=values.shape) < 0.1] = np.nan
            frame = pd.DataFrame(values, columns=["a", "b"]).assign(id=f"p{number}")
            days = self.random.choice(gaps, points).cumsum()
            if self.clock == "dates":
                frame["date"] = pd.Timestamp("2024-02-20") + pd.to_timedelta(days, "D")
            elif self.clock == "numbers":
                frame["time"] = 100 + days / 4
            frames.append(frame.assign(label=self.random.normal()))
        frame = pd.concat(frames, ignore_index=True)
        file = self.folder / f"{name}.{self.format}"
        getattr(frame, f"to_{self.format}")(file)
        return frame, file

    def sample(self, name):
        return self.table(name, self.random.integers(4, 12, size=12))

    def command(self, *arguments):
        line = [os.environ["ROUGHFIT"], *map(str, arguments), "--json"]
        return json.loads(subprocess.check_output(line, cwd=self.folder))


@pytest.fixture
def case(seed, tmp_path):
    return Case(seed, tmp_path)


def test_signatures(case):
    frame, file = case.sample("paths")
    transforms = case.random.permutation(TRANSFORMS)[:3].tolist()
    rows = case.command("signature", file, "--depth", 2, "--transforms", ",".join(transforms))
    for data in [frame, rf.read(frame), rf.read(file)]:
        found = rf.signature(data, 2, transforms=transforms)
        assert_allclose(found, [row[1:] for row in rows["data"]], rtol=1e-12, atol=1e-12)


def test_two_sample_tests(case):
    first, first_file = case.sample("first")
    second, second_file = case.sample("second")
    test = case.command("compare", first_file, second_file)
    for x, y in [(first, second[second.columns[::-1]]), (rf.read(first_file), rf.read(second))]:
        assert_allclose(rf.two_sample_test(x, y), [test["mmd"], test["p_value"]], rtol=1e-12)


def test_models(case, seed):
    train, train_file = case.sample("train")
    test, test_file = case.sample("test")
    kind = ["auto", "signature", "log-signature", "kernel"][seed % 4]
    case.command("fit", train_file, "--model", kind, "--out", "model.json")
    expected = [row[1] for row in case.command("predict", "model.json", test_file)["data"]]
    for read in [rf.read, lambda frame: frame]:
        assert_array_equal(rf.Model.fit(read(train), model=kind).predict(read(test)), expected)


def test_forecasts(case):
    frame, file = case.table("series", [200], gaps=[1] * 30 + [2])
    options = ["--channels", "a,b", "--target", "b", "--horizon", 2, "--out", "model.json"]
    scores = case.command("fit", file, *options)["scores"]
    expected = [row[1] for row in case.command("predict", "model.json", file)["data"]]
    for data in [rf.read(file), frame.drop(columns="label")]:
        model, held_out = rf.Model.fit_forecast(data, 2, "b")
        assert held_out == {"mse": scores["mse"], "naive_mse": scores["baseline"]["mse"]}
        assert_array_equal(model.predict(data), expected)
