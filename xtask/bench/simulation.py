"""Simulation, against compiled loops and diffrax."""

import math
from collections.abc import Iterator
from typing import Any

import diffrax
import jax
import numba
import numpy as np
import roughfit as rf

from .timing import Array, Section, same_law

PATHS, STEPS = 20_000, 1000
DT, ROOT = 1 / STEPS, math.sqrt(1 / STEPS)
RING = 10
compiled = numba.njit(parallel=True, fastmath=True)


@compiled
def paper_loop() -> Array:
    out = np.empty(PATHS)
    for path in numba.prange(PATHS):
        y = 0.0
        for _ in range(STEPS):
            w = ROOT * np.random.standard_normal()
            y += (1 - y) * DT + 2 * y * y * w + 4 * y * y * y * w * w
        out[path] = y
    return out


@compiled
def heston_loop() -> Array:
    out = np.empty(PATHS)
    for path in numba.prange(PATHS):
        s, v = 1.0, 0.04
        for _ in range(STEPS):
            first, second = ROOT * np.random.standard_normal(), ROOT * np.random.standard_normal()
            inside = max(v, 0.0)
            s += 0.03 * s * DT + math.sqrt(inside) * s * first
            v += 1.5 * (0.04 - inside) * DT + 0.5 * math.sqrt(inside) * (
                -0.6 * first + 0.8 * second
            )
        out[path] = s
    return out


@compiled
def ring_loop() -> Array:
    out = np.empty(PATHS)
    for path in numba.prange(PATHS):
        y = np.ones(RING)
        for _ in range(STEPS):
            before = y[RING - 1]
            for i in range(RING):
                own = y[i]
                y[i] += (before - own) * DT + 0.2 * own * ROOT * np.random.standard_normal()
                before = own
        out[path] = y[0]
    return out


def paper_diffrax(key: Any) -> Any:
    noise = diffrax.UnsafeBrownianPath((), key)
    terms = diffrax.MultiTerm(
        diffrax.ODETerm(lambda t, y, _: 1 - y), diffrax.ControlTerm(lambda t, y, _: 2 * y**2, noise)
    )
    solver, adjoint = diffrax.StratonovichMilstein(), diffrax.ForwardMode()
    return diffrax.diffeqsolve(
        terms, solver, 0.0, 1.0, DT, 0.0, adjoint=adjoint, max_steps=STEPS + 1, throw=False
    ).ys[0]


def simulation() -> Iterator[Section]:
    jax.config.update("jax_enable_x64", True)
    text = (
        f"{PATHS:,} paths of {STEPS:,} steps, final values. Our equations are typed as text. "
        "Rust code is traced\ninto the same expressions, so it runs the same program."
    )
    section = Section("Simulation", text)
    keys, solve = jax.random.split(jax.random.key(0), PATHS), jax.jit(jax.vmap(paper_diffrax))
    paper = rf.Sde("dY = (1 - Y)*dt + 2*Y^2*dW", "stratonovich", {"Y": 0})
    heston = rf.Sde(
        ["dS = 0.03*S*dt + sqrt(V)*S*dW1", "dV = 1.5*(0.04 - V)*dt + 0.5*sqrt(V)*dW2"],
        "ito",
        {"S": 1, "V": 0.04},
        correlation=[[1, -0.6], [-0.6, 1]],
        boundaries={"V": {"lower": 0, "policy": "truncate"}},
    )
    equations = [f"dY{i} = (Y{(i - 1) % RING} - Y{i})*dt + 0.2*Y{i}*dW{i + 1}" for i in range(RING)]
    ring = rf.Sde(equations, "ito", {f"Y{i}": 1 for i in range(RING)})
    for work, sde, scheme, name, peer in [
        ("The paper's equation, Milstein", paper, "milstein", "numba", paper_loop),
        (
            "The paper's equation, Milstein",
            paper,
            "milstein",
            "diffrax",
            lambda: np.asarray(solve(keys)),
        ),
        ("Heston, Euler", heston, "euler", "numba", heston_loop),
        ("10 states and 10 noises, Euler", ring, "euler", "numba", ring_loop),
    ]:

        def ours(sde: rf.Sde = sde, scheme: str = scheme) -> Array:
            return sde.simulate(1, STEPS, PATHS, scheme=scheme).terminal[:, 0]

        # The peers follow a path through its explosion, to either sign.
        same_law(ours(), np.abs(peer()))
        section.race(f"Simulation, against {name}", work, ours, {name: peer})
    yield section
