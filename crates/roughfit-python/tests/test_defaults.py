"""What is right by default, as far as it is Python's own part."""

import signal
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import dask.array as da
import joblib
import numpy as np
import pytest
import roughfit as rf
import roughfit.dask
import roughfit.torch
import sklearn.linear_model
import torch
from numpy.testing import assert_allclose, assert_array_equal
from roughfit.sklearn import SignatureFeatures


def walks(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).cumsum(axis=-2) / shape[-2] ** 0.5


def test_failed_paths_are_counted_by_cause_in_a_warning():
    stopped = {"Y": {"lower": -0.5, "policy": "stop"}}
    with pytest.warns(RuntimeWarning) as caught:
        run = rf.Sde("dY = dW", "ito", {"Y": 0}, boundaries=stopped).simulate(1, 50, 200)
    assert f"{run.left_domain.sum()} left the domain" in str(caught[0].message)
    assert caught[0].filename == __file__

    experiment = rf.Experiment.table2()
    experiment.simulation["paths"] = 2000
    for run in [experiment.run, experiment.run_repeats, lambda: roughfit.dask.run(experiment)]:
        with pytest.warns(RuntimeWarning, match=r"\d+ exploded"):
            run()
    experiment.regression["failed_target"] = 1
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert experiment.run().counts["exploded"] > 0


def test_an_infinite_bound_stays_infinite():
    growth = rf.Sde("dY = 40*Y*dt + 0.1*Y*dW", "ito", {"Y": 1})
    assert growth.simulate(1, 1000, 4, bound=np.inf).terminal.min() > 1e16
    experiment = rf.Experiment(
        {"equations": ["dY = 40*Y*dt + 0.1*Y*dW"], "calculus": "ito", "initial": {"Y": 1}},
        {"horizon": 1, "steps": 1000, "paths": 100, "bound": np.inf},
        {"target": "log(Y)", "features": ["signature"], "depths": [1]},
    )
    assert experiment.run().counts["exploded"] == 0
    assert roughfit.dask.run(experiment).counts["exploded"] == 0


def test_the_two_sample_test_sees_more_than_the_ends():
    times = np.linspace(0, 1, 64)[:, None]
    first, second = walks(0, 40, 64, 1), walks(1, 40, 64, 1)
    lines = second[:, :1] + times * (second[:, -1:] - second[:, :1])
    bumped = second + 1.5 * np.exp(-(((times - 0.5) / 0.05) ** 2))
    for other in [lines, bumped]:
        assert rf.two_sample_test(first, other)[1] < 0.01
        assert rf.two_sample_test(first + 1e4, other + 1e4)[1] < 0.01


def test_features_of_one_channel_see_between_the_ends():
    arches = np.array([[0, 1, 0], [0, -1, 0]], dtype=float)
    features = SignatureFeatures().fit_transform(arches)
    assert_array_equal(features[0], rf.signature([[0, 0], [0.5, 1], [1, 0]], 3))
    assert np.abs(features[0] - features[1]).max() == 1


def test_a_whole_number_of_alphas_is_a_count_as_in_scikit_learn():
    random = np.random.default_rng(0)
    x = random.normal(size=(60, 4)) * [1, 3, 0.2, 1]
    y = x[:, 0] + random.normal(size=60)
    ours = rf.ElasticNetCV(alphas=100, l1_ratio=0.5).fit(x, y)
    theirs = sklearn.linear_model.ElasticNetCV(alphas=100, l1_ratio=0.5).fit(x, y)
    assert_allclose(ours.alphas_, theirs.alphas_, rtol=1e-10)


@pytest.mark.parametrize(
    "loss",
    [
        lambda x: roughfit.torch.signature(x, 3).sum(),
        lambda x: roughfit.torch.log_signature(x, 3).square().sum(),
        lambda x: roughfit.torch.mmd(x[:2], x[2:]),
    ],
)
def test_a_second_derivative_is_an_error(loss):
    x = torch.tensor(walks(0, 4, 3, 2), requires_grad=True)
    with pytest.raises(NotImplementedError, match="first derivatives only"):
        torch.autograd.functional.hessian(loss, x)
    (gradient,) = torch.autograd.grad(loss(x), x, create_graph=True)
    try:
        slope = torch.autograd.functional.jvp(loss, x, x)[1]
        assert torch.isclose(slope, (gradient * x).sum())
    except NotImplementedError as error:
        assert "first derivatives only" in str(error)
    with pytest.raises(NotImplementedError, match="first derivatives only"):
        (loss(x) + gradient.square().sum()).backward()


def test_an_mmd_past_the_range_of_f32_is_refused():
    lines = torch.tensor([[[0], [60]], [[0], [61]], [[0], [1]], [[0], [2]]], dtype=torch.float32)
    assert 1e39 < roughfit.torch.mmd(lines[:2].double(), lines[2:].double()) < np.inf
    with pytest.raises(ValueError, match="float32"):
        roughfit.torch.mmd(lines[:2], lines[2:])


def test_two_first_pushes_both_count():
    blocks = [(np.ones((50_000, 1)), np.full(50_000, level)) for level in (1.0, 3.0)]
    start = threading.Barrier(2)

    def push(fit, block):
        start.wait()
        fit.push(*block)

    for _ in range(20):
        fit = rf.StreamingLeastSquares(fit_intercept=False)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(push, [fit, fit], blocks))
        assert_allclose(fit.solve().coef_, [2])


def test_dask_refuses_masked_values_as_one_process_does():
    paths = np.ma.masked_greater(walks(0, 40, 5, 2), 1.5)
    with pytest.raises(ValueError, match="not finite|masked|NaN"):
        rf.signature(paths, 2)
    with pytest.raises(ValueError, match="not finite|masked|NaN"):
        roughfit.dask.fit(da.from_array(paths, (10, 5, 2), asarray=False), np.arange(40.0), 2)


def test_workers_share_the_cores():
    cores = joblib.cpu_count()
    threads = joblib.Parallel(2)(joblib.delayed(rf.get_threads)() for _ in range(2))
    assert max(threads) <= max(cores // 2, 1)


def dense_equation(size):
    def terms(i):
        return (f"sin(Y{(i + j) % size} + {i * size + j})*dW{j + 1}" for j in range(size))

    equations = [f"dY{i} = {' + '.join(terms(i))}" for i in range(size)]
    return lambda: rf.Sde(equations, "stratonovich", {f"Y{i}": 1 for i in range(size)})


@pytest.mark.parametrize(
    "work",
    [
        lambda: rf.two_sample_test(walks(0, 300, 3, 1), walks(1, 300, 3, 1), permutations=10**7),
        lambda: rf.signature_kernel(walks(0, 1, 10**6, 2), walks(1, 1, 10**6, 2)),
        dense_equation(400),
    ],
    ids=["permutations", "one pair", "building an equation"],
)
def test_an_interrupt_stops_long_work(work):
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            work()
    finally:
        timer.cancel()
