"""The copy's button, in LibreOffice with no Python behind it, against the engine."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from priorsheet.analyses.psa import run_psa
from priorsheet.analyses.setup import Setup, Strategy
from priorsheet.analyses.setup_sheet import read_setup, setup_places
from priorsheet.decision.incremental import Status, incremental_analysis
from priorsheet.decision.net_benefit import decide
from priorsheet.errors import Refusal
from priorsheet.files.addresses import a1
from priorsheet.files.workbook import Workbook
from priorsheet.reports.setup_sheet import add_setup_sheet
from priorsheet.reports.standalone import standalone_copy
from priorsheet.reports.styles import Styles
from support.sharing import copy_of, parts, results, saved_at

# A switch, RAND() in branches and in an array, cells that a macro would paste into, and a table of stored draws.
MODEL = {
    "A1": 0,
    "A2": 2,
    "B1": "=IF(A1=1,CHOOSE(A2,RAND(),_xlfn.NORM.INV(RAND(),100,10))+RANDBETWEEN(1,6),100)",
    "B2:B3": "=RAND()",
    "B4": "=PSA_GAMMA(50,5,RAND())",
    "C1": 50,
    "D1": "=4+4",
    "E1": 1.5,
    "G1": "first",
    "H1": "second",
    **{f"{letter}{row}": row * scale for letter, scale in (("G", 1), ("H", 0.1)) for row in range(2, 52)},
    "Y1": "=B1+C1",
    "Z1": "=B2+E1",
    "Y2": "=B1+D1*30",
    "Z2": "=B3*2",
}
WIRING = {"held": {"S!A1": 1.0}, "base": {"S!A1": 0.0}, "feeds": {"S!C1": "S!B4", "S!D1:E1": "S!G1:H60"}}


def model(cells, strategies=2, **settings):
    named = tuple(Strategy(f"=Plan {i}", f"S!Y{i}", f"S!Z{i}") for i in range(1, strategies + 1))
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("S")
        for cell, content in cells.items():
            (sheet.write_array_formula if ":" in cell else sheet.write)(cell, content)
        add_setup_sheet(book, Styles(book), Setup(named, **{"draws": 30, "seed": 5} | settings))
    return Workbook(Path("model.xlsx"), stream.getvalue())


def recorded(opened):
    return np.array([row[1:] for row in opened.rows("rerun_draws") if row[0]])


def setting(book, label):
    return setup_places(book)[label][0].replace("'", "")


def test_the_button_follows_the_engine_and_puts_the_model_back(office, tmp_path):
    opened = office.open(saved_at(copy_of(model(MODEL, **WIRING)), tmp_path))
    changed = model(MODEL | {"A2": 1}, draws=20, **WIRING)
    opened["S!A2"] = 1
    opened[setting(changed, "draws")] = 20
    assert opened["Rerun results!A3"].startswith("OUT OF DATE")

    opened.press("Run PSA")

    engine = run_psa(changed, read_setup(changed))
    assert recorded(opened) == pytest.approx(np.hstack([engine.costs, engine.effects]), rel=1e-8)
    assert opened["Rerun results!A3"] == "" and opened["rerun_note"].startswith("Run in this copy")
    assert opened.area("S!A1:E1").FormulaArray[0][::3] == ("0", "=4+4")
    assert (opened["S!C1"], opened["S!E1"], opened["rerun_draw"]) == (50, 1.5, 0)


def test_the_engine_never_runs_a_copy_with_its_stored_uniforms_left_out():
    original = model({"A1": 0, "Y1": "=RAND()", "Z1": '=PSA_NORMAL(5,1,PSA_RAND("effect",A1,5))'}, strategies=1)
    setup = read_setup(original)
    expected, found = run_psa(original, setup), run_psa(copy_of(original), setup)
    assert np.hstack([found.costs, found.effects]) == pytest.approx(np.hstack([expected.costs, expected.effects]))
    with pytest.raises(Refusal, match="standalone copy with no Run PSA button"):
        run_psa(copy_of(original, ".xlsx"), setup)
    with pytest.raises(Refusal, match="seed 5 alone"):
        run_psa(copy_of(original), replace(setup, seed=6))
    assert run_psa(copy_of(original), replace(setup, seed=None)).seed == 5


def test_a_model_with_two_draw_cells_is_refused():
    inputs = {"Y1": '=PSA_NORMAL(5,1,PSA_RAND("cost",A1,5))', "Z1": '=PSA_NORMAL(5,1,PSA_RAND("effect",A2,5))'}
    with pytest.raises(Refusal, match="several cells: S!A1, S!A2"):
        copy_of(model({"A1": 0, "A2": 0} | inputs, strategies=1))


@pytest.mark.parametrize(("label", "value", "message"), [("draws", 31, "from 2 to 30"), ("seed", 6, "seed 5 alone")])
def test_it_refuses_draws_that_are_not_stored(office, tmp_path, label, value, message):
    book = model(MODEL, **WIRING)
    opened = office.open(saved_at(copy_of(book), tmp_path))
    before = recorded(opened)
    opened[setting(book, label)] = value
    opened.press("Run PSA")
    assert message in opened["rerun_problem"]
    assert opened["rerun_note"].startswith("Run by the author") and (recorded(opened) == before).all()


def test_a_draw_that_fails_leaves_no_results_and_an_unchanged_model(office, tmp_path):
    opened = office.open(saved_at(copy_of(model(MODEL, **WIRING)), tmp_path))
    opened["S!Z2"] = "=SQRT(20-D1)"
    opened.press("Run PSA")
    # Draw k takes row 1 + 50 (k - 1) // 30, in which D1 is one more than that.
    assert opened["rerun_note"].startswith("The run stopped at draw 13")
    assert not len(recorded(opened)) and opened["Rerun results!B10"] == ""
    assert (opened["S!A1"], opened["S!D1"], opened["rerun_draw"]) == (0, 8, 0)


def test_adding_macros_leaves_other_sheets_alone():
    book = model(MODEL, **WIRING)
    before, after = parts(book.content), parts(copy_of(book).content)
    assert before["xl/worksheets/sheet2.xml"] == after["xl/worksheets/sheet2.xml"]
    assert "xl/vbaProject.bin" in after.keys() - before.keys()


def test_random_calls_that_cannot_be_matched_are_left_random():
    cells = {"Y1": "=IF(RAND()<0.5,RAND(),10*RAND())", "Z1": 1}
    content, shared = standalone_copy(model(cells, 1))
    assert "S!Y1 use Excel's own random numbers" in shared.notes[1]
    assert Workbook(Path("copy.xlsm"), content).sheet("S").formula(1, 25) == cells["Y1"][1:]


def test_a_frozen_function_of_an_uncertain_input_is_refused():
    with pytest.raises(Refusal, match="frozen function"):
        copy_of(
            model({"A1": 0, "A2": '=PSA_NORMAL(5,1,PSA_RAND("a",A1,5))', "Y1": "=CORRELATED_DRAWS(A2,1,1)", "Z1": 1}, 1)
        )


def test_a_model_beyond_the_engine_still_gets_a_button():
    _, shared = standalone_copy(model({"A1": 0, "Y1": '=PSA_NORMAL(5,1,PSA_RAND("a",A1,5))', "Z1": "=Mine(Y1)"}, 1))
    assert shared.draws == 30 and "could not be checked" in shared.notes[1]


@pytest.fixture(scope="module")
def four_strategies():
    cells = {f"{letter}{row}": "=RAND()" for letter in "YZ" for row in range(1, 5)}
    book = model(cells, 4, draws=2, thresholds=(2.0,))
    return book, copy_of(book)


@settings(max_examples=15, phases=[Phase.generate])
@given(st.lists(st.integers(0, 4), min_size=16, max_size=16), st.sampled_from(["higher", "lower"]))
def test_the_results_formulas_agree_with_the_decision_analysis(four_strategies, numbers, better):
    """Small whole numbers make ties and both kinds of dominance common."""
    (book, copy), draws = four_strategies, np.reshape(numbers, (2, 8)).astype(float)
    changes = {f"'Rerun draws'!{a1(5 + i, 2 + j)}": value for (i, j), value in np.ndenumerate(draws)}
    shown = results(copy, changes | {setup_places(book)["better effect"][0]: better})
    costs, effects = draws[:, :4], draws[:, 4:]
    words = {
        Status.FRONTIER: "Cheapest",
        Status.DOMINATED: "Dominated",
        Status.EXTENDEDLY_DOMINATED: "Extendedly dominated",
    }
    for place, row in enumerate(incremental_analysis(costs, effects, better), 10):
        step = row.increment
        assert [shown["Rerun results", place, column] for column in (1, 2, 3, 8, 9)] == [
            f"=Plan {row.strategy + 1}",
            row.cost.value,
            pytest.approx(row.cost.error),
            pytest.approx(step.icer.value) if step else "",
            f"Against =Plan {step.comparator + 1}" if step else words[row.status],
        ]
    chances = [shown["Rerun results", 17 + strategy, 5] for strategy in range(4)]
    assert chances == pytest.approx(decide(costs, effects, 2.0, better).probability_best.value)
