import io

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from priorsheet.errors import ExcelError, Refusal
from priorsheet.files import delimited, stretches
from priorsheet.files.workbook import Workbook


def rows(text):
    grid = delimited.read_grid("t.csv", io.BytesIO(text.encode()), len(text))
    return [[grid.at(row, column) for column in range(grid.numbers.shape[1])] for row in range(len(grid.numbers))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\r1,2345;2,5E-3\r", [1.2345, 0.0025]),
        ("a;b\n1\u00a0234,5678;\u22121.000,5", [1234.5678, -1000.5]),
        ('a,b\n"£1,200.5",7%', [1200.5, 0.07]),
        ("a b\n1.5   2\n", [1.5, 2]),
        ('a,b\n"x;\ny",#N/A', ["x;\ny", ExcelError.NA]),
        ("a,b\ntrue,NaN", [True, "NaN"]),
        ("a\n0,25", [0.25]),
    ],
)
def test_values(text, expected):
    assert rows(text)[1] == expected


@given(
    st.lists(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2), max_size=20),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
)
def test_numbers_come_back_exactly(table, marks):
    table = [[0.5, 0.25], *table]
    lines = [marks[0].join(repr(value).replace(".", marks[1]) for value in row) for row in table]
    assert rows("\n".join([f"a{marks[0]}b", *lines]))[1:] == table


@pytest.mark.parametrize("by_pandas", [False, True])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_long_file_s_odd_rows_stay_in_their_places(monkeypatch, by_pandas, line_end, separator, mark):
    monkeypatch.setattr(delimited, "_SAMPLE", 3000)
    monkeypatch.setattr(delimited, "_LONG", 7000)
    monkeypatch.setattr(stretches, "_FILE_FOR_PANDAS", 0 if by_pandas else 1 << 30)
    monkeypatch.setattr(stretches, "_STRETCH_FOR_PANDAS", 2000)
    table = np.random.default_rng(1).normal(size=(3000, 2)).tolist()
    odd = {0: ["a", "b"], 700: [None, None], 1400: [1.5, None], 2000: ["inf", 2.0], 2400: [True, 3.0]}
    for row, values in (odd | {1700: ["nan", 1.0], 2200: [1.0, "NA"], 2700: ["é", 4.0]}).items():
        table[row] = values
    lines = [separator.join(str(value).replace(".", mark) for value in row if value is not None) for row in table]
    assert rows(line_end.join(lines)) == table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;b\n" + "0.5;1\n" * 3000 + "0,5;1\n" * 3000, "mixes decimal marks"),
        ("a;b\n" + "1.500;1\n" * 3000, "1.500 on line 2 may be decimal or separate thousands"),
    ],
    ids=["mixed", "doubtful"],
)
def test_a_long_file_is_held_to_the_same_rules(text, message):
    with pytest.raises(Refusal, match=message):
        rows(text)


def test_a_mark_shown_late_applies_to_the_whole_file():
    assert rows("a;b\n" + "1.500;1\n" * 3000 + "0,5;1\n")[1] == [1500, 1]


def test_labels_empty_columns_and_short_rows_are_read_in_bulk(monkeypatch):
    monkeypatch.setattr(stretches, "_FILE_FOR_PANDAS", 0)
    block = stretches.read_block(b"0.25,,3,a\n" * 5000 + b"\n1\n", ",", ".", 1)
    np.testing.assert_equal(block.numbers[-3:], [[0.25, np.nan, 3, np.nan], [np.nan] * 4, [1, np.nan, np.nan, np.nan]])
    assert block.labels == {3: ["a"] * 5000 + ["", ""]}


@pytest.mark.parametrize("label", ["result.{}", '"chain 1, draw {}"', "1.2.{}"])
@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ".")])
def test_labels_with_points_or_commas_are_read_in_bulk(monkeypatch, label, separator, mark):
    monkeypatch.setattr(stretches, "_FILE_FOR_PANDAS", 0)
    text = "".join(separator.join([label.format(row), f"0{mark}25", "3\n"]) for row in range(5000))
    assert delimited._Reader("t.csv", separator, len(text)).block(text.encode()) is not None
    assert rows(text) == [[label.format(row).strip('"'), 0.25, 3] for row in range(5000)]


@pytest.mark.parametrize("label", ["result.25", "dose 0.25", '"a;0.25;b"'])
def test_a_label_does_not_show_the_decimal_mark(monkeypatch, label):
    monkeypatch.setattr(stretches, "_FILE_FOR_PANDAS", 0)
    text = "name;a;b\n" + f"{label};1.500;3\n" * 5000
    with pytest.raises(Refusal, match="may be decimal or separate thousands"):
        rows(text)
    assert {row[1] for row in rows(f"{text}last;0,5;3\n")[1:-1]} == {1500}


FIELDS = st.sampled_from(
    [
        *("", " ", "1", " 2 ", '"3"', "007", "+4", "1e3", "1.500", "0.25", "0,5", "1,500", "9" * 20, "1e999", "5%"),
        *("nan", "NaN", "NA", "inf", "-Infinity", "TRUE", "false", "a", "é", "# b", "1_0", "#N/A", "1.", "-.5e3"),
        *("v1.25", "r 0,5", "1.2.3", '"x;y,z"', ' "p,q"', '"a;0,5;b"', '"a,0.5,b"', '"0,5"', '"1,500"', "1.000,5"),
    ]
)


@given(st.lists(st.lists(FIELDS, max_size=3), min_size=1, max_size=3), st.sampled_from([",", ";"]))
@example([["9" * 20], ["1_0"]], ";")
@example([["0.5e999", "1,500"], ["a", "1,500"]], ";")
@settings(max_examples=300)
def test_reading_in_bulk_equals_reading_field_by_field(odd, separator):
    lines = [separator.join(["1", "2", "3", "4", *fields]) for fields in odd]
    text = "\n".join(lines) + "\n"

    def outcome(patches):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in patches.items():
                patch.setattr(f"priorsheet.files.{name}", value)
            try:
                return repr(rows(f"sep={separator}\n{text}"))
            except Refusal:
                return "refused"

    by_field = outcome({"delimited.read_block": lambda *_: None})
    assert outcome({}) == by_field
    assert outcome({"stretches._FILE_FOR_PANDAS": 0, "stretches._STRETCH_FOR_PANDAS": 0}) == by_field


@given(st.integers(1, 60), st.integers(1, 60))
def test_a_line_end_in_quotation_marks_never_ends_a_stretch(size, rows_before):
    content = b"1,2\n" * rows_before + b'"3\n4\n5",6\n7,8'
    parts = list(stretches.stretches(io.BytesIO(content), size))
    assert b"".join(parts) == content
    assert all(part.count(b'"') in (0, 2) for part in parts)


def test_a_byte_that_is_not_utf_8_is_refused_wherever_it_is():
    content = b"a,b\n" + b"0.25,1\n" * 20_000 + b"0.5,\xa312\n" + b"0.25,1\n" * 20_000
    with pytest.raises(Refusal, match=r"not UTF-8 text after .*0\.5,'"):
        delimited.read_grid("t.csv", io.BytesIO(content), len(content))


def test_a_csv_file_opened_as_a_workbook_keeps_every_digit_and_every_kind_of_value(tmp_path):
    (path := tmp_path / "R&D [1].csv").write_text("=A1,TRUE,#N/A\n0.30000000000000004,,2\n")
    book = Workbook.open(path)
    assert book.sheet_names == ["R&D _1_"]
    expected = {(1, 1): "=A1", (1, 2): True, (1, 3): ExcelError.NA, (2, 1): 0.1 + 0.2, (2, 3): 2}
    assert book.sheet(0).values() == expected
