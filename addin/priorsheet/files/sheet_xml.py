"""Reading a worksheet's XML.

Reading is a large part of a PSA's time, and a regular expression finds the cells three times faster than an XML parser
builds them. It knows the one spelling that Excel, LibreOffice and the common libraries write. A sheet spelt in any
other valid way is first put into that spelling by the parser.
"""

import html
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import compress, repeat
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from priorsheet.errors import ERRORS_BY_TEXT, ExcelError, Scalar
from priorsheet.files.addresses import LAST_COLUMN, LAST_ROW, a1, bounds, cell_key, column_number
from priorsheet.files.formula_text import Pattern
from priorsheet.files.sheet import Formula, Sheet

_CELL = re.compile(
    r'<c r="([A-Z]++)([0-9]++)"(?: s="[0-9]++")?+([^>/]*+)(?:/>|>'
    r"(?:<(f[^>/]*+)(?:/>|>([^<]*+)</f>))?+"
    r"(?:<v(?: [^>/]*+)?+>([^<]*+)</v>|<v ?/>|<is>(.*?)</is>)?+</c>)",
    re.DOTALL,
)
_CELL_START = re.compile(r"<c[\s>/]")
_ATTRIBUTE = re.compile(r"""(\w+)=["']([^"']*)""")
_HIDDEN_ROW = re.compile(r'<row r="(\d+)"[^>]*? hidden="[1t]')
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")
_PIECE = 1 << 20


def rich_text(element: ElementTree.Element) -> str:
    """The text of a shared or inline string, without its phonetic guide."""
    return _unescape("".join(run.text or "" for run in element.findall("{*}t") + element.findall("{*}r/{*}t")))


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def read_sheet(name: str, position: int, xml: bytes, strings: list[str]) -> Sheet:
    reader = _Reader(position, strings)
    text = xml.decode(errors="replace").replace("\r\n", "\n")
    if not reader.read(text):
        reader, text = _Reader(position, strings), _respelt(xml)
        if not reader.read(text):
            raise ValueError("a cell can't be read")
    hidden = _HIDDEN_ROW.findall(text) if ' hidden="1' in text or ' hidden="t' in text else []
    return reader.sheet(name, frozenset(map(int, hidden)), filtered="<filterColumn" in text[text.rfind("</row>") :])


def _respelt(xml: bytes) -> str:
    """The same cells with no namespace prefix or indentation, and each with its address first."""
    root, row_number = ElementTree.fromstring(xml), 0
    for element in root.iter():
        element.tag, element.tail = element.tag.rpartition("}")[2], None
    for row in root.iterfind("sheetData/row"):
        row_number, column = int(row.get("r", row_number + 1)), 0
        row.attrib = {"r": str(row_number), "hidden": row.get("hidden", "0")}
        for cell in row.iterfind("c"):
            column = bounds(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
            cell.attrib = {"r": a1(row_number, column)} | {
                key: cell.attrib[key] for key in {"t", "cm"} & {*cell.attrib}
            }
            cell.text, cell[:] = None, [*cell.findall("f"), *(cell.findall("is") or cell.findall("v"))]
    return ElementTree.tostring(root, "unicode", short_empty_elements=False)


class _Reader:
    def __init__(self, position: int, strings: list[str]) -> None:
        self.position, self.strings = position, strings
        self.keys: list[NDArray[np.int64]] = []
        self.numbers: list[NDArray[np.float64]] = []
        self.formula_numbers: list[NDArray[np.int64]] = []
        self.others: dict[int, Scalar] = {}
        self.formulas: dict[Formula, int] = {}
        self.shared: dict[str, int] = {}
        self.attributes: dict[str, dict[str, str]] = {}
        self.above: dict[str, tuple[Iterator[tuple[int, str | None]], str, int]] = {}

    def read(self, text: str) -> bool:
        """Piece by piece, so that memory holds only the result. False if the spelling is not the usual one."""
        start, stop = text.find("<sheetData>"), text.rfind("</sheetData>")
        if start < 0 or stop < 0 or text.count("<!", start, stop):
            return "<sheetData/>" in text
        while start < stop:
            end = text.find("</row>", start + _PIECE) + 1 or stop
            # One flat list, since a tuple for each cell would keep the garbage collector busy.
            pieces, step = _CELL.split(text[start:end]), _CELL.groups + 1
            count = len(pieces) // step
            if count != text.count("<c", start, end) and count != len(_CELL_START.findall(text, start, end)):
                return False
            parts = [pieces[group::step] for group in range(1, step)]
            contents = zip(parts[5], parts[3], parts[6], parts[2], strict=True)
            filled = [value or formula or inline or 't="str"' in tag for value, formula, inline, tag in contents]
            if any(filled):
                self._add(*(parts if all(filled) else (list(compress(part, filled)) for part in parts)))
            start = end
        return True

    def _add(self, *parts: list[Any]) -> None:
        """Each has an entry for each cell, which is None if the cell lacks that part."""
        letters, digits, tags, formula_tags, formulas, values, inline = parts
        rows = np.fromstring(" ".join(digits), np.int64, sep=" ")
        columns = np.fromiter(map(column_number, letters), np.int64, len(tags))
        if rows.min() < 1 or rows.max() > LAST_ROW or columns.max() > LAST_COLUMN:
            raise ValueError("a cell lies outside the grid")
        keys = cell_key(self.position, rows, columns)
        types = {tag: self._parsed(tag).get("t", "n") for tag in set(tags)}
        numbers = [value if value and types[tag] == "n" else "nan" for tag, value in zip(tags, values, strict=True)]
        self.keys.append(keys)
        self.numbers.append(np.fromiter(map(float, numbers), np.float64, len(tags)))
        for i in np.flatnonzero(~np.isfinite(self.numbers[-1])).tolist():
            self.numbers[-1][i] = np.nan
            if (value := self._other(types[tags[i]], values[i] or "", inline[i])) is not None:
                self.others[int(keys[i])] = value
        chosen = (compress(part, formula_tags) for part in (letters, rows.tolist(), tags, formula_tags, formulas))
        self.formula_numbers.append(np.full(len(tags), -1))
        self.formula_numbers[-1][np.fromiter(map(bool, formula_tags), bool, len(tags))] = self._formulas(*chosen)

    def _parsed(self, tag: str) -> dict[str, str]:
        if tag not in self.attributes:
            self.attributes[tag] = dict(_ATTRIBUTE.findall(tag))
        return self.attributes[tag]

    def _other(self, kind: str, value: str, inline: str) -> Scalar:
        if inline:
            return rich_text(ElementTree.fromstring(f"<is>{inline}</is>"))
        if kind in ("str", "inlineStr"):
            return _unescape(html.unescape(value))
        if not value:
            return None
        if kind == "s":
            return self.strings[int(value)]
        if kind == "b":
            return value.strip() in ("1", "true")
        if kind == "d":
            since = datetime.fromisoformat(value).replace(tzinfo=None) - datetime(1899, 12, 30)
            return since.total_seconds() / 86400
        return ERRORS_BY_TEXT.get(value, ExcelError.NUM if kind == "n" else ExcelError.UNKNOWN)

    def _formulas(self, *cells: Iterable[Any]) -> list[int]:
        """Most formulas are the one above, filled down. Seeing that takes one comparison and no parsing."""
        numbers, above = [], self.above
        unseen = (iter(()), "", -1)
        for letters, row, cell_tag, tag, text in zip(*cells, strict=True):
            expected, tag_above, number = above.get(letters, unseen)
            if tag != tag_above or next(expected) != (row, text):
                number = self._formula(letters, row, cell_tag, tag, text or "")
            numbers.append(number)
        return numbers

    def _formula(self, letters: str, row: int, cell_tag: str, tag: str, text: str) -> int:
        attributes, column = self._parsed(tag), column_number(letters)
        kind = attributes.get("t", "normal")
        if not text and kind != "dataTable":
            number = self.shared[attributes["si"]] if kind == "shared" else -1
            self.above[letters] = enumerate(repeat(None), row + 1), tag, number
            return number
        plain = html.unescape(text)
        formula = Formula(Pattern.of(_unescape(plain).removeprefix("="), row, column))
        if kind in ("array", "dataTable"):
            top, left, bottom, right = bounds(attributes["ref"])
            kind = "data table" if kind == "dataTable" else "dynamic" if "cm" in self._parsed(cell_tag) else "array"
            first, second = attributes.get("r1", ""), attributes.get("r2", "")
            row_first = {attributes.get("dt2D"), attributes.get("dtr")} & {"1", "true"}
            inputs = (first, second) if row_first else (second, first)
            formula = Formula(formula.pattern, kind, bottom - top + 1, right - left + 1, inputs)
        number = self.formulas.setdefault(formula, len(self.formulas))
        if kind == "shared":
            self.shared[attributes["si"]] = number
        if kind == "normal":
            # The text to expect is XML, so it is escaped as this one was.
            spellings = ("&amp;", "&lt;", "&gt;", "&quot;", "&apos;")
            escapes = str.maketrans({html.unescape(code): code for code in spellings if code in text})
            pieces = tuple(p.translate(escapes) if isinstance(p, str) else p for p in formula.pattern.pieces)
            self.above[letters] = enumerate(Pattern(pieces).filled_down(row + 1, column), row + 1), tag, number
        return number

    def sheet(self, name: str, hidden_rows: frozenset[int], filtered: bool) -> Sheet:
        empty = np.empty(0, np.int64)
        keys, numbers = np.concatenate([empty, *self.keys]), np.concatenate([np.empty(0), *self.numbers])
        formula_numbers = np.concatenate([empty, *self.formula_numbers])
        keys, order = np.unique(keys, return_index=True)
        formulas = list(self.formulas)
        return Sheet(name, keys, numbers[order], self.others, formula_numbers[order], formulas, hidden_rows, filtered)
