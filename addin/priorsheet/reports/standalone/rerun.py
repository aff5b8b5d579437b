"""The sheets that the copy's loop fills, and the formulas that turn its draws into a decision."""

from itertools import count

import numpy as np

from priorsheet.analyses import setup_format
from priorsheet.analyses.setup import DEFAULT_THRESHOLDS, STORED_SEED_NAME
from priorsheet.functions.equivalents.outcomes import (
    BENEFIT,
    COMPARATOR,
    COST,
    DOMINATED,
    ON_FRONTIER,
    ORDER,
    RANKING,
    ranking,
    wins,
)
from priorsheet.functions.equivalents.terms import Term, quoted
from priorsheet.reports.chart_data import PLANE_POINTS
from priorsheet.reports.findings import Units
from priorsheet.reports.standalone.calculation import Calculation
from priorsheet.reports.standalone.drawings import CHART_ROWS, drawings
from priorsheet.reports.standalone.listing import STATUS
from priorsheet.reports.standalone.pages import Page, unused_name
from priorsheet.reports.standalone.plan import COUNT, DRAW, Plan
from priorsheet.reports.standalone.workings import range_term, unchanged

RESULTS = "Rerun results"
_DONE, _SIGN = "rerun_done", "rerun_sign"
_NAME, _EFFECT, _COST_ERROR, _EFFECT_ERROR = range(len(RANKING), len(RANKING) + 4)
_CURVE_POINTS = 41
_FIRST_DRAW_ROW, _WIDTH = 5, 9


class Rerun:
    """`seeds` pairs each formula that gives a seed with the value that the uniforms were stored for."""

    def __init__(self, plan: Plan, calculation: Calculation, seeds: set[tuple[str, int]]) -> None:
        self.plan, self.units, self.size = plan, Units(plan.setup), len(plan.setup.strategies)
        self.calculation = calculation
        taken = plan.model.book.sheet_names
        note = "The PSA as this copy runs it. Every figure is a formula on the draws that the button records."
        self.results = Page(unused_name(RESULTS, taken), RESULTS, note, (26, 14, 11, 14, 11, 14, 14, 16, 30, 14))
        self.results.prints_on_one_page = True
        note = "Each strategy's cost and effect on each draw. Run PSA writes these."
        self.draws = Page(unused_name("Rerun draws", taken), "Rerun draws", note, (8, 20), _FIRST_DRAW_ROW - 1)
        note = "What Run PSA reads, and the steps from its draws to the results. Don't change these cells."
        self.steps = Page(unused_name("Rerun workings", taken), "Rerun workings", note, (36, 16))
        self.names: dict[str, str] = {}
        self._row = 3
        self._strategies = plan.names()
        self._thresholds = plan.thresholds() or [f"{each:g}" for each in DEFAULT_THRESHOLDS]
        self._draws()
        self._controls(seeds)
        means = self._means()
        self._incremental(means)
        charts_row = self._decisions(means, 11 + self.size)
        self._held()
        self._inputs()
        curves, plane = self._curves(), self._plane()
        self.drawn = drawings(self.results.widths, charts_row, self.units, curves, plane)
        self.results.put(charts_row + CHART_ROWS, 1, "The plane shows the first thousand draws.", "note")

    def _section(self, title: str, headings: list[str], rows: int) -> Term:
        """Room for a table on the sheet of steps."""
        self.steps.put(self._row + 1, 1, title, "section")
        self.steps.headings(self._row + 2, 1, *headings)
        self.steps.heights[self._row + 2] = 32
        self._top, self._row = self._row + 3, self._row + 3 + rows
        return range_term(self.steps.name, self._top, 1, rows, len(headings))

    def _draws(self) -> None:
        plan, page = self.plan, self.draws
        page.headings(_FIRST_DRAW_ROW - 1, 1, "Draw")
        for column, (part, strategy) in enumerate(((p, s) for p in ("cost", "effect") for s in range(self.size)), 2):
            page.formula(_FIRST_DRAW_ROW - 1, column, f'"{part.title()}: "&{self._strategies[strategy]}', "heading")
            self.names[f"rerun_{part}_{strategy + 1}"] = page.at(_FIRST_DRAW_ROW, column, plan.draws)
        page.heights[_FIRST_DRAW_ROW - 1] = 32
        self.names["rerun_numbers"] = page.at(_FIRST_DRAW_ROW, 1, plan.draws)
        self.names["rerun_draws"] = page.at(_FIRST_DRAW_ROW, 1, plan.draws, 1 + 2 * self.size)
        if plan.results is not None:
            page.numbers(_FIRST_DRAW_ROW, 1, [np.arange(1, plan.draws + 1), plan.results.T])

    def _controls(self, seeds: set[tuple[str, int]]) -> None:
        plan, page, names = self.plan, self.results, self.names
        self._section("Settings", ["Setting", "Value"], 4)
        top = self._top
        for row, label in enumerate(("Draws recorded", "1 if a higher effect is better", "Ranges held", "Draw"), top):
            self.steps.put(row, 1, label)
        better = plan.setting(setup_format.BETTER)
        names[_DONE] = self.steps.formula(top, 2, "COUNT(rerun_numbers)")
        names[_SIGN] = self.steps.formula(top + 1, 2, f'IF(TRIM({better})="lower",-1,1)' if better else "1")
        names["rerun_held_ranges"] = self.steps.put(top + 2, 2, float(len(plan.held())))
        names[STORED_SEED_NAME] = str(plan.seed)
        if plan.draw_cells:
            names[DRAW] = plan.area(plan.draw_cells[0])
            self.steps.formula(top + 3, 2, DRAW)
        else:
            names[DRAW] = self.steps.put(top + 3, 2, 0.0)

        outputs = self._section("The model's results now", ["", *["Cost"] * self.size, *["Effect"] * self.size], 1)
        for column, cell in enumerate(map(plan.area, plan.simulation.outputs.tolist()), 2):
            self.steps.formula(self._top, column, f'IF(ISNUMBER({cell}),{cell},"no number")')
        names["rerun_outputs"] = str(outputs.part(0, 1))

        page.heights[4] = 30
        page.put(4, 2, "Draws to run", "whole")
        if asked := plan.setting(setup_format.DRAWS):
            names[COUNT] = page.formula(4, 3, f'IF({asked}="",{plan.draws},{asked})', "whole")
            page.put(4, 4, f"  Change this on the {setup_format.SHEET} sheet. Seed {plan.seed}.", "note")
        else:
            names[COUNT] = page.put(4, 3, float(plan.draws), "input")
        if seed := plan.setting(setup_format.SEED):
            seeds = seeds | {(f'IF({seed}="",{plan.seed},{seed})', plan.seed)}
        most = f"MIN({','.join(['ROWS(rerun_numbers)', *plan.table_rows()])})"
        same = ",".join(f"{formula}={value}" for formula, value in sorted(seeds)) or "TRUE"
        problem = (
            f'IF(NOT(IFERROR(AND({COUNT}>=2,{COUNT}<={most},{COUNT}=INT({COUNT})),FALSE)),"Draws must be a whole '
            f'number from 2 to "&{most}&", as many as this copy stores. For more, ask the author for a new copy.",'
            f'IF(IFERROR(AND({same}),FALSE),"","This copy stores the random numbers of seed {plan.seed} alone. '
            'Put the seed back, or ask the author for a new copy."))'
        )
        names["rerun_problem"] = page.sentence(5, problem, "warning", _WIDTH, 1)
        first = "Run by the author when this copy was made." if plan.results is not None else "Press Run PSA."
        names["rerun_note"] = page.paragraph(6, first, _WIDTH, 1)

    def _means(self) -> Term:
        table = self._section("Means", [*RANKING, "Strategy", "Effect", "Cost's error", "Effect's error"], self.size)
        for j, name in enumerate(self._strategies):
            draws = f"rerun_cost_{j + 1}", f"rerun_effect_{j + 1}"
            cost, effect = (f"IF({_DONE}=0,0,AVERAGE({each}))" for each in draws)
            errors = (f"IF({_DONE}<2,0,STDEV.S({each})/SQRT({_DONE}))" for each in draws)
            formulas = [cost, f"{_SIGN}*{table.cell(j, _EFFECT)}", *ranking(table, j), name, effect, *errors]
            for column, formula in enumerate(formulas):
                self.steps.formula(
                    self._top + j, 1 + column, formula, array=(1, 1) if BENEFIT < column < _NAME else None
                )
        return table

    def _incremental(self, means: Term) -> None:
        page, units = self.results, self.units
        page.formula(8, 1, f'"Incremental analysis: the means of "&FIXED({_DONE},0)&" draws"', "section")
        page.headings(9, 1, "Strategy", units.in_money("Cost"), "MC error", units.effect, "MC error")
        page.headings(9, 6, units.in_money("Extra cost"), units.gain, units.in_money_per_effect("ICER"), "Standing")
        page.heights[9] = 46
        lookups = self._section("In order of cost", ["Strategy's number", "Comparator's number"], self.size)
        for place in range(self.size):
            own, other = lookups.cell(place, 0), lookups.cell(place, 1)
            self.steps.formula(self._top + place, 1, f"MATCH({place + 1},{means.column(ORDER)},0)")
            self.steps.formula(self._top + place, 2, f"INDEX({means.column(COMPARATOR)},{own})")

            def of(column: int, strategy: Term = own) -> str:
                return f"INDEX({means.column(column)},{strategy})"

            extra, gain = f"{of(COST)}-{of(COST, other)}", f"{of(BENEFIT)}-{of(BENEFIT, other)}"
            alone = f'IF({of(DOMINATED)},"Dominated",IF({of(ON_FRONTIER)}=1,"Cheapest","Extendedly dominated"))'
            cells = [
                (of(_NAME), "label"),
                (of(COST), "money"),
                (of(_COST_ERROR), "money"),
                (of(_EFFECT), "effect"),
                (of(_EFFECT_ERROR), "effect"),
            ]
            steps = (extra, "money"), (gain, "effect"), (f"({extra})/({gain})", "money")
            cells += [(f'IF({other}=0,"",{formula})', style) for formula, style in steps]
            cells.append((f'IF({other}=0,{alone},"Against "&{of(_NAME, other)})', "label"))
            for column, (formula, style) in enumerate(cells, 1):
                page.formula(10 + place, column, f'IF({_DONE}=0,"",{formula})', style)

    def _decisions(self, means: Term, row: int) -> int:
        page, units = self.results, self.units
        page.put(row, 1, "Net monetary benefit: the best strategy has the highest", "section")
        page.headings(
            row + 1, 1, "Strategy", units.threshold_heading, "Best", units.in_money("Net benefit"), "Probability best"
        )
        page.heights[row + 1] = 46
        row += 2
        for threshold in self._thresholds:
            for j in range(self.size):
                at = page.formula(row + j, 2, threshold, "whole")
                benefit = f"{at}*{means.cell(j, BENEFIT)}-{means.cell(j, COST)}"
                benefit = page.formula(row + j, 4, f'IF({_DONE}=0,"",{benefit})', "money")
                page.formula(row + j, 1, self._strategies[j], "label")
                page.formula(row + j, 3, f'IF({benefit}=MAX({page.at(row, 4, self.size)}),"Best","")', "whole")
                page.formula(row + j, 5, self._chance(j, f"{at}*{_SIGN}", '""'), "share")
            row += self.size
        return row + 1

    def _chance(self, strategy: int, threshold: str, otherwise: str) -> str:
        benefits = [f"{threshold}*rerun_effect_{j}-rerun_cost_{j}" for j in range(1, self.size + 1)]
        return f"IF({_DONE}=0,{otherwise},SUMPRODUCT((rerun_numbers>0){wins(benefits, strategy)})/{_DONE})"

    def _held(self) -> None:
        held = self.plan.held()
        table = self._section(
            "Cells that a run holds, then puts back", ["Cell", "Value in a run"], 1 + sum(h.keys.size for h in held)
        )
        self.names["rerun_sources"], row = str(table.column(1)), self._top
        self.steps.table(row, 1, [["The draw cell", "1, 2, 3 ..."]])
        for number, each in enumerate(held, 1):
            self.names[f"rerun_held_{number}"] = self.plan.area(each.keys)
            for place, key in enumerate(each.keys.ravel().tolist()):
                self.steps.put(row := row + 1, 1, self.plan.model.address(key), "label")
                if each.formulas:
                    self.steps.formula(row, 2, each.formulas[place])
                else:
                    self.steps.put(row, 2, each.values[place])

    def _inputs(self) -> None:
        groups = self.plan.inputs(f"ROW()-ROW($A${self._row + 2})")
        table = self._section("Inputs", ["Input", "Now", "At the last run"], sum(len(each.labels) for each in groups))
        now, then = table.column(1), table.column(2)
        self.names |= {"rerun_inputs_now": str(now), "rerun_inputs_then": str(then)}
        rows = count(self._top)
        for group in groups:
            values = self.calculation.values_of(group.together) or [[None]] * len(group.labels)
            for label, formula, (value, *_), row in zip(group.labels, group.formulas, values, rows, strict=False):
                self.steps.put(row, 1, label, "label")
                self.steps.formula(row, 2, formula)
                self.steps.put(row, 3, value)
        stale = quoted("OUT OF DATE: the inputs have changed since these draws were run. Press Run PSA. ")
        self.results.paragraph(3, "", _WIDTH)
        self.results.formula(3, 1, f'IF({unchanged(now, then)},"",{stale})&{STATUS}', "warning", (1, 1))

    def _curves(self) -> Term:
        reach = self._section("Reach of the curves", ["Twice the highest threshold"], 1)
        self.steps.formula(self._top, 1, f"2*MAX({','.join(self._thresholds)})")
        headings = [self.units.threshold_heading, "With its sign", *[""] * self.size]
        table = self._section("Acceptability curves", headings, _CURVE_POINTS)
        for j, name in enumerate(self._strategies):
            self.steps.formula(self._top - 1, 3 + j, name, "heading")
        share = f"(ROW()-ROW($A${self._top - 1})-1)/{_CURVE_POINTS - 1}"
        for row in range(self._top, self._top + _CURVE_POINTS):
            self.steps.formula(row, 1, f"{reach}*{share}")
            self.steps.formula(row, 2, f"$A{row}*{_SIGN}")
            for j in range(self.size):
                self.steps.formula(row, 3 + j, self._chance(j, f"$B{row}", "0"), "share")
        return range_term(self.steps.name, self._top - 1, 1, table.height + 1, table.width)

    def _plane(self) -> Term:
        """Against the first strategy, if there is another. Spare points repeat the last draw."""
        shown, points = range(self.size > 1, self.size), min(PLANE_POINTS, self.plan.draws)
        table = self._section("Cost-effectiveness plane", ["Draw", *["", "Cost"] * len(shown)], points)
        draw = f"$A{self._top}"
        against = [f"-INDEX(rerun_{part}_1,{draw})" * (self.size > 1) for part in ("effect", "cost")]
        for column, j in enumerate(shown, 1):
            label = self._strategies[j] + f'&" against "&{self._strategies[0]}' * (self.size > 1)
            self.steps.formula(self._top - 1, 2 * column, label, "heading")
            gain = f"{_SIGN + '*' if self.size > 1 else ''}(INDEX(rerun_effect_{j + 1},{draw}){against[0]})"
            self.steps.fill_down(self._top, 2 * column, gain, points)
            self.steps.fill_down(self._top, 2 * column + 1, f"INDEX(rerun_cost_{j + 1},{draw}){against[1]}", points)
        self.steps.fill_down(self._top, 1, f"MAX(1,MIN(ROW()-ROW($A${self._top - 1}),{_DONE}))", points)
        self.steps.heights[self._top - 1] = 46
        return range_term(self.steps.name, self._top - 1, 1, table.height + 1, table.width)
