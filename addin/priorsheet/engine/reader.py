"""Reading the cells that a formula refers to, and noting what the formula therefore depends on."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from priorsheet.engine.builtins.registry import Unsupported
from priorsheet.engine.layout import Run
from priorsheet.engine.operands import LARGEST_ARRAY, Area, Areas, Cases, Evaluated, Line, as_table, uniform
from priorsheet.engine.steps import Steps
from priorsheet.engine.tape import PENDING
from priorsheet.engine.values import VALUE, VARYING_ANY, VARYING_NUMBER, Array, Integers, Mask, pack
from priorsheet.files.addresses import cell_key, split_key

if TYPE_CHECKING:
    from priorsheet.engine.compiler import Compiler

T = TypeVar("T")
_WORTH_CLIPPING = 5_000


class Missing(Exception):
    """These runs must be compiled first."""

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs


def each(function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
    """Like map, but it finds all the missing runs in one go."""
    results, missing = [], []
    for item in items:
        try:
            results.append(function(item))
        except Missing as lack:
            missing += lack.runs
    if missing:
        raise Missing(missing)
    return results


class Reader(Steps):
    def __init__(self, compiler: "Compiler", cells: Integers, times: Integers, array: bool) -> None:
        super().__init__(compiler.tape, cells, times)
        self.compiler, self.model = compiler, compiler.model
        sheets, self.rows, self.columns = split_key(cells)
        self.sheet = int(sheets[0])
        self.array = array
        """Whether a range is taken whole where one value is expected, as in an array formula."""
        self.changed = np.zeros(len(cells), bool)
        self.parts_read = np.zeros(len(cells), np.int8)
        self.unfinished: list[Run] = []
        """Runs that it reads and that are waiting, directly or not, for this one."""

    def read(self, sheet: int, rows: Integers, columns: Integers, wanted: Mask | None = None) -> Array:
        """The first axis is the lane."""
        grid = self.compiler.grid(sheet)
        keys = cell_key(sheet, rows, columns)
        places = grid.find(keys if wanted is None else np.where(wanted, keys, 0))
        values = grid.values[places]
        if np.count_nonzero(waiting := grid.waiting[places]):
            runs = [grid.run(number) for number in np.unique(grid.run_numbers[places[waiting]]).tolist()]
            if missing := [run for run in runs if run not in self.compiler.open]:
                raise Missing(missing)
            self.unfinished += runs
            mixed = [run.number for run in runs if run in self.compiler.mixed]
            kinds = np.where(np.isin(grid.run_numbers[places], mixed), VARYING_ANY, VARYING_NUMBER)
            values = np.where(waiting, pack(kinds, PENDING | keys), values)
        grid.was_read[places] = True
        for noted, flags in (self.changed, grid.changed[places]), (self.parts_read, grid.parts[places]):
            noted |= flags if flags.ndim == 1 else np.bitwise_or.reduce(flags.reshape(len(flags), -1), axis=1)
        return values

    def table(self, operand: Evaluated) -> Array:
        """All the values, with shape (lanes, rows, columns)."""
        match operand:
            case Area():
                if np.prod(operand.shape) > LARGEST_ARRAY:
                    raise Unsupported(f"a range of more than {LARGEST_ARRAY:,} cells", opaque=True)
                return self.read(operand.sheet, *operand.grid())
            case Areas(areas):
                each(self.table, self.clipped(areas))
                return np.full((1, 1, 1), VALUE)
            case Line(values):
                return values
            case Cases(choice, options):
                return self.choose(choice, each(self.table, options))
        return as_table(operand)

    def values(self, operand: Evaluated) -> Array:
        """For where one value is expected. Outside an array formula, a range gives the cell in line with this one."""
        match operand:
            case Area() if operand.is_cell:
                return self.read(operand.sheet, operand.top, operand.left)
            case Area() if not self.array:
                rows, columns, inside = self.in_line(operand)
                return np.where(inside, self.read(operand.sheet, rows, columns, inside), VALUE)
            case Line(values) if values[0].size == 1:
                return values[:, 0, 0]
            case Line(values, area) if not self.array:
                if area is None:
                    raise Unsupported("a range that moves from draw to draw, used as one value", opaque=True)
                rows, columns, inside = self.in_line(area)
                lanes = np.arange(len(values))
                return np.where(
                    inside, values[lanes, (rows - area.top) * inside, (columns - area.left) * inside], VALUE
                )
            case Cases(choice, options):
                return self.choose(choice, each(self.values, options))
            case np.ndarray():
                return operand
        return self.table(operand)

    def in_line(self, area: Area) -> tuple[Integers, Integers, Mask]:
        """Implicit intersection: each lane's row and column in the area, and whether it has one."""
        rows = area.top if uniform(area.heights == 1) else self.rows
        columns = area.left if uniform(area.widths == 1) else self.columns
        return (
            rows,
            columns,
            (area.top <= rows) & (rows <= area.bottom) & (area.left <= columns) & (columns <= area.right),
        )

    def clipped(self, operands: Iterable[Any]) -> list[Any]:
        """Whole columns and rows, cut alike to one beyond the last cell in use."""
        operands = list(operands)
        areas = [operand for operand in operands if isinstance(operand, Area)]
        if not any(max(area.heights.max(), area.widths.max()) > _WORTH_CLIPPING for area in areas):
            return operands
        if any(not isinstance(operand, Area) and np.shape(operand)[1:] not in ((), (1, 1)) for operand in operands):
            return operands
        grids = [self.compiler.grid(area.sheet) for area in areas]
        height = max(1, *(grid.last_row - area.top.min() + 2 for area, grid in zip(areas, grids, strict=True)))
        width = max(1, *(grid.last_column - area.left.min() + 2 for area, grid in zip(areas, grids, strict=True)))

        def clip(area: Area) -> Area:
            bottom, right = (
                np.minimum(area.bottom, area.top + height - 1),
                np.minimum(area.right, area.left + width - 1),
            )
            return replace(area, bottom=bottom, right=right)

        return [clip(operand) if isinstance(operand, Area) else operand for operand in operands]
