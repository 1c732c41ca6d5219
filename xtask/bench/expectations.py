"""Expectations to a tolerance, against compiled Euler loops; their gradients; and stopping."""

import math
from collections.abc import Callable, Iterator
from functools import partial, reduce
from typing import NamedTuple

import numba
import numpy as np
import roughfit as rf

from .equations import PRICES, SURFACE, TIMES, inlined, local_volatility
from .simulation import compiled
from .timing import Array, Section, best_times, duration

STEPS_A_YEAR = 250
DT, ROOT = 1 / STEPS_A_YEAR, math.sqrt(1 / STEPS_A_YEAR)
#: The peer is timed on so many steps in all.
SAMPLE_STEPS = 25_000_000
NORMAL_95 = 1.96
#: The sides must agree within so many of their errors, and this share for the peer's bias.
ERRORS_APART, PEER_BIAS = 3, 0.1

LEWIS = {"V": 0.04, "k": 4.0, "m": 0.25, "s": 1.0, "rho": -0.5}
EQUITY = {"V": 0.04, "k": 1.5, "m": 0.04, "s": 0.45, "rho": -0.7}
ANDERSEN = {"V": 0.04, "k": 0.5, "m": 0.04, "s": 1.0, "rho": -0.9}

#: One path's payoff, given its number of steps.
Payoff = Callable[[int], float]


class Case(NamedTuple):
    name: str
    sde: rf.Sde
    formula: str
    horizon: float
    tolerances: list[float]
    payoff: Payoff


def geometric(formula: Callable[[float, float, float], float]) -> Payoff:
    """Takes a function of the final price, the mean and the minimum."""
    of_path = inlined(formula)

    def payoff(steps: int) -> float:
        price, total, least = 100.0, 0.0, 100.0
        for _ in range(steps):
            price += price * (0.05 * DT + 0.2 * ROOT * np.random.standard_normal())
            total += price
            least = min(least, price)
        value: float = of_path(price, total / steps, least)
        return value

    return payoff


def heston(values: dict[str, float]) -> rf.Sde:
    equations = [
        "dS = (r - q)*S*dt + sqrt(V)*S*(rho*dW2 + sqrt(1 - rho^2)*dW1)",
        "dV = k*(m - V)*dt + s*sqrt(V)*dW2",
    ]
    parameters = values | {"r": 0, "q": 0, "K": 100, "size": 1}
    return rf.Sde(equations, "ito", {"S": 100, "V": parameters.pop("V")}, parameters)


def heston_call(values: dict[str, float]) -> Payoff:
    start, k, m, s, rho = (values[name] for name in ["V", "k", "m", "s", "rho"])

    def payoff(steps: int) -> float:
        price, variance = 100.0, start
        for _ in range(steps):
            first, second = np.random.standard_normal(), np.random.standard_normal()
            inside = max(variance, 0.0)
            deviation = math.sqrt(inside * DT)
            price += price * deviation * (rho * second + math.sqrt(1 - rho * rho) * first)
            variance += k * (m - inside) * DT + s * deviation * second
        return max(price - 100, 0.0)

    return payoff


def merton_call(steps: int) -> float:
    price = 100.0
    for _ in range(steps):
        price += price * 0.15 * ROOT * np.random.standard_normal()
        if np.random.random() < 0.1 * DT:
            price *= math.exp(-0.9 + 0.45 * np.random.standard_normal())
    return max(price - 100, 0.0)


def local_call() -> Payoff:
    change = inlined(local_volatility)

    def payoff(steps: int) -> float:
        price = 1.0
        for step in range(steps):
            price += change(step * DT, price, ROOT * np.random.standard_normal())
        return max(price - 1, 0.0)

    return payoff


def cases() -> Iterator[Case]:
    gbm = rf.Sde("dS = 0.05*S*dt + 0.2*S*dW", "ito", {"S": 100})
    call = "max(S - 100, 0)"
    yield Case("Call", gbm, call, 1, [0.03, 0.001], geometric(lambda s, a, b: max(s - 100, 0.0)))
    yield Case(
        "Digital", gbm, "S > 100", 1, [1e-3, 1e-4], geometric(lambda s, a, b: 1.0 * (s > 100))
    )
    asian = geometric(lambda s, mean, b: max(mean - 100, 0.0))
    yield Case("Asian", gbm, "max(mean(S) - 100, 0)", 1, [0.01, 0.001], asian)
    barrier = geometric(lambda s, a, least: max(s - 100, 0.0) * (least > 90))
    yield Case("Barrier", gbm, f"{call}*(min(S) > 90)", 1, [0.01, 0.001], barrier)
    lookback = geometric(lambda s, a, least: s - least)
    yield Case("Lookback", gbm, "S - min(S)", 1, [0.01], lookback)
    tables = {"vol": {"axes": [TIMES, PRICES], "values": SURFACE}}
    local = rf.Sde("dS = vol(t, S)*S*dW", "ito", {"S": 1}, tables=tables)
    yield Case("Local volatility", local, "max(S - 1, 0)", 1, [1e-4], local_call())
    jumps = {"N": {"rate": 0.1, "sizes": {"J": "normal(-0.9, 0.45)"}}}
    merton = rf.Sde("dS = 0.15*S*dW + S*(exp(J) - 1)*dN", "ito", {"S": 100}, jumps=jumps)
    yield Case("Merton", merton, call, 0.25, [0.01, 0.001], merton_call)
    yield Case("Heston, Lewis's", heston(LEWIS), call, 1, [0.03, 0.01], heston_call(LEWIS))
    yield Case("Heston, Feller failing", heston(EQUITY), call, 1, [0.01], heston_call(EQUITY))
    yield Case("Heston, Andersen's", heston(ANDERSEN), call, 10, [0.05], heston_call(ANDERSEN))


def euler_loop(payoff: Payoff, steps: int, paths: int) -> Callable[[], Array]:
    of_path = inlined(payoff)

    @compiled
    def loop() -> Array:
        out = np.empty(paths)
        for path in numba.prange(paths):
            out[path] = of_path(steps)
        return out

    sample: Callable[[], Array] = loop
    return sample


def to_a_tolerance() -> Section:
    text = (
        f"The peer takes {STEPS_A_YEAR} steps a year. It is timed on a sample, and scaled to a 95% "
        "half-width of the\ntolerance. Its bias is not counted against it, while our error "
        "includes ours."
    )
    section = Section("Expectations to a tolerance", text)
    for case in cases():
        steps = round(case.horizon * STEPS_A_YEAR)
        paths = SAMPLE_STEPS // steps
        loop = euler_loop(case.payoff, steps, paths)
        samples = loop()
        half_width = NORMAL_95 * samples.std() / math.sqrt(paths)
        for tolerance in case.tolerances:
            ours = partial(case.sde.expect, case.formula, case.horizon, tolerance)
            found = ours()
            allowed = ERRORS_APART * (found.error + half_width) + PEER_BIAS * found.value
            if abs(found.value - samples.mean()) > allowed:
                raise SystemExit(f"the values of {case.name} differ")
            own, theirs = best_times(ours, loop)
            scaled = theirs * (half_width / tolerance) ** 2
            section.record("Expectations", f"{case.name}, to {tolerance:g}", own, "numba", scaled)
    return section


def gradients() -> Section:
    text = "The target for ten derivatives is at most 5 times the cost of the value alone."
    header = ["Work", "The value", "With ten derivatives", "Ratio"]
    section = Section("Gradients of expectations", text, header)
    names = ["S", "V", "k", "m", "s", "rho", "r", "q", "K", "size"]
    call = "size*exp(-r*T)*max(S - K, 0)"
    assets = [f"S{asset}" for asset in range(1, 6)]
    basket = rf.Sde(
        [f"d{name} = v{name}*{name}*dW{name[1:]}" for name in assets],
        "ito",
        dict.fromkeys(assets, 100),
        {f"v{name}": 0.2 for name in assets},
    )
    of_basket = f"max({' + '.join(assets)} - 500, 0)/5"
    problems = [
        ("Heston, Lewis's", heston(LEWIS), call, 0.02, names),
        ("Heston, Feller failing", heston(EQUITY), call, 0.02, names),
        ("Heston, barrier", heston(EQUITY), f"{call}*(min(S) > 90)", 0.03, names),
        ("Basket of five", basket, of_basket, 0.001, assets + [f"v{name}" for name in assets]),
        ("Heston, digital, by differences", heston(EQUITY), "size*(S > K)", 0.003, names),
    ]
    for name, sde, formula, tolerance, wrt in problems:
        value = partial(sde.expect, formula, 1, tolerance)
        alone, together = best_times(value, partial(value, wrt=wrt))
        section.add(name, duration(alone), duration(together), f"{together / alone:.1f}")
    return section


def stopping() -> Section:
    text = (
        "With default settings. The published values are those of Longstaff and Schwartz (2001), "
        "and of\nBecker, Cheridito and Jentzen (2019)."
    )
    section = Section("Stopping", text, ["Work", "Published", "Lower", "Upper", "Error", "Time"])

    def add(name: str, published: str, solve: Callable[[], rf.Bounds]) -> None:
        found = solve()
        numbers = [f"{number:.4f}" for number in (found.lower, found.upper, found.error)]
        section.add(name, published, *numbers, duration(*best_times(solve)))

    for price, volatility, published in [(36, 0.2, "4.478"), (44, 0.4, "3.948")]:
        sde = rf.Sde(f"dS = 0.06*S*dt + {volatility}*S*dW", "ito", {"S": price})
        put = partial(sde.stop, "exp(-0.06*t)*max(40 - S, 0)", 1, 50)
        add(f"Put from {price}, 50 dates", published, put)
    for count, published in [(2, "13.902"), (5, "26.159")]:
        assets = [f"S{asset}" for asset in range(1, count + 1)]
        equations = [f"d{name} = -0.05*{name}*dt + 0.2*{name}*dW{name[1:]}" for name in assets]
        sde = rf.Sde(equations, "ito", dict.fromkeys(assets, 100))
        best = reduce("max({}, {})".format, assets)
        call = partial(sde.stop, f"exp(-0.05*t)*max({best} - 100, 0)", 3, 9)
        add(f"Call on the best of {count}, 9 dates", published, call)
    sde = rf.Sde("dX = dW", "stratonovich", {"X": 0})
    for hurst, published in [(0.1, "1.048"), (0.3, "0.369"), (0.7, "0.206")]:
        fractional = partial(sde.stop, "X", 1, 100, hurst=hurst)
        add(f"Fractional, H = {hurst}, 100 dates", published, fractional)
    return section


def expectations() -> Iterator[Section]:
    yield to_a_tolerance()
    yield gradients()
    yield stopping()
