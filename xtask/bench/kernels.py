"""Signature kernels, against pysiglib's fastest setting that is as accurate as we promise."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pysiglib
import pysiglib.torch_api
import roughfit as rf
import torch

from .timing import Array, Section, Work, walks

GRAMS = [(32, 100, 4, 1e-3), (32, 100, 4, 1e-7), (32, 100, 32, 1e-7), (1, 3000, 4, 1e-7)]
#: Paths, points and channels.
OTHERS = [(4, 25, 2), (70, 60, 3)]
TOLERANCE, PERMUTATIONS = 1e-6, 999


def samples(paths: int, points: int, channels: int) -> tuple[Array, Array]:
    x, y = (walks(paths, points, channels, seed) / np.sqrt(channels) for seed in (0, 1))
    return x, y


def race(
    section: Section,
    names: tuple[str, str],
    tolerance: float,
    ours: Work,
    peer: Callable[..., Any],
) -> None:
    """``peer`` takes pysiglib's choice of solver."""
    exact = peer(method="polynomial", order=16)

    def is_accurate(work: Work) -> bool:
        return bool(np.all(np.abs(work() - exact) <= tolerance * np.maximum(1, np.abs(exact))))

    if not is_accurate(ours):
        raise SystemExit("the kernel misses its tolerance")
    ladders = [
        {f"pysiglib, order {n}": partial(peer, method="polynomial", order=n) for n in range(2, 17)},
        {f"pysiglib, dyadic order {n}": partial(peer, dyadic_order=n) for n in range(3)},
    ]
    firsts = [
        next(((name, work) for name, work in ladder.items() if is_accurate(work)), None)
        for ladder in ladders
    ]
    section.race(*names, ours, dict(first for first in firsts if first))


def other_rows(section: Section, paths: int, points: int, channels: int) -> None:
    x, y = samples(paths, points, channels)
    size, gram = f"{paths} paths of {points} x {channels}", pysiglib.sig_kernel_gram

    def add(feature: str, work: str, ours: Work, peer: Callable[..., Any]) -> None:
        race(section, (feature, f"{work}: {size}"), TOLERANCE, ours, partial(peer, n_jobs=-1))

    def with_gradient(**solver: Any) -> Array:
        both = [torch.from_numpy(own).requires_grad_() for own in (x, y)]
        gradients = torch.autograd.grad(pysiglib.torch_api.sig_mmd(*both, **solver), both)
        return torch.stack(gradients).numpy()

    def permutation_test(**solver: Any) -> float:
        both = np.concatenate([x, y])
        kernels = gram(both, both, **solver)
        np.fill_diagonal(kernels, 0)
        signs = np.tile(np.repeat([1.0, -1.0], paths), (PERMUTATIONS + 1, 1))
        signs[1:] = np.random.default_rng(0).permuted(signs[1:], axis=1)
        signed, total = np.einsum("pi,pi->p", signs @ kernels, signs), kernels.sum()
        estimates = ((total + signed) / (paths - 1) - (total - signed) / paths) / (2 * paths)
        return float(estimates[0])

    other = "Other kernels"
    add(other, "Symmetric Gram", lambda: rf.signature_gram(x), partial(gram, x, x))
    add(other, "Pairs", lambda: rf.signature_kernel(x, y), partial(pysiglib.sig_kernel, x, y))
    add(
        other,
        "RBF Gram",
        lambda: rf.signature_gram(x, y, bandwidth=1),
        partial(gram, x, y, static_kernel=pysiglib.RBFKernel(2)),
    )
    add("MMD", "MMD", lambda: rf.mmd(x, y), partial(pysiglib.sig_mmd, x, y))
    add("MMD", "Its gradient", lambda: np.stack(rf.mmd_with_gradient(x, y)[1:]), with_gradient)
    test = partial(rf.two_sample_test, x, y, TOLERANCE, scale=False)
    add("MMD", "Its permutation test", lambda: test()[0], permutation_test)
    truncated_row(section, x, y, 4)


def truncated_row(section: Section, x: Array, y: Array, depth: int) -> None:
    sig = partial(pysiglib.sig, degree=depth, n_jobs=-1)
    section.race(
        "Truncated kernel",
        "Truncated at {}: {} paths of {} x {}".format(depth, *x.shape),
        lambda: rf.signature_gram(x, y, depth=depth),
        {"pysiglib's signatures": lambda: 1 + sig(x) @ sig(y).T},
        1e-9,
    )


def kernels() -> Iterator[Section]:
    text = (
        "We are given the tolerance, by default 1e-6. pysiglib is given, with hindsight, its "
        "cheapest setting\nthat meets it. In the first rows the two sets of paths differ, so "
        "symmetry saves nothing."
    )
    section = Section("Signature kernels", text)
    for paths, points, channels, tolerance in GRAMS:
        x, y = samples(paths, points, channels)
        work = f"{paths} x {paths} paths of {points} x {channels}, error {tolerance:.0e}"
        ours = partial(rf.signature_gram, x, y, tolerance)
        peer = partial(pysiglib.sig_kernel_gram, x, y, n_jobs=-1)
        race(section, ("Gram matrices", work), tolerance, ours, peer)
    for size in OTHERS:
        other_rows(section, *size)
    truncated_row(section, *samples(20, 30, 24), depth=4)
    yield section
