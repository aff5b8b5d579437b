"""The whole results workbook of oncology_weekly.xlsx, beside its bare PSA. Both start from the unopened file."""

import io
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import SHARED
from priorsheet.analyses.psa import run_psa
from priorsheet.analyses.study import run_study
from priorsheet.files.number_rows import copy_with_rows
from priorsheet.files.workbook import Workbook
from priorsheet.reports.draws_sheet import columns
from priorsheet.reports.results import write_results_workbook
from priorsheet.reports.tables import draws_table
from tests.support.public_models import wired

MODELS = SHARED / "models"
MODEL, REPEATS = "oncology_weekly.xlsx", 3


def timed(job: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    clock, processor = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - clock, time.process_time() - processor


def main() -> None:
    if not (MODELS / MODEL).exists():
        sys.exit(f"This benchmark needs {MODEL} in ../shared/models.")
    _, setup = wired(SHARED, MODEL, 10_000)
    draws = draws_table(run_psa(Workbook.open(MODELS / MODEL), setup))

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "results.xlsx")

        def whole() -> None:
            book = Workbook.open(MODELS / MODEL)
            write_results_workbook(out, book, run_study(book, setup))

        def sheet_of_draws() -> None:
            empty = io.BytesIO()
            with zipfile.ZipFile(empty, "w") as package:
                package.writestr("xl/worksheets/sheet1.xml", "<sheetData></sheetData>")
            with out.open("wb") as file:
                copy_with_rows(empty, file, 0, columns(draws), 1)

        jobs = whole, lambda: run_psa(Workbook.open(MODELS / MODEL), setup), sheet_of_draws
        rounds = [[timed(job) for job in jobs] for _ in range(REPEATS)]

    print("| Best of three | Whole workbook (s) | Bare PSA (s) | Sheet of draws (s) | (Whole - draws) / bare |")
    print("|---|---|---|---|---|")
    for kind, label in enumerate(("Clock", "Processor")):
        everything, bare, sheet = (min(times[job][kind] for times in rounds) for job in range(len(jobs)))
        print(f"| {label} | {everything:.2f} | {bare:.2f} | {sheet:.2f} | {(everything - sheet) / bare:.2f} |")


if __name__ == "__main__":
    main()
