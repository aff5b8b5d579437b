"""A PSA's table of draws, made ready for a file."""

import numpy as np

from priorsheet.bayes.checks import Array
from priorsheet.reports.tables import Table

MOST_CELLS = 25_000_000


def fitted(table: Table, outcomes: int) -> tuple[Table, str]:
    """As much of the draws as Excel can open, and a sentence if that isn't all. The first columns are `outcomes`."""
    draws = len(table[0].values)
    if draws * len(table) <= MOST_CELLS:
        return table, ""
    rows = min(draws, MOST_CELLS // outcomes)
    lacking = "the parameters" if rows == draws else f"the parameters, and the draws after {rows:,}"
    note = f"Too large for a workbook, so it leaves out {lacking}. `priorsheet psa --csv` writes everything."
    return [column.first(rows) for column in table[:outcomes]], note


def columns(table: Table) -> list[Array]:
    return [np.asarray(column.values, float) for column in table]
