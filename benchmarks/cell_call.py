"""What a cell or a button waits for, through xlwings' DLL and COM server, beside plain xlwings functions.

It measures the installed package on Windows. Elsewhere it first installs this checkout under Wine.
"""

import itertools
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

WARM_CALLS, COLD_STARTS, LARGE_CALLS = 1000, 5, 5
DRAWS, COLUMNS = 10_000, 20
PEER_UDFS = """
import numpy, xlwings

@xlwings.func
def empty():
    return 0

@xlwings.func
@xlwings.arg("draws", numpy.array)
def means(draws):
    return draws.mean(axis=0)

@xlwings.func
def normals(rows, columns):
    return numpy.random.default_rng(1).multivariate_normal(numpy.zeros(columns), numpy.eye(columns), rows)
"""


def medians(repeats: int, *tasks: Callable[[], object]) -> list[float]:
    """Milliseconds. The tasks take turns, so that a busy moment slows them alike, and the first turn is not counted."""
    times: list[list[float]] = [[] for _ in tasks]
    for _ in range(repeats + 1):
        for task, taken in zip(tasks, times, strict=True):
            start = time.perf_counter()
            task()
            taken.append(1000 * (time.perf_counter() - start))
    return [median(taken[1:]) for taken in times]


def measure() -> None:
    from priorsheet.excel.installer.connection import Connection
    from priorsheet.excel.installer.this_pc import installation
    from priorsheet.files.templates import template
    from priorsheet.files.workbook import Workbook
    from tests.support.pretend_excel import press

    python, model = Connection(installation()), template("decision_model")
    sheets = Workbook.open(model).sheet_names
    draws = [[random.random() for _ in range(COLUMNS)] for _ in range(DRAWS)]
    identity = [[float(i == j) for j in range(COLUMNS)] for i in range(COLUMNS)]
    # New arguments each time, so that no cache can answer.
    fresh = itertools.count(100.0)

    def evaluate(*arguments: object) -> None:
        status, answer = python.call("evaluate", *arguments)
        assert status == 0, answer

    def posterior_hr() -> None:
        evaluate("POSTERIOR_HR", 0.75, 200.0, 1.0, next(fresh), None, None)

    def first_call() -> None:
        python.start()
        posterior_hr()

    def range_in() -> None:
        draws[0][0] = next(fresh)
        evaluate("POSTERIOR_MEAN", draws)

    def table_out() -> None:
        evaluate("CORRELATED_DRAWS", [[0.0] * COLUMNS], identity, float(DRAWS), next(fresh))

    def run_psa() -> None:
        told = press(
            "run_psa",
            call=lambda action, arguments: python.call(action, *arguments),
            describe=lambda: (model.name, *sheets),
            save_copy=lambda path: [shutil.copy(model, path)],
            write_blocks=lambda *_: None,
        )
        assert not told, told

    def new_python(*arguments: str | Path) -> None:
        subprocess.run([installation().interpreter, "-E", "-P", *arguments], check=True, capture_output=True)

    cold = medians(COLD_STARTS, first_call, lambda: new_python("-c", "import xlwings, scipy.special"))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "peer.py").write_text(PEER_UDFS)
        python.invoke("Exec", f"import sys; sys.path.append({folder!r})")
        warm = medians(WARM_CALLS, posterior_hr, lambda: python.call_udf("peer", "empty"))
        reading = medians(LARGE_CALLS, range_in, lambda: python.call_udf("peer", "means", draws))
        writing = medians(LARGE_CALLS, table_out, lambda: python.call_udf("peer", "normals", DRAWS, COLUMNS))
        command = "-m", "priorsheet", "psa", model, "--out", Path(folder, "results.xlsx"), "--force"
        button = medians(3, run_psa, lambda: new_python(*command))
        python.stop()

    size = f"{DRAWS:,} x {COLUMNS}"
    print("| Call | Ours, ms | Peer | Peer, ms | Ratio |\n|---|--:|---|--:|--:|")
    for name, peer, (ours, theirs) in (
        ("Warm `POSTERIOR_HR`", "An empty xlwings UDF", warm),
        ("First call, with starting Python", "Python importing xlwings and `scipy.special`", cold),
        (f"`POSTERIOR_MEAN` of {size}", "An xlwings UDF with NumPy's `mean`", reading),
        (f"`CORRELATED_DRAWS` of {size}", "An xlwings UDF with NumPy's `multivariate_normal`", writing),
        ("Run PSA on `decision_model`", "`priorsheet psa --out`", button),
    ):
        print(f"| {name} | {ours:,.2f} | {peer} | {theirs:,.2f} | {ours / theirs:.2f} |")


def measure_under_wine() -> None:
    from tests.windows import machine as wine

    if not wine.AVAILABLE:
        sys.exit(f"Not measured: {wine.ABSENT}.")
    with wine.installed_machine() as machine:
        done = machine.run(machine.python, "-m", "benchmarks.cell_call", cwd=wine.ROOT)
    print(done.stdout, end="")
    sys.exit(done.stderr if done.returncode else 0)


if __name__ == "__main__":
    measure() if sys.platform == "win32" else measure_under_wine()
