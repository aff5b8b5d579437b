"""Draws in a table, from Stan, R or a spreadsheet: which columns are quantities, and which rows are each chain's."""

import re

import numpy as np

from priorsheet.bayes.checks import Array
from priorsheet.errors import Refusal, Scalar
from priorsheet.files.draws import stan
from priorsheet.files.draws.chain import Chain, listed
from priorsheet.files.draws.layout import Layout, find_layout, is_word
from priorsheet.files.grid import Grid
from priorsheet.files.typed import as_typed

_CHAIN = re.compile(r"\.?chain(__)?", re.IGNORECASE)
_ITERATION = re.compile(r"\.?(iteration|iter)(__)?", re.IGNORECASE)
_DRAW = re.compile(r"\.?draw(__)?", re.IGNORECASE)
_ROW_NAMES = re.compile(
    r"|#|x|\.\.\.1|unnamed: 0|id|index|row ?(names?)?|(sim|simulation|sample|run)([ _.]?(no\.?|number|id))?",
    re.IGNORECASE,
)
_SUMMARY = re.compile(r"(mean|average|median|sd|se|total|sum|min|max)\b.*", re.IGNORECASE)


def read_table(source: str, grid: Grid, notes: list[str]) -> list[Chain]:
    """What is left out is added to `notes`."""
    layout = find_layout(source, grid)
    warmup = stan.warmup_rows(source, layout.comments, len(layout.rows))
    table = _Columns(source, grid, layout, warmup)
    used = [at for at, name in enumerate(layout.names) if name or layout.filled[:, at].any()]
    table.refuse_short_last_row(used)
    chain, iteration, draw = (table.named(pattern) for pattern in (_CHAIN, _ITERATION, _DRAW))
    if iteration is None and draw is not None and table.is_whole(draw):
        iteration = draw
    kept, left_out = [], []
    for at in used:
        name = layout.names[at]
        if name.lower() == ".log_weight":
            raise Refusal(f"{source} has weighted draws (.log_weight). Resample them so that each counts equally.")
        if at in (chain, iteration):
            continue
        if name.endswith("__") or (at == draw and table.is_whole(at)) or table.is_label(at, first=at == used[0]):
            left_out.append(name or "the row names")
        else:
            kept.append(at)
    if not kept:
        raise Refusal(f"{source} has no column of draws, only {listed([layout.names[at] for at in used])}.")
    names, values = table.names(kept), table.numbers(kept)

    if not any(layout.names):
        notes.append("There is no header row, so the columns are numbered.")
    if layout.skipped:
        notes.append(f"Left out {layout.skipped:,} row(s) above the header.")
    if warmup:
        notes.append(f"Left out {warmup:,} warm-up draws of each chain.")
    if left_out:
        notes.append(f"Left out {listed(left_out)}.")
    if "divergent__" in layout.names and (diverged := table.numbers([layout.names.index("divergent__")]).sum()):
        notes.append(f"Warning: {diverged:,.0f} draws in {source} ended in a divergence, so the fit may be biased.")
    return _chains(source, names, values, table.labels(chain), table.iterations(iteration))


class _Columns:
    def __init__(self, source: str, grid: Grid, layout: Layout, warmup: int) -> None:
        self._source, self._grid, self._names = source, grid, layout.names
        self._rows, self._filled = layout.rows[warmup:], layout.filled[warmup:]
        if not len(self._rows):
            raise Refusal(f"{source} has {len(layout.rows):,} draws, but its first {warmup:,} are warm-up.")
        first, last = self._rows[[0, -1]]
        self._numbers = grid.numbers[slice(first, last + 1) if last - first < len(self._rows) else self._rows]

    def named(self, pattern: re.Pattern[str]) -> int | None:
        return next((at for at, name in enumerate(self._names) if pattern.fullmatch(name)), None)

    def is_whole(self, at: int) -> bool:
        return bool((self._numbers[:, at] == np.round(self._numbers[:, at])).all())

    def is_label(self, at: int, *, first: bool) -> bool:
        """Whether a column names or annotates the rows, and so is no quantity."""
        name, numbers = self._names[at], self._numbers[:, at]
        names_rows = first and _ROW_NAMES.fullmatch(name) is not None
        if not np.isnan(numbers[0]) or not np.isnan(numbers).all():
            if not names_rows or not self.is_whole(at):
                return False
            # Row names that R keeps after thinning or shuffling are in no order, but they have no heading.
            unheaded = not name and any(self._names) and len(np.unique(numbers)) == len(numbers)
            return unheaded or bool(len(numbers) > 2 and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
        cells = self._cells(at)
        distinct, last = set(cells), next(filter(is_word, reversed(cells)), None)
        if last is None or (not names_rows and any(re.search(r"\d", word) for word in filter(is_word, distinct))):
            return False
        if first and _SUMMARY.fullmatch(last):
            raise Refusal(f'{self._place(cells.index(last), at)} is "{last}". Remove rows that aren\'t draws.')
        if 1 < len(distinct) <= len(cells) // 2 and all(map(is_word, distinct)):
            groups = listed(sorted(map(str, distinct)))
            raise Refusal(
                f"{self._source}: column {name or at + 1} divides the rows into groups ({groups}). "
                "Give one row a draw and one column a quantity, or remove that column."
            )
        return True

    def refuse_short_last_row(self, used: list[int]) -> None:
        count = int(self._filled[-1].sum())
        ragged = count < len(used) and self._filled[-1, used[:count]].all() and self._filled[:-1, used].all()
        if ragged and len(self._rows) > 1 and not np.isnan(self._numbers[-1]).all():
            raise Refusal(
                f"{self._source}, row {self._rows[-1] + 1:,} has {count:,} value(s), but the {len(self._rows) - 1:,} "
                f"rows before it have {len(used):,}. The file is cut short: copy or export it again."
            )

    def names(self, kept: list[int]) -> tuple[str, ...]:
        if not any(self._names):
            return tuple(f"Column {place}" for place in range(1, len(kept) + 1))
        for at in kept:
            if self._names[at].count("[") != self._names[at].count("]"):
                raise Refusal(
                    f"{self._source}: the name {self._names[at]} was split at a comma. Put it in quotation marks."
                )
            if not self._names[at]:
                row = int(self._filled[:, at].argmax())
                raise Refusal(
                    f"{self._place(row, at)} is {as_typed(self._cells(at)[row]):.40}, but that column has no name in "
                    "the header. Name it or remove it. Is a comma both separating fields and inside numbers?"
                )
        # A header of digits would be taken for a draw by any formula that reads the table.
        return tuple(f"Column {name}" if name.isdecimal() else name for name in (self._names[at] for at in kept))

    def numbers(self, columns: list[int]) -> Array:
        values = self._numbers if len(columns) == len(self._names) else self._numbers.take(columns, axis=1)
        for place in np.flatnonzero(np.isnan(values).any(axis=0)):
            at = columns[place]
            cells = self._cells(at)
            if all(isinstance(cell, bool) for cell in cells):
                values[:, place] = np.array(cells)
                continue
            row = int(np.isnan(values[:, place]).argmax())
            if not self._filled[row:, at].any():
                raise Refusal(
                    f"{self._source}: column {self._names[at] or at + 1} has {row:,} values, but the table has "
                    f"{len(cells):,} rows. Every quantity needs a value in every draw."
                )
            found = "empty" if cells[row] is None else f'"{as_typed(cells[row]):.40}"'
            raise Refusal(
                f"{self._place(row, at)} is {found}, but must be a finite number. Mend it, or remove the row."
            )
        return values

    def labels(self, at: int | None) -> Array | None:
        """A number for each row's chain, which may have been named in words."""
        if at is None:
            return None
        if np.isnan(self._numbers[:, at]).all() and all(map(is_word, cells := self._cells(at))):
            order = {cell: float(place) for place, cell in enumerate(dict.fromkeys(cells), 1)}
            return np.array([order[cell] for cell in cells])
        return self.iterations(at)

    def iterations(self, at: int | None) -> Array | None:
        if at is None:
            return None
        numbers = self.numbers([at])[:, 0]
        if not self.is_whole(at) or abs(numbers).max() > 1e15:
            raise Refusal(
                f"{self._source}: column {self._names[at]} must hold whole numbers. Is it a quantity? Rename it."
            )
        return numbers

    def _cells(self, at: int) -> list[Scalar]:
        return self._grid.cells(self._rows, at)

    def _place(self, row: int, at: int) -> str:
        return f"{self._source}, row {self._rows[row] + 1:,}, column {self._names[at] or at + 1}"


def _chains(
    source: str, names: tuple[str, ...], values: Array, labels: Array | None, iterations: Array | None
) -> list[Chain]:
    if labels is None:
        if iterations is None:
            return [Chain(source, names, values, np.arange(1.0, len(values) + 1))]
        # Chains stacked with no column to say so each start counting again.
        labels = np.cumsum((iterations == iterations[0]) & (np.diff(iterations, prepend=np.inf) < 0), dtype=float)
    order = np.lexsort((labels,) if iterations is None else (iterations, labels))
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    chains = []
    for rows in groups:
        name = f"chain {labels[rows[0]]:.0f} of {source}" if len(groups) > 1 else source
        steps = np.arange(1.0, len(rows) + 1) if iterations is None else iterations[rows]
        if (repeats := np.flatnonzero(np.diff(steps) == 0)).size:
            raise Refusal(
                f"{name} has iteration {steps[repeats[0]]:.0f} more than once. Give one row a draw, and say which "
                "chain each is from in a column named chain."
            )
        chains.append(Chain(name, names, values[rows], steps))
    return chains
