"""Timing two sides in turn, and the tables that come of it."""

import math
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Work = Callable[[], Any]
#: Paths, points, channels and depth.
Shape = tuple[int, int, int, int]

#: Each side is timed in this many turns, each of at least this long.
TURNS, TURN_SECONDS = 3, 0.1
#: Idle threads of BLAS and OpenMP spin for a while, and would slow the next side.
REST_SECONDS = 0.12
#: Five standard errors of the difference between two shares of 20,000 paths.
QUARTILE_GAP = 0.025


def best_times(*sides: Work) -> list[float]:
    """The least time of each side. The sides take turns, so that drift touches all alike."""
    best = [math.inf] * len(sides)
    for turn in range(TURNS):
        for index, side in enumerate(sides):
            if turn > 0 and best[index] > 4:
                continue
            time.sleep(REST_SECONDS)
            began = time.perf_counter()
            while (start := time.perf_counter()) - began < TURN_SECONDS:
                side()
                best[index] = min(best[index], time.perf_counter() - start)
    return best


def agree(ours: Any, theirs: Any, tolerance: float) -> None:
    """Stops the run unless two outputs agree, relative to the largest value."""
    error = np.max(np.abs(np.ravel(ours) - np.ravel(theirs))) / np.max(np.abs(theirs))
    if not error <= tolerance:
        raise SystemExit(f"the outputs differ by {error:.1e}, more than {tolerance:.1e}")


def same_law(ours: Array, theirs: Array) -> None:
    """The noise differs, so the share of paths below each of our quartiles must agree."""
    for level in np.nanquantile(ours, [0.25, 0.5, 0.75]):
        if abs(np.mean(ours <= level) - np.mean(theirs <= level)) > QUARTILE_GAP:
            raise SystemExit("the simulated laws differ")


def walks(paths: int, points: int, channels: int, seed: int = 0) -> Array:
    """Random walks of about unit size."""
    steps = np.random.default_rng(seed).normal(size=(paths, points, channels))
    return np.cumsum(steps, axis=1) / math.sqrt(points)


def command(*arguments: str | PathLike[str]) -> None:
    """Runs the command line."""
    subprocess.run(["target/release/roughfit", *arguments], check=True, capture_output=True)


def label(shape: Shape) -> str:
    return "{} x {} x {}, {}".format(*shape)


def cpu() -> dict[str, str]:
    """What Linux says of the processor; nothing on other systems."""
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    return {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}


def duration(seconds: float) -> str:
    unit, scale = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.{3 if seconds * scale < 999.5 else 4}g} {unit}"


def geometric_mean(ratios: list[float]) -> float:
    return math.exp(sum(map(math.log, ratios)) / len(ratios))


@dataclass
class Section:
    """One table of the page, with the ratios that it contributes to the summary."""

    title: str
    text: str
    header: list[str] = field(default_factory=lambda: ["Work", "Peer", "Ours", "Peer's", "Ratio"])
    rows: list[list[str]] = field(default_factory=list)
    ratios: dict[str, list[float]] = field(default_factory=dict)

    def add(self, *cells: str) -> None:
        self.rows.append(list(cells))
        print(" | ".join(cells), flush=True)

    def note(self, feature: str, ratio: float) -> str:
        self.ratios.setdefault(feature, []).append(ratio)
        return f"{ratio:.1f}x"

    def race(
        self,
        feature: str,
        work: str,
        ours: Work,
        peers: dict[str, Work],
        tolerance: float | None = None,
    ) -> None:
        """Adds a row that compares us with the fastest of the peers.

        With a tolerance, their outputs must first agree with ours within it.
        """
        if tolerance is not None:
            for peer in peers.values():
                agree(ours(), peer(), tolerance)
        own, *others = best_times(ours, *peers.values())
        fastest, name = min(zip(others, peers, strict=True))
        self.record(feature, work, own, name, fastest)

    def record(self, feature: str, work: str, own: float, peer: str, theirs: float) -> None:
        self.add(work, peer, duration(own), duration(theirs), self.note(feature, theirs / own))

    def markdown(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        table = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        return f"## {self.title}\n\n{self.text}\n\n{table}\n"
