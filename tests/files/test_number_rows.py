import csv
import io

import numpy as np
import openpyxl
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from priorsheet.files import number_rows

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([1.0, 10.0, 100.05, 1e16, 1e-7])
TABLES = arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=6), elements=NUMBERS)


@given(TABLES)
def test_a_csv_file_gives_back_every_digit_and_whole_numbers_have_no_point(tmp_path_factory, table):
    path, counts = tmp_path_factory.getbasetemp() / "rows.csv", np.arange(len(table))
    number_rows.write_csv(path, ["x"] * table.shape[1] + ["count"], [table, counts])
    _, *rows = csv.reader(path.read_text().splitlines())
    assert [list(map(float, row[:-1])) for row in rows] == table.tolist()
    assert [row[-1] for row in rows] == list(map(str, range(len(table))))


def test_a_sheet_gets_every_row_in_its_place(monkeypatch):
    monkeypatch.setattr(number_rows, "_CELLS_AT_ONCE", 100)
    table = np.random.default_rng(1).normal(size=(11, 30)) * 10.0 ** np.arange(-15, 15)
    with xlsxwriter.Workbook(source := io.BytesIO(), {"in_memory": True}) as book:
        book.add_worksheet()
        book.add_worksheet("Second").write_row(0, 0, ["x"] * 30)
    number_rows.copy_with_rows(source, target := io.BytesIO(), 1, [table[:, 0], table[:, 1:]], 2)
    assert list(map(list, openpyxl.load_workbook(target)["Second"].values)) == [["x"] * 30, *table.tolist()]
