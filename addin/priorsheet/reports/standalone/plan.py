"""What the copy's loop must do, as the engine would do it."""

from dataclasses import dataclass

import numpy as np

from priorsheet.analyses import setup_format
from priorsheet.analyses.cells import find_range
from priorsheet.analyses.feeds import Feed
from priorsheet.analyses.setup import Setup
from priorsheet.analyses.setup_sheet import setup_places
from priorsheet.analyses.simulation import Simulation
from priorsheet.engine.model import Model
from priorsheet.engine.values import Array, Integers, decode, is_number
from priorsheet.errors import BeyondEngine, Refusal, Scalar
from priorsheet.files.addresses import absolute, split_key
from priorsheet.reports.sheets import INPUTS_NOW

DRAW, COUNT = "rerun_draw", "rerun_count"
_LONGEST_LIST, _MOST_WATCHED = 20, 10_000


@dataclass(frozen=True)
class Held:
    """A range that the loop changes, with a value or a formula for each of its cells, row by row."""

    keys: Integers
    values: list[Scalar]
    formulas: list[str]


@dataclass(frozen=True)
class Inputs:
    """Rows of the list that shows whether the draws are out of date."""

    labels: list[str]
    formulas: list[str]
    together: str
    """An array formula that gives all their values."""


class Plan:
    def __init__(self, model: Model, setup: Setup) -> None:
        self.model, self.setup = model, setup
        self.simulation = Simulation(model, setup, with_base=False)
        self.draws, self.seed = self.simulation.draws, self.simulation.seed
        self.draw_cells = sorted(self.simulation.draw_cells)
        if self.draw_cells[1:]:
            raise Refusal(
                f"PSA_RAND reads its draw from several cells: {model.addresses(self.draw_cells)}. A copy has one draw "
                "cell, so make the others refer to the first."
            )
        self._places = setup_places(model.book)
        self.obstacle = ""
        try:
            self.results: Array | None = outputs_of(self.simulation)
        except BeyondEngine as beyond:
            self.results, self.obstacle = None, " ".join(str(beyond).split())

    def area(self, keys: Integers | int) -> str:
        keys = np.atleast_2d(keys)
        sheet, row, column = split_key(int(keys[0, 0]))
        return absolute(self.model.book.sheet_names[sheet], row, column, *keys.shape)

    def setting(self, label: str) -> str | None:
        return self._places.get(label.casefold(), [None])[0]

    def names(self) -> list[str]:
        return self._places[setup_format.STRATEGIES.title.casefold()]

    def thresholds(self) -> list[str]:
        return self._places.get(setup_format.THRESHOLDS.title.casefold(), [])

    def held(self) -> list[Held]:
        simulation = self.simulation
        switches = {key: value for key, value in simulation.held.items() if key not in self.draw_cells}
        held = [Held(np.array([[key]]), [decode(value)], []) for key, value in switches.items()]
        for feed in simulation.feeds:
            if not feed.is_table:
                held.append(Held(feed.cells, [], list(map(self.area, feed.source.ravel().tolist()))))
                continue
            columns = self._stored_columns(feed)
            # The k-th of evenly spaced rows. An empty column stands for a cell that isn't fed.
            formulas = {
                key: f"INDEX({column},1+INT((MAX({DRAW},1)-1)*COUNT({column})/{COUNT}))"
                for key, column in zip(feed.cells.ravel().tolist(), columns, strict=True)
                if column
            }
            if all(columns):
                held.append(Held(feed.cells, [], list(formulas.values())))
            else:
                held += [Held(np.array([[key]]), [], [formula]) for key, formula in formulas.items()]
        return held

    def table_rows(self) -> list[str]:
        """For each table of stored draws, a formula for how many it has."""
        tables = (self._stored_columns(feed) for feed in self.simulation.feeds if feed.is_table)
        return [f"COUNT({next(filter(None, columns))})" for columns in tables]

    def _stored_columns(self, feed: Feed) -> list[str]:
        compiler = self.simulation.calculation(self.simulation.held, [], self.seed, 1)
        has_header = not is_number(compiler.values(feed.source[0])).any()
        body = feed.source[int(has_header) :]
        return [
            self.area(body[:, [i]]) if filled else "" for i, filled in enumerate(is_number(compiler.values(body[0])))
        ]

    def inputs(self, place: str) -> list[Inputs]:
        """Those of the outputs. `place` is a formula that counts the list's rows. A long column is a weighted sum."""
        if self.model.name(INPUTS_NOW, None):
            count = len(find_range(self.model, INPUTS_NOW, "The record of inputs"))
            labels = [f"{INPUTS_NOW}, row {i}" for i in range(1, count + 1)]
            return [Inputs(labels, [_watched(f"INDEX({INPUTS_NOW},{place})")] * count, _watched(INPUTS_NOW))]
        grids = self.simulation.compiler.grids.values()
        keys = np.concatenate([grid.keys[:-1][(grid.was_read & ~grid.is_formula)[:-1]] for grid in grids])
        keys = np.setdiff1d(keys, [*self.draw_cells, *(key for held in self.held() for key in held.keys.flat)])
        inputs, count = [], 0
        for run in np.split(keys, np.flatnonzero(np.diff(keys) > 1) + 1) if len(keys) else ():
            area = self.area(run[:, None])
            if len(run) > _LONGEST_LIST:
                total = f"SUMPRODUCT({area},ROW({area})-MIN(ROW({area}))+1)"
                inputs.append(Inputs([area], [total], total))
            else:
                cells = list(map(self.model.address, run.tolist()))
                inputs.append(Inputs(cells, list(map(_watched, cells)), _watched(area)))
            if (count := count + len(inputs[-1].labels)) >= _MOST_WATCHED:
                break
        return inputs or [Inputs(["None"], ["0"], "0")]


def _watched(cell: str) -> str:
    """The prefix keeps the loop's copy of a text from becoming a formula or a number."""
    return f'IF(ISNUMBER({cell}),{cell},"is "&IFERROR({cell},"an error"))'


def outputs_of(simulation: Simulation) -> Array:
    """One row an output and one column a draw."""
    compiler = simulation.compiler
    program = simulation.program(compiler, simulation.outputs)
    simulation.check_streams(compiler.tape.needed_for(compiler.values(simulation.outputs)))
    return simulation.run(compiler, program)
