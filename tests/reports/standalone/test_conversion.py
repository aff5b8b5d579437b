"""Calls are converted wherever they stand. The original, computed by the Python functions, is the right answer."""

import io
import re
from dataclasses import replace
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from priorsheet.errors import ExcelError, Refusal
from priorsheet.files.workbook import Workbook
from priorsheet.functions import FUNCTIONS
from priorsheet.reports.standalone import standalone_copy, workings
from priorsheet.reports.standalone.calls import calls_ours, joined, split
from priorsheet.reports.standalone.workings import unchanged
from support.books import filled, make_book
from support.sharing import copy_of, differences, formulas, in_office, listed, parts, results, saved_at

INPUTS = {"A1": 0.75, "A2": 0.9, "B1": 200, "B2": 80, "C1": 0.3, "It's here!A1": 0.1, "It's here!A2": 0.05}
NAMES = {
    "hrs": "=S!$A$1:$A$2",
    "pooled": "=POSTERIOR_HR(hrs,S!$B$1:$B$2)",
    "S!local": "=S!$C$1",
    "beside": "=S!$A1",
}
AWKWARD = {
    "E1": '=IF(A1>0,1-POSTERIOR_HR(A1,B1,1,100,"benefit")^2,"POSTERIOR_HR(1,2)")&"%"',
    "E2": "=PSA_BETA(POSTERIOR_PROPORTION(B2,B1,1,1,\"mean\"),'It''s here'!A2,PSA_RAND(\"p\",B2,1))",
    "E3": "=pooled*2",
    "E4": "=posterior_normal( {1,2,3} , {1;1;2} )+_xludf.PSA_NORMAL(1,0)",
    "E5:E5": "=POSTERIOR_NORMAL(LN(hrs),2/SQRT(B1:B2),0,local)",
    "E6": "=POSTERIOR_HR(OFFSET(A1,0,0,COUNT(A1:A9)),OFFSET(B1,0,0,COUNT(A1:A9)))",
    "E7": '=SUM(POSTERIOR_HR(A1,B1,,,"interval")*10)',
    "E8": '=POSTERIOR_HR(A1,B1,,,"interval")',
    "E9": '=POSTERIOR_HR(A:A,B:B,1,ROW(),"sd")',
    "E10": "=" + "PSA_NORMAL(" * 12 + "A1" + ",'It''s here'!A1,local)" * 12,
    "E11": "=" + "+".join(f'POSTERIOR_RATIO(A1,A1/{n},A1*{n},1,C1,"sd")' for n in range(2, 30)),
    "E12": "=" + "ABS(" * 62 + "PSA_GAMMA(A1,C1,C1)" + ")" * 62,
    "E13": '=IFERROR(PSA_BETA(A1,B1),"refused")',
    "E14": '=POSTERIOR_MEAN(INDIRECT("B1:B"&COUNT(B1:B9)))+POSTERIOR_MEAN(INDIRECT("hrs"))',
    "F1": "=POSTERIOR_HR(beside,B1)",
    "F2": "=POSTERIOR_HR(beside,B2)+PSA_NORMAL(hrs*1,0)",
    "G1:H2": "=PSA_MVNORMAL(hrs,COVARIANCE_MATRIX('It''s here'!A1:A2,C1),PSA_RAND(\"both\",B2,1,2))*{1,2}",
    "It's here!B1": "=PSA_GAMMA(A1,A2,S!C1)",
}
CHANGES = {"A1": 0.6, "A2": 1.1, "B1": 310.0, "B2": 17.0, "C1": 0.45}


@pytest.fixture(scope="module")
def awkward():
    book = make_book(INPUTS | AWKWARD, NAMES)
    return book, copy_of(book)


def test_calls_stay_live_however_they_are_nested(awkward):
    book, copy = awkward
    assert {state for state, _ in listed(copy).values()} == {"Live"}
    assert differences(results(book, CHANGES), results(copy, CHANGES)) == {}
    assert not any(map(calls_ours, formulas(copy)))
    assert max(map(len, formulas(copy))) < 8192


def test_libreoffice_agrees_with_them(awkward, office, tmp_path):
    book, copy = awkward
    opened = office.open(saved_at(copy, tmp_path))
    for cell, value in CHANGES.items():
        opened[f"S!{cell}"] = value
    opened.recalculate()
    expected = results(book, CHANGES)
    # LibreOffice writes a number in text with fewer digits.
    del expected["S", 1, 5]
    assert differences(expected, in_office(opened, expected)) == {}


def test_a_formula_that_was_filled_down_can_still_be_copied():
    book = make_book(filled("A", range(1, 4), "=ROW()/5") | filled("B", range(1, 4), "=PSA_BETA(A#,0.05,C#)"))
    sheet = copy_of(book).sheet("S")
    assert sheet.formula_at(1, 2) is sheet.formula_at(3, 2)
    assert "BETA.INV" in sheet.formula(1, 2) and "!" not in sheet.formula(1, 2).replace("#NUM!", "")


def test_a_trial_typed_into_a_spare_row_counts():
    book = make_book({"A1": "HR", "A2": 0.75, "B1": "Events", "B2": 200, "D1": "=POSTERIOR_HR(A1:A5,B1:B5)"})
    copy = copy_of(book)
    assert results(copy, {"A3": 0.5, "B3": 200.0})["S", 1, 4] == pytest.approx((0.75 * 0.5) ** 0.5)
    assert results(copy, {"A3": 0.5})["S", 1, 4] == ExcelError.NUM


def test_the_cholesky_factor_is_on_show_and_may_be_singular():
    covariance = {"A1": 4, "B1": 2, "C1": 4, "A2": 2, "B2": 1, "C2": 2, "A3": 4, "B3": 2, "C3": 13}
    copy = copy_of(make_book(covariance | {"E1:G1": "=PSA_MVNORMAL({1,2,3},A1:C3,{0.2,0.4,0.6})"}))
    values = copy.sheet("Workings").values()
    (top,) = (row for (row, _), value in values.items() if value == "Cholesky factor")
    assert [[values[top + i, 3 + j] for j in range(3)] for i in range(3)] == [[2, 0, 0], [1, 0, 0], [2, 0, 3]]


FROZEN = {"A1": 10, "A2": 5, "C1:C3": "=CORRELATED_DRAWS(A1,4,3,A2)", "D1": "=1+SUM(CORRELATED_DRAWS(A1,9,80))"}


def test_what_has_no_equivalent_is_frozen_and_listed():
    book = make_book(FROZEN | {"E1": "=POSTERIOR_MEAN(C1:C3)"})
    copy = copy_of(book)
    assert listed(copy) == {
        "S!C1 (3 x 1)": ("Frozen", "CORRELATED_DRAWS(A1,4,3,A2)"),
        "S!D1": ("Frozen", "1+SUM(CORRELATED_DRAWS(A1,9,80))"),
        "S!E1": ("Live", "POSTERIOR_MEAN(C1:C3)"),
    }
    assert copy.sheet("S").formula(1, 3) is None
    saved = {("S", *cell): value for cell, value in copy.sheet("S").values().items()}
    assert differences(results(book), saved) == {}


def test_a_change_to_a_frozen_values_input_is_announced(office, tmp_path):
    book = make_book(FROZEN, {"standalone_notice": "=S!$H$1"})
    opened = office.open(saved_at(copy_of(book), tmp_path))
    opened.recalculate()
    assert opened["standalone_status"] == "" and "standalone copy" in opened["S!H1"]
    opened["S!A2"] = 6
    assert opened["S!H1"].startswith("WARNING: S!C1 (3 x 1) holds frozen values")
    assert opened.rows("standalone_changes") == [["CHANGED"], ["unchanged"]]
    opened["S!A2"] = 5
    assert opened["standalone_status"] == ""


def test_a_watch_tells_every_kind_of_value_from_every_other(office, tmp_path):
    kinds = {"empty": None, "zero": 0, "one": 1, "false": False, "word": "a", "other word": "b", "error": "=1/0"}
    # LibreOffice has no logical values apart from 0 and 1.
    pairs = [(now, then) for now in kinds for then in kinds if {now, then} != {"zero", "false"}]
    cells = {}
    for row, (now, then) in enumerate(pairs, 1):
        cells |= {f"A{row}": kinds[now], f"B{row}": "error" if then == "error" else kinds[then]}
        cells[f"C{row}:C{row}"] = "=" + unchanged(f"A{row}", f"B{row}")
    book, expected = make_book(cells), [now == then for now, then in pairs]
    assert [results(book)["S", row, 3] for row in range(1, len(pairs) + 1)] == expected
    opened = office.open(saved_at(book, tmp_path))
    opened.recalculate()
    assert [bool(value) for (value,) in opened.rows(f"S!C1:C{len(pairs)}")] == expected


@pytest.mark.parametrize("changes", [{"A1": 10_001.0}, {"A1": -1.0}, {"A2": 2.0}])
def test_a_uniform_that_is_not_stored_is_an_error(changes):
    copy = copy_of(make_book({"A1": 3, "A2": 1, "B1": '=PSA_RAND("x",A1,A2)'}))
    assert isinstance(results(copy, changes)["S", 1, 2], ExcelError)


def test_too_many_uniforms_are_refused(monkeypatch):
    monkeypatch.setattr(workings, "MOST_UNIFORMS", 25_000)
    with pytest.raises(Refusal, match="fewer Draws"):
        copy_of(make_book({"A1": 0, "B1:D1": '=PSA_RAND("x",A1,1,3)'}))


def test_a_random_argument_is_drawn_once():
    copy = copy_of(make_book({"A1": "=PSA_GAMMA(10+RAND(),2,RAND())"}))
    assert copy.sheet("S").formula(1, 1).count("RAND()") == 1
    assert sum(formula.count("RAND()") for formula in formulas(copy)) == 2


def test_a_let_variable_works_alone_but_is_refused_as_a_range():
    book = make_book(INPUTS | {"E1": "=_xlfn.LET(_xlpm.x,A1,POSTERIOR_HR(_xlpm.x,$B$1,1,$B$2))"})
    assert differences(results(book, CHANGES), results(copy_of(book), CHANGES)) == {}
    with pytest.raises(Refusal, match="S!E1 can't be shared"):
        copy_of(make_book(INPUTS | {"E1": "=_xlfn.LET(_xlpm.x,A1:A2,POSTERIOR_HR(_xlpm.x,B1:B2))"}))


def test_a_users_own_function_may_be_an_argument():
    copy = copy_of(make_book({"A1": ("=PSA_GAMMA(Price(2),1,0.5)", 9.97), "A2": ("=A1*2", 19.94)}, saved=True))
    assert copy.sheet("S").values() == {(1, 1): 9.97, (2, 1): 19.94}
    assert sum(formula.count("Price(2)") for formula in formulas(copy)) == 1


def test_saved_draws_are_frozen_as_they_were_saved():
    copy = copy_of(make_book({"A1": ("=CORRELATED_DRAWS(0,1,1)", 0.25), "A2": ("=PSA_NORMAL(A1,1)", 0.25)}, saved=True))
    assert copy.sheet("S").values() == {(1, 1): 0.25, (2, 1): 0.25}


def test_values_saved_without_the_add_in_are_mended():
    copy = copy_of(make_book({"A1": ("=PSA_NORMAL(3,1)", "#NAME?"), "Other!A1": ("=S!A1*2", "#NAME?")}, saved=True))
    assert (copy.sheet("S").values(), copy.sheet("Other").values()) == ({(1, 1): 3}, {(1, 1): 6})


def test_tables_spills_and_rules_are_converted():
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as writer:
        sheet = writer.add_worksheet("S")
        columns = [
            {"header": "hr"},
            {"header": "n"},
            {"header": "p", "formula": "=POSTERIOR_HR(Trials[@[hr]],Trials[@[n]],1,50)"},
        ]
        sheet.add_table("A1:C3", {"name": "Trials", "data": [[0.7, 100], [0.9, 60]], "columns": columns})
        sheet.write_formula("E1", "=POSTERIOR_HR(Trials[hr],Trials[n])")
        sheet.write_dynamic_array_formula("F1:F4", "=CORRELATED_DRAWS(0,1,4)")
        sheet.write_dynamic_array_formula("G1:G1", "=POSTERIOR_MEAN(_xlfn.ANCHORARRAY(F1))")
        rule = {"type": "formula", "criteria": "=POSTERIOR_HR($A2,$B2)<1", "format": writer.add_format({"bold": True})}
        sheet.conditional_format("A2:A3", rule)
    book = Workbook(Path("table.xlsx"), stream.getvalue())
    copy, changes = copy_of(book), {"A3": 0.5, "B2": 70.0}
    assert differences(results(book, changes), results(copy, changes)) == {}
    holders = [name for name, content in parts(copy.content).items() if re.search(rb"POSTERIOR_\w+\(", content)]
    assert holders == ["xl/worksheets/sheet2.xml"] and copy.sheet_names[1] == "Conversions"


@pytest.mark.parametrize("saved", [False, True])
def test_a_wrong_equivalent_is_caught_before_anything_is_written(monkeypatch, saved):
    wrong = replace(FUNCTIONS["PSA_NORMAL"], equivalent=lambda steps, mean, se: f"{mean}*1.000001")
    monkeypatch.setitem(FUNCTIONS, "PSA_NORMAL", wrong)
    with pytest.raises(Refusal, match=r"S!A1 is 3, but in the copy it is 3\.000003"):
        standalone_copy(make_book({"A1": ("=PSA_NORMAL(3,1)", 3)}, saved=saved))


ATOMS = st.sampled_from(["A1", '"a,)(""b"', "'x,(y'!$B:$B", "T[[#This Row],[a,b]]", "{1,2;3,4}", "1.5E+3", "#N/A", ""])


@given(st.recursive(ATOMS, lambda inner: st.builds("{}({} ,-{})".format, st.sampled_from(["", "[1]!F"]), inner, inner)))
def test_splitting_a_formula_loses_nothing(formula):
    assert joined(split(formula)) == formula
    assert [len(call.arguments) for call in split(f"F({formula},{formula})")] == [2]
