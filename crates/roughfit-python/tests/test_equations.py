"""Tables, jumps, Volterra processes, dates, inputs and sensitivities."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import roughfit as rf
from scipy.interpolate import RegularGridInterpolator


def assert_mean(values, truth):
    assert abs(values.mean() - truth) < 4 * values.std() / np.sqrt(values.size)


def gbm():
    return rf.Sde("dS = m*S*dt + v*S*dW", "ito", {"S": 100}, {"m": 0.05, "v": 0.2})


def test_the_manual_runs():
    page = Path(__file__).parents[3] / "docs/simulation.md"
    scope = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S):
        exec(block, scope)
    assert scope["bergomi"].simulate(1, 10, 4).completed.all()


def test_a_surface_is_scipy_s():
    axes = [np.array([0, 0.3, 1]), np.array([80, 95, 100, 130])]
    grid = np.random.default_rng(0).random((3, 4))
    sde = rf.Sde(
        ["dA = 0*dt", "dB = 0*dt", "dY = f(A, B)*dt"],
        "ito",
        {"A": 0, "B": 0, "Y": 0},
        tables={"f": {"axes": axes, "values": grid}},
    )
    a, b = np.linspace(0, 1, 50), np.linspace(130, 80, 50)
    run = pickle.loads(pickle.dumps(sde)).simulate(1, 1, 50, initial={"A": a, "B": b})
    assert np.allclose(run.terminal[:, 2], RegularGridInterpolator(axes, grid)((a, b)), rtol=1e-13)


@pytest.mark.parametrize("axes", [[0, 1], [[0, 1]]])
def test_a_curve_is_flat_outside(axes):
    sde = rf.Sde("dY = r(t)*dt", "ito", {"Y": 0}, tables={"r": {"axes": axes, "values": [1, 3]}})
    assert sde.simulate(2, 10, 1).terminal[0, 0] == pytest.approx(5)


@pytest.mark.parametrize("rate", [2, "2"])
def test_merton_s_mean(rate):
    jumps = {"N": {"rate": rate, "sizes": {"J": "normal(-0.1, 0.2)"}}}
    sde = rf.Sde("dS = 0.15*S*dW + S*(exp(J) - 1)*dN", "ito", {"S": 1}, jumps=jumps)
    assert_mean(sde.simulate(1, 20, 100_000).terminal, np.exp(2 * np.expm1(-0.1 + 0.02)))


def test_rough_bergomi_s_variance_has_its_mean():
    sde = rf.Sde(
        ["dX = 0.2*exp(0.95*Z - 0.9025*t^0.14)*dW1"],
        "ito",
        {"X": 0},
        correlation=[[1, -0.9], [-0.9, 1]],
        volterra={"Z": {"noise": "W2", "hurst": 0.07}},
    )
    assert_mean(sde.simulate(1, 100, 100_000).terminal ** 2, 0.04)


def test_dates_starts_and_parameters():
    run = gbm().simulate(
        1, 100, 3, keep=[0.123, 1], initial={"S": [90, 100, 110]}, parameters={"m": 0.2}
    )
    t, w = run.driver[..., 0], run.driver[..., 1]
    assert t.tolist() == [[0.123, 1]] * 3
    exact = np.array([[90], [100], [110]]) * np.exp(0.18 * t + 0.2 * w)
    assert np.allclose(run.solution[..., 0], exact, rtol=5e-3)


def test_sensitivities_are_the_closed_form_s():
    run = gbm().simulate(1, 1000, 4, keep=250, wrt=["S", "v"])
    t, w = run.driver[..., :1], run.driver[..., 1:]
    assert np.allclose(run.sensitivities["S"], run.terminal / 100, rtol=1e-12)
    assert np.allclose(run.solution_sensitivities["v"], run.solution * (w - 0.2 * t), atol=0.3)
    assert gbm().simulate(1, 1, 1).sensitivities is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"keep": [0.5, 2]}, "horizon"),
        ({"initial": {"S": [1, 2]}}, "`S`.* 3 paths"),
        ({"parameters": {"vol": 1}}, "`vol`"),
        ({"parameters": {"v": np.nan}}, "`v`.*finite"),
        ({"parameters": {"S": 1}, "initial": {"S": 2}}, "`S`.*twice"),
        ({"parameters": {"v": "high"}}, r"parameters\['v'\]"),
        ({"parameters": {"v": np.ma.array([1, 2, 3], mask=[0, 1, 0])}}, "`v`.*finite"),
        ({"parameters": [1]}, "parameters"),
        ({"wrt": 1}, "wrt"),
        ({"wrt": "sigma"}, "`sigma`"),
    ],
)
def test_a_bad_argument_is_named(arguments, words):
    with pytest.raises((ValueError, TypeError), match=words):
        gbm().simulate(1, 10, 3, **arguments)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"axes": [[0, 1], [2, 1]], "values": np.ones((2, 2))}, "`f`.*sort"),
        ({"axes": [[0, 1], [1, 2, 3]], "values": np.ones((3, 2))}, "`f`.*rows"),
        ({"axes": "t", "values": [1]}, "lists of numbers"),
    ],
)
def test_a_bad_table_is_named(table, words):
    with pytest.raises(ValueError, match=words):
        rf.Sde("dY = f(t, Y)*dW", "ito", {"Y": 0}, tables={"f": table})


def test_a_negative_rate_is_refused():
    with pytest.raises(ValueError, match="`N`.*rate"):
        rf.Sde("dY = dN", "ito", {"Y": 0}, jumps={"N": {"rate": -1}})
