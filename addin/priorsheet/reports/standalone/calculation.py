"""The engine's values for a workbook as it was saved, and what they show about a formula's arguments."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from priorsheet.engine import syntax
from priorsheet.engine.builtins.registry import Unsupported
from priorsheet.engine.compiler import Compiler
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.model import Model
from priorsheet.engine.operands import Area
from priorsheet.engine.values import Array, Integers, any_varying, decode_rows, is_varying
from priorsheet.errors import Scalar
from priorsheet.files.addresses import cell_key, split_key


@dataclass(frozen=True)
class Operand:
    rows: list[list[Scalar]] | None
    """None if the engine can't tell, as for a VBA function's result."""
    area: tuple[int, int, int, int, int] | None = None
    """If it is a reference: its sheet, top, left, height and width."""


class Calculation:
    """`forced` cells are computed, and so is whatever then changes. The rest keep any trusted saved value."""

    def __init__(self, model: Model, seed: int | None, forced: Iterable[int], given: dict[int, float]) -> None:
        self.model, self.keys = model, model.formula_cells()
        self.compiler = Compiler(model, seed=seed, targets=given)
        self.compiler.give(np.array(list(given), np.int64), np.array(list(given.values()), np.float64))
        for grid, places, _ in self.compiler.by_sheet(np.fromiter(forced, np.int64)):
            grid.forced[places] = True
        self.fixed_operands: dict[tuple[str, int], Operand] = {}
        """By their text and the sheet that they are seen from."""
        self.values = self.compiler.values(self.keys)

    def saved(self, keys: Integers) -> Array:
        saved = np.empty(len(keys))
        for grid, places, which in self.compiler.by_sheet(keys):
            saved[which] = grid.saved[places]
        return saved

    def rows(self, keys: Integers) -> list[list[Scalar]] | None:
        return _known(self.compiler.values(keys.ravel()).reshape(keys.shape))

    def beyond_engine(self) -> set[int]:
        return {*self.compiler.obstacles, *self.keys[is_varying(self.values)].tolist()}

    def unrepeatable(self) -> dict[int, float]:
        """The values of cells that the engine could not compute again: random ones, and those it doesn't support."""
        keys = np.array([*self.compiler.random_cells, *self.compiler.obstacles], np.int64)
        values = self.compiler.values(keys)
        return dict(zip(keys[~is_varying(values)].tolist(), values[~is_varying(values)].tolist(), strict=True))

    def values_of(self, formula: str) -> list[list[Scalar]] | None:
        return self.operand(formula, cell_key(0, 1, 1), True).rows

    def operand(self, formula: str, key: int, array: bool) -> Operand:
        """Part of a formula, as a function in that cell would be handed it."""
        _, row, column = split_key(key)

        def evaluate(lanes: Lanes) -> Operand:
            with lanes.mode(array=array, cell_is_array=array):
                found = lanes.evaluate(syntax.parse(formula, row, column))
                try:
                    rows = _known(lanes.value(lanes.table(*lanes.clipped([found])))[0])
                except Unsupported:
                    rows = None
            if isinstance(found, Area):
                return Operand(rows, (found.sheet, int(found.top[0]), int(found.left[0]), *found.shape))
            return Operand(rows)

        return self.compiler.outside(evaluate, key)


def _known(values: Array) -> list[list[Scalar]] | None:
    return None if any_varying(values) else decode_rows(values)
