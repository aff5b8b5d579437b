"""Summaries of one set of numbers: spread, shape, quantiles and ranks. Each row is a draw, and NaNs are skipped."""

from collections.abc import Callable

import numpy as np

from priorsheet.engine.builtins.kernel_tools import count, error_among, flat, given, total, unless_error_in
from priorsheet.engine.builtins.registry import Logical, Number, Numbers, Table, Unsupported, builtin
from priorsheet.engine.builtins.rounding import int_, round_down
from priorsheet.engine.values import DIV0, NA, Array, is_blank, is_logical, is_text


def mean(rows: Array) -> Array:
    return total(rows) / count(rows)


def centred(rows: Array) -> Array:
    # Subtracting a member first gives equal numbers deviations of exactly 0.
    shifted = rows - np.fmin.reduce(rows, axis=1, keepdims=True)
    return shifted - mean(shifted)[:, None]


@builtin("DEVSQ")
def devsq(numbers: Numbers) -> Number:
    return given(total(centred(numbers) ** 2), count(numbers) > 0)


@builtin("AVEDEV")
def avedev(numbers: Numbers) -> Number:
    return mean(np.abs(centred(numbers)))


def _register_spread(names: str, lost: int, finish: Callable[[Array], Array]) -> None:
    @builtin(*names.split())
    def spread(numbers: Numbers) -> Number:
        freedom = count(numbers) - lost
        return given(finish(devsq(numbers) / freedom), freedom > 0, otherwise=DIV0)


_register_spread("VAR VAR.S", lost=1, finish=np.asarray)
_register_spread("VARP VAR.P", lost=0, finish=np.asarray)
_register_spread("STDEV STDEV.S", lost=1, finish=np.sqrt)
_register_spread("STDEVP STDEV.P", lost=0, finish=np.sqrt)


def _standard_moment(numbers: Array, order: int) -> Array:
    deviations = centred(numbers)
    return mean(deviations**order) / mean(deviations**2) ** (order / 2)


@builtin("SKEW.P")
def skew_p(numbers: Numbers) -> Number:
    return given(_standard_moment(numbers, 3), count(numbers) > 2, devsq(numbers) > 0, otherwise=DIV0)


@builtin("SKEW")
def skew(numbers: Numbers) -> Number:
    n, population = count(numbers), skew_p(numbers)
    return unless_error_in(population * np.sqrt(n * (n - 1)) / (n - 2), population)


@builtin("KURT")
def kurt(numbers: Numbers) -> Number:
    n = count(numbers)
    excess = ((n + 1) * _standard_moment(numbers, 4) - 3 * (n - 1)) * (n - 1) / ((n - 2) * (n - 3))
    return given(excess, n > 3, devsq(numbers) > 0, otherwise=DIV0)


@builtin("GEOMEAN")
def geomean(numbers: Numbers) -> Number:
    return given(np.exp(mean(np.log(numbers))), ~(numbers <= 0).any(axis=1))


@builtin("HARMEAN")
def harmean(numbers: Numbers) -> Number:
    return given(given(1 / mean(1 / numbers), count(numbers) > 0, otherwise=NA), ~(numbers <= 0).any(axis=1))


def _at(ordered: Array, index: Array) -> Array:
    return ordered[np.arange(len(ordered)), np.fmin(np.fmax(index, 0), ordered.shape[1] - 1).astype(np.int64)]


def _order_statistic(data: Array, position: Callable[[Array], Array]) -> Array:
    """The value at a position in the sorted data, counted from 1, given how many there are. Fractions interpolate."""
    ordered = np.sort(flat(data), axis=1)
    n = count(ordered)
    place = position(n)
    whole = int_(place)
    fraction = np.maximum(place - whole, 0) * (whole < n)
    low = _at(ordered, whole - 1)
    result = np.where(fraction > 0, low + fraction * (_at(ordered, whole) - low), low)
    return unless_error_in(given(result, whole >= 1, int_(-place) >= -n), error_among(data))


@builtin("MEDIAN")
def median(numbers: Numbers) -> Number:
    return _order_statistic(numbers, lambda n: (n + 1) / 2)


@builtin("PERCENTILE", "PERCENTILE.INC")
def percentile(data: Table, p: Number) -> Number:
    return _order_statistic(data, lambda n: given(1 + p * (n - 1), p >= 0, p <= 1))


@builtin("PERCENTILE.EXC")
def percentile_exc(data: Table, p: Number) -> Number:
    return _order_statistic(data, lambda n: p * (n + 1))


@builtin("QUARTILE", "QUARTILE.INC")
def quartile(data: Table, quarter: Number) -> Number:
    return percentile(data, np.floor(quarter) / 4)


@builtin("QUARTILE.EXC")
def quartile_exc(data: Table, quarter: Number) -> Number:
    return percentile_exc(data, np.floor(quarter) / 4)


@builtin("SMALL")
def small(data: Table, k: Number) -> Number:
    return _order_statistic(data, lambda n: given(int_(k), k <= n))


@builtin("LARGE")
def large(data: Table, k: Number) -> Number:
    return _order_statistic(data, lambda n: given(int_(n + 1 - k), k >= 1))


@builtin("TRIMMEAN", rereads_table=True)
def trimmean(data: Table, share: Number) -> Number:
    ordered = np.sort(flat(data), axis=1)
    n, index = count(ordered)[:, None], np.arange(ordered.shape[1])
    cut = int_(n * share[:, None] / 2)
    result = mean(np.where((index >= cut) & (index < n - cut), ordered, np.nan))
    return unless_error_in(given(result, share >= 0, share < 1), error_among(data))


def _below_and_equal(rows: Array, x: Array) -> tuple[Array, Array]:
    if len(rows) == 1:
        ordered = np.sort(rows[0])
        below = np.searchsorted(ordered, x).astype(np.float64)
        return below, np.searchsorted(ordered, x, side="right") - below
    return (rows < x[:, None]).sum(axis=1) * 1.0, (rows == x[:, None]).sum(axis=1) * 1.0


def _rank(x: Array, data: Array, ascending: Array, share_of_ties: float) -> Array:
    rows = flat(data)
    below, equal = _below_and_equal(rows, x)
    ahead = np.where(ascending, below, count(rows) - below - equal)
    return given(ahead + 1 + share_of_ties * (equal - 1), equal > 0, otherwise=NA)


@builtin("RANK", "RANK.EQ")
def rank(x: Number, data: Table, ascending: Logical = False) -> Number:
    return _rank(x, data, ascending, share_of_ties=0)


@builtin("RANK.AVG")
def rank_avg(x: Number, data: Table, ascending: Logical = False) -> Number:
    return _rank(x, data, ascending, share_of_ties=0.5)


def _percent_rank(data: Array, x: Array, digits: Array | float, margin: int) -> Array:
    ordered = np.sort(flat(data), axis=1)
    n = count(ordered)
    below, equal = _below_and_equal(ordered, x)
    low, high = _at(ordered, below - 1), _at(ordered, below)
    place = np.where(equal > 0, below, below - 1 + (x - low) / (high - low))
    span = n - 1 + 2 * margin
    result = round_down(np.where(span > 0, (place + margin) / span, 1.0), digits)
    result = given(result, below + equal > 0, below < n, otherwise=NA)
    return unless_error_in(given(result, digits >= 1), error_among(data))


@builtin("PERCENTRANK", "PERCENTRANK.INC")
def percentrank(data: Table, x: Number, digits: Number | float = 3) -> Number:
    return _percent_rank(data, x, digits, margin=0)


@builtin("PERCENTRANK.EXC")
def percentrank_exc(data: Table, x: Number, digits: Number | float = 3) -> Number:
    return _percent_rank(data, x, digits, margin=1)


@builtin("MODE", "MODE.SNGL")
def mode(numbers: Numbers) -> Number:
    """The commonest number and, of several, the one that comes first."""

    def commonest(row: Array) -> float:
        distinct, first, times = np.unique(row[~np.isnan(row)], return_index=True, return_counts=True)
        return distinct[np.lexsort((first, -times))[0]] if (times > 1).any() else NA

    return np.array([commonest(row) for row in numbers])


@builtin("FREQUENCY")
def frequency(data: Table, bins: Table) -> Table:
    numbers, limits = flat(data), flat(bins)
    if (is_blank(limits) | is_text(limits) | is_logical(limits)).any():
        raise Unsupported("FREQUENCY with a bin that is not a number")
    order = np.argsort(limits, axis=1, kind="stable")
    ends = np.append(np.take_along_axis(limits, order, axis=1), np.full((len(limits), 1), np.inf), axis=1)
    if len(numbers) == 1:
        running = np.add(*_below_and_equal(numbers, ends))
    else:
        running = np.stack([np.add(*_below_and_equal(numbers, end)) for end in ends.T], axis=1)
    counts = np.diff(running, axis=1, prepend=0)
    counts[:, :-1] = np.take_along_axis(counts[:, :-1], np.argsort(order, axis=1), axis=1)
    return unless_error_in(counts[:, :, None], error_among(data, bins)[:, None, None])
