from hypothesis import given
from hypothesis import strategies as st

from priorsheet.reports.standalone.columns import filled_down


def test_only_the_rows_that_count_lose_their_anchor():
    column = [f"SUM({{1,2}},$B$9:$B${row})*$C$10" for row in range(9, 13)]
    assert filled_down(column, str.lower)[-1] == "sum({1,2},$b$9:$b12)*$c$10"


@given(st.lists(st.tuples(st.integers(1, 3), st.sampled_from(["+", "*0", "-$A$"])), min_size=2, max_size=3))
def test_every_formula_keeps_its_own_cells(rows):
    column = [f"$A${row}{rest}{row}" for row, rest in rows]
    found = filled_down(column, lambda formula: f"S!{formula}")
    assert [each.replace("$", "") for each in found] == [f"S!{each}".replace("$", "") for each in column]
