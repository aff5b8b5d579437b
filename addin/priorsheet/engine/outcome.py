"""What a formula leaves in its cells: the compiled value, the saved one, or an obstacle."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from priorsheet.engine.builtins.registry import KERNELS, Unsupported, Value, kernel
from priorsheet.engine.data_tables import data_table
from priorsheet.engine.lanes import Lanes, Obstacle
from priorsheet.engine.layout import Run, members
from priorsheet.engine.model import BARE, LIVE, SAMPLED, STAGED
from priorsheet.engine.operands import as_table, padded
from priorsheet.engine.values import (
    VARYING_ANY,
    Array,
    Integers,
    all_numbers,
    any_varying,
    is_blank,
    is_varying,
    kind,
    with_origin,
)
from priorsheet.files.addresses import LAST_ROW

if TYPE_CHECKING:
    from priorsheet.engine.compiler import Compiler


@dataclass(frozen=True)
class Outcome:
    """The arrays have an entry for each cell that the formula fills."""

    run: Run
    keys: Integers
    anchors: Integers
    values: Array
    saved: Array
    parts: Integers
    changed: bool
    """Whether anything but the cells of its own recurrence makes it differ from the saved state."""
    random: bool
    obstacle: Obstacle | None
    unfinished: list[Run]


# A cell of standard normal draws is raw material too, as for a Cholesky factor.
_STANDARD_NAMES = "NORMSINV", "NORM.S.INV"


@kernel
def _blank_as_zero(values: Value) -> Value:
    return np.where(is_blank(values), 0.0, values)


def shown(lanes: Lanes, values: Array) -> Array:
    """A formula never gives an empty cell."""
    if all_numbers(values):
        return values
    unsure = kind(values) == VARYING_ANY
    if unsure.any():
        unsure &= ~lanes.tape.made_by(values, {_blank_as_zero, *lanes.compiler.uniform_kernels})
    return lanes.change(values, is_blank(values) | unsure, _blank_as_zero)


def _result(lanes: Lanes, run: Run) -> Array:
    formula = run.formula
    if formula.kind == "data table":
        raise data_table(lanes, formula)
    values = as_table(lanes.values(lanes.evaluate_whole(run.tree)))
    if formula.kind == "dynamic" and values.shape[1:] != lanes.size and not lanes.obstacle:
        raise Unsupported("a spill whose size is not the one that was saved")
    return shown(lanes, padded(values, *lanes.size))


def _parts(lanes: Lanes, keys: Integers, values: Array) -> Integers:
    if not any_varying(values):
        return np.zeros(keys.shape, np.int64)
    read = (lanes.parts_read | BARE * lanes.random)[:, None, None] * is_varying(values)
    if not (read & (BARE | STAGED)).any():
        return np.zeros(keys.shape, np.int64)
    compiler, always_used = lanes.compiler, np.ones(keys.shape, bool)
    if compiler.base:
        grid = compiler.base.grid(lanes.sheet)
        always_used = grid.was_read[grid.find(keys)]
    bare = lanes.tape.made_by(values, compiler.uniform_kernels | {KERNELS[name] for name in _STANDARD_NAMES})
    others = np.where(read & BARE, SAMPLED, 0) | np.where(always_used, LIVE, STAGED)
    return np.where(read & (BARE | STAGED), np.where(bare, BARE, others), 0)


def compile_lanes(
    compiler: "Compiler", run: Run, anchors: Integers, in_recurrence: bool = False, refused: str = ""
) -> Outcome:
    # A run lies along one row or one column, and its time is the distance along it.
    times = np.add(*np.divmod(anchors - run.anchors[0], LAST_ROW))
    lanes = Lanes(compiler, anchors, times, array=run.formula.kind != "plain")
    lanes.size = run.formula.height, run.formula.width
    lanes.cell_is_array, lanes.fills_each = lanes.array, run.formula.kind == "array"
    try:
        values = lanes.give_up(refused, True) if refused else _result(lanes, run)
    except Unsupported as lack:
        values = lanes.give_up(f"priorsheet does not support {lack}", lack.opaque)
    values = as_table(lanes.value(values) if in_recurrence else values)

    grid, keys = compiler.grid(run.sheet), members(run.formula, anchors)
    places = grid.find(keys)
    trusted, saved = grid.trusted[places], grid.saved[places]
    changed = lanes.changed[:, None, None] | ~trusted | grid.forced[places]
    if compiler.draws:
        changed |= lanes.random or bool(lanes.obstacle and lanes.obstacle.always)
    keeps_saved = ~changed & (not lanes.unfinished)
    if not compiler.draws and (lanes.random or lanes.obstacle):
        keeps_saved = trusted
    if lanes.obstacle and not keeps_saved.all():
        values = as_table(lanes.blocked(lanes.obstacle.reason))
    values = np.where(keeps_saved, saved, with_origin(np.broadcast_to(values, keys.shape), keys))

    return Outcome(
        run,
        keys.ravel(),
        np.repeat(anchors, keys[0].size),
        values.ravel(),
        saved.ravel(),
        _parts(lanes, keys, values).ravel(),
        bool(changed.any()),
        lanes.random,
        lanes.obstacle,
        lanes.unfinished,
    )
