"""Results as they cross COM. The other half is PlainValues.bas.

pywin32 turns a list of equally long lists into a two-dimensional array. So that nothing becomes one by accident,
every list that we send is either a table's rows or begins with a single value.
"""

import math
from typing import Any

import numpy as np

from priorsheet.errors import ExcelError, Scalar
from priorsheet.functions.cells import Rows
from priorsheet.functions.com import ERROR_NUMBERS
from priorsheet.functions.declaration import Result


def for_formula(result: Result) -> Any:
    """A function's result. Excel would show an empty item as 0, so it goes as empty text."""
    if isinstance(result, np.ndarray):
        table = np.atleast_2d(result).astype(float, copy=False)
        if np.isfinite(table).all():
            return [*table.shape, table.tolist()]
        result = table.tolist()
    if isinstance(result, list):
        return _packed(result, empty="")
    plain = _plain(result)
    return _packed([[plain]]) if isinstance(plain, ExcelError) else "" if plain is None else plain


def for_cells(rows: Rows) -> list[Any]:
    """Values to assign to a range. Excel reads text as if it were typed, so an apostrophe keeps it as text."""
    return _packed(rows, before_text="'")


def for_formulas(rows: Rows) -> list[Any]:
    """Formulas of our own making, to assign to a range."""
    return _packed(rows)


def _packed(rows: Rows, empty: str | None = None, before_text: str = "") -> list[Any]:
    """Height, width, the rows made into a rectangle, then the row, column and number of each error."""
    width = max([1, *map(len, rows)])
    table: list[list[Any]] = [[*row, *[None] * (width - len(row))] for row in rows or [[]]]
    errors: list[int] = []
    for i, row in enumerate(table):
        # Most rows of a large table are finite numbers, which need no change.
        if set(map(type, row)) == {float} and math.isfinite(sum(row)):
            continue
        for j, value in enumerate(map(_plain, row)):
            if isinstance(value, ExcelError):
                errors += [i, j, ERROR_NUMBERS[value]]
                row[j] = None
            else:
                row[j] = empty if value is None else before_text + value if isinstance(value, str) else value
    return [len(table), width, table, *errors]


def _plain(value: Any) -> Scalar:
    if value is None or isinstance(value, str | bool | ExcelError):
        return value
    return float(value) if math.isfinite(value) else ExcelError.NUM
