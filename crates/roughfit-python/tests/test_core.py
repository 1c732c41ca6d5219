import doctest
import importlib
import json
import multiprocessing
import os
import pickle
import pkgutil
import re
import signal
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import roughfit as rf
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).parents[3]
X = np.random.default_rng(0).integers(-5, 6, size=(6, 9, 3)).astype(float)


def test_the_docstrings_and_the_manual_run():
    names = ["roughfit"] + [
        f"roughfit.{module.name}" for module in pkgutil.iter_modules(rf.__path__)
    ]
    results = [doctest.testmod(importlib.import_module(name)) for name in names]
    assert (
        sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)
    )
    scope = {}
    for block in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S
    ):
        exec(block, scope)
    assert_allclose(
        scope["fit"].score(scope["X"][800:], scope["y"][800:]),
        scope["outcome"].fits["signature-6"].r2,
    )


def test_values_agree_with_iisignature():
    for case in json.loads((ROOT / "tests/reference/values.json").read_text())["iisignature"]:
        path, depth = np.reshape(case["path"], (-1, case["channels"])), case["depth"]
        assert_allclose(rf.signature(path, depth), case["signature"], atol=1e-11)
        assert_allclose(rf.log_signature(path, depth, "brackets"), case["brackets"], atol=1e-10)


@pytest.mark.parametrize(
    "variant",
    [
        np.asfortranarray(X),
        np.repeat(X, 2, axis=1)[:, ::2],
        X[::-1].copy()[::-1],
        np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape),
        X.astype(np.int8),
        X.astype(">f8"),
        X.astype(np.float16),
        X.tolist(),
        [pd.DataFrame(path) for path in X],
        pd.Series(list(X)),
    ],
)
def test_any_array_gives_the_same_answer(variant):
    assert_array_equal(rf.signature(variant, 3), rf.signature(X, 3))


def test_shapes_and_types_follow_the_input():
    assert rf.signature(X.reshape(2, 3, 9, 3).astype("f4"), 2).dtype == np.float32
    assert rf.signature(X.reshape(2, 3, 9, 3), 2).shape == (2, 3, 12)
    assert rf.signature(pd.DataFrame(X[0]), 2).shape == (12,)
    assert rf.signature(X[:0], 2).shape == (0, 12)
    assert rf.sliding_signatures(X, 2, 4, 2).shape == (6, 3, 12)
    ragged = [X[0], X[1, :1], X[2, :4]]
    assert [len(rows) for rows in rf.prefix_signatures(ragged, 2)] == [8, 0, 3]
    gradient = rf.signature_vjp(ragged, 2, np.ones((3, 42)), transforms=["lead-lag"])
    assert [part.shape for part in gradient] == [path.shape for path in ragged]
    assert_allclose(
        rf.join(rf.signature(X[:, :5], 3), rf.signature(X[:, 4:], 3), 3, 3),
        rf.signature(X, 3),
        atol=1e-10,
    )


def test_transforms_of_float32_paths_are_not_rounded_on_the_way():
    path, stamps = np.zeros((30, 1), "f4"), [("stamps", 1.7e9 + np.arange(30))]
    assert_array_equal(rf.signature(path, 1, transforms=stamps), np.float32([29, 0]), strict=True)
    assert rf.prefix_signatures(path, 1, transforms=stamps).dtype == np.float32
    assert rf.signature_vjp(path, 1, [1, 1], transforms=stamps).dtype == np.float32
    assert rf.interval_signature(path, 2, range(30), 0.5, 3).dtype == np.float32
    assert rf.interval_signature(X[:0], 2, range(9), 0, 1).shape == (0, 12)
    with pytest.raises(ValueError, match="time stamp"):
        rf.transform(path, stamps)


def test_contiguous_floats_are_not_copied():
    large = np.zeros((100, 10_000, 2))
    tracemalloc.start()
    rf.signature(large, 2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < large.nbytes / 100


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "path 0 holds NaN at point 1", lambda: rf.signature([[0], [np.nan]], 2)),
        (ValueError, "holds NaN", lambda: rf.signature(np.ma.masked_equal(X, 0), 2)),
        (ValueError, "holds NaN", lambda: rf.signature([list(np.ma.masked_equal(X, 0))], 2)),
        (ValueError, "6 coefficients, found 1", lambda: rf.join(np.ones(6), [2], 2, 2)),
        (ValueError, "overflows float32", lambda: rf.inverse(np.full(6, 1e30, "f4"), 2, 2)),
        (
            ValueError,
            "needs a signature model",
            lambda: rf.Model.fit(X, X[:, 0, 0], model="auto", depth=2),
        ),
        (ValueError, "no points", lambda: rf.signature(X[:, :0], 2)),
        (ValueError, "depth", lambda: rf.signature(X, -1)),
        (ValueError, "path 1 has shape", lambda: rf.signature([X[0], X[1, :, :2]], 2)),
        (ValueError, "not a basis", lambda: rf.log_signature(X, 2, "hall")),
        (ValueError, "cotangent", lambda: rf.signature_vjp(X, 2, np.ones((12, 6)))),
        (ValueError, "unknown name `Z`", lambda: rf.Sde("dY = Z*dW", "ito", {"Y": 0})),
        (ValueError, "scale the paths", lambda: rf.signature_gram(X * 1e4)),
        (TypeError, "real numbers", lambda: rf.signature(X + 1j, 2)),
        (TypeError, "whole number", lambda: rf.signature(X, 2.5)),
        (MemoryError, "1.111e30", lambda: rf.signature(np.zeros((2, 10)), 30)),
        (FileNotFoundError, "absent.csv", lambda: rf.read("absent.csv")),
    ],
)
def test_errors_are_ordinary(error, words, call):
    with pytest.raises(error, match=words):
        call()


def heavy():
    return rf.signature(np.tile(X, (200, 20, 1)), 5)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_threads_and_forks_give_the_same_bits():
    expected = heavy()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(heavy).get(timeout=60), expected)
    rf.set_threads(1)
    try:
        assert rf.get_threads() == 1
        assert_array_equal(heavy(), expected)
    finally:
        rf.set_threads(None)


def test_an_interrupt_stops_hours_of_work():
    # The timer's thread can run only if the GIL is released.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        rf.Sde("dY = dW", "ito", {"Y": 0}).simulate(1, 10**9, 10_000)
    assert heavy().shape == (1200, 363)


def test_objects_pickle():
    def again(value):
        return pickle.loads(pickle.dumps(value))

    sde, rows, y = rf.Sde("dY = dW", "ito", {"Y": 0}), X[:, 0], np.arange(6.0)
    assert_array_equal(again(sde).simulate(1, 2, 3).terminal, sde.simulate(1, 2, 3).terminal)
    for model, data in [
        (rf.RidgeCV().fit(rows, y), rows),
        (rf.ElasticNetCV(cv=2).fit(rows, y), rows),
        (rf.Model.fit(X, y, task="regression"), X),
    ]:
        assert_array_equal(again(model).predict(data), model.predict(data))
    assert_allclose(
        again(rf.StreamingLeastSquares().push(rows, y)).solve().coef_,
        rf.LeastSquares().fit(rows, y).coef_,
    )


def test_files_from_numpy_and_pandas_are_read(tmp_path):
    for array in [np.asfortranarray(X), X.astype(">i2"), X.astype(np.float16)]:
        np.save(tmp_path / "x.npy", array.swapaxes(1, 2))
        assert_array_equal(rf.read(tmp_path / "x.npy", axes="path,channel,point").paths, X)
    frame = pd.DataFrame(X.reshape(-1, 3), columns=list("abc"))
    frame["id"], frame["date"] = (
        np.repeat(np.arange(6) + 2**60, 9),
        np.tile(pd.date_range("1970-01-02", periods=9, unit="ns"), 6),
    )
    for compression in ["snappy", "zstd", "gzip"]:
        frame.sort_values("date", kind="stable").to_parquet(
            tmp_path / "x.parquet", compression=compression
        )
        dataset = rf.read(tmp_path / "x.parquet")
        assert_array_equal(dataset.paths, X)
        assert_array_equal(dataset.times[0], np.arange(1, 10))


@pytest.mark.skipif("ROUGHFIT" not in os.environ, reason="ROUGHFIT names the command")
def test_models_are_interchangeable_with_the_command_line(tmp_path):
    def command(*arguments):
        return subprocess.check_output([os.environ["ROUGHFIT"], *arguments, "--json"], cwd=tmp_path)

    y = X[:, -1, 0] + 0.5
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "y.npy", y)
    model = rf.Model.fit(X, y)
    model.save(tmp_path / "ours.json")
    assert_array_equal(
        [row[1] for row in json.loads(command("predict", "ours.json", "x.npy"))["data"]],
        model.predict(X),
    )
    command("fit", "x.npy", "--targets", "y.npy", "--out", "theirs.json")
    assert_array_equal(rf.Model.load(tmp_path / "theirs.json").predict(X), model.predict(X))
