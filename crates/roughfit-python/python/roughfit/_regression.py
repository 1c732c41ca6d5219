"""Linear regression, with scikit-learn's method names."""

import copy
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, floats, numbers, whole
from ._frames import column_labels, in_fitted_order

#: Held while a streaming fit adopts its first state, so that two threads cannot each set one.
_FIRST_PUSH = threading.Lock()


def _features(x: ArrayLike) -> Array:
    array = floats(x, np.float64)
    if array.ndim != 2:
        raise ValueError(f"X needs shape (rows, features), not {array.shape}")
    return array


def _targets(y: ArrayLike) -> Array:
    array = floats(y, np.float64)
    if array.ndim not in (1, 2):
        raise ValueError(f"y needs shape (rows,) or (rows, targets), not {array.shape}")
    return array[:, None] if array.ndim == 1 else array


def _weights(weights: ArrayLike | None) -> Array | None:
    return None if weights is None else floats(weights, np.float64).ravel()


class _Linear:
    #: (features,) or, for a 2-D y, (targets, features)
    coef_: Array
    intercept_: Any
    _columns: list[Any] | None = None

    def _fitted_features(self, X: ArrayLike) -> Array:
        self._columns = column_labels(X)
        return _features(X)

    def _adopt(self, model: _native.Linear, *, flat: bool) -> None:
        """``flat`` says that y had no axis of targets."""
        self.coef_ = model.coefficients[0] if flat else model.coefficients
        self.intercept_ = float(model.intercepts[0]) if flat else model.intercepts

    def predict(self, X: ArrayLike) -> Array:
        """Maps (rows, features) to (rows,) or (rows, targets)."""
        if not hasattr(self, "coef_"):
            raise ValueError("fit this model first")
        values = _native.predict(
            _features(in_fitted_order(X, self._columns)),
            coefficients=np.atleast_2d(floats(self.coef_, np.float64)),
            intercepts=numbers(self.intercept_),
        )
        return values.reshape(-1, *self.coef_.shape[:-1])

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """R^2, averaged over the targets."""
        return _native.r2(actual=_targets(y), predicted=_targets(self.predict(X)))


class LeastSquares(_Linear):
    """Least squares that finds the rank whatever the columns' units.

    Where the answer is not unique, it has the shortest coefficients.

    >>> fit = LeastSquares().fit([[0, 0], [1, 0], [0, 1e-7], [1, 1e-7]], [0, 1, 1, 2])
    >>> fit.coef_.round(6).tolist(), fit.rank_
    ([1.0, 10000000.0], 2)
    """

    #: The number of independent features, after centring.
    rank_: int
    #: None unless the features are independent and rows are left over.
    coef_stderr_: Array | None
    intercept_stderr_: Any

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "LeastSquares":
        """Fits y, of shape (rows,) or (rows, targets), on X, of shape (rows, features)."""
        fit = _native.least_squares(
            self._fitted_features(X),
            _targets(y),
            weights=_weights(sample_weight),
            intercept=self.fit_intercept,
        )
        return self._take(fit, flat=np.ndim(y) == 1)

    def _take(self, fit: _native.Fit, *, flat: bool) -> "LeastSquares":
        self._adopt(fit.model, flat=flat)
        self.rank_ = fit.rank
        self.coef_stderr_ = None
        self.intercept_stderr_ = None
        if errors := fit.standard_errors:
            self.coef_stderr_ = errors.coefficients[0] if flat else errors.coefficients
            self.intercept_stderr_ = float(errors.intercepts[0]) if flat else errors.intercepts
        return self


class StreamingLeastSquares:
    """Least squares from blocks of rows, in memory that does not grow with them.

    >>> first = StreamingLeastSquares().push([[0], [1]], [1, 3])
    >>> second = StreamingLeastSquares().push([[2]], [5])
    >>> first.merge(second).solve().coef_.round(9).tolist()
    [2.0]
    """

    _columns: list[Any] | None = None

    def __init__(self, fit_intercept: bool = True) -> None:
        self.fit_intercept = fit_intercept
        self._state: _native.Streaming | None = None
        self._flat = True

    def push(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> "StreamingLeastSquares":
        """Adds a block of rows. Several threads may do so at once."""
        targets = _targets(y)
        weights = _weights(sample_weight)
        if self._state is None:
            x = _features(X)
            state = _native.Streaming(x.shape[1], targets.shape[1], self.fit_intercept)
            state.push(x, targets, weights)
            with _FIRST_PUSH:
                if self._state is None:
                    self._flat = np.ndim(y) == 1
                    self._columns = column_labels(X)
                    self._state = state
                    return self
        self._state.push(_features(in_fitted_order(X, self._columns)), targets, weights)
        self._flat = np.ndim(y) == 1
        return self

    def merge(self, other: "StreamingLeastSquares") -> "StreamingLeastSquares":
        """A new state with the rows of both."""
        if self._state is None or other._state is None:
            return copy.deepcopy(other if self._state is None else self)
        if self._columns and other._columns and self._columns != other._columns:
            raise ValueError("the two have other columns, or have them in another order")
        both = copy.copy(self)
        both._state = self._state.merged(other._state)
        return both

    def solve(self) -> LeastSquares:
        """The fit of all rows so far."""
        if self._state is None:
            raise ValueError("there are no rows")
        fit = LeastSquares(self.fit_intercept)
        fit._columns = self._columns
        return fit._take(self._state.solve(), flat=self._flat)


class _Penalised(_Linear):
    #: The chosen penalty; and all that were tried, with their validation errors.
    alpha_: float
    alphas_: Array
    mse_path_: Array

    def __init__(self, alphas: ArrayLike | None = None, *, standardize: bool | None = None) -> None:
        self.alphas = alphas
        self.standardize = standardize

    def _penalties(self) -> list[float] | None:
        return None if self.alphas is None else numbers(self.alphas)

    def _standardizes(self) -> bool:
        return self.alphas is None if self.standardize is None else self.standardize

    def _take(self, tuned: _native.Tuned, *, flat: bool) -> None:
        self._adopt(tuned.model, flat=flat)
        self.alpha_ = tuned.penalty
        self.alphas_ = np.array(tuned.penalties)
        self.mse_path_ = np.array(tuned.errors)


class RidgeCV(_Penalised):
    """Minimises ``|y - intercept - X b|**2 + alpha |b|**2``, choosing alpha by leave-one-out.

    Given ``alphas`` act on the columns as they are. Without them, the columns are standardised and
    the alphas follow the data. ``standardize`` overrides either.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> "RidgeCV":
        """Fits y, of shape (rows,) or (rows, targets), on X, of shape (rows, features)."""
        tuned = _native.ridge(
            self._fitted_features(X),
            _targets(y),
            penalties=self._penalties(),
            standardize=self._standardizes(),
        )
        self._take(tuned, flat=np.ndim(y) == 1)
        return self


class ElasticNetCV(_Penalised):
    """The elastic net, or by default the lasso, with scikit-learn's objective.

    Alpha is chosen on ``cv`` interleaved folds. ``alphas`` and ``standardize`` are as in RidgeCV,
    but as in scikit-learn, a whole number asks for so many alphas that follow the data.
    """

    def __init__(
        self,
        alphas: ArrayLike | None = None,
        *,
        l1_ratio: float = 1.0,
        cv: int = 5,
        standardize: bool | None = None,
    ) -> None:
        super().__init__(alphas, standardize=standardize)
        self.l1_ratio = l1_ratio
        self.cv = cv

    def fit(self, X: ArrayLike, y: ArrayLike) -> "ElasticNetCV":
        """Fits y, of shape (rows,), on X, of shape (rows, features)."""
        is_count = isinstance(self.alphas, int | np.integer)
        tuned = _native.elastic_net(
            self._fitted_features(X),
            _targets(y),
            penalties=self._penalties(),
            count=whole(self.alphas, "alphas") if is_count else None,
            standardize=self._standardizes(),
            l1_ratio=self.l1_ratio,
            folds=whole(self.cv, "cv"),
        )
        self._take(tuned, flat=np.ndim(y) == 1)
        return self
