"""Show draw: type a number into the model's draw cell."""

from priorsheet.analyses.cells import find_cell
from priorsheet.analyses.setup import Setup, named_draw_cell
from priorsheet.analyses.setup_sheet import read_setup
from priorsheet.engine.model import Model
from priorsheet.errors import Refusal
from priorsheet.excel.host import Excel
from priorsheet.files.addresses import a1, split_key
from priorsheet.files.typed import as_typed


def run(excel: Excel) -> None:
    book = excel.read_model()
    model, setup = Model(book), read_setup(book)
    written = setup.draw_cell or named_draw_cell(lambda name: model.name(name, None), excel.sheet_like)
    if not written:
        raise Refusal(
            "This model has no draw cell. To show a draw it must take its random numbers from PSA_RAND, and the "
            "PSA setup sheet must point to the cell from which PSA_RAND reads the draw."
        )
    key = find_cell(model, written, "The draw cell")
    position, row, column = split_key(key)
    sheet = book.sheet(position)
    if sheet.formula(row, column):
        raise Refusal(f"The draw cell, {model.address(key)}, holds a formula. It must be a cell that you type in.")
    now = sheet.values().get((row, column))
    draw = excel.choose_number("Which draw? 0 is the deterministic model.", now if isinstance(now, float) else 0.0)
    if draw is None:
        return
    if draw < 0 or draw != int(draw):
        raise Refusal(f"The draw is {draw:g}, but must be a whole number, 0 or more.")
    excel.set_cell(sheet.name, a1(row, column), draw)
    if draw and (differences := _differences(setup)):
        excel.tell("\n  ".join(["Only the draw cell has changed. The model shows the PSA's draw if:", *differences]))


def _differences(setup: Setup) -> list[str]:
    """What a run does to its copy besides. The model's own inputs are never overwritten."""
    held = [f"{cell} is {as_typed(value)}" for cell, value in setup.held.items()]
    return held + [f"{cells} is filled from {source}" for cells, source in setup.feeds.items()]
