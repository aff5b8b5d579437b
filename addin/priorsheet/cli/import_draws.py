"""priorsheet import"""

from pathlib import Path

import click

from priorsheet.cli.output import PATH, force_flag


@click.command("import", short_help="Make one table of draws, and check convergence.")
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True, help="The files of one fit.")
@click.option("--out", metavar="TABLE", type=PATH, required=True, help="The .csv or .xlsx file to write.")
@click.option("--sheet", metavar="NAME", help="A workbook's sheet of draws.")
@click.option("--warmup", metavar="N", default=0, help="Leave out N more draws at the start of each chain.")
@force_flag
def command(files: tuple[Path, ...], out: Path, sheet: str | None, warmup: int, force: bool) -> None:
    """Make one table of draws from CODA, Stan, CSV or xlsx files, and check convergence."""
    from priorsheet.reports.imported import import_draws

    paths = [path for file in files for path in _matches(file)]
    print(import_draws(paths, out, force=force, sheet=sheet, warmup=warmup).text())
    print(f"Wrote {out}.")


def _matches(file: Path) -> list[Path]:
    """Windows' shells leave chain*.csv for the program to expand."""
    return ("*" in file.name and "**" not in file.name and sorted(file.parent.glob(file.name))) or [file]
