"""Sums over a range that grows or shrinks as the formula is filled, such as SUM(B$2:B9) or SUM(B9:B$99).

Each lane carries on from the next shorter one. Starting each afresh would take time in the square of the cycles.
"""

from collections.abc import Callable, Sequence

import numpy as np

from priorsheet.engine.builtins.arithmetic import ADD
from priorsheet.engine.builtins.registry import Kernel
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import MOST_AT_ONCE, Area, Evaluated
from priorsheet.engine.reader import each
from priorsheet.engine.steps import Steps
from priorsheet.engine.values import Array, Integers, any_varying, is_error


def _anchored_end(area: Area) -> tuple[bool, bool] | None:
    """If just one edge moves: whether it moves along the rows, and whether it is the first edge."""
    moving = [edge.min() != edge.max() for edge in (area.top, area.left, area.bottom, area.right)]
    return (moving[0] or moving[2], moving[0] or moving[1]) if sum(moving) == 1 else None


def running_total(
    lanes: Lanes, operands: Sequence[Evaluated], terms_of: Callable[[Steps, list[Array]], Array], last: Kernel
) -> Array | None:
    """None unless the operands are ranges that all grow alike. `terms_of` makes numbers from their values."""
    areas = [operand for operand in operands if isinstance(operand, Area)]
    ways = {_anchored_end(area) for area in areas}
    if len(areas) < len(operands) or len(ways) > 1 or (way := ways.pop()) is None:
        return None
    (down, backwards), first = way, areas[0]
    if any((area.heights != first.heights).any() or (area.widths != first.widths).any() for area in areas):
        return None
    lengths = first.heights if down else first.widths
    longest = [Area.fixed(a.sheet, a.top.min(), a.left.min(), a.bottom.max(), a.right.max()) for a in areas]
    if np.prod(longest[0].shape) > MOST_AT_ONCE:
        return None
    # Each slice of the longest range becomes a lane, in the order in which the sums take them in.
    slices = [
        (table[0] if down else table[0].T)[:: -1 if backwards else 1, None] for table in each(lanes.table, longest)
    ]
    by_length = np.argsort(lengths)
    owners = by_length[lengths[by_length].searchsorted(np.arange(1, lengths.max() + 1))]
    steps = Steps(lanes.tape, lanes.cells[owners], lanes.times[owners])
    terms = steps.total(ADD, terms_of(steps, slices)[:, 0], 0.0)
    before = np.append(0.0, _running(steps, terms[:-1], backwards))[lengths - 1]
    return lanes.apply(last, *((terms[lengths - 1], before) if backwards else (before, terms[lengths - 1])))


def _running(steps: Steps, terms: Array, backwards: bool) -> Array:
    """Of two errors, the one that comes first on the sheet wins."""
    if any_varying(terms):
        return steps.running(ADD, terms, backwards)
    failed = is_error(terms)
    places: Integers = np.maximum.accumulate(np.arange(len(terms)) * failed) if backwards else np.array(failed.argmax())
    with np.errstate(all="ignore"):
        return np.where(np.logical_or.accumulate(failed), terms[places], terms.cumsum())
