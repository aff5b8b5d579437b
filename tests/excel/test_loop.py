"""The loop's logic, with the engine standing in for Excel's recalculation. tests/vba runs it in LibreOffice."""

import numpy as np
import pytest
from scipy.special import ndtri

from priorsheet.analyses.setup import Setup, Strategy
from priorsheet.bayes.uniforms import uniforms
from priorsheet.engine.evaluate import recalculate
from priorsheet.errors import Refusal
from priorsheet.excel.loop import run_loop
from priorsheet.excel.working_copy import Area, FormulaCell
from priorsheet.files.addresses import a1, bounds
from support.books import make_book

DRAWS = 6
SAMPLED = {"A1": 0.0, "A2": 5.0, "A3": "cost", "B1": "=PSA_NORMAL(100,10,PSA_RAND(A3,A1,A2))"}


class Copy:
    """A workbook of one sheet, S."""

    def __init__(self, cells, names=None):
        self.cells, self.names = cells, names or {}

    def locate(self, _, written):
        written = self.names.get(written, written).replace("$", "").lstrip("=")
        if written.startswith("S!"):
            top, left, bottom, right = bounds(written[2:])
            return Area("S", top, left, bottom - top + 1, right - left + 1)

    def formulas_with(self, text):
        return [FormulaCell("S", *bounds(at)[:2], each) for at, each in self.cells.items() if text in str(each)]

    def recalculate(self, values, read, formulas=None):
        for area, rows in (values | (formulas or {})).items():
            self.cells |= {at[2:]: each for at, each in zip(area.cells, np.array(rows, object).flat, strict=True)}
        now = self.cells | {
            a1(*at): value for (_, *at), value in recalculate(make_book(self.cells, self.names)).items()
        }
        return [area.rows([now.get(at[2:]) for at in area.cells]) for area in read]

    def circular_cell(self):
        return ""


def loop(cells, names=None, **settings):
    setup = Setup((Strategy("Only", "S!Y1", "S!Z1"),), **{"draws": DRAWS, "draw_cell": "S!A1"} | settings)
    return run_loop(Copy({"Z1": 1.0} | cells, names), "S", setup, lambda _: None)


def test_each_draw_is_the_streams_own_and_the_base_case_is_the_mean():
    result = loop(SAMPLED | {"Y1": "=2*B1"}, parameters={"Cost": "S!B1"}, groups={"All": ("cost",), "Lost": ("S!B1",)})
    sampled = 100 + 10 * ndtri(uniforms(5, "cost", np.arange(1, DRAWS + 1))[:, 0])
    assert result.costs[:, 0] == pytest.approx(2 * sampled, rel=1e-12)
    assert result.parameters[0].draws == pytest.approx(sampled, rel=1e-12)
    assert (result.seed, result.base_costs.tolist(), result.setup.groups) == (5, [200], {"All": ("Cost",)})
    assert "The group Lost is left out" in result.notes[-1]


def test_a_fed_cell_follows_its_source_and_is_at_its_mean_in_the_base_case():
    result = loop(SAMPLED | {"C1": 7.0, "Y1": "=C1+B1"}, feeds={"S!C1": "S!B1"})
    fed = result.parameters[0].draws
    assert result.costs[:, 0] == pytest.approx(2 * fed, rel=1e-12)
    assert result.base_costs[0] == pytest.approx(fed.mean() + 100, rel=1e-12)


def test_stored_draws_are_evenly_spaced_and_skip_a_heading_among_the_cells():
    table = {"E1": "a", "G1": "b"} | {f"{c}{k + 2}": float(k * x) for k in range(12) for c, x in (("E", 1), ("G", 100))}
    result = loop(table | {"C1": 0.0, "C2": "Costs", "C3": 0.0, "Y1": "=SUM(C1:C3)"}, feeds={"S!C1:C3": "S!E1:G20"})
    assert result.costs[:, 0].tolist() == [101 * k for k in range(0, 12, 2)]


@pytest.mark.parametrize(
    ("cells", "settings", "reason"),
    [
        ({"Y1": "=B1/(A1-4)"}, {}, r"Draw 4 gives no number.*the cost of Only \(S!Y1\) is #DIV/0!"),
        ({"Y1": "=B1/A1"}, {}, "The deterministic result can't be computed"),
        ({"Y1": 3.0}, {}, "No output varies"),
        ({"B2": "=PSA_BETA(0.5,0.1)"}, {}, "S!B2: PSA_BETA has no u"),
        ({"B2": '=PSA_RAND(" Cost",A1,A2)'}, {}, "in both S!B1 and S!B2"),
        ({"B2": '=PSA_RAND("other",A2,A2)'}, {}, "S!B2: PSA_RAND's draw is the same on every draw"),
        ({}, {"seed": 6}, "given the seed 5, but the run's seed is 6"),
        ({}, {"draw_cell": None}, "needs the Draw cell"),
        ({}, {"feeds": {"S!C1": "S!B1"}, "held": {"S!C1:C2": 1.0}}, "S!C1 is fed, and is also set"),
        ({"E1": 1.0, "E2": 2.0}, {"feeds": {"S!C1": "S!E1:E9"}}, "stores only 2"),
        ({"E1": 1.0, "E3": 2.0}, {"feeds": {"S!C1": "S!E1:E9"}}, "a gap in row 2"),
        ({}, {"feeds": {"S!C1": "S!E1:E9"}}, "some are empty"),
        ({}, {"feeds": {"S!C1": "S!E1:F9"}}, "has 2 columns"),
        ({}, {"parameters": {"p": "gone"}}, "The parameter p is gone"),
    ],
)
def test_what_would_give_a_wrong_result_is_refused(cells, settings, reason):
    with pytest.raises(Refusal, match=reason):
        loop(SAMPLED | {"Y1": "=B1"} | cells, **settings)


@pytest.mark.parametrize("name", ["psa_draw", "rerun_draw"])
def test_the_draw_cell_is_found_by_the_names_that_the_engine_knows(monkeypatch, name):
    locate = Copy.locate
    monkeypatch.setattr(Copy, "locate", lambda copy, sheet, at: locate(copy, sheet, "S!A1" if at == name else at))
    assert loop({"A1": 0.0, "Y1": "=10*A1"}, draw_cell=None).costs[:, 0].tolist() == [10, 20, 30, 40, 50, 60]


def test_a_standalone_copy_is_run_only_under_the_seed_that_it_stores():
    cells, names = {"A1": 0.0, "Y1": "=10*A1"}, {"standalone_status": "=S!$H$1", "rerun_seed": "=5"}
    assert loop(cells, names).seed == 5
    with pytest.raises(Refusal, match="seed 5 alone"):
        loop(cells, names, seed=6)


def test_a_standalone_copy_with_no_button_is_refused_since_its_stored_uniforms_would_go_unused(monkeypatch):
    locate, present = Copy.locate, {("S", "standalone_status")}
    monkeypatch.setattr(Copy, "locate", lambda copy, *at: locate(copy, "S", "S!A1" if at in present else at[1]))
    cells = {"E1": 1.0, "E2": 2.0, "Y1": "=C1"}
    settings = {"draw_cell": None, "draws": 2, "feeds": {"S!C1": "S!E1:E2"}}
    assert loop(cells, **settings).costs[:, 0].tolist() == [1, 2], "a copy that stores no uniforms needs no draw cell"
    present.add(("Stored values", "A1"))
    with pytest.raises(Refusal, match="standalone copy with no Run PSA button"):
        loop(cells, **settings)
