"""The sheets that a standalone copy gains, built in memory and written as XML."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from priorsheet.errors import ExcelError, Refusal, Scalar
from priorsheet.files.addresses import a1, absolute
from priorsheet.files.formula_text import Pattern
from priorsheet.files.number_rows import Columns, sheet_cells
from priorsheet.reports.standalone.calls import fits_a_cell, for_file

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def stored(value: Scalar) -> tuple[str, str]:
    """A value's type and text in a sheet's XML."""
    if isinstance(value, str):
        return "str", _NOT_XML.sub(lambda odd: f"_x{ord(odd[0]):04X}_", value)
    if isinstance(value, bool):
        return "b", str(int(value))
    return ("e", value.value) if isinstance(value, ExcelError) else ("n", repr(value or 0).removesuffix(".0"))


def value_tag(text: str) -> str:
    return "<v>" if text == text.strip() else '<v xml:space="preserve">'


@dataclass
class Cell:
    value: Scalar = None
    formula: str = ""
    style: str = ""
    """A key of `styles.STYLES`."""
    array: tuple[int, int] | None = None
    """The height and width that an array formula fills."""
    computed: bool = False
    """Whether its value comes from a formula, its own or an array's."""


@dataclass
class Page:
    """Rows and columns count from 1. `widths` ends with the width of every further column."""

    name: str
    title: str
    note: str
    widths: Sequence[float]
    frozen_rows: int = 0
    prints_on_one_page: bool = False
    rows: dict[int, dict[int, Cell | str]] = field(default_factory=dict)
    """A text is the finished XML of some cells that hold numbers."""
    heights: dict[int, float] = field(default_factory=dict)
    merged: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.put(1, 1, self.title, "title")
        self.put(2, 1, self.note, "note")

    def at(self, row: int, column: int, height: int = 1, width: int = 1) -> str:
        return absolute(self.name, row, column, height, width)

    def put(self, row: int, column: int, value: Scalar, style: str = "") -> str:
        self.rows.setdefault(row, {})[column] = Cell(value, style=style)
        return self.at(row, column)

    def formula(self, row: int, column: int, text: str, style: str = "", array: tuple[int, int] | None = None) -> str:
        if not fits_a_cell(text):
            raise Refusal(f"A formula for the sheet {self.name} would be too long for Excel: ={text:.60}...")
        height, width = array or (1, 1)
        for down in range(height):
            self.rows.setdefault(row + down, {}).update(
                {column + i: Cell(style=style, computed=True) for i in range(width)}
            )
        self.rows[row][column] = Cell(None, for_file(text), style, array, computed=True)
        return self.at(row, column, height, width)

    def fill_down(self, row: int, column: int, text: str, height: int) -> None:
        self.formula(row, column, text)
        texts = Pattern.of(for_file(text), row, column).filled_down(row, column)
        for down, each in zip(range(row, row + height), texts, strict=False):
            self.rows.setdefault(down, {})[column] = Cell(None, each, computed=True)

    def table(self, row: int, column: int, values: Sequence[Sequence[Scalar]]) -> None:
        for down, line in enumerate(values, row):
            self.rows.setdefault(down, {}).update(
                (i, _cell(down, i, Cell(each), {})) for i, each in enumerate(line, column)
            )

    def numbers(self, row: int, column: int, columns: Columns) -> None:
        for down, xml in enumerate(sheet_cells(columns, row, column), row):
            self.rows.setdefault(down, {})[column] = xml.decode()

    def headings(self, row: int, column: int, *texts: str) -> None:
        for place, text in enumerate(texts, column):
            self.put(row, place, text, "heading")

    def paragraph(self, row: int, text: str, columns: int, lines: int = 2) -> str:
        self.merged.append(f"{a1(row, 1)}:{a1(row, columns)}")
        self.heights[row] = 15.5 * lines
        return self.put(row, 1, text, "paragraph")

    def sentence(self, row: int, formula: str, style: str, columns: int, lines: int = 2) -> str:
        """A paragraph that is a formula's result."""
        self.paragraph(row, "", columns, lines)
        return self.formula(row, 1, formula, style)

    def computed(self) -> Iterator[tuple[int, int, Cell]]:
        for row, cells in self.rows.items():
            yield from ((row, column, c) for column, c in cells.items() if isinstance(c, Cell) and c.computed)

    def xml(self, styles: dict[str, int], code_name: str, drawings: str) -> bytes:
        split = f'ySplit="{self.frozen_rows}" topLeftCell="A{self.frozen_rows + 1}"'
        pane = f'<pane {split} activePane="bottomLeft" state="frozen"/>' if self.frozen_rows else ""
        columns = "".join(
            f'<col min="{i}" max="{i if i < len(self.widths) else 16384}" width="{width}" customWidth="1"/>'
            for i, width in enumerate(self.widths, 1)
        )
        rows = "".join(self._row(row, styles) for row in sorted(self.rows))
        named = f' codeName="{code_name}"' if code_name else ""
        merged = "".join(f'<mergeCell ref="{area}"/>' for area in self.merged)
        return (
            '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
            f'<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}">'
            f'<sheetPr{named}><pageSetUpPr fitToPage="1"/></sheetPr>'
            f'<sheetViews><sheetView showGridLines="0" workbookViewId="0">{pane}</sheetView>'
            f"</sheetViews><cols>{columns}</cols><sheetData>{rows}</sheetData>"
            f"{merged and f'<mergeCells>{merged}</mergeCells>'}"
            f'<pageSetup paperSize="9" fitToHeight="{self.prints_on_one_page:d}" orientation="landscape"/>'
            f"{drawings}</worksheet>"
        ).encode()

    def _row(self, row: int, styles: dict[str, int]) -> str:
        cells = "".join(
            cell if isinstance(cell, str) else _cell(row, column, cell, styles)
            for column, cell in sorted(self.rows[row].items())
        )
        height = f' ht="{self.heights[row]}" customHeight="1"' if row in self.heights else ""
        return f'<row r="{row}"{height}>{cells}</row>'


def _cell(row: int, column: int, cell: Cell, styles: dict[str, int]) -> str:
    attributes, content = f' s="{styles[cell.style]}"' if cell.style else "", ""
    if cell.array:
        area = f"{a1(row, column)}:{a1(row + cell.array[0] - 1, column + cell.array[1] - 1)}"
        content = f'<f t="array" ref="{a1(row, column) if cell.array == (1, 1) else area}">{escape(cell.formula)}</f>'
    elif cell.formula:
        content = f"<f>{escape(cell.formula)}</f>"
    if cell.value is not None:
        kind, text = stored(cell.value)
        attributes += f' t="{kind}"' * (kind != "n")
        content += f"{value_tag(text)}{escape(text)}</v>"
    return f'<c r="{a1(row, column)}"{attributes}>{content}</c>'


def unused_name(wanted: str, taken: Sequence[str]) -> str:
    folded = {name.casefold() for name in taken}
    names = (f"{wanted} {number}" if number > 1 else wanted for number in range(1, len(taken) + 2))
    return next(name for name in names if name.casefold() not in folded)
