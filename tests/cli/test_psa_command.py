import csv
import json
import re
import statistics
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from priorsheet.analyses.setup import Setup, Strategy
from priorsheet.reports.setup_sheet import add_setup_sheet
from support.results import built

STORED = [1 / 3, 2.0, 4.0, 5.0]
SETUP = Setup(
    strategies=(Strategy("Old", "Model!B1", "Model!C1"), Strategy("New", "Model!B2", "Model!C2")),
    held={"price": 100.0},
    feeds={"Model!A1": "Model!E1:E4"},
    parameters={"=gain": "Model!A1"},
)


@pytest.fixture
def model(tmp_path):
    """New gains a stored draw, at the price times the gain, and 1,000 more if the switch is text."""

    def fill(book, styles):
        sheet = book.add_worksheet("Model")
        sheet.write_column("A1", [1, 50])
        sheet.write_column("E1", STORED)
        sheet.write_row("B1", [0, 0])
        sheet.write_formula("B2", "=A1*A2+IF(ISTEXT('a=b'!A1),1000,0)", None, 50)
        sheet.write_formula("C2", "=A1", None, 1)
        book.add_worksheet("a=b").write("A1", 0)
        book.define_name("price", "=Model!$A$2")
        add_setup_sheet(book, styles, SETUP)

    return built(tmp_path / "model.xlsx", fill).path


def test_json_from_the_setup_sheet(run, model):
    done = run("psa", model, "--json")
    answer = json.loads(done.out)
    new = answer["strategies"][1]
    assert (done.code, done.err, answer["draws"], new["name"], new["comparator"]) == (0, "", 4, "New", "Old")
    assert new["cost"]["mean"] == pytest.approx(100 * statistics.mean(STORED))
    assert new["effect"]["sd"] == pytest.approx(statistics.stdev(STORED))
    assert new["icer"]["estimate"] == pytest.approx(100)
    assert [each["threshold"] for each in answer["thresholds"]] == [25_000, 35_000]


def test_the_text_says_what_it_assumed(run, model):
    text = " ".join(run("psa", model).out.split())
    for words in (
        "£25,000 per QALY",
        "A higher effect is better",
        "Monte Carlo standard errors",
        "EVPI",
        "Against Old",
    ):
        assert words in text


@pytest.mark.parametrize(
    ("options", "cost_of_a_unit", "extra"),
    [
        (["--set", "model!$A$2=1,500"], 1500, 0),
        (["--set", "price=5%"], 0.05, 0),
        (["--set", "'a=b'!A1=x=y"], 100, 1000),
        (["--set", "a=b!A1='1"], 100, 1000),
        (["--set", "a=b!A1=true"], 100, 0),
    ],
)
def test_set_overrides_the_sheet(run, model, options, cost_of_a_unit, extra):
    cost = json.loads(run("psa", model, "--json", *options).out)["strategies"][1]["cost"]["mean"]
    assert cost == pytest.approx(cost_of_a_unit * statistics.mean(STORED) + extra)


def test_other_options_override_the_sheet(run, model):
    strategies = ["--strategy", "-x", "Model!B2", "Model!C2", "--strategy", "=1+1", "Model!B1", "Model!C1"]
    options = ["--better", "LOWER", "--threshold", "500", "--draws", "2", "--seed", "9", "--base", "price=7", "--json"]
    answer = json.loads(run("psa", model, *strategies, *options).out)
    assert [(each["name"], each["status"]) for each in answer["strategies"]] == [
        ("-x", "dominated"),
        ("=1+1", "frontier"),
    ]
    assert (answer["draws"], answer["seed"], [each["threshold"] for each in answer["thresholds"]]) == (2, 9, [500])
    base = answer["strategies"][0]["deterministic"]
    assert base["cost"] == pytest.approx(7 * base["effect"])


def test_files_are_written_in_full_and_replaced_only_on_request(run, model):
    before = model.read_bytes()
    command = ("psa", model, "--csv", "draws.csv", "--out", "results.xlsx")
    assert run(*command).code == 0
    headings, *rows = csv.reader(Path("draws.csv").read_text().splitlines())
    assert headings == ["draw", "cost_Old", "cost_New", "effect_Old", "effect_New", "'=gain"]
    assert [float(row[2]) for row in rows] == [gain * 100 for gain in STORED]
    assert openpyxl.load_workbook("results.xlsx")["Draws"]["C8"].value == 500
    assert (run(*command).code, run(*command, "--force").code) == (1, 0)
    assert model.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "price"], "--set is 'price'.*CELL=VALUE"),
        (["--set", "price="], "--set is 'price='"),
        (["--set", "price==A1"], "takes a value"),
        (["--set", "price=1", "--set", "Model!A2=2"], "two different values"),
        (["--set", "Nowhere!A1=1"], "Nowhere"),
        (["--feed", "Model!A1"], "CELLS=SOURCE"),
        (["--strategy", "A", "Model!B1", "Model!C1"] * 2, "name of its own"),
        (["--better", "more"], "--better is 'more'"),
        (["--threshold", "-1"], "--threshold is '-1'"),
        (["--threshold", "nan"], "--threshold is 'nan'"),
        (["--draws", "2.5"], "--draws is '2.5'"),
        (["--draws", "0"], "draws"),
        (["--vary", "price", "1", "much"], "--vary has 'much'"),
        (["--scenario", "Dear", "price"], "--scenario is 'price'"),
        (["--years", "5"], "Add --population"),
        (["--population", "10", "--discount", "3.5"], "such as 3.5%"),
        (["--out", "model.xlsx", "--force"], "being read"),
        (["--out", "results.xlsm"], "ends in .xlsx"),
        (["--csv", "absent/draws.csv", "--draws", "0"], "no folder"),
    ],
)
def test_refusals(run, model, options, message):
    done = run("psa", model, *options)
    assert (done.code, done.out) == (1, "")
    assert re.search(message, done.err)


def test_a_run_imports_nothing_slow(model):
    command = [sys.executable, "-X", "importtime", "-m", "priorsheet", "psa", model]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "numpy" in imports
    assert not re.findall(r"\| +(pandas|scipy\.(?:stats|linalg|optimize)|xlwings|xlsxwriter|rich)$", imports, re.M)


def test_a_scenario_and_a_bar_equal_separate_runs(run, model):
    options = ["--scenario", "Dear", "price=900", "--scenario", "Dear", "a=b!A1=x", "--vary", "price", "10", "1,000"]
    answer = json.loads(run("psa", model, *options, "--compare", "Old", "New", "--threshold", "500", "--json").out)
    (scenario,), tornado = answer["scenarios"], answer["tornado"]
    separate = json.loads(run("psa", model, "--set", "price=900", "--set", "a=b!A1=x", "--json").out)
    assert (scenario["name"], scenario["strategies"]) == ("Dear", separate["strategies"])
    assert "tornado" not in separate

    bar = next(bar for bar in tornado["bars"] if bar["name"] == "price")
    new = json.loads(run("psa", model, "--set", "price=1000", "--json").out)["strategies"][1]["deterministic"]
    assert bar["at_high"] == pytest.approx(new["cost"] - 500 * new["effect"])
    assert bar["switching"]["value"] == pytest.approx(500)


def test_the_population_s_value_of_information(run, model):
    options = ["--population", "1,000", "--years", "2", "--discount", "25%", "--threshold", "400", "--json"]
    (decision,) = json.loads(run("psa", model, "--set", "a=b!A1=x", *options).out)["thresholds"]
    # New gains 300 a unit less 1,000, which pays on the draws of 4 and 5.
    assert decision["population_evpi"] == pytest.approx(1800 * (200 + 500) / 4)


def test_names_stay_text_on_every_sheet(run, model):
    strategies = ["--strategy", "=1+1", "Model!B1", "Model!C1", "--strategy", "@x", "Model!B2", "Model!C2"]
    further = ["--scenario", "=2+2", "price=9", "--group", "=3+3", "=gain", "--currency", "=4", "--unit", "=5"]
    done = run("psa", model, *strategies, *further, "--out", "results.xlsx", "--csv", "draws.csv")
    assert "Tornado and switching values" in done.out
    book = openpyxl.load_workbook("results.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {"Tornado", "Scenarios"} < set(book.sheetnames) and {"=1+1", "@x", "=2+2"} < {cell.value for cell in cells}
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert not [text for text in next(csv.reader(Path("draws.csv").read_text().splitlines())) if text[0] in "=@"]


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_write_that_fails_part_way_leaves_the_old_file(run, model, monkeypatch, fault):
    def failing(_):
        raise fault

    monkeypatch.setattr("priorsheet.files.number_rows._lines", failing)
    Path("results.xlsx").write_text("old")
    assert run("psa", model, "--out", "results.xlsx", "--force").code != 0
    assert Path("results.xlsx").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"model.xlsx", "results.xlsx"}
