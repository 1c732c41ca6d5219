"""Experiments: simulate an equation, and regress on features of its driver."""

from os import PathLike
from typing import Any, NamedTuple

from . import _native
from ._arrays import plain
from ._notes import warn


class FeatureFit(NamedTuple):
    """One set of features, with its scores on the test paths."""

    mse: float
    r2: float
    intercept: float
    #: By the feature's name, such as "t.t.W".
    coefficients: dict[str, float]
    rank: int | None
    penalty: float | None


class Outcome(NamedTuple):
    """What one run of an experiment found."""

    #: By name, such as "increments" or "signature-4".
    fits: dict[str, FeatureFit]
    #: Of paths: all, exploded, left_domain, filtered, train and test.
    counts: dict[str, int]
    #: If paths were left out, what the scores are conditional on.
    conditional: str | None
    seed: int
    scheme: str


def _fit_of(fit: _native.FeatureFit) -> FeatureFit:
    coefficients = dict(zip(fit.columns, fit.coefficients, strict=True))
    return FeatureFit(fit.mse, fit.r2, fit.intercept, coefficients, fit.rank, fit.penalty)


def reported(experiment: _native.Experiment, outcomes: list[_native.Outcome]) -> list[Outcome]:
    """Outcomes as users get them, with a warning if failed paths were left out of the scores."""
    if note := experiment.note_on_failures(outcomes):
        warn([note], RuntimeWarning)
    return [
        Outcome(
            fits={fit.name: _fit_of(fit) for fit in outcome.fits},
            counts=outcome.counts,
            conditional=outcome.conditional,
            seed=outcome.seed,
            scheme=outcome.scheme,
        )
        for outcome in outcomes
    ]


class Experiment:
    """The tables of an experiment file, as dicts that may be changed.

    >>> experiment = Experiment.table1()
    >>> experiment.simulation["seed"] = 2
    >>> experiment.run().fits["signature-6"].r2 > 0.999
    True
    """

    def __init__(
        self,
        sde: dict[str, Any],
        simulation: dict[str, Any],
        regression: dict[str, Any],
        **others: dict[str, Any],
    ) -> None:
        self.sde = sde
        self.simulation = simulation
        self.regression = regression
        # Such as `expect`, which a regression does not read.
        vars(self).update(others)

    @classmethod
    def from_toml(cls, text: str) -> "Experiment":
        """Reads an experiment file's text."""
        return cls(**_native.Experiment.from_toml(text).tables())

    @classmethod
    def load(cls, file: str | PathLike[str]) -> "Experiment":
        """Reads an experiment file."""
        with open(file, encoding="utf-8-sig") as text:
            return cls.from_toml(text.read())

    @classmethod
    def table1(cls) -> "Experiment":
        """The experiment behind the paper's Table 1."""
        return cls(**_native.Experiment.table1().tables())

    @classmethod
    def table2(cls) -> "Experiment":
        """The experiment behind the paper's Table 2."""
        return cls(**_native.Experiment.table2().tables())

    def run(self, report: str | PathLike[str] | None = None) -> Outcome:
        """Runs once, with the experiment's seed, and may write an HTML report."""
        once = Experiment(self.sde, self.simulation | {"repeats": 1}, self.regression)
        return once.run_repeats(report)[0]

    def run_repeats(self, report: str | PathLike[str] | None = None) -> list[Outcome]:
        """Runs each of the experiment's repeats."""
        experiment = native(self)
        return reported(experiment, experiment.run(report))


def native(experiment: Experiment) -> _native.Experiment:
    return _native.Experiment(plain(vars(experiment)))
