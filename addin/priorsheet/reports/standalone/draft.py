"""One attempt at a copy."""

import numpy as np

from priorsheet.analyses.cells import find_cell
from priorsheet.analyses.setup import DEFAULT_DRAWS, Setup
from priorsheet.engine.check import ABSOLUTE, RELATIVE
from priorsheet.engine.layout import members
from priorsheet.engine.model import Model
from priorsheet.engine.values import Integers, agree, any_varying, decode, encode_rows, is_error, is_varying, same
from priorsheet.errors import ExcelError, Refusal, Scalar
from priorsheet.files.addresses import a1, cell_key, split_key
from priorsheet.files.sheet import Formula
from priorsheet.files.workbook import Workbook
from priorsheet.functions import FUNCTIONS
from priorsheet.reports.standalone import finding, listing
from priorsheet.reports.standalone.calculation import Calculation
from priorsheet.reports.standalone.calls import Call, calls_ours, lone, split
from priorsheet.reports.standalone.checking import Mismatch, differing_cells, differing_draws
from priorsheet.reports.standalone.conversion import Conversion, Converter, Sampling
from priorsheet.reports.standalone.links import remove_links
from priorsheet.reports.standalone.macros import LISTING_CODE_NAME, edit_macros
from priorsheet.reports.standalone.package import Package
from priorsheet.reports.standalone.pages import Page, unused_name
from priorsheet.reports.standalone.plan import DRAW, Plan
from priorsheet.reports.standalone.rerun import Rerun
from priorsheet.reports.standalone.sites import Site
from priorsheet.reports.standalone.workings import Workings

NOTICE = "standalone_notice"
"""A workbook may give this name to an empty cell, where its copy will then say that it is one, and give warnings."""


class Draft:
    """With `stores_rand`, the model's own RAND() and RANDBETWEEN() read stored uniforms during a run."""

    def __init__(self, model: Model, setup: Setup, plan: Plan | None, suffix: str, *, stores_rand: bool) -> None:
        self.model, self.book, self.suffix = model, model.book, suffix
        self.package = Package(self.book.path, self.book.content)
        if suffix == ".xlsx" and self.package.related("vbaProject"):
            raise Refusal(f"{self.book.path.name} has macros, so the name of its copy must end in .xlsm.")
        self.plan, self.seed = plan if suffix == ".xlsm" else None, setup.seed
        self.notes = ["An .xlsx file can't hold the Run PSA button. For that, share it as .xlsm."] * (
            plan is not self.plan
        )
        self.workings = Workings(self.book.sheet_names, plan.draws if plan else setup.draws or DEFAULT_DRAWS)
        self.conversions: list[Conversion] = []
        self.rerun: Rerun | None = None
        self.pages: list[Page] = []

        self._ours = finding.cells_calling(model, set(FUNCTIONS))
        self.sampled = self._random_cells(stores_rand)
        self._converted = finding.filled_by(self._ours)
        # Any cell may read a name, so if a name is converted they are all computed afresh.
        self._in_full = any(calls_ours(name.formula) for name in self.book.names.values())
        afresh = finding.filled_by({key: each for key, each in self._ours.items() if not self._stands(key, each)})
        self.original = Calculation(model, self.seed, model.formula_cells() if self._in_full else afresh, {})
        if unchecked := sorted(self._converted & self.original.beyond_engine()):
            self.notes.append(f"{model.addresses(unchecked)} could not be checked: priorsheet can't compute an input.")

    def finished(self) -> bytes:
        self.package.begin(self.suffix)
        self._convert()
        self._add_pages()
        self.package.close_sheets()
        remove_links(self.package, {number for each in self.conversions for number in each.links})
        self._save_values(self._checked())
        edit_macros(self.package, self.book.path, loop=bool(self.rerun), warning=self._warns)
        return self.package.to_bytes(compressed=True)

    @property
    def _warns(self) -> bool:
        return self.suffix == ".xlsm" and any(each.frozen and each.watches for each in self.conversions)

    @property
    def _live(self) -> Integers:
        """The cells whose formulas were rewritten."""
        formulas = self._ours | self.sampled
        keys = (each.site.key for each in self.conversions if each.formula and each.site.kind not in ("name", "rule"))
        return np.array(sorted(finding.filled_by({key: formulas[key] for key in keys})), np.int64)

    def _stands(self, key: int, formula: Formula) -> bool:
        """Saved draws are frozen as the author saw them. On another machine a sampler may give others."""
        call = lone(split(formula.pattern.at(1, 1)))
        is_frozen = isinstance(call, Call) and call.name in FUNCTIONS and not FUNCTIONS[call.name].equivalent
        return is_frozen and not isinstance(self.book.sheet(split_key(key)[0]).others.get(key), ExcelError)

    def _random_cells(self, stores_rand: bool) -> dict[int, Formula]:
        """Those to make repeatable."""
        if not self.plan:
            return {}
        random = self.plan.simulation.compiler.random_cells
        cells = finding.cells_calling(self.model, {"RAND", "RANDBETWEEN"})
        cells = {key: formula for key, formula in cells.items() if key in random}
        if not (stores_rand and self.workings.has_room_for(2 * len(finding.filled_by(cells)))):
            cells = {key: formula for key, formula in cells.items() if key in self._ours}
        arrays = finding.filled_by(finding.cells_calling(self.model, {"RANDARRAY"}))
        if left := sorted(random - (finding.filled_by(cells) - arrays)):
            self.notes.append(
                f"{self.model.addresses(left)} use Excel's own random numbers, so each run here gives other draws."
            )
        return cells

    def _convert(self) -> None:
        for key, formula in sorted((self._ours | self.sampled).items(), key=lambda item: split_key(item[0])):
            sheet, row, column = split_key(key)
            size = formula.height, formula.width
            site = Site(self.original, self.model.address(key), key, formula.kind, size, sheet)
            sampling = Sampling(DRAW, self.plan.seed) if self.plan and key in self.sampled else None
            conversion = Converter(site, self.workings, self.seed, sampling).convert(formula.pattern.at(row, column))
            self.conversions.append(conversion)
            if conversion.formula:
                self.package.sheet(sheet).set_formula(row, column, conversion.formula, conversion.needs_array)
            else:
                self._freeze(members(formula, np.array([key])).ravel(), conversion.values)
        for site, element in list(finding.outside_cells(self.package, self.original)):
            self.conversions.append(Converter(site, self.workings, self.seed).convert(element.text))
            element.set_text(self.conversions[-1].formula)
        finding.forget_column_formulas(self.package)

    def _freeze(self, keys: Integers, rows: list[list[Scalar]]) -> None:
        """Only the first cell of an array holds its formula, and the others mostly have their values already."""
        sheet, values = split_key(int(keys[0]))[0], encode_rows(rows).ravel()
        editor = self.package.sheet(sheet)
        kept = same(values, self.original.saved(keys)) & ~is_error(values) & (not editor.marks_array_cells)
        kept[0] = False
        for key, value in zip(keys[~kept].tolist(), values[~kept].tolist(), strict=True):
            editor.set_value(*split_key(key)[1:], decode(value), of_formula=False)

    def _add_pages(self) -> None:
        package, names = self.package, {}
        if self.plan:
            self.rerun = Rerun(self.plan, self.original, self.workings.seeds)
            names = self.rerun.names
            self.notes.insert(
                0, f"Run PSA runs up to {self.plan.draws:,} draws, and fills the sheet {self.rerun.results.name}."
            )
            if self.plan.obstacle:
                self.notes.append(f"The button's draws could not be checked. {self.plan.obstacle}")
            self._add(self.rerun.results, drawn=self.rerun.drawn)
        elif self.workings.has_uniforms:
            self.notes.append(
                f"Uniforms are stored for draws 1 to {self.workings.draws:,}."
                + " With no strategies on a PSA setup sheet, the copy has no Run PSA button." * (not self.notes)
            )
        page, listed = listing.listing_page(
            unused_name("Conversions", self.book.sheet_names), self.conversions, self.notes
        )
        self._add(page, LISTING_CODE_NAME * (self._warns or bool(self.rerun)))
        for page in self.workings.pages() + ([self.rerun.draws, self.rerun.steps] if self.rerun else []):
            self._add(page)
        for name, formula in (names | listed).items():
            if any(name == known for known, _ in self.book.names):
                raise Refusal(f"{self.book.path.name} has the name {name}, which the copy needs. Rename it.")
            package.define(name, formula)
        self._highlight_frozen_cells()
        if self.model.name(NOTICE, None):
            sheet, row, column = split_key(find_cell(self.model, NOTICE, "The cell for a copy's notice"))
            notice = "This is a standalone copy, which needs no add-in. The last sheets list what was converted."
            notice += f" Run PSA fills the sheet {self.rerun.results.name}." if self.rerun else ""
            package.sheet(sheet).set_formula(row, column, f'IF({listing.STATUS}="","{notice}",{listing.STATUS})')
            package.sheet(sheet).set_value(row, column, notice, of_formula=True)

    def _add(self, page: Page, code_name: str = "", drawn: bytes | None = None) -> None:
        self.pages.append(page)
        self.package.add_page(page, code_name, drawn)

    def _highlight_frozen_cells(self) -> None:
        areas: dict[int, dict[str, str]] = {}
        for place, each in enumerate(self.conversions, 1):
            if each.frozen and each.watches and each.site.kind not in ("name", "rule"):
                (sheet, row, column), (height, width) = split_key(each.site.key), each.site.size
                area = f"{a1(row, column)}:{a1(row + height - 1, column + width - 1)}"
                areas.setdefault(sheet, {})[area] = f'INDEX({listing.CHANGES},{place})="{listing.CHANGED}"'
        for sheet, rules in areas.items():
            self.package.sheet(sheet).highlight(rules, self.package.styles["alarm"])

    def _checked(self) -> Calculation:
        model = Model(Workbook(self.book.path, self.package.to_bytes(compressed=False)))
        model.reuse(self.model, set(range(len(self.book.sheet_names))) - self.package.edited)
        # With no saved value, a formula can't pass the check without being computed.
        model.forget_saved_values(self._live)
        given = self.original.unrepeatable()
        copy = Calculation(model, self.seed, model.formula_cells() if self._in_full else (), given)
        differences = differing_cells(self.original, copy, self._converted)
        if differences and not self._in_full:
            # A cell may have kept Excel's value in one, and been computed in the other.
            both = (Calculation(each, self.seed, each.formula_cells(), given) for each in (self.model, model))
            differences = differing_cells(next(both), next(both), self._converted)
        if differences := differences or (differing_draws(self.plan, model) if self.plan else []):
            raise Mismatch(differences)
        return copy

    def _save_values(self, copy: Calculation) -> None:
        """So that the copy reads rightly in Protected View, and in a program that doesn't recalculate on opening."""
        keys, values = self.original.keys, self.original.values
        stale = ~is_varying(values) & ~agree(values, self.original.saved(keys), RELATIVE, ABSOLUTE)
        if not self.book.values_trusted:
            stale &= np.isin(split_key(keys)[0], list(self.package.edited))
        stale &= np.isin(keys, copy.keys)
        for key, value in zip(keys[stale].tolist(), values[stale].tolist(), strict=True):
            sheet, row, column = split_key(key)
            self.package.sheet(sheet).set_value(row, column, decode(value), of_formula=True)
        incomplete = is_varying(values[np.isin(keys, self._live)]).any()
        for position, page in enumerate(self.pages, len(self.book.sheet_names)):
            cells = list(page.computed())
            found = copy.compiler.values(
                np.array([cell_key(position, row, column) for row, column, _ in cells], np.int64)
            )
            incomplete |= any_varying(found)
            for (_, _, cell), value, unknown in zip(cells, found.tolist(), is_varying(found), strict=True):
                cell.value = None if unknown else decode(value)
        if incomplete or stale.any():
            self.package.calculate_on_opening()
