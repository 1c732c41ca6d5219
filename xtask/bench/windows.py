"""Signatures of windows and of ragged batches."""

from collections.abc import Iterator
from functools import partial

import iisignature
import numpy as np
import pysiglib
import roughfit as rf

from .timing import Array, Section, Shape, label, walks

sig = partial(pysiglib.sig, n_jobs=-1)


def sliding_row(section: Section, shape: Shape, window: int, step: int = 1) -> None:
    x, depth = walks(*shape[:3]), shape[3]
    view = np.lib.stride_tricks.sliding_window_view(x, window, axis=1)[:, ::step].swapaxes(2, 3)
    stacked = view.reshape(-1, window, shape[2]).copy()
    section.race(
        "Sliding windows" if (window, step) == (100, 1) else "Short or spaced windows",
        f"Windows of {window} points, step {step}: {label(shape)}",
        lambda: rf.sliding_signatures(x, depth, window, step),
        {"pysiglib": lambda: sig(stacked, depth)},
        1e-9,
    )


def prefix_row(section: Section, shape: Shape) -> None:
    x, depth = walks(*shape[:3]), shape[3]
    section.race(
        "Prefixes",
        f"Prefixes: {label(shape)}",
        lambda: rf.prefix_signatures(x, depth),
        {"iisignature": lambda: iisignature.sig(x, depth, 2)},
        1e-6,
    )


def dyadic_row(section: Section, shape: Shape, levels: int) -> None:
    x, (_, points, channels, depth) = walks(*shape[:3]), shape
    span = (points - 1) >> (levels - 1)
    view = np.lib.stride_tricks.sliding_window_view(x, span + 1, axis=1)[:, ::span].swapaxes(2, 3)
    finest = view.copy()

    def theirs() -> Array:
        rows = [sig(finest, depth)]
        for _ in range(levels - 1):
            halves = (rows[0][:, side::2].copy() for side in (0, 1))
            rows.insert(0, pysiglib.sig_combine(*halves, channels, depth, n_jobs=-1))
        return np.concatenate(rows, axis=1)

    section.race(
        "Dyadic windows",
        f"{levels} dyadic levels: {label(shape)}",
        lambda: rf.dyadic_signatures(x, depth, levels),
        {"pysiglib": theirs},
        1e-9,
    )


def interval_row(section: Section, shape: Shape) -> None:
    x, depth, times = walks(*shape[:3]), shape[3], np.arange(float(shape[1]))
    first, last = shape[1] // 10, shape[1] - 3

    def theirs() -> Array:
        part = x[:, first : last + 2].copy()
        part[:, 0], part[:, -1] = part[:, :2].mean(axis=1), part[:, -2:].mean(axis=1)
        return np.asarray(sig(part, depth))

    section.race(
        "An interval in time",
        f"An interval: {label(shape)}",
        lambda: rf.interval_signature(x, depth, times, first + 0.5, last + 0.5),
        {"NumPy and pysiglib": theirs},
        1e-9,
    )


def ragged_row(section: Section, paths: int, longest: int, channels: int, depth: int) -> None:
    lengths = np.random.default_rng(0).integers(20, longest + 1, size=paths)
    ragged = [walks(1, int(n), channels, seed)[0].copy() for seed, n in enumerate(lengths)]

    def padded() -> Array:
        points = (lengths.cumsum() - lengths)[:, None] + np.minimum(
            np.arange(longest), lengths[:, None] - 1
        )
        return np.asarray(sig(np.concatenate(ragged).take(points, axis=0), depth))

    section.race(
        "Ragged batches",
        f"Ragged: {paths} x (20 to {longest}) x {channels}, {depth}",
        lambda: rf.signature(ragged, depth),
        {
            "pysiglib, one at a time": lambda: [pysiglib.sig(path, depth) for path in ragged],
            "pysiglib, padded": padded,
        },
        1e-9,
    )


def windows() -> Iterator[Section]:
    text = "pysiglib gets its windows already stacked."
    section = Section("Windows and ragged batches", text)
    for shape in [(1, 10_000, 2, 6), (16, 1000, 3, 4), (4, 1000, 8, 3)]:
        sliding_row(section, shape, 100)
    sliding_row(section, (50, 700, 2, 3), 8)
    sliding_row(section, (3, 20_000, 4, 3), 60, 20)
    for shape in [(1, 80, 3, 3), (300, 250, 2, 5), (2, 30_000, 6, 3)]:
        prefix_row(section, shape)
    dyadic_row(section, (2, 65, 3, 3), 3)
    dyadic_row(section, (700, 513, 3, 4), 5)
    for shape in [(1, 90, 3, 3), (900, 400, 3, 4)]:
        interval_row(section, shape)
    ragged_row(section, 512, 980, 3, 5)
    ragged_row(section, 5000, 60, 2, 4)
    yield section
