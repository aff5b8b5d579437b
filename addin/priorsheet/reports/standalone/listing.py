"""The sheet that lists each conversion, and warns when a frozen value is out of date."""

from collections.abc import Sequence

from priorsheet.analyses.setup import STANDALONE_NAME
from priorsheet.reports.standalone.conversion import Conversion
from priorsheet.reports.standalone.pages import Page

STATUS, CHANGES = STANDALONE_NAME, "standalone_changes"
CHANGED = "CHANGED"
_HEADINGS_ROW = 7
_FORMULA_WIDTH = 100


def listing_page(name: str, conversions: Sequence[Conversion], notes: Sequence[str]) -> tuple[Page, dict[str, str]]:
    """The sheet, and its defined names. Its rows are in the order of `conversions`."""
    note = "This is a standalone copy. It needs no add-in: these formulas were replaced by Excel's own, or by values."
    page = Page(name, "Conversions", note, (30, 9, 12, _FORMULA_WIDTH), _HEADINGS_ROW)
    page.headings(_HEADINGS_ROW, 1, "Cell", "State", "Its inputs", "Original formula")
    for row, conversion in enumerate(conversions, _HEADINGS_ROW + 1):
        page.put(
            row,
            1,
            conversion.site.label
            + (f" ({' x '.join(map(str, conversion.site.size))})" * (conversion.site.size != (1, 1))),
            "paragraph",
        )
        page.put(row, 2, "Frozen" if conversion.frozen else "Live", "warning" if conversion.frozen else "paragraph")
        if conversion.watches:
            page.formula(
                row, 3, f'IF(AND({",".join(dict.fromkeys(conversion.watches))}),"unchanged","{CHANGED}")', "paragraph"
            )
        # With its "=", the text would become a formula if someone edited the cell.
        page.put(row, 4, conversion.original, "paragraph")
    cells, changes = (page.at(_HEADINGS_ROW + 1, column, max(len(conversions), 1)) for column in (1, 3))
    warning = (
        f'"WARNING: "&INDEX({cells},MATCH("{CHANGED}",{changes},0))&" holds frozen values whose inputs have changed, '
        f'so results that use them are out of date. Undo the change, or ask the author for a new copy. See {name}."'
    )
    status = page.sentence(3, f'IF(COUNTIF({changes},"{CHANGED}")=0,"",{warning})', "warning", 4)
    frozen = sum(bool(conversion.frozen) for conversion in conversions)
    counts = (
        f"{len(conversions) - frozen:,} live and {frozen:,} frozen. A live formula follows its inputs, and shows #NUM! "
        "if they are impossible. Frozen values and stored uniforms can't follow theirs, so those inputs are watched."
    )
    page.paragraph(4, counts, 4)
    page.paragraph(5, " ".join(notes), 4)
    return page, {STATUS: status, CHANGES: changes}
