"""priorsheet share"""

from pathlib import Path

import click

from priorsheet.cli.output import PATH, force_flag


@click.command("share", short_help="Write a copy of a workbook that needs nothing installed.")
@click.argument("book", type=PATH, help="An .xlsm or .xlsx workbook. It is not changed.")
@click.argument("out", type=PATH, help="The .xlsm file to write, or .xlsx for no macros.")
@force_flag
def command(book: Path, out: Path, force: bool) -> None:
    """Write a copy of a workbook that recalculates and reruns its PSA with nothing installed."""
    from priorsheet.reports.standalone import share

    print("\n".join([f"Wrote {out}", *share(book, out, force=force).sentences()]))
