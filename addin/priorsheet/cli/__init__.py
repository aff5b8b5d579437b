"""The command line, one file a command. A command imports what it needs when it runs, to keep start-up short."""

import atexit
import gc
import io
import os
import sys
from pathlib import Path

import click

from priorsheet import __version__
from priorsheet.cli import check, evaluate, import_draws, install, new, psa, share
from priorsheet.cli.output import complain
from priorsheet.errors import Refusal

_COMMANDS = [each.command for each in (evaluate, psa, check, import_draws, share, new)]


@click.group(commands=[*_COMMANDS, install.install, install.uninstall, install.doctor])
@click.version_option(__version__, message="priorsheet %(version)s", help="Show the version.")
def app() -> None:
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
