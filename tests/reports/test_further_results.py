"""Value of information, convergence, intervals and the rest of the results workbook."""

import io
import re
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from openxml_audit import OpenXmlValidator
from scipy import stats

from priorsheet.analyses.result import Parameter
from priorsheet.analyses.setup import Setup, Strategy
from priorsheet.files import number_rows
from priorsheet.files.workbook import Workbook
from priorsheet.reports import chart_data, draws_sheet, tables
from priorsheet.reports.convergence import running_mean
from priorsheet.reports.findings import analyse
from priorsheet.reports.information import people
from priorsheet.reports.numbers import fixed
from priorsheet.reports.provenance import currency_of, fingerprint
from priorsheet.reports.results import write_results_workbook
from priorsheet.reports.text import results_text
from support.books import make_book
from support.results import built, psa_result, random_result


def written(tmp_path, result):
    write_results_workbook(tmp_path / "out.xlsx", make_book({"A1": 1}), result)
    return openpyxl.load_workbook(tmp_path / "out.xlsx")


def test_the_ranking_of_a_normal_model_whose_evppi_is_known():
    a, b, noise = np.random.default_rng(1).normal(size=(3, 5000))
    gain = 3 * a + b
    result = psa_result(np.zeros((5000, 2)), np.column_stack([0 * gain, gain]), thresholds=(1.0,), groups={"G": ("B",)})
    drawn = {"a": ("a", a), "b": ("B", b), "noise": ("B", noise), "fixed": ("fixed", 0 * a)}
    parameters = [Parameter(name, "S!A1", *each) for name, each in drawn.items()]
    parameters[1] = replace(parameters[1], name="b1")
    ranking = analyse(replace(result, parameters=(*parameters, Parameter("idle", "S!A1", "idle", gain, False)))).ranking
    rows = {row.name: row.evppi for row in ranking.rows}
    assert (ranking.rows[0].name, ranking.rows[-1].name, set(rows)) == ("a", "noise", {"a", "b1", "noise", "B", "G"})
    # E[max(0, X)] is sd / sqrt(2 pi) for a normal with mean 0. The tolerance is three Monte Carlo errors.
    for name, sd in ("a", 3), ("b1", 1), ("G", 1):
        assert rows[name].detected and rows[name].estimate == pytest.approx(sd * 0.39894, abs=3 * rows[name].se)
    assert not rows["noise"].detected and "No output depends on idle" in ranking.notes[0]


@given(st.integers(1, 60), st.floats(0, 0.2).map(lambda rate: round(rate, 4)))
def test_the_population_is_a_discounted_sum(years, rate):
    expected = sum(500 / (1 + rate) ** year for year in range(years))
    assert people(Setup(population=500, years=years, discount_rate=rate)) == pytest.approx(expected)


@given(arrays(float, 12, elements=st.integers(-1000, 1000)), st.integers(2, 12))
def test_a_running_mean_is_the_mean_so_far(draws, count):
    mean = running_mean(draws, np.array([float(count)])).at(0)
    expected = draws[:count].mean(), draws[:count].std(ddof=1) / count**0.5
    assert (mean.value, mean.error) == pytest.approx(expected, abs=1e-4)


def test_the_draws_that_would_settle_a_decision():
    # The lead has mean 1 and variance 200, so twice its error is 1 at 800 draws.
    (lead,) = analyse(psa_result([[0, 9], [0, -11]], np.zeros((2, 2)), thresholds=(1.0,))).leads
    assert lead.draws_needed in (800, 801) and not lead.is_settled


def test_intervals_and_health_benefit_worked_by_hand():
    draws = np.arange(1.0, 201)
    result = psa_result(np.c_[0 * draws, 10 * draws], np.c_[0 * draws + 300, draws], better="lower", thresholds=(5.0,))
    findings = analyse(result)
    row = [column.values[1] for column in tables.interval_table(findings)]
    assert row == ["Drug B", 50, 1950, 5, 195, 50, 1950, 104, 294, -1507.5, -301.5]
    health = [column.values[1] for column in tables.health_benefit_table(findings)]
    assert health[:3] + health[4:] == [-2940, -90, -301.5, -588, -18, -3]


def test_an_ellipse_is_the_normal_s_95_percent_contour():
    points = np.random.default_rng(1).multivariate_normal([1, 500], [[0.04, -15], [-15, 10_000]], 500)
    edge = np.array([each.values for each in chart_data.ellipses(analyse(psa_result(points[:, 1:], points[:, :1])))]).T
    offsets = edge - points.mean(axis=0)
    distances = np.einsum("ij,jk,ik->i", offsets, np.linalg.inv(np.cov(points.T)), offsets)
    assert distances == pytest.approx(stats.chi2.ppf(0.95, 2))


@pytest.mark.parametrize(("value", "decimals", "text"), [(0.6535, 3, "0.654"), (2.5, 0, "3"), (-0.004, 2, "0.00")])
def test_halves_round_as_in_excel(value, decimals, text):
    assert fixed(value, decimals) == text


def test_one_strategy_is_compared_with_nothing(tmp_path):
    result = random_result(1, 150)
    book = written(tmp_path, result)
    words = " ".join(str(value) for sheet in book.worksheets[:3] for row in sheet.values for value in row)
    for text in words, results_text(analyse(result), full=True):
        assert not re.search("ICER|Extra cost|Probability|Gap|EVPI", text)
    assert "Value of information" not in book.sheetnames and len(book["Results"]._charts) == 1


def test_every_draw_is_exact_and_the_package_is_valid(tmp_path, monkeypatch):
    monkeypatch.setattr(number_rows, "_CELLS_AT_ONCE", 50)
    result = random_result(2, 120, population=100.0)
    rows = list(written(tmp_path, result)["Draws"].values)[4:]
    assert np.array_equal(rows, np.c_[1:121, result.costs, result.effects, result.parameters[0].draws])
    assert Workbook.open(tmp_path / "out.xlsx").sheet("Draws").values()[124, 3] == result.costs[-1, 1]
    assert openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True)["Draws"].max_row == 124
    assert [error.description for error in OpenXmlValidator().validate(tmp_path / "out.xlsx").errors] == []


@pytest.mark.parametrize(("most", "rows", "words"), [(110, 20, "the parameters."), (50, 10, "draws after 10")])
def test_a_sheet_of_draws_that_is_too_large_says_what_it_lacks(tmp_path, monkeypatch, most, rows, words):
    monkeypatch.setattr(draws_sheet, "MOST_CELLS", most)
    sheet = written(tmp_path, random_result(2, 20))["Draws"]
    assert (sheet.max_row - 4, sheet.max_column) == (rows, 5) and words in sheet["A3"].value


@pytest.mark.parametrize(
    ("formats", "currency"),
    [
        (['"£"#,##0', "0.00"], "£"),
        (["#,##0\\ [$€-407]"] * 2, "€"),
        (["[$USD] #,##0"] * 2, "USD"),
        (['_("$"* #,##0_)', "[$$-409]0"], "$"),
        (["[$-409]0.0", '0" QALYs"'], ""),
        (['"£"0', '"$"0'], ""),
    ],
)
def test_the_currency_is_that_of_the_cost_cells(tmp_path, formats, currency):
    def fill(book, styles):
        sheet = book.add_worksheet("S")
        for row, number_format in enumerate(formats):
            sheet.write(row, 0, 1, styles("text", number_format))

    setup = Setup((Strategy("A", "S!A1", "S!B1"), Strategy("B", "S!A2", "S!B2")))
    assert currency_of(built(tmp_path / "model.xlsx", fill), setup) == currency


def test_the_fingerprint_follows_the_model_and_not_the_file():
    cells = {"A1": 2, "A2": "x", "B1": "=A1*2", "C1:C2": "{=A1:A2}", "Old!A1": 1}

    def mark(changes=(), names=None):
        return fingerprint(make_book(cells | dict(changes), names), ["Old"])

    resaved = io.BytesIO()
    original = make_book(cells)
    openpyxl.load_workbook(io.BytesIO(original.content)).save(resaved)
    assert resaved.getvalue() != original.content
    assert mark() == fingerprint(Workbook(original.path, resaved.getvalue()), ["Old"])
    assert mark() == mark({"B1": ("=A1*2", 4), "Old!A1": 5})
    edits = [mark(), mark({"A1": 3}), mark({"A2": "y"}), mark({"B1": "=A1*3"}), mark(names={"a": "=S!$A$1"})]
    assert len(set(edits)) == len(edits)
