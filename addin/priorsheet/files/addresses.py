"""Cell addresses. Rows and columns count from 1."""

import re
from functools import cache, lru_cache
from typing import Any

LAST_ROW, LAST_COLUMN = 1 << 20, 1 << 14
_PLAIN_SHEET = re.compile(r"(?!([A-Z]{1,3}\d+|R\d*(C\d*)?|C\d*|TRUE|FALSE)$)[^\W\d][\w.]*", re.IGNORECASE)
_CORNER = re.compile(r"([A-Z]+)\$?(\d+)")


@cache
def column_number(letters: str) -> int:
    return column_number(letters[:-1]) * 26 + ord(letters[-1].upper()) - ord("A") + 1 if letters else 0


@cache
def column_letters(column: int) -> str:
    return column_letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def a1(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


@lru_cache
def sheet_prefix(sheet: str) -> str:
    """What stands before a cell on that sheet, quoted if it must be."""
    return f"{sheet}!" if _PLAIN_SHEET.fullmatch(sheet) else "'" + sheet.replace("'", "''") + "'!"


def unquoted_sheet(written: str) -> str:
    return written[1:-1].replace("''", "'") if written.startswith("'") else written


def address(sheet: str, row: int, column: int) -> str:
    return sheet_prefix(sheet) + a1(row, column)


def absolute(sheet: str, row: int, column: int, height: int = 1, width: int = 1) -> str:
    first, last = f"${column_letters(column)}${row}", f"${column_letters(column + width - 1)}${row + height - 1}"
    return sheet_prefix(sheet) + (first if first == last else f"{first}:{last}")


def bounds(area: str) -> tuple[int, int, int, int]:
    """The top, left, bottom and right of "B2:C5" or "B2"."""
    corners = _CORNER.findall(area)
    (left, top), (right, bottom) = corners[0], corners[-1]
    return int(top), column_number(left), int(bottom), column_number(right)


def cell_key(sheet: Any, row: Any, column: Any) -> Any:
    """One positive integer for a cell, or an array of them. Keys sort by sheet, then column, then row."""
    return (sheet + 1) << 34 | (column - 1) << 20 | (row - 1)


def split_key(key: Any) -> tuple[Any, Any, Any]:
    """The sheet's position, the row and the column."""
    return (key >> 34) - 1, (key & LAST_ROW - 1) + 1, (key >> 20 & LAST_COLUMN - 1) + 1
