"""Least squares: LINEST and TREND, and LOGEST and GROWTH, which fit the logarithm."""

from collections.abc import Callable

import numpy as np

from priorsheet.engine.builtins.arithmetic import ADD
from priorsheet.engine.builtins.kernel_tools import error_among, flat, given, unless_error_in
from priorsheet.engine.builtins.registry import KERNELS, Logical, Number, Table, Unsupported, kernel, structural
from priorsheet.engine.builtins.totals import matrix_product
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Fails, limit, uniform
from priorsheet.engine.steps import numeric
from priorsheet.engine.values import NA, REF, VALUE, Array, any_varying

_NEARLY_DEPENDENT = 1e-10


def _fit(y: Array, x: Array, has_intercept: bool) -> Array:
    """LINEST's five rows for each draw. `y` is (draws, n, 1) and `x` is (draws, n, variables)."""
    (n, count), fitted = x.shape[1:], x.shape[2] + has_intercept
    x_mean, y_mean = (values.mean(axis=1, keepdims=True) * has_intercept for values in (x, y))
    q, r = np.linalg.qr(x - x_mean)
    lengths = np.linalg.norm(x, axis=1)
    if n < fitted or (np.abs(np.diagonal(r, axis1=1, axis2=2)) <= _NEARLY_DEPENDENT * lengths).any():
        # Excel drops one of the columns, by a rule that it doesn't publish.
        raise Unsupported("a least-squares fit whose x columns depend on one another")
    inverse, projected = np.linalg.inv(r), q.swapaxes(1, 2) @ (y - y_mean)
    slopes, freedom = inverse @ projected, n - fitted
    explained, residual = ((part**2).sum(axis=(1, 2)) for part in (projected, y - y_mean - q @ projected))
    sd = np.sqrt(residual / freedom) if freedom else np.zeros(len(residual))

    result = np.full((len(slopes), 5, count + 1), NA)
    result[:, 0, :-1], result[:, 0, -1] = slopes[:, ::-1, 0], (y_mean - x_mean @ slopes)[:, 0, 0]
    result[:, 1, :-1] = sd[:, None] * np.linalg.norm(inverse, axis=2)[:, ::-1]
    if has_intercept:
        result[:, 1, -1] = sd * np.sqrt(1 / n + ((x_mean @ inverse) ** 2).sum(axis=(1, 2)))
    result[:, 2, 0], result[:, 2, 1] = np.where(residual > 0, explained / (explained + residual), 1.0), sd
    result[:, 3, 0], result[:, 3, 1] = explained / count / sd**2, freedom
    result[:, 4, 0], result[:, 4, 1] = explained, residual
    return result


@kernel
def _fitted(y: Table, x: Table, has_intercept: Number, place: Number) -> Number:
    """One of LINEST's numbers. A draw whose x is at fault is fitted to a stand-in, so that it can't stop the others."""
    y_valid, x_valid = (~np.isnan(flat(values)).any(axis=1) for values in (y, x))
    usable = np.where(np.reshape(x_valid, (-1, 1, 1)), x, np.eye(*x.shape[1:]))
    table = _fit(np.nan_to_num(y), usable, bool(has_intercept[0]))
    result = table.reshape(len(table), -1)[np.arange(len(table)), place.astype(np.int64)]
    return unless_error_in(given(result, y_valid, x_valid, otherwise=VALUE), error_among(y, x))


@kernel
def _logarithm(values: Table) -> Table:
    return np.where(numeric(values), np.where(np.isnan(values), values, np.log(values)), VALUE)


def _flag(lanes: Lanes, flag: Array | None, default: bool) -> bool:
    if flag is not None and any_varying(flag):
        raise Unsupported("a least-squares fit whose options differ from draw to draw")
    return default if flag is None else bool(uniform(lanes.whole_numbers(flag)))


def _observations(y: Array, x: Array, known: Array) -> Array:
    """`x` with a row an observation and a column a variable, if it is laid out as the `known` x is beside `y`."""
    if known.shape[1:] == y.shape[1:]:
        return x.reshape(len(x), -1, 1)
    for axis in 1, 2:
        if y.shape[3 - axis] == 1 and known.shape[axis] == y.shape[axis] and x.shape[3 - axis] == known.shape[3 - axis]:
            return x.swapaxes(1, axis)
    raise Fails(REF)


def _numbers(lanes: Lanes, y: Array, x: Array, intercept: Array | None, rows: int, logged: bool) -> Array:
    """The first rows of LINEST."""
    x, y = _observations(y, x, x), y.reshape(len(y), -1, 1)
    places = np.arange(rows * (x.shape[2] + 1.0)).reshape(1, rows, -1)
    limit(max(len(x), len(y)), places.size * x[0].size)
    y = lanes.apply(_logarithm, y) if logged else y
    return lanes.apply(_fitted, y, x, np.array([float(_flag(lanes, intercept, True))]), places)


def _known(y: Array, x: Array | None) -> Array:
    return np.arange(1.0, y[0].size + 1).reshape(1, *y.shape[1:]) if x is None else x


def _estimating(logged: bool) -> Callable[..., Array]:
    def estimate(
        lanes: Lanes, y: Table, x: Table | None = None, intercept: Logical | None = None, full: Logical | None = None
    ) -> Array:
        table = _numbers(lanes, y, _known(y, x), intercept, 5 if _flag(lanes, full, False) else 1, logged)
        return np.concatenate([lanes.apply(KERNELS["EXP"], table[:, :1]), table[:, 1:]], axis=1) if logged else table

    return estimate


def _predicting(logged: bool) -> Callable[..., Array]:
    def predict(
        lanes: Lanes, y: Table, x: Table | None = None, new: Table | None = None, intercept: Logical | None = None
    ) -> Array:
        x = _known(y, x)
        new = x if new is None else new
        fit = _numbers(lanes, y, x, intercept, 1, logged).swapaxes(1, 2)
        line = lanes.apply(ADD, matrix_product(lanes, _observations(y, new, x), fit[:, -2::-1]), fit[:, -1:])
        shape = new.shape[1:] if x.shape[1:] == y.shape[1:] else (-1, 1) if y.shape[2] == 1 else (1, -1)
        return (lanes.apply(KERNELS["EXP"], line) if logged else line).reshape(len(line), *shape)

    return predict


structural("LINEST")(_estimating(logged=False))
structural("LOGEST")(_estimating(logged=True))
structural("TREND")(_predicting(logged=False))
structural("GROWTH")(_predicting(logged=True))
