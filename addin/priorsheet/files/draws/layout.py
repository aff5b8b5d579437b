"""Finding the header and the rows of a table, among titles, comments and empty rows."""

import re
from dataclasses import dataclass
from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray

from priorsheet.errors import Refusal, Scalar
from priorsheet.files.grid import Grid
from priorsheet.files.typed import as_typed

_MISSING = re.compile(r"[-+]?(na|n/a|nan|inf|infinity|null|none)?|\W+", re.IGNORECASE)
_NUMBER_WITH_COMMA = re.compile(r"[-+]?[\d.]+,\d+([eE][-+]?\d+)?")
# Not #1, ##### or an error in another language, such as #NV, each of which may start a draw.
_COMMENT = re.compile(r"#$|#+\s|#[A-Z]?[a-z]")


@dataclass(frozen=True)
class Layout:
    """`names` has one for each column of the grid, "" where there is none. `filled` marks the cells of `rows`."""

    names: list[str]
    rows: NDArray[np.intp]
    filled: NDArray[np.bool_]
    comments: list[str]
    skipped: int
    """The rows of titles above the header."""


def is_word(value: Scalar) -> TypeGuard[str]:
    """Text, other than that which stands for a missing number."""
    return isinstance(value, str) and not _MISSING.fullmatch(value)


def find_layout(source: str, grid: Grid) -> Layout:
    numeric, filled = np.asfortranarray(~np.isnan(grid.numbers)), grid.filled()
    # A header may begin "# cost" or "#", so a row that is all words and lies just above the numbers is no comment.
    comments = {row: text for row, text in grid.others[0].items() if "#" in str(text) and _COMMENT.match(str(text))}
    numeric[list(comments)] = False
    counted = np.count_nonzero(numeric.any(axis=1))
    if not counted:
        _refuse_numbers_as_text(source, grid)
        raise Refusal(f"{source} has no rows of numbers. It must have a header row, then one row a draw.")
    share = numeric.sum(axis=0) / counted
    columns = np.flatnonzero(share > 0.5 if share.max() > 0.5 else share > 0)
    first = int(numeric[:, columns].sum(axis=1).argmax())
    above = [row for row in np.flatnonzero(filled[:first].any(axis=1)).tolist() if row not in comments]
    if not above and first - 1 in comments and len(columns) > 1 and _is_header(grid, first - 1, columns):
        above = [first - 1]
        del comments[first - 1]
    filled[list(comments)] = False
    header = _header_row(source, grid, above, columns)
    rows = np.flatnonzero(filled.any(axis=1))
    if header is None:
        _refuse_doubtful_start(source, grid, rows, columns)
        return Layout([""] * filled.shape[1], rows, filled[rows], list(map(str, comments.values())), 0)
    names = [" ".join(as_typed(grid.at(header, at)).split()) for at in range(filled.shape[1])]
    rows = rows[rows > header]
    return Layout(names, rows, filled[rows], list(map(str, comments.values())), above.index(header))


def _refuse_numbers_as_text(source: str, grid: Grid) -> None:
    for column, cells in grid.others.items():
        for row, text in cells.items():
            if _NUMBER_WITH_COMMA.fullmatch(str(text)):
                raise Refusal(
                    f'{source}, row {row + 1:,}, column {column + 1:,} is the text "{text}", whose comma may be '
                    "decimal or separate thousands. Convert such cells to numbers, as with Excel's Text to Columns."
                )


def _is_header(grid: Grid, row: int, columns: NDArray[np.intp]) -> bool:
    corner, *rest = (grid.at(row, column) for column in columns)
    # R and pandas leave the corner over the row names empty, and may number the columns.
    if corner is None:
        return all(map(is_word, rest)) or rest in (list(range(len(rest))), list(range(1, len(rest) + 1)))
    return (is_word(corner) or corner == "#") and all(map(is_word, rest))


def _header_row(source: str, grid: Grid, above: list[int], columns: NDArray[np.intp]) -> int | None:
    if not above:
        return None
    headers = [row for row in above if _is_header(grid, row, columns)]
    if not headers:
        row = above[-1]
        column = next(at for at in columns.tolist() if not is_word(grid.at(row, at)))
        found = as_typed(grid.at(row, column)) or "nothing"
        raise Refusal(
            f"{source}, row {row + 1:,} should be the header, but has {found} in column {column + 1:,}. Give each "
            "column of numbers a name in words. From R, use write.csv and not write.table."
        )
    if headers[-1] - 1 in headers:
        shown = [", ".join(as_typed(grid.at(row, at)) for at in columns[:3]) for row in headers[-2:]]
        raise Refusal(
            f"{source}: rows {headers[-1]:,} ({shown[0]:.60}) and {headers[-1] + 1:,} ({shown[1]:.60}) both look like "
            "the header. Keep one row of names, with only numbers under it."
        )
    return headers[-1]


def _refuse_doubtful_start(source: str, grid: Grid, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> None:
    """With no header, names such as 2025 and 2026 would pass for a draw, and 0,25 for two quantities."""
    top = grid.numbers[np.ix_(rows[:50], columns)]
    whole = top == np.round(top)
    if len(columns) == 2 and whole.all():
        raise Refusal(
            f"{source} has no header and pairs of whole numbers, which may be one column with decimal commas. Add a "
            "header row."
        )
    if len(top) > 2 and whole[0].all() and not whole[1:].all(axis=1).any():
        raise Refusal(
            f"{source}, row {rows[0] + 1:,} has only whole numbers, unlike the rest, so it may be a header or a draw. "
            "Give the columns names in words."
        )
