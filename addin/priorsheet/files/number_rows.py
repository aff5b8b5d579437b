"""Writing a long table of finite numbers, as a CSV file or as rows of a sheet. Numbers keep every digit."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from priorsheet.files.addresses import column_letters

_CELLS_AT_ONCE = 50_000

Columns = Sequence[NDArray[Any]]
"""Equally long arrays to put side by side. Each is one column or several."""


def _lines(columns: Columns) -> Iterator[list[bytes]]:
    """Rows with commas between their numbers, a few at a time. orjson spells a number ten times as fast as repr."""
    size = max(_CELLS_AT_ONCE // sum(part[:1].size or 1 for part in columns), 1)
    for top in range(0, len(columns[0]), size):
        rows = np.ascontiguousarray(np.column_stack([part[top : top + size] for part in columns]), float)
        assert np.isfinite(rows).all()
        text = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)
        yield text.replace(b".0,", b",").replace(b".0]", b"]")[2:-2].split(b"],[")


def write_csv(path: Path, headings: Sequence[str], columns: Columns) -> None:
    csv.writer(header := io.StringIO()).writerow(map(_inert, headings))
    with path.open("wb") as file:
        # Excel needs a byte-order mark to read accents, but it gets in the way of some other readers.
        file.write(header.getvalue().encode("utf-8" if header.getvalue().isascii() else "utf-8-sig"))
        file.writelines(b"\r\n".join([*lines, b""]) for lines in _lines(columns))


def _inert(text: str) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def sheet_cells(columns: Columns, first_row: int, first_column: int = 1) -> Iterator[bytes]:
    """The XML of each row's cells. Rows and columns count from 1."""
    places = range(first_column, first_column + sum(part[:1].size for part in columns))
    cells = "".join(f'<c r="{column_letters(place)}#"><v>%b</v></c>' for place in places).encode()
    for lines in _lines(columns):
        for row, line in enumerate(lines, first_row):
            yield cells.replace(b"#", b"%d" % row) % tuple(line.split(b","))
        first_row += len(lines)


def copy_with_rows(source: IO[bytes], target: IO[bytes], sheet: int, columns: Columns, first_row: int) -> None:
    """Copy a workbook from XlsxWriter, adding rows under the headings that end one sheet, which counts from 0.

    XlsxWriter would take ten times as long to write them.
    """
    part, last_row = f"xl/worksheets/sheet{sheet + 1}.xml", first_row + len(columns[0]) - 1
    rows = enumerate(sheet_cells(columns, first_row), first_row)
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for entry in old.infolist():
            if entry.filename != part:
                new.writestr(entry, old.read(entry))
                continue
            head, end, tail = old.read(entry).partition(b"</sheetData>")
            with io.BufferedWriter(new.open(part, "w"), 1 << 20) as xml:
                xml.write(re.sub(rb'(<dimension ref="A1:[A-Z]+)\d+', rb"\g<1>%d" % last_row, head, count=1))
                xml.writelines(b'<row r="%d">%b</row>' % row for row in rows)
                xml.write(end + tail)
