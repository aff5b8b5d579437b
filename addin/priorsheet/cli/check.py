"""priorsheet check"""

import sys
from pathlib import Path

import click

from priorsheet.cli.output import PATH, complain, json_flag, print_json, progress_bar
from priorsheet.errors import Refusal

_COUNTS = ("matched", "mismatched", "unsupported", "random", "unsaved")


@click.command("check", short_help="Recompute every formula, and compare it with its saved value.")
@click.argument("books", metavar="BOOK...", type=PATH, nargs=-1, required=True)
@json_flag
def command(books: tuple[Path, ...], as_json: bool) -> None:
    """Recompute every formula and compare it with the value that was saved."""
    from priorsheet.engine.check import check_workbook

    unreadable = False
    for book in books:
        try:
            with progress_bar("Checking"):
                check = check_workbook(book)
        except Refusal as refusal:
            complain(refusal)
            unreadable = True
            continue
        counts = {name: getattr(check, name) for name in _COUNTS}
        if as_json:
            print_json({"file": str(book), "formulas": check.formulas, **counts, "findings": check.findings})
        else:
            tally = ", ".join(f"{count:,} {name}" for name, count in counts.items())
            print(f"{book}: {check.formulas:,} formulas: {tally}", *check.findings, sep="\n  ")
    if unreadable:
        sys.exit(1)
