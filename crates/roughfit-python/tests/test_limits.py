"""Each limit of docs/limits.md, just inside and just outside, under a cap on memory and time."""

import os
import re
import subprocess
import sys

import pytest

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's"),
    pytest.mark.skipif("ROUGHFIT" not in os.environ, reason="needs the command's path in ROUGHFIT"),
]

MEMORY = 6 * 10**9
SECONDS = 120

PRELUDE = """
import os
import subprocess

import numpy as np
import roughfit as rf

def walks(*shape):
    return np.random.default_rng(0).normal(size=shape).cumsum(axis=-2) / shape[-2] ** 0.5

def one(text):
    return rf.Sde("dY = " + text, "ito", {"Y": 0})

def system(terms):
    equations = [f"dY{i} = {own}" for i, own in enumerate(terms)]
    return rf.Sde(equations, "ito", {f"Y{i}": 1 for i in range(len(terms))})

def dense(size):
    terms = lambda i: (f"sin(Y{(i + j) % size} + {i * size + j})*dW{j + 1}" for j in range(size))
    return system([" + ".join(terms(i)) for i in range(size)])

def repeated(count):
    experiment = rf.Experiment.table1()
    experiment.simulation |= {"repeats": count, "paths": 16, "steps": 4}
    experiment.regression |= {"features": ["increments"]}
    return experiment.run_repeats()

def forecast(horizon, window):
    np.save("series.npy", walks(window + 4 * horizon + 30, 1)[:, 0])
    command("fit", "series.npy", "--horizon", horizon, "--window", window, "--out", "model.json")

def signature_file(depth, name):
    np.save("paths.npy", walks(2, 5, 2))
    command("signature", "paths.npy", "--depth", depth, "--out", name)

def titled(rows):
    with open("titled.csv", "w") as file:
        file.write("A title\\n" * rows + "t,x,y\\n" + "".join(f"{t},2,3\\n" for t in range(99)))
    assert rf.read("titled.csv").channels == ["x", "y"]

def command(*arguments):
    done = subprocess.run([os.environ["ROUGHFIT"], *map(str, arguments)], capture_output=True)
    assert done.returncode >= 0, done.stderr
    if done.returncode:
        raise ValueError(done.stderr.decode())

brownian = one("dW")
"""

# What is limited: a call of `n`, the last `n` that works, the first that does not, and the message.
LIMITS = {
    "depth": ("rf.signature(walks(5, 1), n)", 64, 65, "64"),
    "brackets": ("rf.log_signature(walks(5, 2), n, 'brackets')", 16, 17, "brackets|terms"),
    "weighted words": ("rf.weighted_words([1, 1], n)", 21, 22, "memory|words"),
    "dyadic levels": ("rf.dyadic_signatures(walks(2**20 + 1, 1), 1, n)", 20, 21, "20"),
    "transforms": ("rf.transform(walks(5, 1), ['time'] * n)", 16, 17, "16"),
    "states": ("system(['dW'] * n).simulate(1, 2, 2)", 1024, 1025, "1024"),
    "noises": (
        "one(' + '.join(f'dW{j + 1}' for j in range(n))).simulate(1, 2, 2)",
        1024,
        1025,
        "1024",
    ),
    "text": ("one('dW'.ljust(n - len('dY = ')))", 100_000, 100_001, "100"),
    "nesting": ("one('(' * n + 'Y' + ')' * n + '*dW')", 63, 64, "64 deep"),
    "operations": ("dense(n).simulate(1, 2, 2)", 250, 1024, "operations|complex"),
    "steps": ("one('dt + 0*dW').simulate(1, n, 1)", 10**9, 10**9 + 1, "steps"),
    "fractional steps": (
        "rf.Sde('dY = dW', 'stratonovich', {'Y': 0}).simulate(1, n, 1, hurst=0.7)",
        2**24,
        2**24 + 1,
        "steps",
    ),
    "halvings": ("brownian.simulate(1, 1, 1, halvings=n)", 20, 21, "halvings"),
    "first path": (
        "brownian.simulate(1, 1, 10, first=n).terminal[9]",
        2**64 - 11,
        2**64 - 5,
        "first",
    ),
    "repeats": ("repeated(n)", 10_000, 10_001, "repeats"),
    "least tolerance": ("rf.signature_gram(walks(2, 3, 2) / 99, tol=n)", 1e-14, 9e-15, "tolerance"),
    "most tolerance": ("rf.signature_gram(walks(2, 3, 2), tol=n)", 0.1, 0.11, "tolerance"),
    "truncated depth": ("rf.signature_gram(walks(2, 3, 2), depth=n)", 32, 33, "32"),
    "permutations": (
        "rf.two_sample_test(walks(3, 3, 1), walks(3, 4, 1), permutations=n)",
        10**7,
        10**7 + 1,
        "permutations",
    ),
    "penalties": (
        "rf.ElasticNetCV(alphas=n).fit(walks(20, 2), np.arange(20))",
        10_000,
        10_001,
        "penalties",
    ),
    "horizon": ("forecast(n, 2)", 50_000, 50_001, "horizon"),
    "window": ("forecast(1, n)", 100_000, 100_001, "window"),
    "header": ("titled(n)", 99, 100, "header|number"),
    "threads": ("rf.set_threads(n)", 1024, 1025, "1024"),
}

TOO_LARGE = [
    "rf.signature(walks(5, 2), 30)",
    "rf.signature(walks(5, 2), 31)",
    "rf.mean_signature(walks(4, 5, 2), 28)",
    "rf.log_signature(walks(5, 2), 27)",
    "rf.signature_vjp(walks(5, 2), 27, np.ones(2**28 - 2))",
    "rf.prefix_signatures(walks(10**6, 2), 12)",
    "rf.sliding_signatures(walks(10**6, 2), 12, 10)",
    "rf.dyadic_signatures(walks(2**20 + 1, 2), 12, 20)",
    "rf.words(2, 27)",
    "rf.lyndon_words(2, 30)",
    "rf.brownian_signature([0, 0], np.eye(2), 1, 29)",
    "rf.transform(walks(10**5, 1), ['lead-lag'] * 16)",
    "brownian.simulate(1, 1, 3 * 10**8)",
    "brownian.simulate(1, 10**6, 10**4, keep='paths')",
    "rf.Sde('dY = dW', 'stratonovich', {'Y': 0}).simulate(1, 2**24, 64, hurst=0.7)",
    "rf.signature_gram(walks(30_000, 2, 1))",
    "rf.two_sample_test(walks(12_000, 2, 1), walks(12_000, 3, 1))",
    "rf.ElasticNetCV(cv=10**5).fit(walks(10**5, 1), np.arange(10**5))",
    "rf.Model.fit(walks(10_001, 2, 1), np.arange(10_001), model='kernel')",
    "repeated(10**12)",
    "forecast(400_000, 2)",
    "signature_file(23, 'out.csv')",
    "signature_file(22, 'out.parquet')",
    "signature_file(24, 'out.npy')",
]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def capped(*command):
    def cap():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    # Each thread reserves address space, so their number must not follow the machine.
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    return subprocess.run(
        command,
        preexec_fn=cap,
        timeout=SECONDS,
        capture_output=True,
        text=True,
        env=environment,
    )


def refusal(code):
    """The error that some code ends with, or None."""
    done = capped(sys.executable, "-c", PRELUDE + code)
    assert done.returncode in (0, 1), done.stderr
    if done.returncode == 0:
        return None
    error = re.search(
        r"^(ValueError|roughfit\.OptionError|MemoryError): (.*)", done.stderr, re.MULTILINE
    )
    assert error, done.stderr
    return error[2]


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_admits_its_last_value_and_refuses_the_next(name):
    call, inside, outside, cause = LIMITS[name]
    assert refusal(f"n = {inside}; {call}") is None
    message = refusal(f"n = {outside}; {call}")
    assert re.search(cause, message), message


@pytest.mark.parametrize("call", TOO_LARGE)
def test_work_that_would_not_fit_is_refused_with_a_figure(call):
    assert any(character.isdigit() for character in refusal(call))
