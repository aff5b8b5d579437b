"""Functions that only rearrange an array. They move values about while compiling, and cost nothing in the run."""

from collections.abc import Callable

import numpy as np

from priorsheet.engine.builtins.lookup import whole
from priorsheet.engine.builtins.registry import Logical, Number, Operand, Table, Unsupported, Value, structural
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Evaluated, Fails, Split, limit, uniform
from priorsheet.engine.values import (
    CALC,
    NA,
    VALUE,
    VARYING_ANY,
    Array,
    any_varying,
    is_blank,
    is_error,
    is_varying,
    kind,
)

_ROWS, _COLUMNS = 1, 2


@structural("TRANSPOSE")
def transpose(lanes: Lanes, operand: Operand) -> Array:
    return lanes.table(lanes.values(operand)).swapaxes(1, 2)


def _stacking(axis: int) -> Callable[..., Array]:
    def stack(lanes: Lanes, first: Table, *rest: Table) -> Array:
        tables = [table.swapaxes(_ROWS, axis) for table in (first, *rest)]
        count, width = max(map(len, tables)), max(table.shape[2] for table in tables)
        limit(count, width * sum(table.shape[1] for table in tables))
        parts = [np.full((count, table.shape[1], width), NA) for table in tables]
        for part, table in zip(parts, tables, strict=True):
            part[:, :, : table.shape[2]] = table
        return np.concatenate(parts, axis=1).swapaxes(_ROWS, axis)

    return stack


def _cutting(kept: Callable[[int], slice]) -> Callable[..., Evaluated]:
    def cut(lanes: Lanes, table: Table, rows: Number | None = None, columns: Number | None = None) -> Evaluated:
        given = {axis: whole(lanes, count) for axis, count in enumerate((rows, columns), 1) if count is not None}

        def with_counts(*counts: Array) -> Array:
            parts = [slice(None)] * 3
            for axis, count in zip(given, counts, strict=True):
                parts[axis] = kept(uniform(lanes.whole_numbers(count)))
            if not (result := table[tuple(parts)]).size:
                raise Fails(CALC)
            return result

        return lanes.for_each_value(list(given.values()), with_counts) if given else table

    return cut


def _same_in_all(lanes: Lanes, values: Array, name: str) -> Array:
    """The first lane's values, which shape the result."""
    if any_varying(values):
        raise Unsupported(f"{name} where what is chosen differs from draw to draw")
    lanes.stop_at_error(values)
    if (values != values[0]).any():
        raise Split(lanes.cells)
    return values[0]


def _choosing(axis: int, name: str) -> Callable[..., Array]:
    def choose(lanes: Lanes, table: Table, first: Table, *rest: Table) -> Array:
        given = [_same_in_all(lanes, lanes.number(numbers), name).ravel() for numbers in (first, *rest)]
        places = np.trunc(np.concatenate(given))
        if ((places == 0) | (np.abs(places) > table.shape[axis])).any():
            raise Fails(VALUE)
        limit(len(table), table[0].size // table.shape[axis] * len(places))
        return table.take((places - (places > 0)).astype(np.int64), axis)

    return choose


@structural("FILTER")
def filter_(lanes: Lanes, table: Table, include: Table, if_empty: Value | None = None) -> Array:
    kept, (height, width) = _same_in_all(lanes, lanes.logical(include), "FILTER") != 0, table.shape[1:]
    if kept.shape not in ((height, 1), (1, width)):
        raise Fails(VALUE)
    if not kept.any():
        return np.array([CALC]) if if_empty is None else if_empty
    return table.compress(kept.ravel(), _ROWS if kept.shape == (height, 1) else _COLUMNS)


def _flattening(name: str, shape: tuple[int, int]) -> Callable[..., Array]:
    def flatten(lanes: Lanes, table: Table, ignore: Number = 0, by_column: Logical = False) -> Array:
        skipped, turned = (int(_same_in_all(lanes, option, name).flat[0]) for option in (ignore, by_column))
        if not 0 <= skipped <= 3:
            raise Fails(VALUE)
        values = (table.swapaxes(_ROWS, _COLUMNS) if turned else table).reshape(len(table), -1)
        if skipped:
            dropped = (is_blank(values) & bool(skipped & 1)) | (is_error(values) & bool(skipped & 2))
            # A varying number is never empty, but it may be an error on any draw.
            unsure = is_varying(values) if skipped & 2 else kind(values) == VARYING_ANY
            values = values[:, _same_in_all(lanes, np.where(unsure, values, dropped), name) == 0]
        if not values.size:
            raise Fails(CALC)
        return values.reshape(len(values), *shape)

    return flatten


structural("TOCOL")(_flattening("TOCOL", (-1, 1)))
structural("TOROW")(_flattening("TOROW", (1, -1)))
structural("VSTACK")(_stacking(_ROWS))
structural("HSTACK")(_stacking(_COLUMNS))
structural("TAKE")(_cutting(lambda count: slice(count) if count >= 0 else slice(count, None)))
structural("DROP")(_cutting(lambda count: slice(count, None) if count >= 0 else slice(count)))
structural("CHOOSEROWS")(_choosing(_ROWS, "CHOOSEROWS"))
structural("CHOOSECOLS")(_choosing(_COLUMNS, "CHOOSECOLS"))
