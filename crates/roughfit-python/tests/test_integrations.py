import os
import time

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import roughfit as rf
import roughfit.dask
import roughfit.torch
import torch
from dask import delayed
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from roughfit.sklearn import SignatureClassifier, SignatureFeatures, SignatureRegressor
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

X = np.cumsum(np.random.default_rng(0).normal(size=(240, 12, 2)), axis=1) / 4
AREA = rf.signature_words(X, [(0, 1)])[:, 0]


def test_estimators_work_in_searches():
    assert cross_val_score(clone(SignatureRegressor()), X, AREA, cv=3).min() > 0.999
    labels = np.where(AREA > 0, 10, 9)
    search = GridSearchCV(SignatureClassifier("signature"), {"depth": [1, 2]}, cv=3).fit(
        list(X), labels
    )
    assert search.best_params_ == {"depth": 2}
    assert_array_equal(search.predict(X) == 10, search.decision_function(X) > 0)
    with pytest.raises(NotFittedError):
        SignatureClassifier().predict(X)


def test_features_have_names():
    frame = SignatureFeatures(2, basis="words").set_output(transform="pandas").fit_transform(X)
    assert list(frame.columns) == ["x1", "x2", "x1.x2"]


@pytest.mark.parametrize(
    "function",
    [
        lambda x: roughfit.torch.signature(x, 3),
        lambda x: roughfit.torch.signature(x.transpose(0, 1), 2, transforms=["lead-lag", "time"]),
        lambda x: roughfit.torch.log_signature(x, 4, "brackets"),
        lambda x: roughfit.torch.mmd(x[:2], x[2:]),
        lambda x: roughfit.torch.mmd(x[:2], x[2:], 1e-10, bandwidth=1.0, normalize=True),
    ],
)
def test_gradients_pass_gradcheck(function):
    assert torch.autograd.gradcheck(function, torch.tensor(X[:4, :5], requires_grad=True))


@pytest.fixture
def client():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        with Client(cluster) as client:
            yield client


def test_an_expectation_on_a_cluster_has_the_same_bits(client):
    sde = rf.Sde("dS = (0.3 - 0.1*tanh(S/100))*S*dW", "ito", {"S": 100})
    arguments = "S > 100", 1, 1.5e-5
    assert roughfit.dask.expect(sde, *arguments, client, partitions=3) == sde.expect(*arguments)
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


def test_an_experiment_on_a_cluster_is_the_one_process_result(client):
    experiment = rf.Experiment.table2()
    found, expected = roughfit.dask.run(experiment, client, partitions=5), experiment.run()
    assert found.counts == expected.counts
    assert_allclose(
        [fit.mse for fit in found.fits.values()],
        [fit.mse for fit in expected.fits.values()],
        rtol=1e-7,
    )


def test_a_fit_on_a_cluster_survives_a_lost_worker(client, tmp_path):
    def partition(index):
        time.sleep(0.1)
        if index == 5 and not (tmp_path / "lost").exists():
            (tmp_path / "lost").touch()
            os._exit(1)
        return X[30 * index : 30 * (index + 1)]

    y = np.tanh(AREA)
    expected = rf.LeastSquares().fit(rf.signature(X, 3), y).coef_
    found = roughfit.dask.fit(
        [delayed(partition)(index) for index in range(8)], np.split(y, 8), 3, client
    )
    assert (tmp_path / "lost").exists()
    assert_allclose(found.coef_, expected, atol=1e-10)
    assert_allclose(
        roughfit.dask.fit(da.from_array(X, chunks=(70, 5, 1)), y, 3, client).coef_,
        expected,
        atol=1e-10,
    )


def test_a_fit_in_partitions_reads_frames_as_one_process_does():
    days = pd.date_range("2024-01-01", periods=12)
    frames = [pd.DataFrame(path, days, ["a", "b"]) for path in X]
    halves = np.split(AREA, 2)
    fit = roughfit.dask.fit([frames[:120], frames[120:]], halves, 2, transforms=["time"])
    assert fit.score(rf.signature(frames, 2, transforms=["time"]), AREA) > 0.999
    swapped = [frame[["b", "a"]] for frame in frames[120:]]
    with pytest.raises(ValueError, match="another order"):
        roughfit.dask.fit([frames[:120], swapped], halves, 2)
