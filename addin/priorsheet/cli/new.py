"""priorsheet new"""

from pathlib import Path

import click

from priorsheet.cli.output import PATH, force_flag
from priorsheet.errors import Refusal
from priorsheet.files.templates import template, templates
from priorsheet.files.writing import writing


@click.command("new")
@click.argument("name", metavar="TEMPLATE", help=f"One of: {', '.join(templates())}.")
@click.argument("out", type=PATH, default=".", help="An .xlsm file to write, or a folder to put it in.")
@force_flag
def command(name: str, out: Path, force: bool) -> None:
    """Start a workbook from a template."""
    source = template(name)
    if out.is_dir():
        out /= source.name
    elif not out.suffix:
        out = out.with_suffix(".xlsm")
    elif out.suffix.lower() != ".xlsm":
        raise Refusal(f"OUT is {out}, but Excel opens a workbook with macros only if its name ends in .xlsm.")
    with writing(out, force=force, inputs=[source]) as file:
        file.write_bytes(source.read_bytes())
    print(f"Wrote {out}")
