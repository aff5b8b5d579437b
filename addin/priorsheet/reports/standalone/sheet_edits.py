"""Changing some cells of a user's worksheet, and nothing else in it."""

import re

from pyofficeeditor import Element, XmlDocument

from priorsheet.errors import Scalar
from priorsheet.files.addresses import a1, bounds
from priorsheet.reports.standalone.elements import insert, local, parsed
from priorsheet.reports.standalone.pages import stored, value_tag

_ORDER = (
    *("conditionalFormatting", "dataValidations", "hyperlinks", "printOptions", "pageMargins", "pageSetup"),
    *("headerFooter", "rowBreaks", "colBreaks", "customProperties", "cellWatches", "ignoredErrors", "smartTags"),
    *("drawing", "legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls"),
    *("AlternateContent", "webPublishItems", "tableParts", "extLst"),
)
_ROWS_START = re.compile(rb"<(\w+:|)sheetData\s*>")
_ROW_NUMBER = re.compile(rb"""[^>]*?\sr\s*=\s*["'](\d+)""")
_EMPTY_FORMULA = re.compile(rb"[<:]f(?![^>]*\st=)(?:\s[^>]*)?(?:/>|></)")


def without_rows(xml: bytes) -> tuple[bytes, bytes, bytes]:
    """A sheet's XML before its rows, the rows, and what follows them."""
    if not (start := _ROWS_START.search(xml)):
        return xml, b"", b""
    end = xml.rfind(b"</%bsheetData" % start[1])
    return xml[: start.end()], xml[start.end() : end], xml[end:]


class SheetEditor:
    """A row is parsed only if it is edited. `root` is the sheet without its rows."""

    def __init__(self, xml: bytes) -> None:
        head, rows, tail = without_rows(xml)
        self._document = XmlDocument.parse(head + tail)
        self.root = self._document.root
        self._row_start = b"<%brow" % self.root.name.removesuffix("worksheet").encode()
        self.marks_array_cells = bool(_EMPTY_FORMULA.search(rows))
        """Excel gives an empty formula to the other cells of a volatile array."""
        self._before, *pieces = rows.split(self._row_start)
        self._texts: list[tuple[int, bytes]] = []
        number = 0
        for piece in pieces:
            number = int(written[1]) if (written := _ROW_NUMBER.match(piece)) else number + 1
            self._texts.append((number, self._row_start + piece))
        self._by_number = dict(self._texts)
        self._rows: dict[int, XmlDocument] = {}
        self._cells: dict[int, dict[int, Element]] = {}

    def to_bytes(self) -> bytes:
        head, _, tail = without_rows(self._document.to_bytes())
        texts = self._texts + [(number, b"") for number in self._rows.keys() - self._by_number.keys()]
        texts.sort(key=lambda row: row[0])
        rows = (self._rows[number].to_bytes() if number in self._rows else text for number, text in texts)
        return b"".join([head, self._before, *rows, tail])

    def set_formula(self, row: int, column: int, formula: str, as_array: bool = False) -> None:
        """An array formula stays one. A shared one becomes the cell's own."""
        cell = self._cell(row, column)
        element = cell.child("f")
        if element is None:
            cell.insert(0, element := parsed("<f/>", cell))
        if element.get("t") != "array":
            for attribute in "t", "ref", "si":
                element.unset(attribute)
            if as_array:
                element.set("t", "array")
                element.set("ref", a1(row, column))
        element.set_text(formula)

    def set_value(self, row: int, column: int, value: Scalar, *, of_formula: bool) -> None:
        """Unless it is a formula's, the value takes the place of any formula."""
        cell = self._cell(row, column)
        for element in list(cell.elements()):
            if local(element) in ("v", "is") or (local(element) == "f" and not of_formula):
                cell.remove(element)
        for attribute in ("t", "vm") if of_formula else ("t", "vm", "cm"):
            cell.unset(attribute)
        if value is None:
            return
        kind, text = stored(value)
        if kind != "n":
            cell.set("t", kind)
        element = parsed(f"{value_tag(text)}</v>", cell)
        element.set_text(text)
        insert(cell, element, ("v", "extLst"))

    def highlight(self, areas: dict[str, str], style: int) -> None:
        """Give each area this format while its condition holds, whatever its other conditional formats."""
        for rule in self.root.descendants("cfRule"):
            if own := rule.get("priority"):
                rule.set("priority", str(int(own) + len(areas)))
        for priority, (area, condition) in enumerate(areas.items(), 1):
            added = f'<cfRule type="expression" dxfId="{style}" priority="{priority}"><formula/></cfRule>'
            element = parsed(f'<conditionalFormatting sqref="{area}">{added}</conditionalFormatting>', self.root)
            next(element.descendants("formula")).set_text(condition)
            insert(self.root, element, _ORDER)

    def _cell(self, row: int, column: int) -> Element:
        if row not in self._rows:
            self._rows[row] = XmlDocument.parse(self._by_number.get(row, self._row_start + b' r="%d"/>' % row))
            self._cells[row], number = {}, 0
            for cell in self._rows[row].root.children_named("c"):
                number = bounds(written)[1] if (written := cell.get("r")) else number + 1
                self._cells[row][number] = cell
        parent, cells = self._rows[row].root, self._cells[row]
        if column not in cells:
            parent.unset("spans")
            cells[column] = parsed(f'<c r="{a1(row, column)}"/>', parent)
            if later := min((each for each in cells if each > column), default=0):
                parent.insert_before(cells[later], cells[column])
            else:
                parent.append(cells[column])
        return cells[column]
