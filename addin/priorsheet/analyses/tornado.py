"""One-way sensitivity of the deterministic incremental net benefit of a pair of strategies."""

from dataclasses import dataclass, field, replace

import numpy as np

from priorsheet.analyses import parameters
from priorsheet.analyses.cells import find_cell
from priorsheet.analyses.factors import HIGH, LOW, Factor, find_factors
from priorsheet.analyses.result import Bar, PsaResult, Tornado
from priorsheet.analyses.setup import DEFAULT_THRESHOLDS, Setup
from priorsheet.analyses.simulation import Simulation
from priorsheet.analyses.switching import search_grid, switching_values
from priorsheet.analyses.what_if import Trial, WhatIf
from priorsheet.bayes.summaries import credible_interval
from priorsheet.decision.draws import LARGEST_AMOUNT
from priorsheet.decision.net_benefit import net_benefit
from priorsheet.engine.model import LIVE, SAMPLED
from priorsheet.engine.program import Progress
from priorsheet.engine.values import Array, Integers, agree, any_varying, decode, is_number
from priorsheet.errors import BeyondEngine, Refusal

MOST_INPUTS = 1_000
_DRAWS_TO_REPEAT = 5


@dataclass(frozen=True)
class _Centre:
    """The cells held while one input varies, and the part of the sampling that the varied cells play."""

    held: dict[int, float]
    part: int
    notes: list[str] = field(default_factory=list)


def named_pair(setup: Setup) -> list[int | None]:
    """The positions of the tornado's strategy and comparator, where they are named."""
    names = [strategy.name.strip().casefold() for strategy in setup.strategies]
    pair = {"strategy": setup.intervention, "comparator": setup.comparator}
    for role, name in pair.items():
        if name and name.strip().casefold() not in names:
            known = ", ".join(strategy.name for strategy in setup.strategies)
            raise Refusal(f"The tornado's {role} is {name!r}, but the strategies are: {known}. Name one of them.")
    first, second = (names.index(name.strip().casefold()) if name else None for name in pair.values())
    if second is not None and (first == second or len(names) == 1):
        raise Refusal(f"The tornado would compare {setup.comparator} with itself. Name two different strategies.")
    return [first, second]


def run_tornado(
    simulation: Simulation, result: PsaResult, progress: Progress | None = None, threads: int | None = None
) -> Tornado:
    """The bars are centred on the deterministic result, if the PSA is that model with its inputs sampled."""
    compiler = simulation.compiler
    needed = compiler.tape.needed_for(compiler.values(simulation.outputs))
    sampled = parameters.cells_playing(SAMPLED, compiler, needed)
    if simulation.deterministic is not None:
        live = parameters.parameter_cells(compiler, needed, sampled)
        centre = _Centre(simulation.deterministic, LIVE)
        if tornado := _Analysis(simulation, result).about(centre, live, progress, threads):
            return tornado
    draws = compiler.sample(compiler.values(sampled), np.arange(1, min(result.draws, 10_000) + 1))
    means = {
        key: float(each.mean()) for key, each in zip(sampled.tolist(), draws, strict=True) if is_number(each).all()
    }
    note = (
        "The bars are centred on the model with its switches on and each parameter at its sampled mean, because the "
        "switches do more than choose between sampled and fixed inputs."
    )
    centre = _Centre(simulation.held | dict.fromkeys(simulation.draw_cells, 0.0) | means, SAMPLED, [note])
    if tornado := _Analysis(simulation, result).about(centre, sampled, progress, threads):
        return tornado
    raise BeyondEngine(
        f"A tornado needs the model's sampling to pass through at most {MOST_INPUTS:,} cells that can be held at a "
        "value, and this model's doesn't."
    )


class _Analysis:
    def __init__(self, simulation: Simulation, result: PsaResult) -> None:
        self.simulation, self.result, self.setup = simulation, result, result.setup
        self.threshold = (self.setup.thresholds or DEFAULT_THRESHOLDS)[0]
        self.pair = self._pair()

    def _pair(self) -> list[int]:
        """Unless they are named, the two with the most expected net benefit, the dearer first."""
        result, named = self.result, named_pair(self.setup)
        expected = net_benefit(result.costs, result.effects, self.threshold, self.setup.better).mean(axis=0)
        others = [strategy for strategy in np.argsort(-expected, kind="stable").tolist() if strategy not in named]
        if named == [None, None]:
            return sorted(others[:2], key=lambda strategy: -result.costs[:, strategy].mean())
        return [others[0] if each is None else each for each in named[: len(expected)]]

    def _benefit(self, outputs: Array) -> Array:
        """NaN wherever any output is not a number, since a PSA would stop there."""
        costs, effects = np.split(np.where(is_number(outputs).all(axis=0), outputs, np.nan), 2)
        benefits = self.threshold * (effects if self.setup.better == "higher" else -effects) - costs
        return benefits[self.pair[0]] - (benefits[self.pair[1]] if self.pair[1:] else 0)

    def about(self, centre: _Centre, keys: Integers, progress: Progress | None, threads: int | None) -> Tornado | None:
        """None unless these cells, given their values in the PSA's first draws, reproduce its results."""
        simulation, result = self.simulation, self.result
        if not 0 < len(keys) <= MOST_INPUTS:
            return None
        found, stated = find_factors(simulation, result, keys, centre.part), self._stated(centre)
        factors = found + stated
        inputs = [cells for factor in factors for cells in factor.inputs]
        firsts = np.cumsum([0, *(len(factor.inputs) for factor in factors)]).tolist()
        trials: list[Trial] = [dict(enumerate(each.values, at)) for each, at in zip(factors, firsts, strict=False)]
        draws = np.arange(1, min(result.draws, _DRAWS_TO_REPEAT) + 1)
        sampled = simulation.compiler.values(np.array([cells[0] for cells in inputs[: firsts[len(found)]]]))
        what_if = WhatIf(simulation, centre.held, inputs, progress, threads)
        base, (*tables, repeated) = what_if.run([*trials, dict(enumerate(simulation.compiler.sample(sampled, draws)))])
        outcomes = np.hstack([result.costs[: len(draws)], result.effects[: len(draws)]]).T
        if not (agree(repeated, outcomes, 1e-9, 1e-10).all() and is_number(base).all()):
            return None

        base_benefit, own, notes = float(self._benefit(base)), what_if.own_values, list(centre.notes)
        replaced = {int(factor.inputs[0][0]) for factor in stated}
        bars, curves = {}, {}
        for trial, (factor, at, table) in enumerate(zip(factors, firsts, tables, strict=False)):
            is_sampled, benefits = trial < len(found), self._benefit(table)
            if is_sampled and not factor.is_block and replaced & set(factor.inputs[0].tolist()):
                continue
            ends = [LOW, HIGH] if is_sampled else [0, 1]
            used = np.isin(np.arange(len(benefits)), ends) | factor.is_block
            if not is_number(benefits[used]).all():
                reason = what_if.failure(trial, np.where(used, table, 0.0))
                if not is_sampled:
                    raise Refusal(f"With {factor.name} at its low or high value, {reason} Change its tornado range.")
                notes.append(f"{factor.name} has no bar: when it alone varies, {reason}")
                continue
            if not is_sampled and (table == base[:, None]).all():
                notes.append(f"{factor.name} changes no cost or effect in the deterministic model.")
            cells = tuple(simulation.model.address(key) for each in factor.inputs for key in each.tolist())
            if factor.is_block:
                low, high = credible_interval(benefits).tolist()
                bars[at] = Bar(factor.name, cells, low, high, draws=len(benefits))
                continue
            value = float(own[at]) if is_number(own[at]) else None
            (low, high), (at_low, at_high) = factor.values[0, ends].tolist(), benefits[ends].tolist()
            bars[at] = Bar(factor.name, cells, at_low, at_high, value, low, high, is_sampled)
            if self.pair[1:] and value is not None:
                x, places = np.unique(np.append(value, factor.values[0]), return_index=True)
                curves[at] = x, np.append(base_benefit, benefits)[places]

        def benefits_at(tried: dict[int, Array]) -> list[Array]:
            return list(map(self._benefit, what_if.run([{at: values} for at, values in tried.items()])[1]))

        for at, switching in switching_values(curves, own, benefits_at).items():
            bars[at] = replace(bars[at], switching=switching)
        names = [result.names[strategy] for strategy in self.pair]
        widest = sorted(bars.values(), key=lambda bar: -abs(bar.at_high - bar.at_low))
        return Tornado(names[0], names[1] if names[1:] else None, self.threshold, base_benefit, (*widest,), (*notes,))

    def _stated(self, centre: _Centre) -> list[Factor]:
        """The ranges of the set-up. The values are low, high, then those of the search for a switching value."""
        simulation, factors = self.simulation, []
        compiler = simulation.calculation(centre.held, [], simulation.compiler.seed, 1)
        for each in self.setup.ranges:
            subject = f"The tornado's input {each.name}"
            if not -np.inf < each.low < each.high < np.inf:
                raise Refusal(f"{subject} runs from {each.low:g} to {each.high:g}, but low must be less than high.")
            if max(-each.low, each.high) > LARGEST_AMOUNT:
                raise Refusal(f"{subject} runs from {each.low:g} to {each.high:g}, which is too far. Check its units.")
            cell = np.array([find_cell(simulation.model, each.cell, subject)])
            if not is_number(value := compiler.values(cell)).all():
                held = "is random" if any_varying(value) else f"holds {decode(value.item()) or 'nothing'}"
                raise Refusal(f"{subject} is {each.cell}, which {held} in the deterministic model. It needs a number.")
            if self._moves_a_mean(centre, cell):
                raise Refusal(
                    f"{subject} shapes the distribution of a sampled cell, which the tornado holds at its mean. Vary "
                    "that cell instead, or change this one in a scenario."
                )
            values = np.append([each.low, each.high], search_grid(value.item(), each.low, each.high))
            label = parameters.label_of(compiler, cell.item()) if each.name == each.cell and "!" in each.cell else ""
            factors.append(Factor(label or each.name, [cell], values[None], False))
        return factors

    def _moves_a_mean(self, centre: _Centre, cell: Integers) -> bool:
        simulation = self.simulation
        averaged = [key for key in centre.held.keys() - simulation.switched_off.keys() if key != cell[0]]
        if not averaged or cell[0] in centre.held:
            return False
        sources = [key for feed in simulation.feeds if not feed.is_table for key in feed.source.ravel().tolist()]
        compiler = simulation.calculation(simulation.held, [], simulation.compiler.seed, 1)
        compiler.values(np.array(averaged + sources))
        return any(grid.was_read[places].any() for grid, places, _ in compiler.by_sheet(cell))
