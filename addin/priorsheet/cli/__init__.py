"""The command line, one file a command. A command imports what it needs when it runs, to keep start-up short."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from priorsheet import __version__
from priorsheet.cli import check, evaluate, import_draws, install, new, psa, share
from priorsheet.cli.output import complain
from priorsheet.errors import Refusal

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
# A formula may start with a minus sign.
app.command("eval", context_settings={"ignore_unknown_options": True})(evaluate.command)
app.command("psa")(psa.command)
app.command("check")(check.command)
app.command("import")(import_draws.command)
app.command("share")(share.command)
app.command("new")(new.command)
app.command("install")(install.install)
app.command("uninstall")(install.uninstall)
app.command("doctor")(install.doctor)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"priorsheet {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Bayesian posteriors and fast probabilistic sensitivity analysis for models in Excel."""


def main(arguments: list[str] | None = None) -> None:
    # Reading a workbook makes millions of small objects and few cycles, so frequent collection only costs time.
    gc.set_threshold(100_000)
    # And the last collections, as Python exits, would take a tenth of a second.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows has a code page that may lack the letters of a name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            # Windows would otherwise expand the * and ? of a formula as file names.
            app(arguments, prog_name="priorsheet", windows_expand_args=False)
        finally:
            print(end="", flush=True)
    except Refusal as refusal:
        complain(refusal)
    except MemoryError:
        complain(Refusal("There is not enough memory for this. Use fewer draws or smaller ranges."))
    except OSError as fault:
        if not isinstance(fault, BrokenPipeError):
            complain(Refusal(f"{fault.filename or 'The output'} can't be used: {fault.strerror or fault}."))
        # Python would try to write the rest again as it exits.
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    sys.exit(1)
