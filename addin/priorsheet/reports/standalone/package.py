"""The copy's file. A part that isn't edited keeps its bytes."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

from pyofficeeditor import Element, OpcPackage

from priorsheet.errors import Refusal
from priorsheet.files.formats import ZIP_FAULTS, damaged
from priorsheet.reports.standalone.elements import child, local, parsed
from priorsheet.reports.standalone.pages import RELATIONSHIPS, Page
from priorsheet.reports.standalone.sheet_edits import SheetEditor
from priorsheet.reports.standalone.styles import add_styles

_OFFICE = "application/vnd.openxmlformats-officedocument."
_BOOK_TYPES = {
    ".xlsx": f"{_OFFICE}spreadsheetml.sheet.main+xml",
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
}
_ORDER = (
    *("workbookPr", "workbookProtection", "bookViews", "sheets"),
    *("definedNames", "calcPr", "oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes"),
    *("webPublishing", "fileRecoveryPr", "webPublishObjects", "extLst"),
)
SUFFIXES = tuple(_BOOK_TYPES)


class Package:
    """Parts are held unpacked, and compressed once at the end."""

    def __init__(self, path: Path, content: bytes) -> None:
        try:
            self.parts = OpcPackage.from_bytes(_zipped(content, {}, zipfile.ZIP_STORED))
        except ZIP_FAULTS as fault:
            raise damaged(path, fault) from fault
        links = [link for link in self.parts.relationships() if link.type == f"{RELATIONSHIPS}/officeDocument"]
        if not links:
            raise Refusal(f"{path.name} is in the Strict Open XML format. Save it as an ordinary Excel workbook.")
        self.main = links[0].target_part
        self.book = self.parts.xml(self.main).root
        self.links = self.parts.relationships(self.main)
        self.sheet_parts = [
            self.links.by_id(relationship(sheet)).target_part for sheet in self.book.require("sheets").elements()
        ]
        self._editors: dict[int, SheetEditor] = {}
        self.edited: set[int] = set()
        """The positions of sheets."""
        self._pages: dict[str, tuple[Page, str, str]] = {}
        self.styles: dict[str, int] = {}

    def related(self, kind: str) -> list[str]:
        return [link.target_part for link in self.links if link.type.endswith(f"/{kind}") and not link.is_external]

    def sheet(self, position: int) -> SheetEditor:
        """Its changes reach `parts` when `close_sheets` is called."""
        if position not in self._editors:
            self._editors[position] = SheetEditor(self.parts.read(self.sheet_parts[position]))
            self.edited.add(position)
        return self._editors[position]

    def close_sheets(self) -> None:
        while self._editors:
            position, editor = self._editors.popitem()
            self.parts.write(self.sheet_parts[position], editor.to_bytes())

    def names(self) -> Iterator[Element]:
        return self.book.descendants("definedName")

    def define(self, name: str, formula: str) -> None:
        element = parsed(f'<definedName name="{name}"/>', self.book)
        element.set_text(formula)
        child(self.book, "definedNames", _ORDER).append(element)

    def begin(self, suffix: str) -> None:
        """Add our styles, and drop what would be stale: the order of calculation, and the folder last saved in."""
        self.parts.content_types.set_override(self.main, _BOOK_TYPES[suffix])
        if not self.related("styles"):
            raise Refusal("The workbook has no cell formats, so another program wrote it. Save it in Excel first.")
        self.styles = add_styles(self.parts.xml(self.related("styles")[0]).root)
        for link in list(self.links):
            if link.type.endswith("/calcChain"):
                self.remove(link.id)
        for element in list(self.book.elements()):
            if local(element) == "AlternateContent" and any(element.descendants("absPath")):
                self.book.remove(element)

    def remove(self, identity: str) -> None:
        if self.parts.has_part(part := self.links.by_id(identity).target_part):
            self.parts.remove_part(part)
        self.links.remove(identity)

    def add_project(self, project: bytes) -> None:
        """Macros for a workbook that has none. Its sheets need no modules, so they stay as they are."""
        self.parts.write("xl/vbaProject.bin", project, content_type="application/vnd.ms-office.vbaProject")
        self.links.add_part("http://schemas.microsoft.com/office/2006/relationships/vbaProject", "xl/vbaProject.bin")
        child(self.book, "workbookPr", _ORDER).set("codeName", "ThisWorkbook")

    def calculate_on_opening(self) -> None:
        child(self.book, "calcPr", _ORDER).set("fullCalcOnLoad", "1")

    def add_page(self, page: Page, code_name: str = "", drawn: bytes | None = None) -> None:
        """After the workbook's own sheets. `drawn` is an XlsxWriter file whose first sheet has the page's charts."""
        part = self._new_part("xl/worksheets/sheet{}.xml", b"", f"{_OFFICE}spreadsheetml.worksheet+xml")
        sheets, link = self.book.require("sheets"), self.links.add_part(f"{RELATIONSHIPS}/worksheet", part)
        number = max(int(sheet.get("sheetId") or 0) for sheet in sheets.elements()) + 1
        attributes = (
            f'xmlns:r="{RELATIONSHIPS}" ' * (not self.book.has("xmlns:r")) + f'sheetId="{number}" r:id="{link.id}"'
        )
        sheets.append(parsed(f"<sheet name={quoteattr(page.name)} {attributes}/>", self.book))
        self._pages[part] = page, code_name, self._graft(part, OpcPackage.from_bytes(drawn)) if drawn else ""

    def to_bytes(self, *, compressed: bool) -> bytes:
        self.close_sheets()
        pages = {part: page.xml(self.styles, *rest) for part, (page, *rest) in self._pages.items()}
        return _zipped(self.parts.to_bytes(), pages, zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED)

    def _graft(self, sheet: str, source: OpcPackage) -> str:
        elements = ""
        for link in source.relationships("xl/worksheets/sheet1.xml"):
            part = self._copy(source, link.target_part)
            tag = "legacyDrawing" if part.endswith(".vml") else "drawing"
            elements += f'<{tag} r:id="{self.parts.relationships(sheet).add_part(link.type, part).id}"/>'
        return elements

    def _copy(self, source: OpcPackage, part: str) -> str:
        content = source.read(part)
        if part.endswith(".vml"):
            # Each sheet's controls are numbered within a block of 1,024 that no other sheet has.
            others = b"".join(self.parts.read(name) for name in self.parts.part_names() if name.endswith(".vml"))
            blocks = b",".join(re.findall(rb"""idmap[^>]*data=["']([\d, ]+)""", others))
            block = max(map(int, re.findall(rb"\d+", blocks)), default=0) + 1
            content = content.replace(b'data="1"', b'data="%d"' % block).replace(
                b"_s1025", b"_s%d" % (1024 * block + 1)
            )
        new = self._new_part(re.sub(r"\d+", "{}", part), content, source.content_types.of(part))
        for link in source.relationships(part) if "drawings/drawing" in part else ():
            target = self._copy(source, link.target_part)
            self.parts.relationships(new).add_part(link.type, target, relationship_id=link.id)
        return new

    def _new_part(self, pattern: str, content: bytes, content_type: str | None) -> str:
        taken = {name.lower() for name in self.parts.part_names()}
        name = next(name for name in map(pattern.format, range(1, len(taken) + 2)) if name.lower() not in taken)
        self.parts.write(name, content, content_type=content_type)
        return name


def _zipped(content: bytes, replaced: dict[str, bytes], method: int) -> bytes:
    """The fastest level takes a third of the time of the usual one, for a file that is a sixth larger."""
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for entry in old.infolist():
            part = replaced.get(entry.filename) or old.read(entry)
            new.writestr(zipfile.ZipInfo(entry.filename), part, method, compresslevel=1)
    return stream.getvalue()


def relationship(element: Element) -> str:
    return next(value for name, value in element.attributes.items() if name.endswith(":id"))
