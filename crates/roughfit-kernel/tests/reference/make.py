"""Writes signature kernels from pysiglib's solver, for the tests to compare with.

Run it with pysiglib installed: python make.py
"""

import json
from pathlib import Path

import numpy as np
import pysiglib

random = np.random.default_rng(0)


def case(channels, size, bandwidth):
    x, y = (
        (size * random.normal(size=(points, channels)).cumsum(axis=0) / points**0.5).round(3)
        for points in (12, 17)
    )
    static = pysiglib.RBFKernel(2 * bandwidth**2) if bandwidth else None
    low, high = (
        pysiglib.sig_kernel(x, y, method="polynomial", order=order, static_kernel=static).item()
        for order in (24, 32)
    )
    assert abs(low - high) < 1e-11 * max(1, abs(high))
    return {"channels": channels, "bandwidth": bandwidth, "x": x, "y": y, "kernel": high}


cases = [
    case(channels, size, bandwidth)
    for channels in (2, 3, 6)
    for size, bandwidth in [(0.3, None), (1, None), (1.7, None), (1, 0.3), (1, 1.5)]
]
text = json.dumps(cases, default=lambda array: array.ravel().tolist())
Path(__file__).with_name("kernels.json").write_text(text + "\n")
