"""A set-up applied to a workbook that is open in Excel: what the recalculation loop writes and reads."""

from collections import Counter

import numpy as np

from priorsheet.analyses.failures import fed_twice, too_few_stored
from priorsheet.analyses.feeds import Feed
from priorsheet.analyses.setup import (
    DEFAULT_DRAWS,
    STANDALONE_NAME,
    STORED_SEED_NAME,
    Setup,
    named_draw_cell,
    seed_to_use,
)
from priorsheet.engine.values import Array, Integers
from priorsheet.errors import Refusal, Scalar
from priorsheet.excel.loop_streams import checked_seed
from priorsheet.excel.working_copy import Area, WorkingCopy
from priorsheet.functions.cells import Rows, is_empty, read_table


class Plan:
    """Making one switches the copy on, and ties its fed cells to their sources."""

    def __init__(self, copy: WorkingCopy, sheet: str, setup: Setup) -> None:
        self._copy, self._sheet, self.setup = copy, sheet, setup
        parts = [(part, strategy) for part in ("cost", "effect") for strategy in setup.strategies]
        self.labels = [f"the {part} of {strategy.name}" for part, strategy in parts]
        self.outputs = [self._cell(getattr(each, part), f"The {part} of {each.name}") for part, each in parts]
        draw_cell = setup.draw_cell or named_draw_cell(
            lambda name: copy.locate(sheet, name), lambda other: copy.locate(other, "A1")
        )
        self._draw_cell = self._cell(draw_cell, "The draw cell") if draw_cell else None
        held = self._constants(setup.held)
        self.switched_off = self._constants(setup.base) | self._at_draw(0)
        feeds = {
            self._area(cells, "A range to feed"): (self._area(source, f"The source for {cells}"), source)
            for cells, source in setup.feeds.items()
        }
        self.fed = list(feeds)
        if twice := _repeated([cell for area in [*held, *feeds] for cell in area.cells], self.fed):
            raise fed_twice(twice)
        self.parameters = {name: self._area(cells, f"The parameter {name}") for name, cells in setup.parameters.items()}
        self.parameters = self.parameters or dict(zip(setup.feeds, feeds, strict=True))

        tables = copy.recalculate(held, [*feeds, *(source for source, _ in feeds.values())])
        self._before = dict(zip(feeds, tables, strict=False))
        self._stored: dict[Area, Array] = {}
        links = {}
        for (cells, (source, written)), values in zip(feeds.items(), tables[len(feeds) :], strict=True):
            if Feed(_outline(cells), _outline(source), written).is_table:
                self._stored[cells] = self._stored_draws(cells, values, written, setup.draws)
            else:
                # Pasting would need a second calculation, in which RAND would move on from what was pasted.
                links[cells] = cells.rows([f"={cell}" for cell in source.cells])
        self.draws = setup.draws or min(map(len, self._stored.values()), default=DEFAULT_DRAWS)
        copy.recalculate({}, [], formulas=links)
        if cell := copy.circular_cell():
            raise Refusal(f"{cell} is part of a circular reference. Does a source depend on the cells that it feeds?")
        self.seed = checked_seed(copy, seed_to_use(setup.seed, self._stored_seed()), self._draw_cell)

    def _stored_seed(self) -> Scalar:
        """A name that is a constant can be read only through a cell. Each draw writes the draw cell afresh."""
        if not (self._draw_cell and self._copy.locate(self._sheet, STANDALONE_NAME)):
            return None
        return self._copy.recalculate({}, [self._draw_cell], {self._draw_cell: [[f"={STORED_SEED_NAME}"]]})[0][0][0]

    def inputs(self, draw: int) -> dict[Area, Rows]:
        """A table of stored draws gives its rows in order, evenly spaced if there are more rows than draws."""
        rows = {area: table[(draw - 1) * len(table) // self.draws] for area, table in self._stored.items()}
        return {area: self.filled(area, row) for area, row in rows.items()} | self._at_draw(draw)

    def filled(self, area: Area, numbers: Array) -> Rows:
        """A fed range holding these numbers. A cell given NaN, such as a heading among them, stays as it was."""
        before = [value for row in self._before[area] for value in row]
        return area.rows([old if np.isnan(new) else new for old, new in zip(before, numbers.tolist(), strict=True)])

    def _at_draw(self, draw: int) -> dict[Area, Rows]:
        return {self._draw_cell: [[float(draw)]]} if self._draw_cell else {}

    def _stored_draws(self, cells: Area, values: Rows, written: str, draws: int | None) -> Array:
        before = [value for row in self._before[cells] for value in row]
        if len(values[0]) != len(before):
            raise Refusal(
                f"The range to feed at {cells.cells[0]} has {len(before):,} cells, but its source {written} has "
                f"{len(values[0]):,} columns. Give cells of the same shape, or a table with a column a cell."
            )
        # An empty column may stand for a gap or a heading among the cells fed.
        used = [i for i, own in enumerate(before) if isinstance(own, float) or not is_empty([r[i] for r in values[1:]])]
        rows = [[row[i] for i in used] for row in values]
        numbers = np.empty((0, 0)) if is_empty(rows) else read_table(f"The table {written}", rows).values
        if not numbers.size or numbers.shape[1] < len(used):
            raise Refusal(f"The stored draws in {written} must fill a column for each cell fed, but some are empty.")
        if draws and draws > len(numbers):
            raise too_few_stored(draws, written, len(numbers))
        table = np.full((len(numbers), len(before)), np.nan)
        table[:, used] = numbers
        return table

    def _constants(self, values: dict[str, Scalar]) -> dict[Area, Rows]:
        areas = {self._area(cells, "A switch"): value for cells, value in values.items()}
        return {area: [[value] * area.width] * area.height for area, value in areas.items()}

    def _area(self, written: str, what: str) -> Area:
        if area := self._copy.locate(self._sheet, written):
            return area
        raise Refusal(f"{what} is {written}, which doesn't refer to one cell or rectangle of cells in this workbook.")

    def _cell(self, written: str, what: str) -> Area:
        area = self._area(written, what)
        if area.height * area.width > 1:
            raise Refusal(f"{what} is {written}, which is {area.height * area.width:,} cells. It must be one.")
        return area


def _outline(area: Area) -> Integers:
    return np.empty((area.height, area.width), np.int64)


def _repeated(cells: list[str], among: list[Area]) -> str | None:
    counts = Counter(cells)
    return next((cell for area in among for cell in area.cells if counts[cell] > 1), None)
