"""Where the converted formulas keep their steps, their stored numbers and their watch on frozen inputs."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from priorsheet.analyses.setup import STORED_SHEET
from priorsheet.bayes.uniforms import stream_name, uniforms
from priorsheet.errors import ExcelError, Refusal, Scalar
from priorsheet.files.addresses import LAST_COLUMN, absolute
from priorsheet.functions.equivalents.terms import Grid, Term
from priorsheet.reports.standalone.pages import Page, unused_name

MOST_UNIFORMS = 3_000_000
_FIRST_ROW = 5
TALLEST_BLOCK = 50


def range_term(sheet: str, row: int, column: int, height: int, width: int) -> Term:
    def address(top: int, left: int, tall: int, wide: int) -> str:
        return absolute(sheet, row + top, column + left, tall, wide)

    return Term(address(0, 0, height, width), height=height, width=width, address=address)


def unchanged(now: object, then: object) -> str:
    """For an array formula. Programs differ in the last digits of a calculated number, so those are ignored."""
    close = f"ABS({now}-{then})<=0.000000000001*ABS({then})"
    # An empty cell would equal both 0 and FALSE.
    kinds = "".join(f"*({test}({now})={test}({then}))" for test in ("ISNUMBER", "ISLOGICAL"))
    equal = f'IFERROR({now}={then},{then}="error"){kinds}'
    return f"IFERROR(AND(IF(ISNUMBER({now})*ISNUMBER({then}),{close},{equal})),FALSE)"


class Workings:
    """Equal work is written once. `owner` is the cell being converted, which labels what is added."""

    def __init__(self, taken: Sequence[str], draws: int) -> None:
        note = "Steps of the formulas that replace priorsheet's. Change the model's inputs, and not these cells."
        self.steps = Page(unused_name("Workings", taken), "Workings", note, (44, 30, 14), _FIRST_ROW - 1)
        self.steps.headings(_FIRST_ROW - 1, 1, "First needed by", "Step", "Value")
        note = "Uniforms, with one row a draw, and other long tables that formulas read. Don't change or sort them."
        self.stored = Page(unused_name(STORED_SHEET, taken), STORED_SHEET, note, (22,), _FIRST_ROW - 1)
        self.stored.heights[_FIRST_ROW - 1] = 32
        self.draws, self.owner = draws, ""
        self.seeds: set[tuple[str, int]] = set()
        """Each seed that uniforms were stored for, with the formula that gives it now."""
        self._row, self._column, self._uniforms, self._labelled = _FIRST_ROW, 1, 0, ""
        self._made: dict[object, Term] = {}

    def pages(self) -> list[Page]:
        return [self.steps] * (self._row > _FIRST_ROW) + [self.stored] * (self._column > 1)

    def block(self, label: str, formulas: Grid | Callable[[Term], Grid], height: int, width: int, array: bool) -> Term:
        def placed(page: Page, row: int, column: int) -> Grid:
            return formulas(range_term(page.name, row, column, height, width)) if callable(formulas) else formulas

        def write(page: Page, row: int, column: int) -> None:
            for across, texts in enumerate(zip(*placed(page, row, column), strict=True), column):
                for down, formula in enumerate(texts, row):
                    page.formula(down, across, formula, array=(1, 1) if array else None)

        return self._once((array, *map(tuple, placed(self.steps, 1, 1))), label, height, width, write)

    def array(self, label: str, formula: str, height: int, width: int) -> Term:
        return self._once(formula, label, height, width, partial(Page.formula, text=formula, array=(height, width)))

    def values(self, label: str, rows: Sequence[Sequence[Scalar]]) -> Term:
        return self._once(repr(rows), label, len(rows), len(rows[0]), partial(Page.table, values=rows))

    @property
    def has_uniforms(self) -> bool:
        return self._uniforms > 0

    def has_room_for(self, streams: int) -> bool:
        return self._uniforms + streams * self.draws <= MOST_UNIFORMS and self._column + streams <= LAST_COLUMN

    def uniforms(self, label: str, names: Sequence[str], seed: int, count: int = 1) -> Term:
        """`count` columns for each of these streams."""

        def write(page: Page, row: int, column: int) -> None:
            draws = np.arange(1, self.draws + 1)
            page.numbers(row, column, [uniforms(seed, name, draws, count) for name in names])
            self._uniforms += width * self.draws

        uniforms(seed, names[0], [1], count)
        key, width = (tuple(map(stream_name, names)), seed, count), len(names) * count
        if key not in self._made and not self.has_room_for(width):
            raise TooManyUniforms(
                f"The copy would store more than {MOST_UNIFORMS:,} uniforms, at {self.draws:,} for each input. "
                "Ask for fewer Draws on the PSA setup sheet."
            )
        return self._once(key, label, self.draws, width, write, tall=True)

    def watch(self, formula: str, rows: Sequence[Sequence[Scalar]]) -> str:
        """A cell that is TRUE while the formula gives these values."""
        words = [["error" if isinstance(cell, ExcelError) else cell for cell in row] for row in rows]
        then = self.values("Input when the copy was made", words)
        return str(self.array("That input is unchanged", unchanged(formula, then), 1, 1))

    def _once(
        self,
        key: object,
        label: str,
        height: int,
        width: int,
        write: Callable[[Page, int, int], object],
        tall: bool = False,
    ) -> Term:
        if key in self._made:
            return self._made[key]
        if tall or height > TALLEST_BLOCK:
            page, row, column = self.stored, _FIRST_ROW, self._column
            page.put(row - 2, column, self.owner.partition(" uses ")[0], "label")
            page.headings(row - 1, column, *(label + f" [{i + 1}]" * (width > 1) for i in range(width)))
            self._column += width
        else:
            if self.owner != self._labelled:
                self._row += self._row > _FIRST_ROW
                self.steps.put(self._row, 1, self.owner, "label")
            page, row, column, self._labelled = self.steps, self._row, 3, self.owner
            page.put(row, 2, label, "label")
            self._row += height
        if column + width > LAST_COLUMN + 1:
            raise Refusal(f"{self.owner}, and the copy has no more columns in which to store its values.")
        write(page, row, column)
        self._made[key] = range_term(page.name, row, column, height, width)
        return self._made[key]


class TooManyUniforms(Exception):
    """Not a `Refusal`, which an equivalent would take for a fault in its own arguments."""
