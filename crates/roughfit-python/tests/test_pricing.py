"""Expectations, calibration and stopping, as Python spells them."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import roughfit as rf
from scipy.stats import norm

ROOT = Path(__file__).parents[3]
CALL = "max(S - 100, 0)"


def gbm(volatility=0.2):
    return rf.Sde("dS = v*S*dW", "ito", {"S": 100}, {"v": volatility})


def heston():
    equations = ["dS = sqrt(V)*S*dW1", "dV = 2*(0.04 - V)*dt + 0.3*sqrt(V)*dW2"]
    return rf.Sde(equations, "ito", {"S": 100, "V": 0.04})


def black(strike, deviation):
    d = np.log(100 / strike) / deviation + deviation / 2
    return 100 * norm.cdf(d) - strike * norm.cdf(d - deviation)


def test_the_manual_runs():
    scope = {}
    page = (ROOT / "docs/pricing.md").read_text("utf-8")
    for block in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(block, scope)
    assert scope["fit"].parameters["s"] == pytest.approx(0.3, rel=0.1)


def test_a_list_gives_arrays_and_one_formula_gives_floats():
    strikes = np.array([90, 100, 120])
    found = gbm().expect([f"max(S - {k}, 0)" for k in strikes], 1, 0.002, wrt=["v", "S"])
    assert found.value == pytest.approx(black(strikes, 0.2), abs=0.004)
    assert found.gradient["S"][1] == pytest.approx(norm.cdf(0.1), abs=1e-3)
    assert [own.value for own in found] == found.value.tolist()
    one = gbm().expect(CALL, horizon=np.float32(1), tol=0.01, wrt="S", seed=np.int64(3))
    assert {type(one.value), type(one.error), type(one.gradient_error["S"])} == {float}
    assert pickle.loads(pickle.dumps(one)) == one


def test_progress_is_reported_and_can_cancel(capsys):
    def cancel(share):
        assert 0 < share < 1
        raise StopIteration

    with pytest.raises(StopIteration):
        heston().expect(CALL, 1, 5e-4, progress=cancel)
    heston().expect(CALL, 1, 5e-4, progress=True)
    assert "% done" in capsys.readouterr().err


def test_calibration_takes_a_horizon_and_a_weight_for_each_price():
    prices = [black(100, 0.3), black(100, 0.6), 99.0]
    fit = gbm().calibrate([CALL] * 3, prices, [1, 4, 2], free="v", weights=[1, 1, 0])
    assert fit.parameters["v"] == pytest.approx(0.3, abs=2 * fit.errors["v"])
    assert fit.sde.expect(CALL, 1).value == fit.prices.value[0]
    with pytest.warns(UserWarning, match="`v` ended on its bound"):
        gbm().calibrate(CALL, prices[0], 1, free={"v": (None, 0.25)})


def test_stopping_on_listed_dates():
    found = gbm().stop(CALL, horizon=1, dates=np.array([0.25, 1]), paths=20_000)
    assert found.lower - 2 * found.error < black(100, 0.2) < found.upper + 2 * found.error


def test_an_experiment_keeps_the_tables_that_it_does_not_read():
    experiment = rf.Experiment.load(ROOT / "crates/roughfit-experiment/experiments/heston.toml")
    assert experiment.expect["wrt"] == ["S", "V"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda sde: sde.expect(1, 1), "formula"),
        (lambda sde: sde.expect(CALL, "1"), "horizon"),
        (lambda sde: sde.expect(CALL, 1, tol=0), "tolerance"),
        (lambda sde: sde.expect(CALL, 1, wrt="sigma"), "wrt.*sigma"),
        (lambda sde: sde.expect("S(2)", 1), "date 2"),
        (lambda sde: sde.expect(CALL, 1, 1e-12), "budget"),
        (lambda sde: sde.calibrate([CALL, CALL], [1], 1, "v"), "prices"),
        (lambda sde: sde.calibrate(CALL, 1, 1, {"v": 3}), "free"),
        (lambda sde: sde.calibrate(CALL, 1, 1, {"v": (1, 0)}), "`v`.*bound"),
        (lambda sde: sde.stop(CALL, 1, 2.5), "dates"),
        (lambda sde: sde.stop(CALL, 1, [0.5, 2]), "dates"),
        (lambda sde: sde.stop(CALL, 1, 4, hurst=0.3), "Stratonovich"),
    ],
)
def test_a_bad_argument_is_named(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call(gbm())


def test_a_fading_signature_is_that_of_the_faded_steps():
    path = np.random.default_rng(0).normal(size=(9, 2))
    faded = np.diff(path, axis=0) * 0.9 ** np.arange(8)[::-1, None]
    expected = rf.signature(np.cumsum(np.vstack([[0, 0], faded]), axis=0), 3)
    assert rf.prefix_signatures(path, 3, decay=0.9)[-1] == pytest.approx(expected)
    with pytest.raises(ValueError, match="decay"):
        rf.prefix_signatures(path, 3, decay=1.5)
