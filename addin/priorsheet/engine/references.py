"""From a reference as it is written to the cells that it means."""

import re

import numpy as np

from priorsheet.engine.builtins.registry import Unsupported
from priorsheet.engine.operands import Area, Areas, Fails, uniform
from priorsheet.engine.syntax import Cells
from priorsheet.engine.values import REF, VALUE, Integers
from priorsheet.files.addresses import LAST_COLUMN, LAST_ROW
from priorsheet.files.workbook import Table, Workbook

_SPECIFIER = re.compile(r"\[((?:'.|[^\[\]'])*)\]")


def cells_area(book: Workbook, node: Cells, sheet: int, rows: Integers, columns: Integers) -> Area | Areas:
    def edge(position: int) -> Integers:
        (number, relative), own = node.edges[position], columns if position % 2 else rows
        if not relative:
            return np.array([number])
        # A run lies along one row or one column, so its two ends tell whether the lanes differ.
        first, last = own.item(0), LAST_COLUMN if position % 2 else LAST_ROW
        if first == own.item(-1):
            return np.array([(first + number - 1) % last + 1])
        return (own + (number - 1)) % last + 1

    top, left = bottom, right = edge(0), edge(1)
    if node.edges[:2] != node.edges[2:]:
        bottom, right = edge(2), edge(3)
        top, bottom = np.minimum(top, bottom), np.maximum(top, bottom)
        left, right = np.minimum(left, right), np.maximum(left, right)
    if node.sheet is None:
        return Area(sheet, top, left, bottom, right)
    ends = [book.position(name) for name in node.sheet.split(":")]
    found = [end for end in ends if end is not None]
    if len(found) < len(ends):
        raise Fails(REF)
    areas = tuple(Area(position, top, left, bottom, right) for position in range(min(found), max(found) + 1))
    return areas[0] if len(ends) == 1 else Areas(areas)


def table_area(book: Workbook, written: str, sheet: int, rows: Integers, columns: Integers) -> Area:
    """A structured reference, such as Costs[[#This Row],[Price]]."""
    name, _, inside = written.partition("[")
    table = book.tables.get(name.lower()) if name else _table_at(book, sheet, int(rows[0]), int(columns[0]))
    if table is None:
        raise Unsupported(f"the table reference {written}", opaque=True)
    inside = inside[:-1].strip() if inside[:-1].strip()[:1] in ("[", "@") else inside[:-1]
    specifiers = ["#This Row"] if inside.startswith("@") else []
    inside = inside.removeprefix("@")
    specifiers += _SPECIFIER.findall(inside) if inside.startswith("[") else [inside] if inside else []

    top, left, bottom, right = table.bounds
    first, last = top + table.header_rows, bottom - table.total_rows
    bands = {"#all": (top, bottom), "#data": (first, last), "#headers": (top, first - 1), "#totals": (last + 1, bottom)}
    keywords = [specifier.lower() for specifier in specifiers if specifier.startswith("#")]
    headers = [re.sub("_x000a_", "\n", header.lower()) for header in table.columns]
    named = [re.sub("'(.)", r"\1", specifier).lower() for specifier in specifiers if not specifier.startswith("#")]
    if not set(named) <= set(headers) or not set(keywords) <= {*bands, "#this row"}:
        raise Unsupported(f"the table reference {written}", opaque=True)
    if named:
        left, right = (left + pick(map(headers.index, named)) for pick in (min, max))
    if "#this row" in keywords:
        if not uniform((first <= rows) & (rows <= last)):
            raise Fails(VALUE)
        return Area(table.sheet, rows, np.array([left]), rows, np.array([right]))
    starts, ends = zip(*(bands[keyword] for keyword in keywords or ["#data"]), strict=True)
    if min(starts) > max(ends):
        raise Fails(REF)
    return Area.fixed(table.sheet, min(starts), left, max(ends), right)


def _table_at(book: Workbook, sheet: int, row: int, column: int) -> Table | None:
    for table in book.tables.values():
        top, left, bottom, right = table.bounds
        if table.sheet == sheet and top <= row <= bottom and left <= column <= right:
            return table
    return None
