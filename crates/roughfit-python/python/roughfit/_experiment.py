"""Experiments: simulate an equation, and regress on features of its driver."""

import json
import warnings
from os import PathLike
from typing import Any, NamedTuple

from . import _native
from ._arrays import plain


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


def outcome_of(found: dict[str, Any]) -> Outcome:
    fits = {
        fit["name"]: FeatureFit(
            **fit["scores"],
            intercept=fit["model"]["intercepts"][0],
            coefficients=dict(zip(fit["columns"], fit["model"]["coefficients"], strict=True)),
            rank=fit["rank"],
            penalty=fit["penalty"],
        )
        for fit in found["fits"]
    }
    return Outcome(fits, found["counts"], found["conditional"], found["seed"], found["scheme"])


class Experiment:
    """The three tables of an experiment file, as dicts that may be changed.

    >>> experiment = Experiment.table1()
    >>> experiment.simulation["seed"] = 2
    >>> experiment.run().fits["signature-6"].r2 > 0.999
    True
    """

    def __init__(
        self, sde: dict[str, Any], simulation: dict[str, Any], regression: dict[str, Any]
    ) -> None:
        self.sde, self.simulation, self.regression = sde, simulation, regression

    @classmethod
    def from_toml(cls, text: str) -> "Experiment":
        """Reads an experiment file's text."""
        return cls(**_native.Experiment.describe(text))

    @classmethod
    def load(cls, file: str | PathLike[str]) -> "Experiment":
        """Reads an experiment file."""
        with open(file, encoding="utf-8-sig") as text:
            return cls.from_toml(text.read())

    @classmethod
    def table1(cls) -> "Experiment":
        """The experiment behind the paper's Table 1."""
        return cls(**_native.Experiment.of_paper(1))

    @classmethod
    def table2(cls) -> "Experiment":
        """The experiment behind the paper's Table 2."""
        return cls(**_native.Experiment.of_paper(2))

    def run(self, report: str | PathLike[str] | None = None) -> Outcome:
        """Runs once, with the experiment's seed, and may write an HTML report."""
        once = Experiment(self.sde, self.simulation | {"repeats": 1}, self.regression)
        outcome = once._outcomes(report)[0]
        warn_of_failures(self, [outcome])
        return outcome

    def run_repeats(self, report: str | PathLike[str] | None = None) -> list[Outcome]:
        """Runs each of the experiment's repeats."""
        outcomes = self._outcomes(report)
        warn_of_failures(self, outcomes)
        return outcomes

    def _outcomes(self, report: str | PathLike[str] | None) -> list[Outcome]:
        return [outcome_of(found) for found in json.loads(native(self).run(report))]


def native(experiment: Experiment) -> _native.Experiment:
    return _native.Experiment(plain(vars(experiment)))


def warn_of_failures(experiment: Experiment, outcomes: list[Outcome]) -> None:
    """Warns, at the caller's caller, if failed paths were left out of the scores."""
    if note := native(experiment).note_on_failures([own.counts for own in outcomes]):
        warnings.warn(note, RuntimeWarning, stacklevel=3)
