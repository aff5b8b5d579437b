"""SUMIF, COUNTIFS and their family."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from priorsheet.engine.builtins import totals
from priorsheet.engine.builtins.arithmetic import ADD, MULTIPLY
from priorsheet.engine.builtins.logic import either
from priorsheet.engine.builtins.matching import ORDERINGS, meets
from priorsheet.engine.builtins.registry import (
    KERNELS,
    Kernel,
    Logical,
    Number,
    Reference,
    Unsupported,
    Value,
    kernel,
    structural,
)
from priorsheet.engine.conversion import to_15_digits
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Area, Fails, aligned, as_table
from priorsheet.engine.reader import each
from priorsheet.engine.steps import TO_TEXT, numeric
from priorsheet.engine.values import BLANK, VALUE, Array, decode, is_varying

_MOST_CRITERIA, _MOST_TESTS = 20_000, 100_000_000
_MEETS = kernel(meets, reads_error_codes=True)
Summary = Callable[[Lanes, Array], Array]


def _ordering(test: np.ufunc) -> Kernel:
    def ordering(values: Value, bound: Value) -> Logical:
        if np.isnan(bound).any():
            return np.where(np.isnan(bound), meets(values, bound), test(values, bound))
        return test(values, bound)

    return kernel(ordering, reads_error_codes=True)


@kernel
def _as_written(number: Number) -> Number:
    return to_15_digits(number)


_ORDERINGS = {operator: _ordering(test) for operator, test in ORDERINGS.items()}


def _meets(lanes: Lanes, values: Array, criteria: Array) -> Array:
    """A criterion such as ">"&limit is compared as a number, not written out and read back on every draw."""
    if criteria.size == 1 and lanes.tape.made_by(criteria, [KERNELS["&"]]).all():
        operator, bound = lanes.tape.operands_of(criteria.item())
        if not is_varying(operator) and decode(operator) in _ORDERINGS and lanes.tape.made_by(bound, [TO_TEXT]):
            number = lanes.tape.operands_of(bound)
            if numeric(number).all():
                return lanes.apply(_ORDERINGS[str(decode(operator))], values, lanes.apply(_as_written, number))
    return lanes.apply(_MEETS, values, criteria)


def _where(lanes: Lanes, summary: Summary | None, subject: Any, conditions: Sequence[Any]) -> Array:
    """A summary of the subject's numbers where every condition is met or, with no summary, a count of the places."""
    if len(conditions) % 2:
        raise Unsupported("a range without its criterion")
    areas = [lanes.area(operand, VALUE) for operand in (subject, *conditions[::2])]
    if len({area.shape for area in areas}) > 1:
        raise Fails(VALUE)
    values, *tables = (lanes.value(table) for table in each(lanes.table, lanes.clipped(areas)))
    criteria = aligned(*conditions[1::2])
    # The cells cut from a whole column are all empty, like the last one kept.
    cut = np.array([float(np.prod(areas[0].shape) - values[0].size)])

    def for_one(*wanted: Array) -> Array:
        flags = [lanes.number(_meets(lanes, *pair)) for pair in zip(tables, wanted, strict=True)]
        met = reduce(lambda left, right: lanes.apply(MULTIPLY, left, right), flags)
        if summary is None:
            counted = lanes.total(ADD, met.reshape(len(met), -1), 0.0)
            return lanes.apply(ADD, counted, lanes.apply(MULTIPLY, met[:, -1, -1], cut)) if cut else counted
        skipped = np.array([0.0 if summary is totals.sum_ else BLANK])
        chosen = lanes.select(either, met, lanes.only_numbers(values), skipped)
        return summary(lanes, chosen.reshape(len(chosen), -1))

    if criteria[0].ndim == 1:
        return for_one(*criteria)
    shape = np.broadcast_shapes(*(as_table(criterion).shape[1:] for criterion in criteria))
    if (count := shape[0] * shape[1]) > _MOST_CRITERIA or count * values[0].size > _MOST_TESTS:
        raise Unsupported(f"an array of {count:,} criteria for a range of {values[0].size:,} cells")
    criteria = [np.broadcast_to(criterion, (len(criterion), *shape)) for criterion in criteria]
    results = [for_one(*(criterion[:, row, column] for criterion in criteria)) for row, column in np.ndindex(shape)]
    return np.stack(np.broadcast_arrays(*results), axis=1).reshape(-1, *shape)


def _with_one_condition(summary: Summary) -> Callable[..., Array]:
    def function(lanes: Lanes, cells: Reference, criterion: Value, subject: Reference | None = None) -> Array:
        tested = lanes.area(cells, VALUE)
        # Only the subject's top left cell counts: it takes the shape of the range tested.
        taken: Area = tested if subject is None else lanes.area(subject, VALUE).part(0, 0, *tested.shape)
        return _where(lanes, summary, taken, [tested, criterion])

    return function


def _with_conditions(summary: Summary) -> Callable[..., Array]:
    def function(lanes: Lanes, subject: Reference, cells: Reference, criterion: Value, *more: Reference) -> Array:
        return _where(lanes, summary, subject, [cells, criterion, *more])

    return function


structural("SUMIF")(_with_one_condition(totals.sum_))
structural("AVERAGEIF")(_with_one_condition(totals.average))
structural("SUMIFS", in_pairs=True)(_with_conditions(totals.sum_))
structural("AVERAGEIFS", in_pairs=True)(_with_conditions(totals.average))
structural("MINIFS", in_pairs=True)(_with_conditions(totals.minimum))
structural("MAXIFS", in_pairs=True)(_with_conditions(totals.maximum))


@structural("COUNTIF", "COUNTIFS", in_pairs=True)
def count_where(lanes: Lanes, cells: Reference, criterion: Value, *more: Reference) -> Array:
    return _where(lanes, None, cells, [cells, criterion, *more])
