"""What surrounds a signature: transforms, bases, chosen words, means, products and front ends."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pysiglib
import pysiglib.torch_api
import roughfit as rf
import roughfit.torch
import torch
from roughfit.sklearn import SignatureFeatures

from .timing import Array, Section, Shape, Work, label, walks

SHAPES = [(3, 40, 3, 3), (2000, 120, 4, 4)]
ALL_CORES = {"n_jobs": -1}


def path_rows(section: Section, shape: Shape) -> None:
    x, (paths, _, d, depth) = walks(*shape[:3]), shape
    random = np.random.default_rng(1)

    def race(feature: str, work: str, ours: Work, theirs: Work, compare: bool = True) -> None:
        name = f"{work}: {label(shape)}"
        section.race(feature, name, ours, {"pysiglib": theirs}, 1e-9 if compare else None)

    # pysiglib orders the new channels differently, so these outputs are not compared.
    race(
        "Transforms",
        "Lead-lag and time",
        lambda: rf.transform(x, ["lead-lag", "time"]),
        lambda: pysiglib.transform_path(x, time_aug=True, lead_lag=True, **ALL_CORES),
        False,
    )
    race(
        "Transforms",
        "Signature with time",
        lambda: rf.signature(x, depth, transforms=["time"]),
        lambda: pysiglib.sig(x, depth, time_aug=True, **ALL_CORES),
        False,
    )
    for basis, method in [("brackets", 2), ("expanded", 0)]:
        race(
            "Log signature, other bases",
            f"Log signature, `{basis}`",
            partial(rf.log_signature, x, depth, basis),
            partial(pysiglib.log_sig, x, depth, method=method, **ALL_CORES),
        )
    signature = pysiglib.sig(x, depth)
    weights = random.normal(size=(paths, pysiglib.log_sig_length(d, depth)))
    race(
        "Gradient of the log signature",
        "Gradient of the log",
        lambda: rf.log_signature_vjp(x, depth, weights),
        lambda: pysiglib.sig_backprop(
            x,
            signature,
            pysiglib.sig_to_log_sig_backprop(signature, weights, d, depth, **ALL_CORES),
            depth,
            **ALL_CORES,
        ),
    )
    words = [tuple(random.integers(d, size=7).tolist()) for _ in range(30)]
    race(
        "Chosen words",
        "30 words of length 7",
        lambda: rf.signature_words(x, words),
        lambda: pysiglib.sig_coef(x, words, **ALL_CORES),
    )

    def mean() -> tuple[Array, Array]:
        rows = pysiglib.sig(x, depth, **ALL_CORES)
        return rows.mean(axis=0), rows.std(axis=0, ddof=1) / np.sqrt(paths)

    race("Mean signature", "Mean and its errors", lambda: rf.mean_signature(x, depth), mean)

    def through_torch(function: Any) -> Array:
        tensor = torch.from_numpy(x).requires_grad_()
        (gradient,) = torch.autograd.grad(function(tensor, depth).square().sum(), tensor)
        return gradient.numpy()

    race(
        "PyTorch",
        "PyTorch, forwards and back",
        partial(through_torch, roughfit.torch.signature),
        partial(through_torch, partial(pysiglib.torch_api.sig, **ALL_CORES)),
    )
    features = SignatureFeatures(depth).fit(x)
    race(
        "scikit-learn features",
        "`SignatureFeatures`",
        lambda: features.transform(x),
        lambda: pysiglib.sig(x, depth, **ALL_CORES),
    )


def tensor_rows(section: Section, shape: Shape) -> None:
    (paths, _, d, depth), x = shape, [walks(*shape[:3], seed) for seed in (0, 1)]
    a, b = (pysiglib.sig(own, depth) for own in x)
    logs = [pysiglib.log_sig(own, depth, method=2) for own in x]
    at_words = pysiglib.log_sig(x[0], depth)
    for work, ours, theirs in [
        ("Join", partial(rf.join, a, b, d, depth), partial(pysiglib.sig_combine, a, b)),
        (
            "Join of logs",
            partial(rf.join, logs[0], logs[1], d, depth, "brackets"),
            partial(pysiglib.log_sig_combine, *logs),
        ),
        (
            "Log",
            partial(rf.convert, a, d, depth, None, "words"),
            partial(pysiglib.sig_to_log_sig, a),
        ),
        (
            "Exp",
            partial(rf.convert, at_words, d, depth, "words", None),
            partial(pysiglib.logsig_to_sig, at_words),
        ),
    ]:
        name = f"{work}: {paths} of {d} channels, depth {depth}"
        peer = partial(theirs, d, depth, **ALL_CORES)
        section.race("Join, log and exp", name, ours, {"pysiglib": peer}, 1e-9)


def algebra() -> Iterator[Section]:
    section = Section("Around the signature", "Each feature on a small and on a large batch.")
    for shape in SHAPES:
        for method in (1, 2, 3):
            pysiglib.prepare_log_sig(*shape[2:], method)
        path_rows(section, shape)
        tensor_rows(section, shape)

    def uncached_words() -> None:
        for function in vars(sys.modules["pysiglib.words"]).values():
            getattr(function, "cache_clear", int)()
        pysiglib.lyndon_words(5, 6)

    work = "Lyndon words of 5 channels, depth 6"
    section.race(
        "Lists of words", work, lambda: rf.lyndon_words(5, 6), {"pysiglib": uncached_words}
    )
    yield section
