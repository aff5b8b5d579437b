"""A rectangle of values from a CSV file or a sheet, held so that a million numbers are one array."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from priorsheet.bayes.checks import Array
from priorsheet.errors import Refusal, Scalar
from priorsheet.files.addresses import LAST_COLUMN, LAST_ROW, cell_key
from priorsheet.files.sheet import Sheet

MOST_CELLS = 30_000_000


@dataclass(frozen=True)
class Grid:
    """Rows and columns count from 0. `numbers` is NaN where a cell is empty, or where its value is in `others`."""

    numbers: Array
    others: defaultdict[int, dict[int, Scalar]]
    """By column, then by row."""

    def at(self, row: int, column: int) -> Scalar:
        number = self.numbers.item(row, column)
        return number if number == number else self.others[column].get(row)

    def cells(self, rows: NDArray[np.intp], column: int) -> list[Scalar]:
        cells = list(map(self.others[column].get, rows.tolist()))
        numbers = self.numbers[rows, column]
        for place in np.flatnonzero(~np.isnan(numbers)).tolist():
            cells[place] = numbers.item(place)
        return cells

    def filled(self) -> NDArray[np.bool_]:
        """Column by column in memory, since NumPy is slow to reduce along a short axis."""
        filled = np.asfortranarray(~np.isnan(self.numbers))
        for column, cells in self.others.items():
            filled[np.fromiter(cells, np.intp), column] = True
        return filled

    def as_sheet(self, name: str) -> Sheet:
        """The first of a workbook."""
        filled = self.filled()
        columns, rows = np.nonzero(filled.T)
        if rows.max(initial=0) >= LAST_ROW or columns.max(initial=0) >= LAST_COLUMN:
            raise Refusal(
                f"{name} has {len(filled):,} lines of {filled.shape[1]:,} fields, which don't fit in a worksheet."
            )
        others = {
            cell_key(0, row + 1, column + 1): value
            for column, cells in self.others.items()
            for row, value in cells.items()
        }
        return Sheet(
            name, cell_key(0, rows + 1, columns + 1), self.numbers[rows, columns], others, np.full(len(rows), -1)
        )


def check_size(name: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise Refusal(
            f"{name} has at least {rows:,} rows and {columns:,} columns, but the limit is {MOST_CELLS:,} cells."
        )


def empty_grid(name: str, rows: int, columns: int) -> Grid:
    check_size(name, rows, columns)
    return Grid(np.full((rows, columns), np.nan), defaultdict(dict))
