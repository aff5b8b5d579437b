"""priorsheet psa"""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click

from priorsheet.cli.output import PATH, force_flag, json_flag, print_json, progress_bar
from priorsheet.errors import Refusal
from priorsheet.files.writing import check_writable, writing

F = TypeVar("F", bound=Callable[..., None])


def _once(flag: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(flag, metavar=metavar, nargs=len(metavar.split()), help=help)


def _many(flag: str, name: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(flag, name, metavar=metavar, nargs=len(metavar.split()), multiple=True, help=help)


@click.command("psa")
@click.argument("path", metavar="BOOK", type=PATH, help="The model's workbook.")
@_many("--strategy", "strategies", "NAME COST EFFECT", "A strategy, and the cells of its total cost and effect.")
@_many("--set", "held", "CELL=VALUE", "Hold a cell at a value, such as the model's PSA switch.")
@_many("--feed", "feeds", "CELLS=SOURCE", "Fill cells on each draw, from sampled cells or a table of stored draws.")
@_many("--base", "base", "CELL=VALUE", "A cell's value for the deterministic result.")
@_many("--fixed", "fixed", "NAME", "A VBA function that is not random.")
@_once("--better", "higher|lower", "Which effect is better: higher (default), or lower for DALYs.")
@_many(
    "--threshold", "thresholds", "T", "The most to pay for a unit of effect. Default: 25,000 and 35,000 pounds a QALY."
)
@_once("--draws", "N", "Default: 10,000, or all of a table of stored draws.")
@_once("--seed", "S", "Default: the workbook's seed, or 1.")
@_once("--currency", "SYMBOL", "Labels the costs. Default: the format of the cost cells.")
@_once("--unit", "UNIT", "Labels the effects. In the singular, such as QALY.")
@click.option("--full", is_flag=True, help="Add EVPPI, the tornado, switching values and scenarios. --out does too.")
@_once("--compare", "STRATEGY COMPARATOR", "The tornado's pair. Default: the two best strategies.")
@_many("--vary", "ranges", "CELL LOW HIGH", "Give an input, such as a price, a tornado bar and a switching value.")
@_many(
    "--scenario", "scenarios", "NAME CELL=VALUE", "Rerun the PSA with a cell changed. Repeat the name for more cells."
)
@_many("--group", "groups", "NAME MEMBER", "Put a parameter, by name or cells, in a group for EVPPI. Repeat the name.")
@_once("--population", "N", "People affected a year, for the population value of information.")
@_once("--years", "N", "For how many years they are affected. Default: 1.")
@_once("--discount", "RATE", "For those years, such as 3.5%. Default: 0.")
@click.option("--out", metavar="RESULTS.xlsx", type=PATH, help="Write a workbook of results and charts.")
@click.option("--csv", metavar="DRAWS.csv", type=PATH, help="Write every draw.")
@json_flag
@force_flag
def command(
    path: Path, full: bool, out: Path | None, csv: Path | None, as_json: bool, force: bool, **typed: Any
) -> None:
    """Run a probabilistic sensitivity analysis.

    The set-up comes from the workbook's "PSA setup" sheet. Options override it or stand in for it. A cell is written
    as in Excel ('My sheet'!B2) or by its defined name. The workbook is never changed.
    """
    from priorsheet.analyses.psa import run_psa
    from priorsheet.analyses.setup_sheet import read_setup
    from priorsheet.cli.setup_options import SetupOptions, StudyOptions
    from priorsheet.files.workbook import Workbook
    from priorsheet.reports.exports import results_json, write_draws_csv
    from priorsheet.reports.findings import analyse
    from priorsheet.reports.text import results_text

    _check_outputs(path, out, csv, force)
    options = SetupOptions(**{field.name: typed.pop(field.name) for field in fields(SetupOptions)})
    further = StudyOptions(**typed)
    full = any((full, out, further.compare, further.ranges, further.scenarios, further.groups))
    run = run_psa
    if full:
        from priorsheet.analyses.study import run_study as run
    with progress_bar("Running the PSA") as progress:
        book = Workbook.open(path)
        result = run(book, further.over(options.over(read_setup(book), book), book), progress)
        findings = analyse(result, book)
        if csv:
            with writing(csv, force=force, inputs=[path]) as file:
                write_draws_csv(file, result)
        if out:
            from priorsheet.reports.results import write_results_workbook

            with writing(out, force=force, inputs=[path]) as file:
                write_results_workbook(file, book, findings)
    if as_json:
        print_json(results_json(findings, full=full))
    else:
        print(results_text(findings, full=full), *(f"Wrote {written}" for written in (csv, out) if written), sep="\n")


def _check_outputs(book: Path, out: Path | None, csv: Path | None, force: bool) -> None:
    for output in filter(None, (out, csv)):
        check_writable(output, force=force, inputs=[book])
    if out and out.suffix.lower() != ".xlsx":
        raise Refusal(f"--out is {out}, but Excel opens the results only if the name ends in .xlsx.")
    if csv and csv.suffix.lower().startswith(".xl"):
        raise Refusal(f"--csv is {csv}, which is a workbook's name. End it in .csv, or use --out for a workbook.")
