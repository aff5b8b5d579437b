"""priorsheet eval"""

from pathlib import Path

import click

from priorsheet.cli.output import PATH, json_flag, print_json
from priorsheet.files.typed import as_typed


# A formula may start with a minus sign.
@click.command("eval", context_settings={"ignore_unknown_options": True})
@click.argument("formula", help="Any formula, with or without =.")
@click.option("--book", metavar="FILE", type=PATH, help="A workbook, or a CSV file, for the formula to refer to.")
@json_flag
def command(formula: str, book: Path | None, as_json: bool) -> None:
    """Evaluate a formula, with Excel's functions and priorsheet's."""
    from priorsheet.engine.evaluate import evaluate_formula
    from priorsheet.files.workbook import Workbook

    value = evaluate_formula(formula, Workbook.open(book) if book else None)
    if as_json:
        print_json(value)
    else:
        rows = value if isinstance(value, list) else [[value]]
        print("\n".join("\t".join(map(as_typed, row)) for row in rows))
