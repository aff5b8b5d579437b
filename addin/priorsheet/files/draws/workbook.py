"""The sheet of a workbook that holds the draws."""

from pathlib import Path

import numpy as np

from priorsheet.errors import Refusal
from priorsheet.files.addresses import split_key
from priorsheet.files.draws.chain import listed
from priorsheet.files.grid import Grid, empty_grid
from priorsheet.files.typed import from_typed
from priorsheet.files.workbook import Workbook

DRAWS_SHEET = "Draws"


def read_sheet_grid(path: Path, name: str | None) -> tuple[str, Grid]:
    """The sheet's description and its cells. Unless named, it is the one called Draws, or the only one with numbers."""
    book = Workbook.open(path)
    sheet = book.sheet(name or _only_sheet(book))
    source = f"{path.name}, sheet {sheet.name}"
    if sheet.formulas and not book.values_trusted:
        raise Refusal(f"{source} has formulas whose saved values may be out of date. Open it in Excel and save it.")
    _, rows, columns = split_key(sheet.keys)
    grid = empty_grid(source, int(rows.max(initial=0)), int(columns.max(initial=0)))
    grid.numbers[rows - 1, columns - 1] = sheet.numbers
    for key, value in sheet.others.items():
        _, row, column = split_key(key)
        if isinstance(value, str):
            value = value.strip() or None
            # A number stored as text. With a comma it could be read two ways, so it stays text and is refused.
            if value and "," not in value and isinstance(number := from_typed(value), float):
                grid.numbers[row - 1, column - 1] = number
                continue
        if value is not None:
            grid.others[column - 1][row - 1] = value
    return source, grid


def _only_sheet(book: Workbook) -> str:
    if book.position(DRAWS_SHEET) is not None:
        return DRAWS_SHEET
    names = [name for name in book.sheet_names if not np.isnan(book.sheet(name).numbers).all()]
    if len(names) > 1:
        raise Refusal(
            f"{book.path.name} has numbers on several sheets: {listed(names)}. Name the one to import {DRAWS_SHEET}, "
            "or choose it with --sheet."
        )
    return (names or book.sheet_names or [DRAWS_SHEET])[0]
