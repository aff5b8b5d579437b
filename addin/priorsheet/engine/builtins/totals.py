"""Sums, products, extremes, counts and matrix products. They are spelt out as steps, so no range is ever copied."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from priorsheet.engine.builtins.arithmetic import ADD, ADD_LAST, DIVIDE, LARGER, MULTIPLY, SMALLER
from priorsheet.engine.builtins.registry import (
    KERNELS,
    ArrayOperand,
    Kernel,
    Number,
    Numbers,
    Operand,
    Reference,
    Table,
    Value,
    kernel,
    structural,
)
from priorsheet.engine.builtins.running_totals import running_total
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import MOST_AT_ONCE, Area, Fails, limit
from priorsheet.engine.reader import each
from priorsheet.engine.steps import Steps, numeric
from priorsheet.engine.values import (
    VALUE,
    VARYING_ANY,
    Array,
    any_varying,
    is_blank,
    is_logical,
    is_number,
    is_text,
    is_varying,
    kind,
    payload,
    same,
    text,
)

_LARGEST = np.finfo(float).max


@kernel
def _number_or(values: Value, otherwise: Number) -> Number:
    return np.where(numeric(values), values, otherwise)


@kernel
def _present(values: Value) -> Number:
    return ~is_blank(values)


@kernel
def _is_number(values: Value) -> Number:
    return is_number(values)


@kernel
def _zero_if_none(result: Number, count: Number) -> Number:
    return np.where(count > 0, result, 0.0)


@kernel
def _any_as_number(values: Value) -> Value:
    return np.where(is_logical(values), payload(values), np.where(is_text(values), 0.0, values))


def filled(lanes: Steps, values: Array, otherwise: float) -> Array:
    """Numbers and errors as they are, and `otherwise` in place of all else."""
    return lanes.change(values, ~numeric(values), _number_or, np.array([otherwise]))


def count_present(lanes: Lanes, values: Array) -> Array:
    unsure = kind(values) == VARYING_ANY
    flags = lanes.change(np.where(unsure, values, ~is_blank(values))[:, None], unsure[:, None], _present)
    return lanes.total(ADD, flags[:, 0], 0.0)


def _combined(lanes: Lanes, step: Kernel, numbers: Array, neutral: float) -> Array:
    """0 where there is no number at all."""
    result = lanes.total(step, filled(lanes, numbers[:, None], neutral)[:, 0], neutral)
    if numeric(numbers).any(axis=1).all():
        return result
    return lanes.apply(_zero_if_none, result, count_present(lanes, numbers))


def _products(steps: Steps, tables: list[Array]) -> Array:
    factors = [filled(steps, steps.value(table), 0.0) for table in tables]
    return reduce(lambda left, right: steps.apply(MULTIPLY, left, right), factors)


@structural("SUM")
def sum_operands(lanes: Lanes, first: Operand, *rest: Operand) -> Array:
    total = None if rest else running_total(lanes, [first], _products, ADD_LAST)
    return sum_(lanes, lanes.numbers([first, *rest])) if total is None else total


def sum_(lanes: Lanes, numbers: Numbers) -> Array:
    return lanes.total(ADD, filled(lanes, numbers[:, None], 0.0)[:, 0], 0.0, last=ADD_LAST)


@structural("PRODUCT")
def product(lanes: Lanes, numbers: Numbers) -> Array:
    return _combined(lanes, MULTIPLY, numbers, 1.0)


@structural("MIN")
def minimum(lanes: Lanes, numbers: Numbers) -> Array:
    return _combined(lanes, SMALLER, numbers, _LARGEST)


@structural("MAX")
def maximum(lanes: Lanes, numbers: Numbers) -> Array:
    return _combined(lanes, LARGER, numbers, -_LARGEST)


@structural("AVERAGE")
def average(lanes: Lanes, numbers: Numbers) -> Array:
    return lanes.apply(DIVIDE, sum_(lanes, numbers), count_present(lanes, numbers))


def summary_of(lanes: Lanes, name: str, numbers: Array) -> Array:
    if name == "SUM":
        return sum_(lanes, numbers)
    step = KERNELS[name]
    return step.function(lanes, numbers) if step.result == "structure" else lanes.apply(step, numbers)


def _counting_text_and_logicals(name: str) -> Callable[..., Array]:
    def summary(lanes: Lanes, first: Operand, *rest: Operand) -> Array:
        def listed(values: Array) -> Array:
            return lanes.change(lanes.value(values), ~numeric(values), _any_as_number)

        return summary_of(lanes, name, lanes.gather((first, *rest), lanes.number, listed))

    return summary


for _name in ("AVERAGE", "MIN", "MAX", "STDEV", "STDEVP", "VAR", "VARP"):
    structural(f"{_name}A")(_counting_text_and_logicals(_name))


@structural("COUNT")
def count(lanes: Lanes, numbers: Numbers) -> Array:
    return lanes.total(ADD, lanes.apply(_is_number, numbers[:, None])[:, 0], 0.0)


@structural("COUNTA", survives_errors=True)
def count_all(lanes: Lanes, first: Operand, *rest: Operand) -> Array:
    return count_present(lanes, lanes.gather((first, *rest), np.ones_like, lanes.value))


@kernel
def _has_content(values: Value) -> Number:
    return ~(is_blank(values) | same(values, text("")))


@structural("COUNTBLANK")
def count_blank(lanes: Lanes, cells: Reference) -> Array:
    area = lanes.area(cells, VALUE)
    used = lanes.apply(_has_content, lanes.value(lanes.table(*lanes.clipped([area]))))
    size = (area.heights * area.widths).astype(float)
    return lanes.apply(KERNELS["-"], size, lanes.total(ADD, used.reshape(len(used), -1), 0.0))


@structural("SUMPRODUCT")
def sum_product(lanes: Lanes, first: ArrayOperand, *rest: ArrayOperand) -> Array:
    operands = [first, *rest]
    if (total := running_total(lanes, operands, _products, ADD)) is not None:
        return total
    if len({operand.shape for operand in operands if isinstance(operand, Area)}) > 1:
        raise Fails(VALUE)
    tables = each(lanes.table, lanes.clipped(operands))
    if len({table.shape[1:] for table in tables}) > 1:
        for table in tables:
            if table[0].size == 1:
                lanes.stop_at_error(table)
        raise Fails(VALUE)
    products = _products(lanes, tables)
    return lanes.total(ADD, products.reshape(len(products), -1), 0.0)


@kernel
def _strict_number(values: Value) -> Number:
    return np.where(numeric(values), values, VALUE)


@kernel
def _constant_product(left: Table, right: Table) -> Table:
    """Needs no room for the separate products."""
    return left @ right


@structural("MMULT")
def matrix_product(lanes: Lanes, left: Table, right: Table) -> Array:
    left, right = (lanes.change(table, ~numeric(table), _strict_number) for table in (left, right))
    count, (height, inner), width = max(len(left), len(right)), left.shape[1:], right.shape[2]
    lanes.stop_at_error(left)
    lanes.stop_at_error(right)
    if inner != right.shape[1]:
        raise Fails(VALUE)
    if height * inner * width > MOST_AT_ONCE and not (any_varying(left) or any_varying(right)):
        limit(count, height * width)
        return lanes.apply(_constant_product, left, right)
    limit(count, height * inner * width)
    shape = count, height, width, inner
    lefts, rights = np.broadcast_to(left[:, :, None], shape), np.broadcast_to(right.swapaxes(1, 2)[:, None], shape)
    # Most moves of a transition matrix are impossible. Their products matter only in that they pass on an error.
    idle = (is_varying(lefts) & (rights == 0)) | (is_varying(rights) & (lefts == 0))
    if sparse := idle.sum() > count * (left[0].size + right[0].size * (len(right) > 1)):
        lefts, rights = np.where(idle, 0.0, lefts), np.where(idle, 0.0, rights)
    terms = lanes.apply(MULTIPLY, lefts.reshape(count, -1, inner), rights.reshape(count, -1, inner))
    sums = lanes.repeated(height * width).total(ADD, terms.reshape(-1, inner), 0.0).reshape(count, height, width)
    if not sparse and height * width == 1:
        return sums
    # An error anywhere spoils the whole result. Unless products were left out, each has reached one of the sums.
    spoilers = [_zero_or_error(lanes, table) for table in ((left, right) if sparse else (sums,))]
    return lanes.apply(ADD, reduce(lambda one, other: lanes.apply(ADD, one, other), spoilers), sums)


def _zero_or_error(lanes: Lanes, table: Array) -> Array:
    """For each lane: the table's first error that varies by draw, or else 0."""
    largest = lanes.total(LARGER, np.where(is_varying(table), table, 0.0).reshape(len(table), -1), 0.0)
    return lanes.apply(MULTIPLY, largest, np.zeros(1))
