"""A workbook made ready for the engine, and the state of its cells in one calculation."""

from collections.abc import Sequence

import numpy as np

from priorsheet.engine.layout import Layout, Run
from priorsheet.engine.syntax import Node, parse
from priorsheet.engine.values import BLANK, Array, Integers, is_blank, is_varying, same, with_origin
from priorsheet.files.addresses import address, split_key
from priorsheet.files.workbook import Name, Workbook
from priorsheet.functions.cache import ResultCache

# The parts that a cell can play in sampling. It may play several.
BARE = 1
"""It holds a uniform or a standard normal."""
SAMPLED = 2
"""It turns a bare random number into something else."""
STAGED = 4
"""It lies between those and the model, and is not used when the switches are off."""
LIVE = 8
"""It is where the random value enters the part of the model that is always used."""


class Model:
    """What every calculation of a workbook shares."""

    def __init__(self, book: Workbook) -> None:
        self.book = book
        self.results = ResultCache()
        """Of priorsheet's own functions, so that a model is fitted once however often the workbook is compiled."""
        self._layouts: dict[int, Layout] = {}
        self._definitions: dict[Name, Node] = {}

    def layout(self, sheet: int) -> Layout:
        if sheet not in self._layouts:
            self._layouts[sheet] = Layout(self.book, sheet)
        return self._layouts[sheet]

    def reuse(self, other: "Model", sheets: set[int]) -> None:
        """These sheets are the same in both workbooks, so they need not be read again."""
        self._layouts |= {sheet: other.layout(sheet) for sheet in sheets}
        self.results = other.results

    def forget_saved_values(self, keys: Integers) -> None:
        """Of these formulas, which must then be computed."""
        sheets = split_key(keys)[0]
        for sheet in np.unique(sheets).tolist():
            layout = self.layout(sheet)
            layout.saved[layout.keys.searchsorted(keys[sheets == sheet])] = BLANK

    def name(self, name: str, sheet: int | None) -> Name | None:
        """A sheet's own name hides the workbook's."""
        return self.book.names.get((name.lower(), sheet)) or self.book.names.get((name.lower(), None))

    def definition(self, name: Name) -> Node:
        if name not in self._definitions:
            self._definitions[name] = parse(name.formula)
        return self._definitions[name]

    def address(self, key: int) -> str:
        sheet, row, column = split_key(int(key))
        return address(self.book.sheet_names[sheet], row, column)

    def addresses(self, keys: Sequence[int]) -> str:
        """The first few, and a count of the rest."""
        more = f" and {len(keys) - 3:,} more" if len(keys) > 3 else ""
        return ", ".join(map(self.address, keys[:3])) + more

    def formula_cells(self) -> Integers:
        layouts = map(self.layout, range(len(self.book.sheet_names)))
        return np.concatenate([np.empty(0, np.int64), *(layout.keys[layout.run_numbers >= 0] for layout in layouts)])


class Grid:
    """One sheet's cells in one calculation. Each array has an entry a cell, and a last one for all empty cells."""

    def __init__(self, layout: Layout, values_trusted: bool, added: Integers) -> None:
        self.layout = layout
        added = np.setdiff1d(added, layout.keys) if len(added) else added
        places = layout.keys.searchsorted(added)
        self.keys = np.insert(layout.keys, places, added)
        self.saved = with_origin(np.insert(layout.saved, places, BLANK), self.keys)
        self.run_numbers = np.insert(layout.run_numbers, places, -1)
        self.is_formula = self.run_numbers >= 0
        self.trusted = ~self.is_formula | (values_trusted & ~is_blank(self.saved))
        self.values = self.saved.copy()
        self.waiting = self.is_formula.copy()
        """Formulas not yet compiled."""
        self.changed = np.zeros(len(self.keys), bool)
        """May differ from the saved value."""
        self.forced = np.zeros(len(self.keys), bool)
        """To be computed even if nothing that it reads has changed."""
        self.was_read = np.zeros(len(self.keys), bool)
        self.parts = np.zeros(len(self.keys), np.int8)
        """The part that each cell plays in sampling."""
        _, rows, columns = split_key(self.keys[:-1])
        self.last_row, self.last_column = int(rows.max(initial=0)), int(columns.max(initial=0))
        self._runs: dict[int, Run] = {}
        self._run_count = layout.run_count

    def find(self, keys: Integers) -> Integers:
        places = self.keys.searchsorted(keys)
        return np.where(self.keys[places] == keys, places, -1)

    def run(self, number: int) -> Run:
        if number not in self._runs:
            self._runs[number] = self.layout.run(number)
        return self._runs[number]

    def assign(self, keys: Integers, run: Run) -> None:
        """These cells now belong to this run."""
        self._runs[self._run_count], run.number = run, self._run_count
        self.run_numbers[self.find(keys)] = self._run_count
        self._run_count += 1

    def store(self, places: Integers, values: Array) -> None:
        self.values[places], self.waiting[places] = values, False
        self.changed[places] = is_varying(values) | ~(self.trusted[places] & same(values, self.saved[places]))
