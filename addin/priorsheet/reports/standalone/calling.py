"""One call of one of our functions, rewritten with its declared equivalent."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from priorsheet.errors import ExcelError, Refusal, Scalar
from priorsheet.files.formula_text import OPERAND
from priorsheet.functions import Argument, Function
from priorsheet.functions.cells import is_empty, read_number
from priorsheet.functions.equivalents.terms import Grid, NoEquivalent, Term
from priorsheet.reports.standalone.calculation import Operand
from priorsheet.reports.standalone.calls import as_operand, called
from priorsheet.reports.standalone.columns import filled_down
from priorsheet.reports.standalone.sites import RANDOM, Site
from priorsheet.reports.standalone.workings import TALLEST_BLOCK, TooManyUniforms, Workings, range_term

_CONSTANT = re.compile(r'-?[\d.]+(E[+-]?\d+)?%?|"([^"]|"")*"', re.IGNORECASE)
# Past these lengths an argument, which an equivalent repeats, and a step are easier to read in cells of their own.
_LONG_ARGUMENT, _LONG_STEP = 60, 300
_SPARE_ROWS = 1000


class Immovable(Exception):
    """The call needs a cell for its workings, but an argument has a meaning only in the formula itself."""


@dataclass(frozen=True)
class Given:
    argument: Argument
    original: str
    converted: str
    operand: Operand
    result: Term | None
    """If the argument is just another of our calls, the range that replaced it."""


class Calling:
    """The `Steps` of one call. A step stays in the formula if copying that to another cell should change the step."""

    def __init__(
        self, function: Function, given: list[Given], site: Site, workings: Workings, seed: int | None
    ) -> None:
        self.function, self.given, self.site, self.workings, self.seed = function, given, site, workings, seed
        self.watches: list[str] = []
        self._conditions: list[str] = []
        self._pinned = site.kind == "rule" or any(map(self._is_pinned, given))
        self._has_ranges = self._needs_array = False

    def live(self, spread_out: bool) -> Term:
        """With `spread_out`, the result has a cell of its own, which keeps the formula short."""
        if self.function.equivalent is None:
            raise NoEquivalent
        terms = {
            each.argument.name: self._term(each)
            for each in self.given
            if not (each.argument.optional and re.fullmatch(r'|"\s*"', each.original))
        }
        if any(not argument.optional and argument.name not in terms for argument in self.function.arguments):
            raise NoEquivalent
        result = self.function.equivalent(self, **terms)
        label, formulas = ("Result", [[result]]) if isinstance(result, str) else result
        conditions = list(dict.fromkeys(self._conditions))
        several = len(formulas) * len(formulas[0]) > 1
        if conditions:
            holds = f"AND({','.join(conditions)})"
            if len(conditions) == 1 and OPERAND.fullmatch(conditions[0]):
                holds = conditions[0]
            elif several:
                holds = self._cell("All is valid", holds)
            formulas = [[f"IF({holds},{formula},#NUM!)" for formula in row] for row in formulas]
        return self.block(label, formulas) if several or spread_out else Term(formulas[0][0])

    def frozen(self) -> None:
        for each in self.given:
            if each.original and not _is_constant(each.original):
                self.keep(self._clipped(each, as_operand(each.converted)) if each.operand.area else _plain(each))

    @cached_property
    def value(self) -> list[list[Scalar]] | None:
        """What the function gives now, if its arguments are known."""
        tables = [each.operand.rows if each.original else [[None]] for each in self.given]
        if None in tables:
            return None
        try:
            result = self.function.evaluate(*tables)
        except Refusal as refusal:
            result = refusal.shown_as
        return result.tolist() if isinstance(result, np.ndarray) else result if isinstance(result, list) else [[result]]

    def _is_pinned(self, given: Given) -> bool:
        if self.site.is_pinned(given.converted):
            return True
        if self.site.is_array or given.result or not given.original or OPERAND.fullmatch(given.original):
            return False
        # Outside an array formula, a range in arithmetic is cut down to the cell in line with the formula.
        return self.site.calculation.operand(given.original, self.site.key, True) != given.operand

    def _term(self, given: Given) -> Term:
        text, rows, label = as_operand(given.converted), given.operand.rows, f"Argument {given.argument.name}"
        if not given.original or (rows is None and given.argument.table and not given.operand.area):
            raise NoEquivalent
        rows = rows or [[ExcelError.NA]]
        if given.result:
            term = replace(given.result, rows=rows)
        elif given.operand.area:
            term = self._clipped(given, text)
        else:
            term = Term(text, rows, len(rows), len(rows[0]), constant=_is_constant(given.original))
        if term.is_range:
            if not given.argument.table:
                raise NoEquivalent
            self._has_ranges = True
            if given.result or given.operand.area:
                return term
            if not term.constant:
                self.check(f"ROWS({text})={term.height},COLUMNS({text})={term.width}")
                # A formula would show an empty cell as 0.
                text = f'IF({text}="","",{text})'
            return replace(self.workings.array(label, self._portable(text), term.height, term.width), rows=rows)
        if term.constant and _CONSTANT.fullmatch(given.original):
            return replace(term, accepted=not isinstance((self.value or [[ExcelError.NA]])[0][0], ExcelError))
        if given.original.upper() == "RAND()" and given.argument.name == "u":
            return replace(term, accepted=True)
        term = replace(term, constant=False)
        if OPERAND.fullmatch(text):
            return term
        # What may be random must be calculated once.
        once = given.operand.rows is None or bool(called(text) & RANDOM)
        if self._pinned and called(text) & RANDOM:
            raise Immovable
        if self._pinned or not (once or len(text) > _LONG_ARGUMENT):
            self._needs_array |= self.site.is_array
            return term
        formula = f'IF({text}="","",{text})' if given.operand.area and not once else text
        return Term(self._cell(label, formula, self.site.is_array), rows)

    def _clipped(self, given: Given, text: str) -> Term:
        """A reference. A whole column is cut some way past its last entry, and must stay empty beyond that."""
        assert given.operand.area
        (sheet, top, left, height, width), rows = given.operand.area, given.operand.rows or [[ExcelError.NA]]
        if not self.site.is_static(given.original):
            return Term(text, rows, height, width)
        name = self.site.calculation.model.book.sheet_names[sheet]
        size = min(height, len(rows) + _SPARE_ROWS), min(width, len(rows[0]) + _SPARE_ROWS)
        cut = replace(range_term(name, top, left, *size), rows=rows)
        if size == (height, width) or given.operand.rows is None:
            return replace(range_term(name, top, left, height, width), text=text, rows=rows)
        self._has_ranges = True
        self.check(f"COUNTA({text})=COUNTA({cut})")
        return cut

    def _portable(self, formula: str) -> str:
        if self._pinned:
            raise Immovable
        return self.site.portable(formula)

    def _cell(self, label: str, formula: str, array: bool = False) -> str:
        return str(self.workings.block(label, [[self._portable(formula)]], 1, 1, array or self._needs_array))

    def step(self, label: str, formula: str) -> str:
        if OPERAND.fullmatch(formula):
            return formula
        reads_cells = any(token.lastgroup in ("area", "name", "table") for token in OPERAND.finditer(formula))
        apart = reads_cells and (self.site.is_fixed(formula) or len(formula) > _LONG_STEP)
        if self._has_ranges or (apart and not self._pinned):
            return self._cell(label, formula, self._has_ranges)
        return as_operand(formula)

    def block(
        self, label: str, formulas: Grid | Callable[[Term], Grid], height: int = 0, width: int = 0, array: bool = False
    ) -> Term:
        def portable(grid: Grid) -> Grid:
            if len(grid) <= TALLEST_BLOCK:
                return [list(map(self._portable, row)) for row in grid]
            columns = (filled_down(column, self._portable) for column in zip(*grid, strict=True))
            return list(zip(*columns, strict=True))

        array |= self._needs_array
        if callable(formulas):
            return self.workings.block(label, lambda own: portable(formulas(own)), height, width, array)
        return self.workings.block(label, portable(formulas), len(formulas), len(formulas[0]), array)

    def check(self, *conditions: str) -> None:
        if listed := ",".join(filter(None, conditions)):
            step = self.step("Inputs are valid", f"AND({listed})")
            self.require(step if OPERAND.fullmatch(step) else listed)

    def require(self, *conditions: str) -> None:
        self._conditions += filter(None, conditions)

    def result_height(self) -> int:
        return len(self.value or [])

    def keep(self, term: Term) -> None:
        if not term.constant:
            if term.height > len(term.rows) or term.width > len(term.rows[0]):
                blanks = [None] * term.width
                rows = [[*row, *blanks][: term.width] for row in [*term.rows, *[blanks] * term.height][: term.height]]
                term = replace(term, rows=rows)
            self.watches.append(self.workings.watch(self._portable(term.text), term.rows))

    def uniforms(self, name: str, draw: Term, seed: Term, count: int) -> tuple[Term, str]:
        typed = None if is_empty(seed.rows) else float(read_number("seed", seed.rows))
        if typed is None or not typed.is_integer():
            raise NoEquivalent
        if isinstance(shown := draw.rows[0][0], float) and shown > self.workings.draws:
            raise TooManyUniforms(
                f"{self.site.label} shows draw {shown:,.0f}, but the copy stores {self.workings.draws:,} draws. "
                "Set the draw cell to 0, and save the workbook."
            )
        # As in a PSA, the set-up's seed takes the place of the formula's.
        stored = self.workings.uniforms(name, [name], int(typed) if self.seed is None else self.seed, count)
        if seed.constant:
            return stored, ""
        if not self._pinned:
            self.keep(seed)
            self.workings.seeds.add((self._portable(seed.text), int(typed)))
        return stored, f"{seed}={int(typed)}"


def _is_constant(formula: str) -> bool:
    tokens = OPERAND.finditer(formula)
    return all(token.lastgroup in ("number", "text") or token[0].upper() in ("TRUE", "FALSE") for token in tokens)


def _plain(given: Given) -> Term:
    rows = given.operand.rows or [[ExcelError.NA]]
    return Term(as_operand(given.converted), rows, len(rows), len(rows[0]))
