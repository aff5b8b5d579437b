"""A workbook file: its sheets, names and tables. A sheet is read only when it is asked for."""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from priorsheet.errors import Refusal
from priorsheet.files.addresses import a1, bounds, split_key
from priorsheet.files.formats import ZIP_FAULTS, damaged, read_file, true_suffix
from priorsheet.files.sheet import Sheet
from priorsheet.files.sheet_xml import read_sheet, rich_text

MOST_FORMULAS = 2_000_000
MOST_BYTES = 1 << 30
MOST_SHEETS = 1000

_FORMULA_START = re.compile(rb"<(?:\w+:)?f[\s>/]")
_SHORTEST_FORMULA_CELL = len("<c><f>1</f></c>")
_TRUE = ("1", "true")


@dataclass(frozen=True)
class Name:
    name: str
    formula: str
    sheet: int | None
    """The position of the sheet that it belongs to, or None if it belongs to the workbook."""


@dataclass(frozen=True)
class Table:
    sheet: int
    bounds: tuple[int, int, int, int]
    columns: tuple[str, ...]
    header_rows: int
    total_rows: int
    filtered: bool


class Workbook:
    def __init__(self, path: Path, content: bytes) -> None:
        """`content` is an .xlsx or .xlsm file."""
        self.path, self.content = path, content
        self.original = content
        """The file as it was before any conversion."""
        self._restore: Callable[[Sheet], Sheet] = lambda sheet: sheet
        self._sheets: dict[int, Sheet] = {}
        with self._reading():
            self._package = zipfile.ZipFile(io.BytesIO(content))
            self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._package.infolist()}
            if sum(part.file_size for part in self._parts.values()) > MOST_BYTES:
                raise Refusal(f"{path.name} is more than 1 GB unpacked, which is priorsheet's limit.")
            self._main = self._related("", "officeDocument")[0]
            self._read_contents(self._xml(self._main))
            self._limit_formulas()

    @classmethod
    def open(cls, path: Path | str) -> "Workbook":
        """Any spreadsheet file, or a CSV file as one sheet. The file is never written to or kept open."""
        path = Path(path)
        content = read_file(path)
        if (suffix := true_suffix(path, content)) == ".xlsx":
            return cls(path, content)
        if suffix == ".csv":
            from priorsheet.files.delimited import read_grid

            book = cls.empty(re.sub(r"[\[\]:*?/\\']", "_", path.stem)[:31])
            book.path, book.original = path, content
            book._sheets[0] = read_grid(path.name, io.BytesIO(content), len(content)).as_sheet(book.sheet_names[0])
            return book
        from priorsheet.files.converting import SavedValues, converted

        saved = SavedValues(path, content)
        book = cls(path, converted(path, content, suffix))
        book.original, book._restore = content, saved.restore
        book.values_trusted, book.saved_by_excel = True, suffix != ".ods"
        return book

    @classmethod
    def empty(cls, sheet: str = "Sheet1") -> "Workbook":
        """One sheet with nothing on it."""
        link = '<Relationships><Relationship Id="1" Type="officeDocument" Target="book"/></Relationships>'
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as package:
            package.writestr("_rels/.rels", link)
            sheets = f'<sheets><sheet name="{html.escape(sheet)}" r:id=""/></sheets>'
            package.writestr("book", f'<workbook xmlns:r="r">{sheets}</workbook>')
        return cls(Path("An empty workbook"), stream.getvalue())

    def _read_contents(self, root: ElementTree.Element) -> None:
        parts = self._relationships(self._main)
        targets = {identity: target for identity, kind, target in parts if kind.endswith("worksheet")}
        sheets = root.findall("{*}sheets/{*}sheet")
        if not sheets or not all(sheet.get("sheetId", "1").isdecimal() for sheet in sheets):
            raise ValueError("its list of sheets is broken")
        if len(sheets) > MOST_SHEETS:
            raise Refusal(f"{self.path.name} has {len(sheets):,} sheets, and priorsheet's limit is {MOST_SHEETS:,}.")
        self.sheet_names = [sheet.attrib["name"] for sheet in sheets]
        self._positions = {name.casefold(): position for position, name in enumerate(self.sheet_names)}
        identities = [value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")]
        self._sheet_parts = [targets.get(identity) for identity in identities]

        self.names: dict[tuple[str, int | None], Name] = {}
        """By the name in lower case, and its sheet."""
        for entry in root.iterfind("{*}definedNames/{*}definedName"):
            scope = int(entry.attrib["localSheetId"]) if "localSheetId" in entry.attrib else None
            name = Name(entry.attrib["name"], (entry.text or "#REF!").removeprefix("="), scope)
            self.names[name.name.lower(), scope] = name

        settings = {key: value for entry in root.findall("{*}calcPr") for key, value in entry.items()}
        self.values_trusted = (
            settings.get("fullCalcOnLoad") not in _TRUE
            and settings.get("calcCompleted", "1") in _TRUE
            and (settings.get("calcMode") != "manual" or settings.get("calcOnSave", "1") in _TRUE)
        )
        """False if the file says that its formulas' saved values may be out of date."""
        # Libraries claim to be Excel in the document's properties, and XlsxWriter here too, with one fixed build.
        versions = root.findall("{*}fileVersion")
        self.saved_by_excel = any(v.get("appName") == "xl" and v.get("rupBuild") != "4505" for v in versions)
        self.dates_from_1904 = any(entry.get("date1904") in _TRUE for entry in root.findall("{*}workbookPr"))
        self.precision_as_displayed = settings.get("fullPrecision", "1") not in _TRUE

    def _limit_formulas(self) -> None:
        parts = [self._parts[part] for part in self._sheet_parts if part]
        if sum(part.file_size for part in parts) < MOST_FORMULAS * _SHORTEST_FORMULA_CELL:
            return
        formulas = 0
        for part in parts:
            with self._package.open(part) as stream:
                while piece := stream.read(1 << 22):
                    formulas += len(_FORMULA_START.findall(piece))
                    if formulas > MOST_FORMULAS:
                        raise Refusal(f"{self.path.name} has more than {MOST_FORMULAS:,} formulas, priorsheet's limit.")

    def position(self, sheet: str) -> int | None:
        return self._positions.get(sheet.casefold())

    def sheet(self, sheet: str | int) -> Sheet:
        """By its name, in any letter case, or by its position."""
        position = self.position(sheet) if isinstance(sheet, str) else sheet
        if position is None:
            raise Refusal(f"{self.path.name} has no sheet named {sheet!r}. It has: {', '.join(self.sheet_names)}.")
        if position not in self._sheets:
            with self._reading():
                part = self._sheet_parts[position]
                xml = self._package.read(self._parts[part]) if part else b"<sheetData/>"
                self._sheets[position] = self._restore(
                    read_sheet(self.sheet_names[position], position, xml, self._strings)
                )
        return self._sheets[position]

    def number_format(self, key: int) -> str:
        """A cell's number format, if the file spells it out. Those of currencies always are."""
        position, row, column = split_key(key)
        with self._reading():
            xml = self._package.read(self._parts[part]) if (part := self._sheet_parts[position]) else b""
            at = xml.find(b' r="%b"' % a1(row, column).encode())
            style = re.search(rb'\ss="(\d+)"', xml[xml.rfind(b"<", 0, at) : xml.find(b">", at)]) if at > 0 else None
            if not style or not (parts := self._related(self._main, "styles")):
                return ""
            styles = self._xml(parts[0])
            used = [each.get("numFmtId") for each in styles.iterfind("{*}cellXfs/{*}xf")][int(style[1]) :][:1]
            formats = styles.iterfind("{*}numFmts/{*}numFmt")
            return next((each.get("formatCode", "") for each in formats if each.get("numFmtId") in used), "")

    @cached_property
    def tables(self) -> dict[str, Table]:
        """By the name in lower case."""
        tables = {}
        with self._reading():
            for position, sheet in enumerate(self._sheet_parts):
                for table in map(self._xml, self._related(sheet, "table") if sheet else []):
                    tables[table.attrib["displayName"].lower()] = Table(
                        position,
                        bounds(table.attrib["ref"]),
                        tuple(column.attrib["name"] for column in table.iterfind("{*}tableColumns/{*}tableColumn")),
                        int(table.get("headerRowCount", 1)),
                        int(table.get("totalsRowCount", 0)),
                        table.find("{*}autoFilter/{*}filterColumn") is not None,
                    )
        return tables

    @cached_property
    def _strings(self) -> list[str]:
        parts = self._related(self._main, "sharedStrings")
        return [rich_text(entry) for part in parts for entry in self._xml(part).iterfind("{*}si")]

    def _xml(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._package.read(self._parts[part]))

    def _relationships(self, part: str) -> Iterator[tuple[str, str, str]]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        for entry in self._xml(listing) if listing in self._parts else ():
            target = posixpath.normpath(posixpath.join("/", folder, entry.attrib["Target"])).lstrip("/")
            yield entry.attrib["Id"], entry.attrib["Type"], target.lower()

    def _related(self, part: str, kind: str) -> list[str]:
        related = self._relationships(part)
        return [target for _, its_kind, target in related if its_kind.endswith(kind) and target in self._parts]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Refusal:
            raise
        except (*ZIP_FAULTS, ElementTree.ParseError, LookupError) as fault:
            raise damaged(self.path, fault) from fault
