"""OFFSET, whose place and size may differ from draw to draw."""

import numpy as np

from priorsheet.engine.builtins.arithmetic import ADD, LARGER, SMALLER
from priorsheet.engine.builtins.lookup import can_pick_from, pick, whole
from priorsheet.engine.builtins.registry import Number, Reference, Value, kernel, structural
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Area, Evaluated, Fails, Line, aligned, as_table, uniform
from priorsheet.engine.values import REF, VALUE, Array, any_varying, bits, is_error, is_varying
from priorsheet.files.addresses import LAST_COLUMN, LAST_ROW

_FEW_MOVES = 20
_LARGEST_BLOCK, _LARGEST_TABLE = 16, 100_000


@kernel
def _at_least_one(size: Number) -> Number:
    return np.where(np.abs(size) < 1, np.sign(size), size)


@structural("OFFSET")
def offset(
    lanes: Lanes,
    start: Reference,
    down: Number,
    across: Number,
    height: Number | None = None,
    width: Number | None = None,
) -> Evaluated:
    area = lanes.area(start, VALUE)

    def moved(*numbers: Array) -> Area:
        rows, columns, tall, wide = map(lanes.whole_numbers, numbers)
        # A negative size reaches up or to the left.
        result = area.part(rows + (tall + 1) * (tall < 0), columns + (wide + 1) * (wide < 0), abs(tall), abs(wide))
        outside = (result.top < 1) | (result.left < 1) | (result.bottom > LAST_ROW) | (result.right > LAST_COLUMN)
        if uniform(outside | (tall == 0) | (wide == 0)):
            raise Fails(REF)
        return result

    size = [
        own.astype(float) if given is None else lanes.apply(_at_least_one, given)
        for own, given in ((area.heights, height), (area.widths, width))
    ]
    numbers = [whole(lanes, number) for number in (down, across, *size)]
    return _from_one_table(lanes, area, *numbers) or lanes.for_each_value(numbers, moved)


@kernel
def _unless_failed(move: Value, otherwise: Number) -> Number:
    return np.where(is_error(move), otherwise, move)


@kernel
def _place(move: Number, first: Number, size: Number) -> Number:
    return np.where((move >= first) & (move < first + size), move - first + 1, REF)


def _extremes(lanes: Lanes, moves: Array) -> tuple[float, float, bool]:
    """The least and the greatest move in any lane on any draw, and whether any move is an error."""
    ends = [
        lanes.total(step, lanes.apply(_unless_failed, moves[None, None], np.array([neutral]))[:, 0], neutral)
        for step, neutral in ((SMALLER, 1e9), (LARGER, -1e9))
    ]
    least, greatest, total = lanes.sample(np.concatenate([*ends, lanes.total(ADD, moves[None], 0.0)]))
    return least.min(), greatest.max(), bool(is_error(total).any())


def _from_one_table(lanes: Lanes, start: Area, down: Array, across: Array, tall: Array, wide: Array) -> Line | None:
    """Where each cycle moves from one fixed cell in its own way, as in a life table read at a sampled age.

    Taking every combination of moves case by case would be slow. Each lane picks from the cells that any can reach.
    """
    moves = np.append(down, across)
    if (
        lanes.wants_reference
        or len(np.unique(bits(moves[is_varying(moves)]))) <= _FEW_MOVES
        or lanes.tape.awaits(moves)
    ):
        return None
    if down.ndim > 1 or across.ndim > 1 or any((same != same[0]).any() for same in (start.top, start.left, tall, wide)):
        return None
    if tall.ndim > 1 or wide.ndim > 1 or min(tall[0], wide[0]) < 1 or (size := tall[0] * wide[0]) > _LARGEST_BLOCK:
        return None
    edges, places = [], []
    for move, origin, length, last in (down, start.top, tall, LAST_ROW), (across, start.left, wide, LAST_COLUMN):
        least, greatest, fails = _extremes(lanes, move)
        low, high = origin[0] + least, origin[0] + greatest + length[0] - 1
        # A block that fails is one error, and not an array of them.
        if least > greatest or low > last or high < 1 or (size > 1 and (fails or low < 1 or high > last)):
            return None
        low, high = max(low, 1), min(high, last)
        edges.append((int(low), int(high)))
        places.append(lanes.apply(_place, move, np.array([float(low - origin[0])]), np.array([high - low + 1.0])))
    table = Area.fixed(start.sheet, edges[0][0], edges[1][0], edges[0][1], edges[1][1])
    if np.prod(table.shape) > _LARGEST_TABLE or not can_pick_from(lanes, table):
        return None
    if size > 1:
        steps = np.arange(tall[0])[None, :, None], np.arange(wide[0])[None, None, :]
        places = [lanes.apply(ADD, place, step) for place, step in zip(places, steps, strict=True)]
    found = as_table(pick(lanes, table, *places))
    if size == 1:
        return Line(found, start.part(0, 0, 1, 1))
    slides = any(length[0] > 1 and any_varying(move) for move, length in ((down, tall), (across, wide)))
    # Along a side of one cell, the place doesn't matter.
    rows, columns = (np.where(is_varying(move), 0, move).astype(np.int64) for move in (down, across))
    return Line(found, None if slides else start.part(rows, columns, int(tall[0]), int(wide[0])))


@structural("OFFSET inside N")
def offset_cells(lanes: Lanes, start: Reference, down: Number, across: Number) -> Evaluated:
    """Inside N, an array of moves reads a cell for each. That is how a range is reversed, for a convolution."""
    area, moves = lanes.area(start, VALUE), aligned(down, across)
    if max(move[0].size for move in moves) == 1 or any(np.isnan(move).any() for move in moves):
        return offset(lanes, start, down, across)
    rows, columns = (
        own[:, None, None] + np.clip(move, -1e9, 1e9).astype(np.int64)
        for own, move in zip((area.top, area.left), moves, strict=True)
    )
    inside = (rows >= 1) & (rows <= LAST_ROW) & (columns >= 1) & (columns <= LAST_COLUMN)
    return np.where(inside, lanes.read(area.sheet, rows, columns, inside), REF)
