import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priorsheet.errors import ExcelError
from priorsheet.excel.wire import for_cells, for_formula

CELLS = st.none() | st.booleans() | st.floats() | st.text(max_size=3) | st.sampled_from(ExcelError)


@pytest.mark.parametrize(
    ("result", "sent"),
    [
        (0.5, 0.5),
        (True, True),
        ("=text", "=text"),
        (None, ""),
        (ExcelError.NA, [1, 1, [[None]], 0, 0, 2042]),
        (math.inf, [1, 1, [[None]], 0, 0, 2036]),
        (np.array([[1.0], [np.nan]]), [2, 1, [[1.0], [None]], 1, 0, 2036]),
        ([["a", None]], [1, 2, [["a", ""]]]),
    ],
)
def test_a_formulas_result(result, sent):
    assert for_formula(result) == sent


@given(st.lists(st.lists(CELLS, max_size=4), max_size=4))
def test_any_rows_become_a_rectangle_of_what_com_carries(rows):
    height, width, table, *errors = for_cells(rows)
    assert [len(row) for row in table] == [width] * height
    assert min(height, width) >= 1
    places = set(zip(errors[::3], errors[1::3], strict=True))
    for i, row in enumerate(rows):
        for j, value in enumerate(row):
            is_error = isinstance(value, ExcelError) or (isinstance(value, float) and not math.isfinite(value))
            expected = None if is_error else "'" + value if isinstance(value, str) else value
            assert ((i, j) in places, table[i][j], type(table[i][j])) == (is_error, expected, type(expected))


@given(st.lists(st.lists(st.floats(), min_size=2, max_size=2), min_size=1, max_size=4))
def test_numbers_go_unchanged_from_an_array_or_from_rows_and_only_what_is_not_finite_is_an_error(rows):
    table = [[value if math.isfinite(value) else None for value in row] for row in rows]
    errors = [n for i, row in enumerate(table) for j, value in enumerate(row) if value is None for n in (i, j, 2036)]
    assert for_formula(np.array(rows)) == for_formula(rows) == [len(rows), 2, table, *errors]
