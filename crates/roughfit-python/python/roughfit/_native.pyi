from collections.abc import Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_File: TypeAlias = str | PathLike[str]

VERSION: str

class OptionError(ValueError): ...

# Paths and transforms

class _Paths(Protocol):
    @property
    def values(self) -> _Array: ...
    @property
    def offsets(self) -> NDArray[np.uintp] | None: ...

class Batch:
    values: _Array
    offsets: NDArray[np.uintp]

class Transform:
    def __init__(self, name: str, numbers: list[float] = ...) -> None: ...

class Transforms:
    def __init__(self, steps: list[Transform]) -> None: ...
    def __len__(self) -> int: ...
    def has_time(self) -> bool: ...
    def names_after(self, names: list[str]) -> list[str]: ...
    def apply(self, paths: _Paths) -> Batch: ...
    def vjp(self, paths: _Paths, cotangent: _Paths) -> Batch: ...

class Windows:
    @staticmethod
    def whole() -> Windows: ...
    @staticmethod
    def prefixes() -> Windows: ...
    @staticmethod
    def fading(decay: float) -> Windows: ...
    @staticmethod
    def sliding(points: int, step: int) -> Windows: ...
    @staticmethod
    def dyadic(levels: int) -> Windows: ...
    def check_causal(self, paths: _Paths, transforms: Transforms) -> None: ...
    def offsets(self, paths: _Paths) -> list[int]: ...

def is_ready(array: _Array) -> bool: ...
def may_be_padded(array: _Array) -> bool: ...
def needs_time(channels: int) -> bool: ...
def between(paths: _Paths, stamps: list[float], start: float, end: float) -> Batch: ...

# Series, and reading them. A TypedDict exists only here.

class Columns(TypedDict):
    id: str | None
    time: str | None
    target: str | None

class Arrays:
    paths: Batch
    times: _Array | None

class Series:
    ids: list[str]
    channels: list[str]
    is_named: bool
    is_timed: bool
    is_dated: bool
    columns: Columns
    def __init__(
        self,
        paths: _Paths,
        *,
        ids: list[str] | None,
        channels: list[str] | None,
        times: _Array | None,
        is_dated: bool,
        columns: Columns | None,
    ) -> None: ...
    def missing(self) -> NDArray[np.uintp]: ...
    def as_given(self) -> Batch: ...
    def take_arrays(self) -> Arrays: ...
    def filled(self, transforms: Transforms) -> Batch: ...
    def with_own_clock(self, transforms: Transforms) -> Transforms: ...
    def without_times(self) -> Series: ...
    def select(self, channels: list[str]) -> Series: ...
    def matched_with(self, other: Series) -> list[Series]: ...

class Targets:
    declared_task: str | None
    values: _Array | None
    texts: list[str]
    @staticmethod
    def of_values(values: _Array) -> Targets: ...
    @staticmethod
    def of_texts(texts: list[str]) -> Targets: ...
    def declared(self, task: str) -> Targets: ...

class Values:
    @staticmethod
    def of_numbers(numbers: _Array) -> Values: ...
    @staticmethod
    def of_integers(integers: _Array) -> Values: ...
    @staticmethod
    def of_instants(ticks: _Array, per_second: int) -> Values: ...
    @staticmethod
    def of_spans(ticks: _Array, per_second: int) -> Values: ...
    @staticmethod
    def of_texts(codes: _Array, texts: list[str]) -> Values: ...

class Column:
    def __init__(
        self,
        names: list[str],
        values: Values,
        *,
        is_index: bool,
        is_categorical: bool,
        is_local: bool,
    ) -> None: ...
    def rows_of(self, ids: list[str]) -> list[int]: ...

def point_order(names: list[str]) -> list[int]: ...
def task_named(name: str) -> str: ...

class Dialect(TypedDict):
    separator: str | None
    skip: int | None
    header: bool | None
    decimal: str | None
    dates: str | None
    layout: str | None
    id: str | None
    time: str | None
    target: str | None
    channels: list[str] | None
    axes: str | None

class Reading:
    series: Series
    targets: Targets | None
    dialect: Dialect
    notes: list[str]

class Options:
    def __init__(
        self,
        *,
        separator: str | None = None,
        skip: int | None = None,
        header: bool | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        layout: str | None = None,
        id: str | None = None,
        time: str | None = None,
        target: str | None = None,
        channels: list[str] | None = None,
        axes: str | None = None,
    ) -> None: ...
    def usually_long(self) -> Options: ...
    def for_paths(self) -> Options: ...
    def for_fit(self, *, has_own_targets: bool) -> Options: ...
    def for_forecast(self) -> Options: ...
    def for_model(self, model: Model) -> Options: ...
    def sniff(self, file: _File) -> Dialect: ...
    def sniff_frame(self, columns: list[Column]) -> Dialect: ...
    def read_file(self, file: _File, targets: _File | None) -> Reading: ...
    def read_frame(self, columns: list[Column], targets: _File | None) -> Reading: ...
    def read_frames(self, frames: list[list[Column]], targets: _File | None) -> Reading: ...
    def read_arrays(self, arrays: list[_Array], targets: _File | None) -> Reading: ...

# Signatures

class Mean:
    values: _Array
    standard_errors: _Array

class Plan:
    width: int
    def __init__(self, channels: int, depth: int, basis: str | None) -> None: ...
    @staticmethod
    def of_words(channels: int, words: list[list[int]]) -> Plan: ...
    def columns(self) -> list[tuple[int, ...]]: ...
    def names(self, channels: list[str]) -> list[str]: ...
    def along(self, paths: _Paths, windows: Windows) -> _Array: ...
    def vjp(self, paths: _Paths, cotangent: _Array) -> _Array: ...
    def join(self, first: _Array, second: _Array) -> _Array: ...
    def invert(self, rows: _Array) -> _Array: ...
    def convert(self, rows: _Array, target: Plan) -> _Array: ...
    def mean(self, paths: _Paths) -> Mean: ...

def weighted_words(weights: list[float], limit: float) -> list[tuple[int, ...]]: ...
def brownian_signature(
    *, drift: list[float], covariance: list[float], horizon: float, depth: int, time: bool
) -> _Array: ...

# Kernels

class MmdGradient:
    mmd: float
    of_x: _Array
    of_y: _Array

class Kernel:
    def __init__(
        self, *, tolerance: float, bandwidth: float | None, normalize: bool, depth: int | None
    ) -> None: ...
    def gram(self, x: _Paths) -> _Array: ...
    def cross(self, x: _Paths, y: _Paths) -> _Array: ...
    def pairs(self, x: _Paths, y: _Paths) -> _Array: ...
    def mmd(self, x: _Paths, y: _Paths) -> float: ...
    def mmd_with_gradient(self, x: _Paths, y: _Paths) -> MmdGradient: ...

class Comparison(TypedDict):
    permutations: int | None
    seed: int | None
    tolerance: float | None
    scale: bool
    transforms: Transforms | None
    bandwidth: float | None
    normalize: bool | None
    depth: int | None

class TwoSampleTest:
    mmd: float
    p_value: float

def two_sample_test(x: Series, y: Series, settings: Comparison) -> TwoSampleTest: ...

# Regression

class Linear:
    coefficients: _Array
    intercepts: _Array

class Fit:
    model: Linear
    rank: int
    standard_errors: Linear | None

class Tuned:
    model: Linear
    penalty: float
    penalties: list[float]
    errors: list[float]

class Streaming:
    def __init__(self, features: int, targets: int, intercept: bool) -> None: ...
    def push(self, x: _Array, y: _Array, weights: _Array | None) -> None: ...
    def merged(self, other: Streaming) -> Streaming: ...
    def solve(self) -> Fit: ...

def least_squares(x: _Array, y: _Array, *, weights: _Array | None, intercept: bool) -> Fit: ...
def ridge(x: _Array, y: _Array, *, penalties: list[float] | None, standardize: bool) -> Tuned: ...
def elastic_net(
    x: _Array,
    y: _Array,
    *,
    penalties: list[float] | None,
    count: int | None,
    standardize: bool,
    l1_ratio: float,
    folds: int,
) -> Tuned: ...
def predict(x: _Array, *, coefficients: _Array, intercepts: list[float]) -> _Array: ...
def r2(*, actual: _Array, predicted: _Array) -> float: ...

# Models

class Training(TypedDict):
    description: str
    rows: int
    features: int
    penalty: float | None
    baseline: float
    leading: list[tuple[str, float]]

class HeldOut:
    model: Model
    mse: float
    naive_mse: float

class Prediction:
    outputs: _Array
    labels: list[str] | None
    notes: list[str]

class Model:
    channels: list[str]
    classes: list[str]
    notes: list[str]
    training: Training
    def __init__(self, text: str) -> None: ...
    @staticmethod
    def load(file: _File) -> Model: ...
    def save(self, file: _File) -> None: ...
    @staticmethod
    def fit(
        series: Series,
        targets: Targets,
        *,
        model: str | None,
        depth: int | None,
        transforms: Transforms | None,
        least_squares: bool,
        bandwidth: float | None,
    ) -> Model: ...
    @staticmethod
    def fit_forecast(
        series: Series, *, horizon: int, channel: str | None, window: int | None
    ) -> HeldOut: ...
    def predict(self, series: Series) -> Prediction: ...

# Equations and experiments

class Request(TypedDict, total=False):
    first: int
    every: int | None
    dates: list[float]
    initial: dict[str, _Array]
    parameters: dict[str, _Array]
    wrt: list[str]
    halvings: int
    driver: _Paths
    brownian: bool

class Run:
    terminal: _Array
    exploded: _Array
    left_domain: _Array
    stopped_at: _Array
    solution: _Array | None
    driver: _Array | None
    sensitivities: _Array
    solution_sensitivities: _Array | None
    states: list[str]
    scheme: str
    failures: str | None

def simulate(*, sde: dict[str, Any], simulation: dict[str, Any], request: Request) -> Run: ...

class Expectation:
    value: float
    error: float
    gradient: list[float]
    gradient_error: list[float]
    paths: int
    steps: int
    notes: list[str]

class Estimation:
    def __init__(self, tables: dict[str, Any]) -> None: ...
    def advance(self) -> bool: ...
    def tasks(self, work: float) -> list[Any]: ...
    def work(self, tasks: list[Any]) -> float: ...
    def run(self, tasks: list[Any]) -> list[Any]: ...
    def absorb(self, sums: list[Any]) -> None: ...
    @property
    def share_done(self) -> float: ...
    def finish(self) -> list[Expectation]: ...

class Calibration:
    names: list[str]
    values: list[float]
    errors: list[float]
    prices: list[Expectation]
    notes: list[str]

class Bounds:
    lower: float
    upper: float
    error: float
    paths: int
    steps: int
    notes: list[str]

def calibrate(tables: dict[str, Any]) -> Calibration: ...
def stop(tables: dict[str, Any]) -> Bounds: ...

class FeatureFit:
    name: str
    mse: float
    r2: float
    intercept: float
    columns: list[str]
    coefficients: list[float]
    rank: int | None
    penalty: float | None

class Outcome:
    fits: list[FeatureFit]
    counts: dict[str, int]
    conditional: str | None
    seed: int
    scheme: str

class Partial:
    def merge(self, other: Partial) -> Partial: ...

class Experiment:
    def __init__(self, tables: dict[str, Any]) -> None: ...
    @staticmethod
    def from_toml(text: str) -> Experiment: ...
    @staticmethod
    def table1() -> Experiment: ...
    @staticmethod
    def table2() -> Experiment: ...
    def tables(self) -> dict[str, Any]: ...
    def note_on_failures(self, outcomes: Sequence[Outcome]) -> str | None: ...
    def run(self, report: _File | None) -> list[Outcome]: ...
    def run_range(self, first: int, end: int) -> Partial: ...
    def finish(self, partial: Partial) -> Outcome: ...

# Threads

def set_threads(count: int) -> None: ...
def get_threads() -> int: ...
def hold_to_avx2(held: bool) -> None: ...
