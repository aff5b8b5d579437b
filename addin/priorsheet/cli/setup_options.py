"""The options of `priorsheet psa` that override a workbook's set-up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from priorsheet.analyses.setup import Range, Setup, Strategy
from priorsheet.errors import Refusal, Scalar
from priorsheet.files.addresses import sheet_prefix
from priorsheet.files.typed import from_typed
from priorsheet.files.workbook import Workbook
from priorsheet.reports.information import people

_Value = TypeVar("_Value")
_CELL_EQUALS = re.compile(r"((?:'[^']*'|[^='])+)=(.*)", re.DOTALL)


@dataclass(frozen=True)
class SetupOptions:
    """As they were typed."""

    strategies: Sequence[tuple[str, str, str]]
    held: Sequence[str]
    feeds: Sequence[str]
    base: Sequence[str]
    fixed: Sequence[str]
    thresholds: Sequence[str]
    better: str | None
    draws: str | None
    seed: str | None

    def over(self, setup: Setup, book: Workbook) -> Setup:
        """Strategies and thresholds replace the sheet's. Cells are added to its cells, or replace the same cell."""
        better = (self.better or setup.better).strip().lower()
        if better not in ("higher", "lower"):
            raise Refusal(f"--better is {self.better!r}, but it must be higher (as for QALYs) or lower (as for DALYs).")
        feeds = [(cells, _quoted(source, book)) for cells, source in _pairs("--feed", "CELLS=SOURCE", self.feeds, book)]
        if self.strategies:
            # The sheet's pair was of the strategies that these replace.
            setup = replace(setup, intervention="", comparator="")
        return replace(
            setup,
            strategies=_strategies(self.strategies, book) or setup.strategies,
            held=_merged("--set", setup.held, _values("--set", self.held, book), book),
            base=_merged("--base", setup.base, _values("--base", self.base, book), book),
            feeds=_merged("--feed", setup.feeds, feeds, book),
            fixed=(*setup.fixed, *self.fixed),
            thresholds=tuple(map(_threshold, self.thresholds)) or setup.thresholds,
            better="lower" if better == "lower" else "higher",
            draws=setup.draws if self.draws is None else _whole_number("--draws", self.draws),
            seed=setup.seed if self.seed is None else _whole_number("--seed", self.seed),
        )


@dataclass(frozen=True)
class StudyOptions:
    """Those for what is done with the PSA, as they were typed."""

    compare: tuple[str, str] | None
    ranges: Sequence[tuple[str, str, str]]
    scenarios: Sequence[tuple[str, str]]
    groups: Sequence[tuple[str, str]]
    population: str | None
    years: str | None
    discount: str | None
    currency: str | None
    unit: str | None

    def over(self, setup: Setup, book: Workbook) -> Setup:
        """Ranges, scenarios and groups are added to the sheet's, or replace the one for the same cell or name."""
        ranges = [
            Range(cell, _quoted(cell, book), _number("--vary", low), _number("--vary", high))
            for cell, low, high in self.ranges
        ]
        by_cell = _merged("--vary", {each.cell: each for each in setup.ranges}, [(r.cell, r) for r in ranges], book)
        scenarios = {
            name: _merged("--scenario", {}, _values("--scenario", changes, book), book)
            for name, changes in _by_name("--scenario", self.scenarios).items()
        }
        groups = {name: tuple(members) for name, members in _by_name("--group", self.groups).items()}
        intervention, comparator = self.compare or (setup.intervention, setup.comparator)
        setup = replace(
            setup,
            intervention=intervention,
            comparator=comparator,
            ranges=tuple(by_cell.values()),
            scenarios=setup.scenarios | scenarios,
            groups=setup.groups | groups,
            population=setup.population if self.population is None else _number("--population", self.population),
            years=setup.years if self.years is None else _whole_number("--years", self.years),
            discount_rate=setup.discount_rate if self.discount is None else _number("--discount", self.discount),
            currency=setup.currency if self.currency is None else self.currency.strip(),
            effect_unit=setup.effect_unit if self.unit is None else self.unit.strip(),
        )
        if people(setup) is None and (self.years or self.discount):
            raise Refusal("--years and --discount describe a population, but there is none. Add --population N.")
        return setup


def _by_name(flag: str, typed: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    gathered: dict[str, list[str]] = {}
    for name, entry in typed:
        if not name.strip():
            raise Refusal(f"{flag} has no name before {entry}. Give it one.")
        gathered.setdefault(name.strip(), []).append(entry)
    return gathered


def _number(flag: str, text: str) -> float:
    if not isinstance(value := from_typed(text), float):
        raise Refusal(f"{flag} has {text!r} where it needs a number, such as 1500 or 3.5%.")
    return value


def _strategies(typed: Sequence[tuple[str, str, str]], book: Workbook) -> tuple[Strategy, ...]:
    names = [name for name, _, _ in typed]
    for name in names:
        if not name.strip() or names.count(name) > 1:
            raise Refusal(f"--strategy has the name {name!r}, but each strategy needs a name of its own.")
    return tuple(Strategy(name, _quoted(cost, book), _quoted(effect, book)) for name, cost, effect in typed)


def _quoted(text: str, book: Workbook) -> str:
    """Put back the quotes that a shell takes from around a sheet's name."""
    for sheet in sorted(book.sheet_names, key=len, reverse=True):
        if text[: len(sheet) + 1].casefold() == f"{sheet}!".casefold():
            return sheet_prefix(sheet) + text[len(sheet) + 1 :]
    return text


def _pairs(flag: str, form: str, typed: Sequence[str], book: Workbook) -> list[tuple[str, str]]:
    pairs = []
    for text in typed:
        match = _CELL_EQUALS.fullmatch(_quoted(text, book))
        if not match or not match[2]:
            raise Refusal(f"{flag} is {text!r}, but it must have the form {form}, with something on each side of =.")
        pairs.append((match[1].strip(), match[2]))
    return pairs


def _values(flag: str, typed: Sequence[str], book: Workbook) -> list[tuple[str, Scalar]]:
    pairs = _pairs(flag, "CELL=VALUE", typed, book)
    for cell, value in pairs:
        if value.startswith("="):
            raise Refusal(f"{flag} gives {cell} the formula {value}, but it takes a value. For text, start it with '.")
    return [(cell, from_typed(value)) for cell, value in pairs]


def _merged(flag: str, sheet: dict[str, _Value], typed: list[tuple[str, _Value]], book: Workbook) -> dict[str, _Value]:
    def identity(cell: str) -> str:
        name = book.names.get((cell.lower(), None))
        return re.sub(r"[$']", "", name.formula if name else cell).casefold()

    given: dict[str, tuple[str, _Value]] = {}
    for cell, value in typed:
        if given.setdefault(identity(cell), (cell, value))[1] != value:
            raise Refusal(f"{flag} gives {cell} two different values. Keep one.")
    return {cell: value for cell, value in sheet.items() if identity(cell) not in given} | dict(given.values())


def _threshold(text: str) -> float:
    value = from_typed(text)
    if not isinstance(value, float) or value < 0:
        raise Refusal(f"--threshold is {text!r}, but it must be a number, 0 or more, such as 30000.")
    return value


def _whole_number(flag: str, text: str) -> int:
    value = from_typed(text)
    if not isinstance(value, float) or not value.is_integer() or abs(value) >= 1e15:
        raise Refusal(f"{flag} is {text!r}, but it must be a whole number of at most 15 digits.")
    return int(value)
