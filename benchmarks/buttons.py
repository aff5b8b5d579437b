"""Every ribbon button, with Python playing Excel's part, beside the matching command line.

A button is pressed twice in a new Python that has loaded what the server loads. Its time is all that Python does
between the start and the finish, so it leaves out COM and Excel's own work. The command is timed whole.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from priorsheet.errors import ExcelError
from tests.support.pretend_excel import as_com, press

SHORT, LONG = 52, 1044


@dataclass(frozen=True)
class Case:
    button: str
    label: str
    file: Path
    """The workbook that is open, or the file that the user chooses."""
    sheets: tuple[str, ...] = ("Sheet1",)
    command: tuple[str | Path, ...] = ()
    choice: str = ""
    message: str = ""
    """Part of what the user should be told, so that a refusal is not timed by mistake."""


def presses(case: Case) -> list[float]:
    times = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            told = press(
                case.button,
                case.choice,
                describe=lambda: (case.file.name, *case.sheets),
                save_copy=lambda path: [shutil.copy(case.file, path)],
                choose_files=lambda *_: [str(case.file)],
                choose_new_file=lambda *_: [str(Path(folder, "new.xlsm"))],
                choose_number=lambda *_: [417.0],
                has_name=lambda _: [False],
                recalculate_selection=lambda: ("Slip", 2.0, 1.0, as_com(ExcelError.DIV0), ""),
                **dict.fromkeys(
                    ("write_blocks", "new_workbook", "open_workbook", "add_sheets", "set_cell"), lambda *_: None
                ),
            )
            times.append(time.perf_counter() - start)
        assert case.message in told[-1] if case.message else not told, (case, told)
    return times


def write_model(path: Path, cycles: int) -> None:
    """A model that is no template, with a set-up sheet, and a cell whose error began in another."""
    import xlsxwriter

    from benchmarks import markov_model as markov
    from priorsheet.analyses.setup import Setup, Strategy
    from priorsheet.reports.setup_sheet import add_setup_sheet
    from priorsheet.reports.styles import Styles

    strategies = tuple(Strategy(*each) for each in markov.OUTPUTS)
    setup = Setup(strategies, held={markov.SWITCH: 1.0}, base={markov.SWITCH: 0.0}, draw_cell="Inputs!C1")
    with xlsxwriter.Workbook(path) as book:
        markov.add_markov(book, cycles)
        add_setup_sheet(book, Styles(book), setup)
        slip = book.add_worksheet("Slip")
        for row, formula in enumerate(("=Results!A1/0", "=A1+1")):
            slip.write_formula(row, 0, formula, None, "")


def cases(folder: Path) -> list[Case]:
    # Imported here, so that the Python in which a button is pressed starts without them.
    from priorsheet.files.templates import template
    from priorsheet.files.workbook import Workbook
    from tests.support.libreoffice import Office

    def on(path: Path, button: str, command: tuple[str | Path, ...] = (), message: str = "") -> Case:
        return Case(button, f"`{path.stem}`", path, tuple(Workbook.open(path).sheet_names), command, message=message)

    models = {folder / f"markov_{cycles}_cycles.xlsx": cycles for cycles in (SHORT, LONG)}
    with Office() as office:
        for path, cycles in models.items():
            write_model(path, cycles)
            book = office.open(path, macros=False)
            book.recalculate()
            book.save_copy(path, "Calc MS Excel 2007 XML")
            book.close()
    decision, out = template("decision_model"), ("--out", folder / "out.xlsx", "--force")
    found = [on(path, "run_psa", ("psa", path, *out)) for path in (decision, *models)]
    for path in template("worked_example"), template("network_meta_analysis"), max(models, key=models.__getitem__):
        found.append(on(path, "share", ("share", path, folder / "out.xlsm", "--force"), "Saved"))
    found += [on(path, "check_model", ("check", path), "Same value") for path in (decision, *models)]
    for rows, columns in (1000, 5), (40_000, 25):
        path, header = folder / f"{rows}.csv", ",".join(f"b{i}" for i in range(columns))
        np.savetxt(path, np.random.default_rng(1).normal(size=(rows, columns)), "%.6g", ",", header=header, comments="")
        found.append(
            Case("import_draws", f"{rows:,} x {columns}", path, command=("import", path, *out), message="details")
        )
    found += [on(path, "show_draw", message="Only the draw cell") for path in models]
    found += [on(path, "explain", message="It began in Slip!A1") for path in models]
    new = "new", decision.stem, folder / "out.xlsm", "--force"
    found.append(Case("new_from_template", f"`{decision.stem}`", decision, command=new, choice=decision.stem))
    return [*found, Case("set_up_psa", "", decision), Case("show_help", "", decision)]


def main() -> None:
    from priorsheet.vba.ribbon import BUTTONS

    labels = {button.command: button.label for button in BUTTONS}
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, max_tasks_per_child=1) as new_python:
        timed = cases(Path(folder))
        if missing := labels.keys() - {case.button for case in timed}:
            sys.exit(f"Each button needs a case. Add one for {', '.join(sorted(missing))}.")
        print("| Button | Input | First press (s) | Second (s) | Command (s) | First / command |")
        print("|---|---|--:|--:|--:|--:|")
        for case in timed:
            if sys.argv[1:] and case.button not in sys.argv:
                continue
            first, second = new_python.submit(presses, case).result()
            peer = "|"
            if case.command:
                start = time.perf_counter()
                subprocess.run([sys.executable, "-m", "priorsheet", *case.command], check=True, capture_output=True)
                seconds = time.perf_counter() - start
                peer = f"{seconds:.2f} | {first / seconds:.2f}"
            print(f"| {labels[case.button]} | {case.label} | {first:.3f} | {second:.3f} | {peer} |", flush=True)


if __name__ == "__main__":
    main()
