"""A PSA's results as sheets, and as blocks for the Run PSA button to write over a template's."""

from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from priorsheet.analyses import setup_format
from priorsheet.analyses.result import PsaResult
from priorsheet.engine.evaluate import evaluate_formula
from priorsheet.errors import Refusal, Scalar
from priorsheet.files.addresses import LAST_COLUMN, LAST_ROW
from priorsheet.files.number_rows import copy_with_rows
from priorsheet.files.workbook import Workbook
from priorsheet.reports import layout
from priorsheet.reports.draws_sheet import columns, fitted
from priorsheet.reports.findings import Findings, analyse
from priorsheet.reports.provenance import fingerprint
from priorsheet.reports.sheets import INPUTS_NOW, INPUTS_THEN, block_name, write_sheets
from priorsheet.reports.styles import Styles
from priorsheet.reports.tables import Table

if TYPE_CHECKING:
    import xlsxwriter

# VBA is reported to fail on an array of more than 65,535 rows, and on a longer text inside an array.
MOST_DRAWS_IN_PLACE = 65_000
_LONGEST_NAME_IN_PLACE, _LONGEST_TEXT = 200, 250
_ELSEWHERE = "or run `priorsheet psa` with --out for a separate results workbook."


@dataclass(frozen=True)
class Block:
    """Clear the contents of the range called `name`, write from its top-left cell, and redefine the name to fit."""

    name: str
    rows: list[list[Scalar]] | None
    """A rectangle. Text must stay text, even if it looks like a formula or a number."""
    source: str | None = None
    """If `rows` is None, the name of a range whose values are copied."""


def add_results_sheets(book: "xlsxwriter.Workbook", styles: Styles, model: Workbook, result: PsaResult) -> None:
    """Add the results of a PSA of `model` to `book`, which is that model being written again.

    It must define `psa_inputs_now`. The sheets say when that range has changed since the run, and have the names that
    `result_blocks` needs.
    """
    now = evaluate_formula(INPUTS_NOW, model)
    write_sheets(book, styles, _in_place(model, result), now if isinstance(now, list) else [[now]], model.path.name)


def write_results_workbook(path: Path, model: Workbook, result: PsaResult | Findings) -> None:
    """A workbook of results that needs no add-in. `path` comes from `files.writing.writing`."""
    import xlsxwriter

    findings = result if isinstance(result, Findings) else analyse(result, model)
    plan = layout.lay_out(findings, _fingerprint(model), in_place=False)
    part = plan.parts["draws"]
    draws, cut = fitted(part.table, 1 + 2 * len(findings.result.names))
    _check_size(findings.result, draws)
    plan.parts["draws"] = replace(part, table=[column.first(0) for column in draws])
    # In memory, so that confidential results are never left in a temporary folder.
    with xlsxwriter.Workbook(without_draws := BytesIO(), {"in_memory": True}) as book:
        sheet = write_sheets(book, styles := Styles(book), plan, None, model.path.name)[layout.DRAWS]
        if cut:
            sheet.write_string(2, 0, cut, styles("warning"))
    with path.open("wb") as file:
        copy_with_rows(without_draws, file, sheet.index, columns(draws), part.row + 2)


def holds_results(book: Workbook) -> bool:
    """Whether the workbook has results sheets for the button to fill, as a template does."""
    return (block_name("summary"), None) in book.names


def result_blocks(book: Workbook, result: PsaResult) -> list[Block]:
    """What to write so that the workbook's results sheets show this run."""
    blocks = [Block(block_name(key), _short(part.rows())) for key, part in _in_place(book, result).parts.items()]
    # Last, so that results left half written are not marked as current.
    blocks.append(Block(INPUTS_THEN, None, INPUTS_NOW))
    for name in (*(block.name for block in blocks), INPUTS_NOW):
        defined = book.names.get((name, None))
        if defined is None or "#REF!" in defined.formula:
            raise Refusal(
                f"The range named {name} has been deleted, and the results need it. "
                f"Restore it from a new copy of the template, {_ELSEWHERE}"
            )
    return blocks


def _short(rows: list[list[Scalar]]) -> list[list[Scalar]]:
    return [[value[:_LONGEST_TEXT] if isinstance(value, str) else value for value in row] for row in rows]


def _in_place(model: Workbook, result: PsaResult) -> layout.Layout:
    _check_room(result)
    plan = layout.lay_out(analyse(result, model), _fingerprint(model), in_place=True)
    _check_size(result, plan.parts["draws"].table)
    return plan


def _fingerprint(model: Workbook) -> str:
    """Of the model alone. The record lists the set-up itself, and earlier results are no part of either."""
    return fingerprint(model, [setup_format.SHEET, *(layout.SHEETS if holds_results(model) else ())])


def _check_size(result: PsaResult, draws: Table) -> None:
    if result.draws > LAST_ROW - layout.FIRST_ROW - 1 or len(draws) > LAST_COLUMN:
        raise Refusal("The draws don't fit on one Excel sheet. Use fewer draws or parameters, or use --csv.")


def _check_room(result: PsaResult) -> None:
    for what, count, room in (
        ("strategies", len(result.names), layout.STRATEGY_ROOM),
        ("draws", result.draws, MOST_DRAWS_IN_PLACE),
    ):
        if count > room:
            raise Refusal(
                f"The run has {count:,} {what}, but this workbook's results sheets have room for {room:,}. "
                f"Use fewer, {_ELSEWHERE}"
            )
    for name in (*result.names, *(parameter.name for parameter in result.parameters)):
        if len(name) > _LONGEST_NAME_IN_PLACE:
            raise Refusal(f"The name {name[:30]}... is over {_LONGEST_NAME_IN_PLACE} characters long. Shorten it.")
