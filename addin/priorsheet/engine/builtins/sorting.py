"""SORT, SORTBY and UNIQUE."""

import numpy as np

from priorsheet.engine.builtins.comparison import ranks
from priorsheet.engine.builtins.registry import Logical, Table, Unsupported, kernel, structural
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Fails, Split, uniform
from priorsheet.engine.values import (
    CALC,
    VALUE,
    Array,
    any_varying,
    bits,
    is_blank,
    is_error,
    without_origin,
)

_ASCENDING = np.ones((1, 1, 1))


@kernel
def _sorted(table: Table, keys: Table, directions: Table) -> Table:
    """The rows in the order of the first column of `keys`, then of the next. Ties keep their order."""
    (ranked,) = ranks(keys)
    # Errors are greater than all else, and empty cells come last whichever the direction.
    ranked = np.where(is_error(keys), np.finfo(float).max, ranked) * directions
    order = np.lexsort(np.moveaxis(np.where(is_blank(keys), np.inf, ranked), 2, 0)[::-1])
    return table[np.arange(len(table))[:, None], order]


def _fixed(lanes: Lanes, values: Array, name: str) -> list[int]:
    """Options, which have to be the same on every draw."""
    if any_varying(values):
        raise Unsupported(f"{name} with options that differ from draw to draw")
    return [uniform(lanes.whole_numbers(option)) for option in lanes.number(values).reshape(len(values), -1).T]


def _in_order(lanes: Lanes, table: Array, keys: list[Array], directions: list[int]) -> Array:
    if len(directions) not in (1, len(keys)) or not set(directions) <= {1, -1}:
        raise Fails(VALUE)
    columns = np.stack(np.broadcast_arrays(*keys), axis=2)
    return lanes.apply(_sorted, table, columns, np.array([[directions]], np.float64))


@structural("SORT")
def sort(
    lanes: Lanes, table: Table, by: Table | None = None, order: Table | None = None, across: Logical = False
) -> Array:
    places, directions = (_fixed(lanes, _ASCENDING if given is None else given, "SORT") for given in (by, order))
    axis = 2 if _fixed(lanes, across, "SORT")[0] else 1
    table = table.swapaxes(1, axis)
    if not all(1 <= place <= table.shape[2] for place in places):
        raise Fails(VALUE)
    return _in_order(lanes, table, [table[:, :, place - 1] for place in places], directions).swapaxes(1, axis)


@structural("SORTBY")
def sort_by(lanes: Lanes, table: Table, first: Table, order: Table | None = None, *rest: Table) -> Array:
    keys, orders = [first, *rest[::2]], [_ASCENDING if order is None else order, *rest[1::2], _ASCENDING]
    axis = 1 if first.shape[1:] == (table.shape[1], 1) else 2
    table, keys = table.swapaxes(1, axis), [key.swapaxes(1, axis) for key in keys]
    if any(key.shape[1:] != (table.shape[1], 1) for key in keys):
        raise Fails(VALUE)
    directions = [_fixed(lanes, given, "SORTBY")[0] for given in orders[: len(keys)]]
    return _in_order(lanes, table, [key[:, :, 0] for key in keys], directions).swapaxes(1, axis)


@structural("UNIQUE")
def unique(lanes: Lanes, table: Table, across: Logical = False, exactly_once: Logical = False) -> Array:
    if any_varying(table):
        raise Unsupported("UNIQUE of values that differ from draw to draw")
    if len(table) > 1:
        raise Split(lanes.cells)
    axis = 2 if _fixed(lanes, across, "UNIQUE")[0] else 1
    (ranked,) = ranks(table)
    alike = bits(np.where(np.isnan(ranked), without_origin(table), ranked + 0.0))
    _, firsts, counts = np.unique(alike, axis=axis, return_index=True, return_counts=True)
    if not len(kept := firsts[counts == 1] if _fixed(lanes, exactly_once, "UNIQUE")[0] else firsts):
        raise Fails(CALC)
    return table.take(np.sort(kept), axis)
