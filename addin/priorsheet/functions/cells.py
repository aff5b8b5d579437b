"""Reading an argument's cells as a number, a word, a list or a table. The maths checks what the numbers may be."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from priorsheet.bayes.checks import Array, out_of_domain, same_order
from priorsheet.errors import ERRORS_BY_TEXT, ExcelError, Refusal, Scalar


@dataclass(frozen=True)
class PerDraw:
    """An argument that differs between draws: finite `values` of shape (draws, rows, columns)."""

    values: Array


Rows: TypeAlias = Sequence[Sequence[Scalar]]
Cells: TypeAlias = Scalar | Rows | Array

_ERROR_CODES = tuple(ERRORS_BY_TEXT)


@dataclass(frozen=True)
class Table:
    values: Array
    header: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Vector:
    """A row or a column. The last axis of `values` runs along it, after the axis of draws if there is one."""

    values: Array
    is_column: bool = False
    header: tuple[str, ...] | None = None

    def laid_out(self, values: Array) -> Array:
        """A result with one value for each of these cells, lying the same way."""
        return values[..., :, None] if self.is_column else values[..., None, :]


def is_empty(cells: Any) -> bool:
    if isinstance(cells, str):
        return not cells.strip()
    if isinstance(cells, list | tuple):
        return cells.count(None) == len(cells) or all(map(is_empty, cells))
    return cells is None


def first_error(cells: Any) -> ExcelError | None:
    if isinstance(cells, list | tuple):
        return next((cell for cell in chain.from_iterable(cells) if isinstance(cell, ExcelError)), None)
    return cells if isinstance(cells, ExcelError) else None


def read_number(name: str, cells: Any) -> float | Array:
    if type(cells) is float:
        return cells
    if isinstance(cells, PerDraw):
        _require_one_cell(name, *cells.values.shape[1:])
        return cells.values[:, 0, 0]
    cell = one_cell(name, cells)
    if not _is_number(type(cell)):
        raise Refusal(f"{name} is {_shown(cell)}, but must be a number.{_advice(cell)}")
    return _floats(name, [cell])[0]


def read_text(name: str, cells: Any) -> str:
    cell = one_cell(name, cells)
    if not isinstance(cell, str):
        raise Refusal(f"{name} is {_shown(cell)}, but must be text in quotes. Check the order of the arguments.")
    return cell


def read_table(name: str, cells: Any) -> Table:
    if isinstance(cells, np.ndarray):
        return Table(cells)
    if not isinstance(cells, list | tuple):
        return Table(np.array([[read_number(name, cells)]]))
    rows = _trimmed(name, cells)
    header = _header(rows)
    return Table(_numbers(name, rows[1:], top=1), header) if header else Table(_numbers(name, rows))


def read_draws(name: str, cells: Any) -> Table:
    """Draws to summarise. One row with no header is a list of draws of one quantity."""
    table = read_table(name, cells)
    return Table(table.values.T) if len(table.values) == 1 and not table.header else table


def read_matrix(name: str, cells: Any) -> Table:
    """A square table, which may repeat its header down the first column."""
    if isinstance(cells, list | tuple):
        rows = _trimmed(name, cells)
        header = _header(rows)
        if header and len(rows) == len(header) and all(_is_label(row[0]) for row in rows[1:]):
            same_order(f"the first column of {name}", [str(row[0]) for row in rows[1:]], "its header", header[1:])
            return Table(_numbers(name, [row[1:] for row in rows[1:]], top=1, left=1), header[1:])
    return read_table(name, cells)


def read_vector(name: str, cells: Any) -> Vector:
    table = Table(cells.values) if isinstance(cells, PerDraw) else read_table(name, cells)
    *draws, rows, columns = table.values.shape
    if rows > 1 and columns > 1:
        raise Refusal(f"{name} has {rows} rows and {columns} columns, but must be one row or one column.")
    # Taking a number stored as text for a heading would silently drop the first value.
    if table.header and columns == 1 and _looks_numeric(table.header[0]):
        raise Refusal(f"{name} starts with {_shown(table.header[0])}, but must hold numbers.{_advice(table.header[0])}")
    return Vector(table.values.reshape(*draws, rows * columns), rows > 1, table.header if rows == 1 else None)


def read_series(name: str, cells: Any) -> float | Array:
    """A row or a column, where its direction and header don't matter."""
    return cells if type(cells) is float else read_vector(name, cells).values


def read_labels(name: str, cells: Any) -> list[str]:
    """A row or a column of names. A number, such as a dose, may be one."""
    rows = _trimmed(name, cells) if isinstance(cells, list | tuple) else np.array(cells, object, ndmin=2).tolist()
    if len(rows) > 1 and len(rows[0]) > 1:
        raise Refusal(f"{name} has {len(rows)} rows and {len(rows[0])} columns, but must be one row or one column.")
    labels = list(chain.from_iterable(rows))
    for place, label in enumerate(labels, 1):
        if is_empty(label) or isinstance(label, ExcelError):
            raise Refusal(f"{name} has a gap in position {place}, but must hold names. Fill the gap.")
    return [f"{label:.15g}" if isinstance(label, float) else str(label).strip() for label in labels]


def one_cell(name: str, cells: Any) -> Any:
    if not isinstance(cells, list | tuple | np.ndarray):
        return cells
    _require_one_cell(name, len(cells), max(map(len, cells), default=0))
    return cells[0][0]


def _require_one_cell(name: str, rows: int, columns: int) -> None:
    if (rows, columns) != (1, 1):
        raise Refusal(f"{name} is a range of {rows} x {columns} cells, but must be one value.")


def _trimmed(name: str, rows: Rows) -> Rows:
    """Without the empty rows below, and the empty columns to the right. Some cell must be filled."""
    if len(set(map(len, rows))) > 1:
        raise Refusal(f"{name} has rows of unequal length, but must be rectangular.")
    height, width = len(rows), len(rows[0])
    while is_empty(rows[height - 1]):
        height -= 1
    rows = rows[:height]
    while all(is_empty(row[width - 1]) for row in rows):
        width -= 1
    return rows if width == len(rows[0]) else [row[:width] for row in rows]


def _header(rows: Rows) -> tuple[str, ...] | None:
    """A first row of text, perhaps with a blank corner, that has something under it."""
    corner, *rest = rows[0]
    if len(rows) > 1 and all(map(_is_label, rest)) and (_is_label(corner) or (rest and is_empty(corner))):
        return tuple(str(cell or "").strip() for cell in rows[0])
    return None


def _is_label(cell: Scalar) -> bool:
    # An error that has become text, by pasting or through xlwings' own add-in, stands where a number should be.
    return isinstance(cell, str) and not is_empty(cell) and not cell.startswith(_ERROR_CODES)


def _numbers(name: str, rows: Rows, top: int = 0, left: int = 0) -> Array:
    if all(map(_is_number, set(map(type, chain.from_iterable(rows))))):
        return _floats(name, chain.from_iterable(rows)).reshape(len(rows), -1)
    row, column, cell = next(
        (row, column, cell)
        for row, cells in enumerate(rows, top + 1)
        for column, cell in enumerate(cells, left + 1)
        if not _is_number(type(cell))
    )
    found = "a gap" if is_empty(cell) else _shown(cell)
    advice = " Fill the gap, or leave it out of the range." if is_empty(cell) else _advice(cell)
    raise Refusal(f"{name} has {found} in row {row}, column {column} of its range, but must hold numbers.{advice}")


def _floats(name: str, numbers: Iterable[Any]) -> Array:
    try:
        return np.fromiter(numbers, float)
    except OverflowError:
        raise out_of_domain(f"{name} holds a number too large for a cell.") from None


def _is_number(kind: type) -> bool:
    return issubclass(kind, float | int) and kind is not bool


def _looks_numeric(text: str) -> bool:
    return any(map(str.isdigit, text)) and not text.lower().strip("0123456789.,+-e% \u00a0\u2212$\u00a3\u20ac")


def _advice(cell: Any) -> str:
    return " Convert the text to a number." if isinstance(cell, str) and _looks_numeric(cell) else ""


def _shown(cell: Any) -> str:
    if isinstance(cell, str):
        return f'the text "{cell:.40}"'
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell).upper() if isinstance(cell, bool) else f"{cell!s:.40}"
