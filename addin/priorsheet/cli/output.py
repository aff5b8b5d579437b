"""What the commands share in talking to the user."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from priorsheet.errors import Refusal

# What is wrong with a file is a refusal, from the code that opens it, and not a mistake in the command.
PATH = click.Path(path_type=Path, readable=False)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON in place of text.")
force_flag = click.option("--force", is_flag=True, help="Replace an output file that already exists.")


def print_json(content: Any) -> None:
    """On one line. An Excel error is written as its text."""
    print(json.dumps(content, allow_nan=False, default=str))


def complain(refusal: Refusal) -> None:
    print(f"priorsheet: {refusal}", file=sys.stderr)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None] | None]:
    """Give a function that takes the share done, or None if there is no terminal to show it on."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done: bar.update(task, completed=done, total=1)
