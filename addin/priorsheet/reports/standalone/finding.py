"""Finding the formulas to rewrite: in cells, in defined names, and in rules for formats and validation."""

import re
from collections.abc import Iterator

import numpy as np
from pyofficeeditor import Element

from priorsheet.engine.layout import members
from priorsheet.engine.model import Model
from priorsheet.files.addresses import bounds, cell_key, split_key
from priorsheet.files.sheet import Formula
from priorsheet.reports.standalone.calculation import Calculation
from priorsheet.reports.standalone.calls import called, calls_ours
from priorsheet.reports.standalone.elements import local
from priorsheet.reports.standalone.package import Package
from priorsheet.reports.standalone.sheet_edits import without_rows
from priorsheet.reports.standalone.sites import Site


def cells_calling(model: Model, functions: set[str]) -> dict[int, Formula]:
    """By the key of the cell that holds each formula, in reading order."""
    mention = re.compile("|".join(functions))
    found: dict[int, Formula] = {}
    for sheet in map(model.book.sheet, range(len(model.book.sheet_names))):
        numbers = []
        for number, formula in enumerate(sheet.formulas):
            pieces = (piece.upper() for piece in formula.pattern.pieces if isinstance(piece, str))
            if any(map(mention.search, pieces)) and called(formula.pattern.at(1, 1)) & functions:
                numbers.append(number)
        chosen = np.isin(sheet.formula_numbers, numbers)
        found |= {
            int(key): sheet.formulas[n]
            for key, n in zip(sheet.keys[chosen], sheet.formula_numbers[chosen], strict=True)
        }
    return {key: found[key] for key in sorted(found, key=split_key)}


def filled_by(formulas: dict[int, Formula]) -> set[int]:
    return {cell for key, formula in formulas.items() for cell in members(formula, np.array([key])).ravel().tolist()}


def outside_cells(package: Package, calculation: Calculation) -> Iterator[tuple[Site, Element]]:
    """Each element whose text is a formula that calls one of our functions."""
    for element in package.names():
        if calls_ours(element.text):
            home = int(scope) if (scope := element.get("localSheetId")) else None
            yield (
                Site(
                    calculation,
                    f"The name {element.get('name')}",
                    cell_key(home or 0, 1, 1),
                    "name",
                    sheet_of_names=home,
                ),
                element,
            )
    for position, part in enumerate(package.sheet_parts):
        head, _, tail = without_rows(package.parts.read(part))
        if not calls_ours((head + tail).decode(errors="replace").replace('"', " ")):
            continue
        for element in package.sheet(position).root.descendants():
            if local(element) in ("conditionalFormatting", "dataValidation"):
                area = (element.get("sqref") or element.require("sqref").text).split()[0]
                key = cell_key(position, *bounds(area)[:2])
                site = Site(
                    calculation, f"A rule at {calculation.model.address(key)}", key, "rule", sheet_of_names=position
                )
                yield from ((site, each) for each in element.descendants() if calls_ours(each.text))


def forget_column_formulas(package: Package) -> None:
    """A table gives its column's formula to new rows, which must not bring one of our functions back."""
    for sheet in package.sheet_parts:
        for link in package.parts.relationships(sheet) if b"tablePart" in package.parts.read(sheet) else ():
            for column in (
                package.parts.xml(link.target_part).root.descendants("tableColumn")
                if link.type.endswith("/table")
                else ()
            ):
                for formula in list(column.elements()):
                    if calls_ours(formula.text):
                        column.remove(formula)
