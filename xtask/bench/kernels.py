"""Signature kernels, against pysiglib's fastest setting that is as accurate as we promise."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pysiglib
import roughfit as rf

from .timing import Array, Section, Work, walks

CASES = [(32, 100, 4, 1e-3), (32, 100, 4, 1e-7), (32, 100, 32, 1e-7), (1, 3000, 4, 1e-7)]


def add_row(section: Section, paths: int, points: int, channels: int, tolerance: float) -> None:
    x, y = (walks(paths, points, channels, seed) / np.sqrt(channels) for seed in (0, 1))
    peer = partial(pysiglib.sig_kernel_gram, x, y, n_jobs=-1)
    exact = peer(method="polynomial", order=16)

    def is_accurate(work: Work) -> bool:
        found: Array = work()
        return bool(np.all(np.abs(found - exact) <= tolerance * np.maximum(1, np.abs(exact))))

    ours = partial(rf.signature_gram, x, y, tolerance)
    if not is_accurate(ours):
        raise SystemExit("the kernel misses its tolerance")
    ladders = [
        {
            f"pysiglib, order {order}": partial(peer, method="polynomial", order=order)
            for order in range(2, 12)
        },
        {
            f"pysiglib, dyadic order {order}": partial(peer, dyadic_order=order)
            for order in range(3)
        },
    ]
    firsts = [
        next(((name, work) for name, work in ladder.items() if is_accurate(work)), None)
        for ladder in ladders
    ]
    work = f"{paths} x {paths} paths of {points} x {channels}, error {tolerance:.0e}"
    section.race("Signature kernels", work, ours, dict(first for first in firsts if first))


def kernels() -> Iterator[Section]:
    text = (
        "We are given the tolerance. pysiglib is given, with hindsight, its cheapest setting "
        "that meets it.\n"
        "The two sets of paths differ, so symmetry saves nothing."
    )
    section = Section("Signature kernels", text)
    for case in CASES:
        add_row(section, *case)
    yield section
