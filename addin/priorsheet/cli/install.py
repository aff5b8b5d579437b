"""priorsheet install, uninstall and doctor"""

import sys
from collections.abc import Callable

import click

from priorsheet.errors import Refusal

_NOT_WINDOWS = """The add-in needs Excel for Windows, the only Excel in which xlwings can run worksheet functions.
These work here, on a workbook saved by any Excel:
  priorsheet psa BOOK        run a model's PSA and write its results
  priorsheet eval FORMULA    evaluate any of the worksheet functions
  import priorsheet.bayes    the same maths from Python
"priorsheet --help" lists the rest."""


@click.command()
def install() -> None:
    """Add priorsheet to Excel, for this user. Run it again after an upgrade."""
    if sys.platform != "win32":
        print(f"Nothing was installed. {_NOT_WINDOWS}")
        return
    from priorsheet.excel.installer import addin, links, this_pc

    this_pc.require_excel_closed()
    _check(links.TO_PYTHON)
    addin.install()
    _check(links.TO_EXCEL)
    print("Installed. Start Excel and type =POSTERIOR_HR(0.75, 200, 1, 100) into a cell.")


@click.command()
def uninstall() -> None:
    """Remove priorsheet from Excel. Workbooks and the Python package stay."""
    if sys.platform != "win32":
        print("There is nothing to remove: the add-in is installed only on Windows.")
        return
    from priorsheet.excel.installer import addin, this_pc

    this_pc.require_excel_closed()
    print("Removed the add-in from Excel." if addin.uninstall() else "The add-in was not installed.")


@click.command(short_help="Test each link from Excel to Python.")
def doctor() -> None:
    """Test each link from Excel to Python, and say how to mend a broken one."""
    if sys.platform != "win32":
        print(f"There is nothing to test. {_NOT_WINDOWS}")
        return
    from priorsheet.excel.installer import links

    _check(links.TO_PYTHON | links.TO_EXCEL)
    print("Every link works. If Excel still shows an error, see docs/troubleshooting.md.")


def _check(links: dict[str, Callable[[], str]]) -> None:
    """Stops at the first broken link, since each rests on those before it."""
    for name, check in links.items():
        print(f"{name:<14}", end="", flush=True)
        try:
            print(f"ok, {check()}")
        except Refusal:
            print("BROKEN", flush=True)
            raise
