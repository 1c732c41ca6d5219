"""Features that have no peer, against the least that their work could take."""

from collections.abc import Iterator

import numpy as np
import roughfit as rf
import roughfit.dask

from .timing import Section, Work, best_times, duration, walks


def limits() -> Iterator[Section]:
    text = "The last column is the limit's time as a share of ours."
    section = Section(
        "Features without a peer", text, ["Work", "Limit", "Ours", "Limit's", "Share"]
    )

    def add(work: str, limit: str, ours: Work, least: Work) -> None:
        times = best_times(ours, least)
        section.add(work, limit, *map(duration, times), f"{times[1] / times[0]:.0%}")

    rows = rf.signature(walks(2000, 20, 4), 4)
    add(
        "Inverse: 2000 of 4 channels, depth 4",
        "Copying them",
        lambda: rf.inverse(rows, 4, 4),
        rows.copy,
    )
    expected = rf.brownian_signature(np.ones(5), np.eye(5), 1, 7)
    add(
        "Brownian signature: 5 channels, depth 7",
        "One join",
        lambda: rf.brownian_signature(np.ones(5), np.eye(5), 1, 7),
        lambda: rf.join(expected, expected, 5, 7),
    )
    area = rf.Sde(["dX = dW1", "dY = X*dW2"], "ito", {"X": 0, "Y": 0})
    add(
        "Milstein with Lévy areas: 2000 x 256",
        "Euler on as many normals",
        lambda: area.simulate(1, 256, 2000, scheme="milstein"),
        lambda: area.simulate(1, 256 * 32, 2000, scheme="euler"),
    )
    experiment = rf.Experiment.table1()
    experiment.simulation["paths"] = 100_000
    add(
        "Dask on this machine: 100000 paths in 8 parts",
        "One call",
        lambda: roughfit.dask.run(experiment, partitions=8),
        experiment.run,
    )
    yield section
