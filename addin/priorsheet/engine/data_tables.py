"""Whether a data table can keep its saved values. The engine never computes one.

It is not enough that the formulas at its edge are unchanged. For another of its input values, such as another
strategy's number, they may read cells that are random or have been changed.
"""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from priorsheet.engine import syntax
from priorsheet.engine.builtins.registry import Unsupported
from priorsheet.engine.operands import Area, Split
from priorsheet.engine.values import Array, any_varying
from priorsheet.files.addresses import cell_key
from priorsheet.files.sheet import Formula

if TYPE_CHECKING:
    from priorsheet.engine.lanes import Lanes


def data_table(lanes: "Lanes", formula: Formula) -> Unsupported:
    if len(lanes.cells) > 1:
        raise Split(lanes.cells)
    top, left = np.maximum(lanes.rows - 1, 1), np.maximum(lanes.columns - 1, 1)
    edges = (
        Area(lanes.sheet, top, left, top, left + formula.width),
        Area(lanes.sheet, top, left, top + formula.height, left),
    )
    headings = [lanes.table(edge).ravel()[1:] for edge in edges]
    is_steady = not lanes.compiler.draws or _is_steady(lanes, formula, edges, headings)
    return Unsupported("a data table", opaque=not is_steady)


def _in_turn(cases: Array, lanes: "Lanes") -> Array:
    return lanes.per_draw(lambda draws: cases[draws - 1], "value")


def _is_steady(lanes: "Lanes", formula: Formula, edges: tuple[Area, Area], headings: list[Array]) -> bool:
    """Compile the edges apart, with each of the table's cases as a draw, and see what they read."""
    compiler, inputs = lanes.compiler, {}
    if compiler.tries_cases or lanes.changed.any() or any(map(any_varying, headings)):
        return False
    for written, values in zip(formula.inputs, np.meshgrid(*headings), strict=True):
        if isinstance(cell := syntax.parse(written), syntax.Cells):
            row, column = (number + relative for number, relative in cell.edges[:2])
            inputs[cell_key(lanes.sheet, row, column)] = values.ravel()
    trial = type(compiler)(
        lanes.model, draws=formula.height * formula.width, fixed=compiler.fixed, targets=[*inputs, *compiler.targets]
    )
    trial.tries_cases = True
    for key, cases in inputs.items():
        trial.give(np.array([key]), trial.outside(partial(_in_turn, cases)))
    results = trial.values(np.concatenate([cell_key(lanes.sheet, *edge.grid()).ravel() for edge in edges]))
    blocked = trial.tape.needed_for(results) & trial.tape.steps_of(trial.tape.obstacles)
    changed = trial.by_sheet(np.setdiff1d(compiler.targets, list(inputs)).astype(np.int64))
    reads_changed = any(grid.was_read[places].any() for grid, places, _ in changed)
    return bool(inputs) and not (blocked.any() or trial.random_cells or reads_changed)
