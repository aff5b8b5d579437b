"""What a PSA is to do. A cell is written as in Excel ('My sheet'!B2) or by its defined name."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from priorsheet.errors import Refusal, Scalar

DEFAULT_DRAWS = 10_000
STORED_SEED_NAME = "rerun_seed"
"""In a standalone copy, the seed that its uniforms were stored for."""
STANDALONE_NAME, STORED_SHEET = "standalone_status", "Stored values"
"""Every standalone copy has this name. One that stores uniforms or other long tables has this sheet too."""
DRAW_CELL_NAMES = "psa_draw", "rerun_draw"
"""Where the draw cell is sought if the set-up gives none. The second is a standalone copy's."""
DEFAULT_THRESHOLDS = (25_000.0, 35_000.0)


def seed_to_use(asked: int | None, stored: object) -> int | None:
    """`stored` is the value of the name `STORED_SEED_NAME`, which is a number only in a standalone copy."""
    if not isinstance(stored, float):
        return asked
    if asked not in (None, stored):
        raise Refusal(
            f"seed is {asked}, but this workbook is a standalone copy, which stores the random numbers of seed "
            f"{stored:.0f} alone. For another seed, run the original."
        )
    return int(stored)


def named_draw_cell(has_name: Callable[[str], object], has_sheet: Callable[[str], object]) -> str | None:
    """A standalone copy has no PSA_RAND to find it by, and without it the copy's stored uniforms would go unused."""
    for name in DRAW_CELL_NAMES:
        if has_name(name):
            return name
    if has_name(STANDALONE_NAME) and has_sheet(STORED_SHEET):
        raise Refusal(
            "This workbook is a standalone copy with no Run PSA button, so its draw cell is not known. "
            "Run the original, or give that cell the name psa_draw."
        )
    return None


@dataclass(frozen=True)
class Strategy:
    name: str
    cost: str
    effect: str


@dataclass(frozen=True)
class Range:
    """An input for the tornado, with the values to try."""

    name: str
    cell: str
    low: float
    high: float


@dataclass(frozen=True)
class Setup:
    strategies: tuple[Strategy, ...] = ()
    held: dict[str, Scalar] = field(default_factory=dict)
    """Cells held at a value during the PSA, such as a switch at its on value."""
    base: dict[str, Scalar] = field(default_factory=dict)
    """Their values for the deterministic result, where those differ."""
    feeds: dict[str, str] = field(default_factory=dict)
    """Cells to fill on each draw, and the sampled cells or the table of stored draws to fill them from."""
    parameters: dict[str, str] = field(default_factory=dict)
    """Names and cells whose draws are recorded. A range is a block. If there are none, the sampled cells are found."""
    fixed: tuple[str, ...] = ()
    """User-defined functions that the analyst declares not to be random."""
    draw_cell: str | None = None
    """The cell that PSA_RAND reads the draw from. If it is None, it is found."""
    draws: int | None = None
    """None is DEFAULT_DRAWS, or every row of a table of stored draws."""
    seed: int | None = None
    """None is the seed that PSA_RAND is given in the workbook, or else 1."""
    thresholds: tuple[float, ...] = ()
    """Empty is DEFAULT_THRESHOLDS, in pounds per QALY."""
    better: Literal["higher", "lower"] = "higher"
    currency: str = ""
    """A symbol or code, such as £. It labels results and converts nothing, as for `effect_unit`."""
    effect_unit: str = ""
    """In the singular, such as QALY."""
    intervention: str = ""
    """The tornado's strategy, as for `comparator`. One that is left empty is the best of the others in the PSA."""
    comparator: str = ""
    ranges: tuple[Range, ...] = ()
    scenarios: dict[str, dict[str, Scalar]] = field(default_factory=dict)
    """By name, the cells that each holds at other values."""
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Parameters to value together. A member is a parameter's or a block's name, or cells that hold parameters."""
    population: float | None = None
    """The people whom the decision affects in each of `years` years, the first of which is not discounted."""
    years: int = 1
    discount_rate: float = 0.0
