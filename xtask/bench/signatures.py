"""Signatures and their gradients, against pysiglib."""

import os
import subprocess
from collections.abc import Iterator
from functools import partial

import numpy as np
import pysiglib
import roughfit as rf
from roughfit import _native

from .timing import Section, Shape, agree, best_times, cpu, duration, label, walks

SHAPES = [
    (1600, 251, 2, 6), (1738, 1001, 2, 6), (1600, 251, 2, 2), (256, 200, 2, 10), (512, 200, 3, 5),
    (256, 200, 4, 6), (128, 200, 8, 4), (32, 1000, 10, 5), (64, 100, 20, 3), (1, 100_000, 3, 5),
    (1, 100, 3, 4), (10_000, 10, 5, 3),
]  # fmt: skip
SWEEP = [
    (999, 100, 1, 6), (333, 2, 3, 5), (333, 3, 4, 4), (1001, 17, 2, 4), (7, 500, 5, 4),
    (9, 50, 6, 5), (101, 30, 7, 3), (33, 333, 12, 3), (3, 64, 16, 4), (1, 100, 20, 3),
    (17, 100, 24, 2), (65, 40, 32, 3), (5, 5000, 32, 2), (2, 50, 1000, 2), (2, 80, 70, 3),
    (40, 300, 100, 2),
]  # fmt: skip
VARIANTS = [
    "Signature, f64",
    "Signature, f32",
    "Log signature, f64",
    "Log signature, f32",
    "Gradient",
]


def compare(section: Section, shape: Shape, feature: str | None = None) -> float:
    """Adds a row of ratios, and returns our time for the f64 signature."""
    paths, points, channels, depth = shape
    x = walks(paths, points, channels)
    pysiglib.prepare_log_sig(channels, depth, 1)
    signature = pysiglib.sig(x, depth, n_jobs=-1)
    cotangent = np.random.default_rng(1).normal(size=signature.shape)
    functions = [(rf.signature, pysiglib.sig), (rf.log_signature, pysiglib.log_sig)]
    races = [
        (partial(ours, array, depth), partial(theirs, array, depth, n_jobs=-1))
        for ours, theirs in functions
        for array in (x, x.astype(np.float32))
    ]
    races.append(
        (
            partial(rf.signature_vjp, x, depth, cotangent),
            partial(pysiglib.sig_backprop, x, signature, cotangent, depth, n_jobs=-1),
        )
    )
    times = []
    for name, (ours, theirs) in zip(VARIANTS, races, strict=True):
        agree(ours(), theirs(), 1e-2 if "f32" in name else 1e-9)
        times.append(best_times(ours, theirs))
    names = [feature or name for name in VARIANTS]
    ratios = [
        section.note(name, theirs / ours) for name, (ours, theirs) in zip(names, times, strict=True)
    ]
    section.add(label(shape), *map(duration, times[0]), *ratios)
    return times[0][0]


def shapes() -> Iterator[Section]:
    peak = float(subprocess.check_output([os.environ["XTASK"], "peak"]))
    text = (
        "Against pysiglib, with its `method=1` for logs. Shapes are paths x points x channels, "
        "depth. The\n"
        "times are for the f64 signature. The last column is the multiply-adds that Horner's "
        "rule would need\n"
        f"for it, per second, as a share of this machine's measured peak ({peak / 1e9:.0f} "
        "billion). It can pass\n"
        "100%, because the engine carries fewer words than that rule does."
    )
    section = Section("Signatures", text, ["Shape", "Ours", "Peer's", *VARIANTS, "Of peak"])
    for paths, points, channels, depth in SHAPES:
        seconds = compare(section, (paths, points, channels, depth))
        step = sum(channels**level * (depth - level + 1) for level in range(1, depth + 1))
        section.rows[-1].append(f"{paths * (points - 1) * step / seconds / peak:.0%}")
    yield section


def sweep() -> Iterator[Section]:
    text = "Odd batch sizes, short paths, and from 1 to 1,000 channels."
    section = Section("Signatures of other shapes", text, ["Shape", "Ours", "Peer's", *VARIANTS])
    for shape in SWEEP:
        compare(section, shape, "Other shapes of signature")
    yield section


def avx2() -> Iterator[Section]:
    """The first shapes again, if holding to AVX2 changes anything on this machine."""
    if "avx512f" not in cpu().get("flags", "").split():
        return
    text = "We are held to AVX2. pysiglib has no such switch, and keeps its AVX-512."
    section = Section("Signatures with AVX2", text, ["Shape", "Ours", "Peer's", *VARIANTS])
    _native.hold_to_avx2(True)
    for shape in SHAPES:
        compare(section, shape, "Signatures held to AVX2")
    _native.hold_to_avx2(False)
    yield section
