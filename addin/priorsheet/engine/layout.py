"""A sheet as the engine sees it: saved values, and formulas grouped into runs that are compiled as one."""

from dataclasses import dataclass

import numpy as np

from priorsheet.engine.syntax import Node, parse
from priorsheet.engine.values import BLANK, Integers, encode
from priorsheet.errors import Refusal
from priorsheet.files.addresses import cell_key, split_key
from priorsheet.files.sheet import Formula
from priorsheet.files.workbook import MOST_FORMULAS, Workbook


@dataclass(eq=False)
class Run:
    """Cells of one column, or one row, that hold the same formula."""

    formula: Formula
    tree: Node
    anchors: Integers
    """Cell keys. An array formula's is its top left cell."""
    number: int = -1
    """Among the runs of its sheet."""

    @property
    def sheet(self) -> int:
        return split_key(int(self.anchors[0]))[0]


def members(formula: Formula, anchors: Integers) -> Integers:
    """The keys of the cells that each anchor's formula fills, with shape (anchors, height, width)."""
    if formula.height == formula.width == 1:
        return anchors[:, None, None]
    inside = cell_key(-1, np.arange(1, formula.height + 1)[:, None], np.arange(1, formula.width + 1))
    return anchors[:, None, None] + inside


def _group_sizes(labels: Integers) -> Integers:
    _, which, counts = np.unique(labels, return_inverse=True, return_counts=True)
    return counts[which]


class Layout:
    def __init__(self, book: Workbook, position: int) -> None:
        self.sheet = sheet = book.sheet(position)
        self._trees: dict[int, Node] = {}
        anchors, numbers = sheet.keys[sheet.formula_numbers >= 0], sheet.formula_numbers[sheet.formula_numbers >= 0]
        _, rows, columns = split_key(anchors)
        down, across = numbers << 22 | columns << 1, numbers << 22 | rows << 1 | 1
        labels = np.where(_group_sizes(across) > _group_sizes(down), across, down)
        order = np.argsort(labels, kind="stable")
        self._anchors, self._numbers = anchors[order], numbers[order]
        self._starts = np.flatnonzero(np.diff(labels[order], prepend=-1, append=-1))
        self.run_count = max(len(self._starts) - 1, 0)

        sizes = np.array([formula.height * formula.width for formula in sheet.formulas], np.int64)[self._numbers]
        if sizes.sum() > MOST_FORMULAS:
            raise Refusal(f"The formulas of {sheet.name} fill more than {MOST_FORMULAS:,} cells, priorsheet's limit.")
        runs = np.repeat(np.arange(self.run_count), np.diff(self._starts))
        filled, owners, heads = [self._anchors], [runs], [self._anchors]
        for number in np.unique(runs[sizes > 1]).tolist():
            run = self.run(number)
            filled.append(members(run.formula, run.anchors).ravel())
            owners.append(np.full(len(filled[-1]), number))
            heads.append(np.repeat(run.anchors, run.formula.height * run.formula.width))

        # The last entry stands for every empty cell.
        self.keys = np.append(np.union1d(sheet.keys, np.concatenate(filled)) if filled[1:] else sheet.keys, 1 << 62)
        self.saved = np.full(len(self.keys), BLANK)
        self.saved[self.keys.searchsorted(sheet.keys)] = np.where(np.isnan(sheet.numbers), BLANK, sheet.numbers)
        self.saved[self.keys.searchsorted(list(sheet.others))] = [encode(value) for value in sheet.others.values()]
        self.run_numbers = np.full(len(self.keys), -1)
        self._cell_anchors = self.keys.copy()
        places = self.keys.searchsorted(np.concatenate(filled))
        self.run_numbers[places], self._cell_anchors[places] = np.concatenate(owners), np.concatenate(heads)

    def anchors_of(self, keys: Integers) -> Integers:
        return self._cell_anchors[self.keys.searchsorted(keys)]

    def run(self, number: int) -> Run:
        start, stop = self._starts[number : number + 2]
        which = int(self._numbers[start])
        formula = self.sheet.formulas[which]
        if which not in self._trees:
            _, row, column = split_key(int(self._anchors[start]))
            self._trees[which] = parse(formula.pattern.at(row, column), row, column)
        return Run(formula, self._trees[which], self._anchors[start:stop], number)
