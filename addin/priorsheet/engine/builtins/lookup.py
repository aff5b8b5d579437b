"""INDEX and the lookups. Where the place is the same on every draw, only the cell found is read."""

from collections.abc import Callable
from typing import Any

import numpy as np

from priorsheet.engine import syntax
from priorsheet.engine.builtins.logic import either
from priorsheet.engine.builtins.matching import match_position, xmatch_position
from priorsheet.engine.builtins.registry import (
    KERNELS,
    ArrayOperand,
    Lazy,
    Logical,
    Number,
    Operand,
    Table,
    Unsupported,
    Value,
    kernel,
    structural,
)
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Area, Areas, Cases, Evaluated, Fails, Line, aligned, as_table, uniform
from priorsheet.engine.steps import as_kind, numeric
from priorsheet.engine.values import (
    NA,
    REF,
    VALUE,
    VARYING_NUMBER,
    Array,
    any_varying,
    is_error,
    is_text,
    is_varying,
    same,
    without_origin,
)

_MATCH, _XMATCH = kernel(match_position), kernel(xmatch_position)
_ONE, _ALL = np.ones(1), np.zeros(1)
_LONG_RUN = 20
Source = Area | Array


def _places(rows: Array, columns: Array, height: int, width: int) -> tuple[Any, Any, Any, Array]:
    """Rows and columns from 0, which of them exist, and the error for those that don't."""
    valid = (rows >= 1) & (rows < height + 1) & (columns >= 1) & (columns < width + 1)
    errors = np.where(is_error(columns), columns, np.where((rows < 1) | (columns < 1), VALUE, REF))
    down, across = (np.where(valid, place - 1, 0).astype(np.int64) for place in (rows, columns))
    return down, across, valid, np.where(is_error(rows), rows, errors)


@kernel
def _pick(table: Table, rows: Number, columns: Number) -> Value:
    down, across, valid, errors = _places(rows, columns, *table.shape[1:])
    return np.where(valid, table[np.arange(len(table)), down, across], errors)


def _source(lanes: Lanes, operand: Evaluated) -> Source:
    if isinstance(operand, np.ndarray) and operand.ndim == 1:
        lanes.stop_at_error(operand)
    return operand if isinstance(operand, Area) else lanes.table(operand)


def _shape(source: Source) -> tuple[int, ...]:
    return source.shape[-2:]


def part(source: Source, down: Any, across: Any, height: int, width: int) -> Source:
    if isinstance(source, Area):
        return source.part(down, across, height, width)
    rows = np.reshape(down, (-1, 1, 1)) + np.arange(height)[:, None]
    return source[np.arange(len(source))[:, None, None], rows, np.reshape(across, (-1, 1, 1)) + np.arange(width)]


def _line(lanes: Lanes, source: Source, vertical: bool) -> Array:
    """The first column or row, to search in."""
    height, width = _shape(source)
    line = part(source, 0, 0, *((height, 1) if vertical else (1, width)))
    return lanes.value(lanes.table(*lanes.clipped([line])))


def pick(lanes: Lanes, source: Source, rows: Array, columns: Array) -> Array:
    """The values at these places, counted from 1. The places may be arrays, and may vary."""
    rows, columns = aligned(rows, columns)
    height, width = _shape(source)
    if not (any_varying(rows) or any_varying(columns)):
        down, across, valid, errors = _places(rows, columns, height, width)
        each_lane = (slice(None),) + (None,) * (down.ndim - 1)
        if isinstance(source, Area):
            found = lanes.read(source.sheet, source.top[each_lane] + down, source.left[each_lane] + across, valid)
        else:
            found = source[np.arange(len(source))[each_lane], down, across]
        return np.where(valid, found, errors)
    if columns[0].size == 1 and ((columns >= 1) & (columns <= width)).all():
        source, columns = part(source, 0, columns.ravel().astype(np.int64) - 1, height, 1), _ONE
    elif rows[0].size == 1 and ((rows >= 1) & (rows <= height)).all():
        source, rows = part(source, rows.ravel().astype(np.int64) - 1, 0, 1, width), _ONE
    (used,) = lanes.clipped([source])
    table = lanes.value(lanes.table(used))
    if _shape(used) != _shape(source):
        # A place beyond the cells in use is empty, like the last one kept.
        rows, columns = (
            lanes.apply(_beyond_use, place, np.array([float(kept)]), np.array([float(size)]))
            for place, kept, size in zip((rows, columns), _shape(used), _shape(source), strict=True)
        )
    found = lanes.apply(_pick, table, rows, columns)
    return as_kind(found, is_varying(found) & numeric(table).all(), VARYING_NUMBER)


@kernel
def _beyond_use(place: Number, kept: Number, size: Number) -> Number:
    return np.where(place < size + 1, np.minimum(place, kept), place)


def _at(lanes: Lanes, source: Source, rows: Array, columns: Array) -> Evaluated:
    """One cell or, where a place is 0, a whole row or column. It stays a reference if it can."""
    height, width = _shape(source)

    def at_constants(row: Array, column: Array) -> Evaluated:
        down, across = lanes.whole_numbers(row), lanes.whole_numbers(column)
        if uniform((down < 0) | (across < 0)):
            raise Fails(VALUE)
        if uniform((down > height) | (across > width)):
            raise Fails(REF)
        size = 1 if uniform(down > 0) else height, 1 if uniform(across > 0) else width
        return _single(part(source, np.maximum(down - 1, 0), np.maximum(across - 1, 0), *size))

    def in_case(row: Array, column: Array) -> Evaluated:
        varies = any_varying(row) or any_varying(column)
        return _picked(lanes, source, row, column) if varies else at_constants(row, column)

    if rows[0].size > 1 or columns[0].size > 1:
        if lanes.random and lanes.fills_each and ((rows == 0).any() or (columns == 0).any()):
            raise Unsupported("a random row or column chosen inside an array formula; put the choice in its own cell")
        return pick(lanes, source, *(np.where(place == 0, 1.0, place) for place in (rows, columns)))
    rows, columns = rows.ravel(), columns.ravel()
    if not (any_varying(rows) or any_varying(columns)):
        return at_constants(rows, columns)
    places = np.append(rows, columns)
    if not lanes.wants_reference:
        if _found_by_matching(lanes, places):
            return _picked(lanes, source, rows, columns)
        # A place in a recurrence can't be sampled yet, and a long one is slow to take apart.
        unknown = len(lanes.cells) > _LONG_RUN and lanes.tape.awaits(places)
        if not unknown and not _may_be_whole(lanes, places):
            return _picked(lanes, source, rows, columns)
        if unknown or can_pick_from(lanes, source):
            return _or_whole(lanes, rows, lambda row: _or_whole(lanes, columns, lambda column: in_case(row, column)))
    return lanes.for_each_value([whole(lanes, rows), whole(lanes, columns)], at_constants)


def can_pick_from(lanes: Lanes, source: Source) -> bool:
    """A long run had better read the whole source than take each place case by case, unless it is part of it."""
    if len(lanes.cells) <= _LONG_RUN:
        return False
    before = len(lanes.unfinished)
    lanes.table(*lanes.clipped([source]))
    return len(lanes.unfinished) == before


def _or_whole(lanes: Lanes, place: Array, compile_one: Callable[[Array], Evaluated]) -> Evaluated:
    """Two cases, where the place varies: it is 0, or it is any other."""
    if not uniform(is_varying(place)):
        return compile_one(place)
    lanes.compiler.choices.add(_second_if_whole)
    return lanes.cases(lanes.apply(_second_if_whole, place), compile_one, [place, _ALL])


@kernel
def _second_if_whole(place: Value) -> Number:
    return 1 + (np.abs(place) < 1)


def _picked(lanes: Lanes, source: Source, rows: Array, columns: Array) -> Evaluated:
    height, width = _shape(source)
    all_rows, all_columns = uniform(np.trunc(rows) == 0), uniform(np.trunc(columns) == 0)
    rows = np.arange(1.0, height + 1)[None, :, None] if all_rows else rows
    columns = np.arange(1.0, width + 1)[None, None, :] if all_columns else columns
    found = as_table(pick(lanes, source, rows, columns))
    return Line(found, source.part(0, 0, *found.shape[1:])) if isinstance(source, Area) else _single(found)


def _single(piece: Source) -> Source:
    """One element of an array is a plain value."""
    return piece[:, 0, 0] if isinstance(piece, np.ndarray) and piece[0].size == 1 else piece


def whole(lanes: Lanes, numbers: Array) -> Array:
    return lanes.apply(KERNELS["TRUNC"], numbers, np.zeros(1))


def _found_by_matching(lanes: Lanes, places: Array) -> bool:
    """Such a place is never 0."""
    searches = _MATCH, _XMATCH, KERNELS["MATCH"], KERNELS["XMATCH"]
    return bool(lanes.tape.made_by(places[is_varying(places)], searches).all())


def _may_be_whole(lanes: Lanes, places: Array) -> bool:
    """Whether on some draw a place is 0, which asks for a whole row or column and so changes the result's shape."""
    places = places[is_varying(places)]
    key = "may be whole", places.tobytes()
    if key not in lanes.tape.known:
        zeros = lanes.total(KERNELS["+"], lanes.apply(_is_whole, places[None, None])[:, 0], 0.0)
        lanes.tape.known[key] = bool(lanes.sample(zeros).any())
    return lanes.tape.known[key]


@kernel
def _is_whole(place: Value) -> Number:
    return np.abs(place) < 1


@structural("INDEX")
def index(lanes: Lanes, table: ArrayOperand, row: Number, *more: Number) -> Evaluated:
    if more[1:] or isinstance(table, Areas):
        areas = table.areas if isinstance(table, Areas) else (table,)

        def in_area(number: Array) -> Evaluated:
            if not 1 <= (chosen := uniform(lanes.whole_numbers(number))) <= len(areas):
                raise Fails(REF)
            return index(lanes, areas[chosen - 1], row, *more[:1])

        return lanes.for_each_value([more[1] if more[1:] else _ONE], in_area)
    source = _source(lanes, table)
    height, width = _shape(source)
    if more:
        return _at(lanes, source, row, more[0])
    if height > 1 and width > 1 and isinstance(source, Area):
        raise Fails(REF)
    return _at(lanes, source, _ONE, row) if height == 1 else _at(lanes, source, row, _ALL if width > 1 else _ONE)


@kernel
def _unless_given_errors(key: Value, other: Value, place: Value) -> Number:
    """An error among a lookup's arguments comes before a failed search."""
    return np.where(is_error(key), key, np.where(is_error(other), other, place))


def _table_lookup(lanes: Lanes, key: Array, table: Evaluated, other: Array, sorted_: Array, vertical: bool) -> Array:
    source = _source(lanes, table)
    if isinstance(table, np.ndarray) and table.ndim == 1 and is_text(table).any():
        raise Fails(VALUE)
    found = lanes.apply(_MATCH, key, _line(lanes, source, vertical), lanes.number(sorted_))
    if np.isnan(other).any():
        found, other = (lanes.apply(_unless_given_errors, key, other, place) for place in (found, other))
    return pick(lanes, source, found, other) if vertical else pick(lanes, source, other, found)


@structural("VLOOKUP")
def vertical_lookup(lanes: Lanes, key: Value, table: Operand, column: Number, is_sorted: Logical = True) -> Array:
    return _table_lookup(lanes, key, table, column, is_sorted, vertical=True)


@structural("HLOOKUP")
def horizontal_lookup(lanes: Lanes, key: Value, table: Operand, row: Number, is_sorted: Logical = True) -> Array:
    return _table_lookup(lanes, key, table, row, is_sorted, vertical=False)


@structural("LOOKUP")
def lookup(lanes: Lanes, key: Value, items: ArrayOperand, results: ArrayOperand | None = None) -> Array:
    source = _source(lanes, items)
    height, width = _shape(source)
    found = lanes.apply(_MATCH, key, _line(lanes, source, height >= width), _ONE)
    if results is None:
        last = np.array([float(min(height, width))])
        return pick(lanes, source, found, last) if height >= width else pick(lanes, source, last, found)
    taken, length = _source(lanes, results), max(height, width)
    if 1 not in _shape(taken):
        raise Fails(NA)
    vertical = _shape(taken)[0] > 1
    if isinstance(taken, Area):
        taken = taken.part(0, 0, *((length, 1) if vertical else (1, length)))
    return pick(lanes, taken, found, _ONE) if vertical else pick(lanes, taken, _ONE, found)


def _not_found(position: Value) -> Logical:
    return same(without_origin(position), NA)


_NOT_FOUND = kernel(_not_found, reads_error_codes=True)


@structural("XLOOKUP")
def x_lookup(
    lanes: Lanes,
    key: Value,
    items: ArrayOperand,
    results: ArrayOperand,
    fallback: Lazy | None = None,
    match_mode: Number | None = None,
    search_mode: Number | None = None,
) -> Evaluated:
    source, taken = _source(lanes, items), _source(lanes, results)
    (height, width), vertical = _shape(source), _shape(source)[1] == 1
    if height == width == 1:
        vertical = _shape(taken)[0] == 1
    if 1 not in (height, width) or _shape(source)[not vertical] != _shape(taken)[not vertical]:
        raise Fails(VALUE)
    modes = _ALL if match_mode is None else match_mode, _ONE if search_mode is None else search_mode
    found = lanes.apply(_XMATCH, key, _line(lanes, source, vertical), *modes)

    def result() -> Evaluated:
        return _at(lanes, taken, found, _ALL) if vertical else _at(lanes, taken, _ALL, found)

    if fallback is None or isinstance(fallback, syntax.Omitted):
        return result()
    missing = lanes.logical(lanes.apply(_NOT_FOUND, found))
    missing = lanes.select(either, lanes.logical(lanes.apply(KERNELS["ISERROR"], key)), _ALL, lanes.number(missing))
    if missing[0].size > 1:
        return lanes.select(either, missing, lanes.values(lanes.operand(fallback)), lanes.values(result()))
    if not uniform(is_varying(missing).ravel()):
        return lanes.evaluate(fallback) if uniform(missing.ravel()) else result()
    return Cases(lanes.apply(KERNELS["+"], missing.ravel(), _ONE), (result(), lanes.evaluate(fallback)))
