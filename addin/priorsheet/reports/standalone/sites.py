"""Where a formula stands, and what its references must become to mean the same on another sheet."""

import re
from dataclasses import dataclass
from functools import lru_cache

from priorsheet.engine import syntax
from priorsheet.files.addresses import absolute, sheet_prefix, split_key
from priorsheet.files.formula_text import OPERAND, Pattern
from priorsheet.files.workbook import Name
from priorsheet.functions.equivalents.terms import quoted
from priorsheet.reports.standalone.calculation import Calculation, Operand
from priorsheet.reports.standalone.calls import Call, as_operand, called, split

RANDOM = {"RAND", "RANDBETWEEN", "RANDARRAY"}
_OWN_ROW = re.compile(r"^\[|#This Row|\[@", re.IGNORECASE)
_OWN_PLACE = re.compile(r"\b(ROW|COLUMN)\(\s*\)", re.IGNORECASE)


@dataclass
class Site:
    """A cell, a defined name, or a rule that covers many cells."""

    calculation: Calculation
    label: str
    key: int
    kind: str
    """A `Formula`'s kind, "name" or "rule"."""
    size: tuple[int, int] = (1, 1)
    sheet_of_names: int | None = None

    @property
    def is_array(self) -> bool:
        return self.kind != "plain"

    def operand(self, formula: str) -> Operand:
        """A name or a fixed range is read once for all the cells of a sheet."""
        if not (self.is_static(formula) and self.is_fixed(formula)):
            return self.calculation.operand(formula, self.key, self.is_array)
        key, known = (formula, split_key(self.key)[0]), self.calculation.fixed_operands
        if key not in known:
            known[key] = self.calculation.operand(formula, self.key, self.is_array)
        return known[key]

    def is_fixed(self, formula: str) -> bool:
        """Whether it would mean the same if the cell were copied or sorted to another place."""
        return not (
            _moves(formula) or called(formula) & RANDOM or any(map(self._name_moves, OPERAND.finditer(formula)))
        )

    def is_pinned(self, formula: str) -> bool:
        """Whether it has a meaning only where it stands."""
        if self.kind == "rule" or "_xlpm." in formula.lower() or (self.kind == "name" and _moves(formula)):
            return True
        return bool(called(formula) & {"CELL", "SINGLE"}) or self._qualified(formula) is None

    def is_static(self, formula: str) -> bool:
        """Whether it is a range that no input can move or resize."""
        token = OPERAND.fullmatch(formula)
        name = token and token["name"] and self._name(token)
        return bool(token and token["area"]) or bool(
            name and isinstance(self.calculation.model.definition(name), syntax.Cells)
        )

    def portable(self, formula: str) -> str:
        sheet, row, column = split_key(self.key)
        names = self.calculation.model.book.sheet_names

        def rewritten(token: re.Match[str]) -> str:
            if token["area"]:
                return (f"{token['sheet']}!" if token["sheet"] else sheet_prefix(names[sheet])) + _anchored(
                    token["area"]
                )
            if not (token["name"] or token["table"]):
                return token[0]
            name = self._name(token) if token["name"] and not token["sheet"] else None
            home = name.sheet if name else None
            if home is not None or self._name_moves(token) or _OWN_ROW.search(token["table"] or ""):
                area = self.calculation.operand(token[0], self.key, True).area
                if area and (home is None or self.is_static(token[0])):
                    return absolute(names[area[0]], *area[1:])
                return token[0] if home is None else sheet_prefix(names[home]) + token[0]
            return token[0]

        formula = self._qualified(formula) or formula
        here = absolute(names[sheet], row, column, *self.size)
        return _OWN_PLACE.sub(lambda call: f"{call[1]}({here})", OPERAND.sub(rewritten, formula))

    def _qualified(self, formula: str) -> str | None:
        """With each INDIRECT naming its sheet. None if one can't be made to, as in the R1C1 style."""

        def rewritten(piece: str | Call) -> str:
            if isinstance(piece, str):
                return piece
            arguments = ["".join(map(rewritten, argument)) for argument in piece.arguments]
            if piece.name == "INDIRECT":
                target = (self.calculation.operand(arguments[0], self.key, False).rows or [[None]])[0][0]
                token = OPERAND.fullmatch(target.strip()) if isinstance(target, str) else None
                name = self._name(token) if token and token["name"] else None
                if not token or arguments[1:] or (name and name.sheet is not None):
                    raise LookupError
                if token["area"] and not token["sheet"]:
                    sheet = sheet_prefix(self.calculation.model.book.sheet_names[split_key(self.key)[0]])
                    arguments[0] = f"{quoted(sheet)}&{as_operand(arguments[0])}"
            return piece.written(arguments)

        try:
            return "".join(map(rewritten, split(formula))) if "INDIRECT" in formula.upper() else formula
        except LookupError:
            return None

    def _name(self, token: re.Match[str]) -> Name | None:
        model = self.calculation.model
        home = model.book.position(token["sheet"].strip("'")) if token["sheet"] else self.sheet_of_names
        return model.name(token["name"], home)

    def _name_moves(self, token: re.Match[str]) -> bool:
        name = token["name"] and self._name(token)
        return bool(name and _moves(name.formula))


@lru_cache(maxsize=1024)
def _anchored(area: str) -> str:
    return re.sub(r"\$?([A-Za-z]+|\d+)", r"$\1", area)


@lru_cache(maxsize=4096)
def _moves(formula: str) -> bool:
    in_own_row = any(_OWN_ROW.search(token["table"] or "") for token in OPERAND.finditer(formula))
    return in_own_row or len(Pattern.of(formula, 1, 1).pieces) > 1 or bool(_OWN_PLACE.search(formula))
