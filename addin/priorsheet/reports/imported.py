"""Imported draws as a CSV file or a workbook, with their diagnostics in words and figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np

from priorsheet.bayes.diagnostics import FEWEST_DRAWS, Diagnostics
from priorsheet.errors import Refusal
from priorsheet.files.addresses import LAST_COLUMN, LAST_ROW, column_letters
from priorsheet.files.draws import ImportedDraws, read_draws
from priorsheet.files.draws.chain import listed
from priorsheet.files.number_rows import copy_with_rows, write_csv
from priorsheet.files.writing import check_writable, writing
from priorsheet.functions.diagnostics import diagnostics_rows

_LABELS = ("chain", "iteration")
_MOST_SHOWN = 20
_FORMATS = ("General", "General", "General", "#,##0", "#,##0", "0.000")


@dataclass(frozen=True)
class ImportReport:
    """`diagnostics` is None if the chains are too short to have any."""

    draws: ImportedDraws
    diagnostics: Diagnostics | None

    @property
    def verdict(self) -> str:
        if self.diagnostics:
            return self.diagnostics.verdict
        return f"Convergence can't be checked with fewer than {FEWEST_DRAWS} draws a chain."

    @property
    def sentences(self) -> list[str]:
        """What was imported, what was left out, and whether the chains have converged."""
        count, length, width = self.draws.chains.shape
        chains = f"{count:,} chains of {length:,}" if count > 1 else "one chain"
        quantities = f"{width:,} quantities" if width > 1 else "1 quantity"
        return [f"Imported {count * length:,} draws of {quantities}, in {chains}.", *self.draws.notes, self.verdict]

    def text(self) -> str:
        *before, verdict = self.sentences
        return "\n".join([*before, *(["", *_figures(self.diagnostics)] if self.diagnostics else []), "", verdict])


def import_draws(
    files: Sequence[Path],
    out: Path,
    *,
    force: bool = False,
    sheet: str | None = None,
    warmup: int = 0,
    range_name: str = "draws",
) -> ImportReport:
    """Read the files and write one table to `out`, with chain and iteration as its last columns."""
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise Refusal(f"{out.name} must end in .csv or .xlsx.")
    check_writable(out, force=force, inputs=files)
    draws = read_draws(files, sheet=sheet, warmup=warmup)
    rows, width = draws.values.shape
    as_workbook = out.suffix.lower() == ".xlsx"
    if as_workbook and (rows >= LAST_ROW or width + len(_LABELS) > LAST_COLUMN):
        raise Refusal(f"{rows:,} draws of {width:,} quantities don't fit in a worksheet. Write a .csv file.")
    report = ImportReport(draws, draws.diagnose() if draws.chains.shape[1] >= FEWEST_DRAWS else None)
    with writing(out, force=force, inputs=draws.files) as draft:
        if as_workbook:
            with draft.open("wb") as file:
                copy_with_rows(_without_rows(report, range_name), file, 0, [draws.values, draws.labels], 2)
        else:
            write_csv(draft, [*draws.names, *_LABELS], [draws.values, draws.labels])
    return report


def _figures(found: Diagnostics) -> list[str]:
    """Of many quantities, those with the highest R-hat."""
    headings, *rows = diagnostics_rows(found)
    shown = [rows[at] for at in np.sort(np.argsort(-found.rhat, kind="stable")[:_MOST_SHOWN])]
    formats = ("", ".5g", ".4g", ".2g", ",.0f", ",.0f", ".3f")
    cells = [list(map(str, headings)), *(list(map(format, row, formats)) for row in shown)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]) for name, *figures in cells]
    if len(rows) > len(shown):
        lines.append(f"These are the {len(shown)} of {len(rows):,} quantities with the highest R-hat.")
    return lines


def _without_rows(report: ImportReport, range_name: str) -> BytesIO:
    import xlsxwriter

    from priorsheet.files.draws.workbook import DRAWS_SHEET
    from priorsheet.reports.styles import Role, Styles, add_sheet

    draws = report.draws
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(stream := BytesIO(), options) as book:
        styles = Styles(book)
        sheet = book.add_worksheet(DRAWS_SHEET)
        sheet.freeze_panes(1, 0)
        for column, name in enumerate([*draws.names, *_LABELS]):
            sheet.set_column(column, column, min(max(len(name) + 2, 13), 40))
            sheet.write_string(0, column, name, styles("heading", align="right"))
        corner = f"${column_letters(len(draws.names))}${len(draws.values) + 1}"
        book.define_name(range_name, f"={DRAWS_SHEET}!$A$1:{corner}")

        sheet = add_sheet(book, styles, "Diagnostics", "Diagnostics", landscape=False)
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, len(_FORMATS), 13)
        files = f"From {listed([file.name for file in draws.files])}."
        usage = (
            f"The name {range_name} covers the quantities, without chain and iteration: "
            f"=PSA_ROW({range_name}, u) picks a row."
        )
        sentences = [files, *report.sentences, usage]
        for row, sentence in enumerate(sentences, 1):
            doubtful = sentence == report.verdict and not (report.diagnostics and report.diagnostics.converged)
            style = styles(
                "warning" if doubtful or sentence.startswith("Warning") else "text", text_wrap=True, valign="top"
            )
            sheet.set_row(row, 15 * (1 + len(sentence) // 100) + 3)
            sheet.merge_range(row, 0, row, len(_FORMATS), "", style)
            sheet.write_string(row, 0, sentence, style)
        if report.diagnostics:
            for row, (label, *figures) in enumerate(diagnostics_rows(report.diagnostics), top := len(sentences) + 2):
                role: Role = "heading" if row == top else "formula"
                sheet.write_string(row, 0, label, styles(role))
                for column, (figure, digits) in enumerate(zip(figures, _FORMATS, strict=True), 1):
                    shown = figure if row == top else float(f"{figure:.5g}")
                    sheet.write(row, column, shown, styles(role, digits, align="right"))
    return stream
