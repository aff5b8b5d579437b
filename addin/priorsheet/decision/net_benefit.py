"""Net monetary benefit, and what follows from it at a threshold: the best strategy, acceptability and EVPI."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from priorsheet.bayes.checks import Array
from priorsheet.decision.draws import THRESHOLD, Better, Estimate, costs_and_benefits, mean_of


@dataclass(frozen=True)
class Decision:
    """The decision at one threshold. Over many, `probability_best` is the CEAC and `frontier` the CEAF."""

    threshold: float
    net_benefit: Estimate
    """One value a strategy, as for `incremental` and `probability_best`."""
    best: int
    """The strategy with the highest expected net benefit, which need not be the likeliest to be best."""
    tied: tuple[int, ...]
    """Other strategies with the same expected net benefit as `best`."""
    incremental: Estimate
    """Net benefit less that of `best`. Draws are paired, so its error is the one that bears on the decision."""
    probability_best: Estimate
    evpi: Estimate
    """Per person: E[max NB] - max E[NB]."""

    @property
    def frontier(self) -> Estimate:
        return self.probability_best.at(self.best)


def net_benefit(costs: ArrayLike, effects: ArrayLike, threshold: float, better: Better = "higher") -> Array:
    """threshold x effect - cost, for each draw and strategy. Where lower is better, the effect counts against."""
    return next(net_benefits(costs, effects, [threshold], better))


def net_benefits(costs: ArrayLike, effects: ArrayLike, thresholds: Iterable[float], better: Better) -> Iterator[Array]:
    """At each threshold in turn, with the tables checked once."""
    cost, benefit = costs_and_benefits(costs, effects, better)
    return (THRESHOLD.one("threshold", threshold) * benefit - cost for threshold in thresholds)


def decide(costs: ArrayLike, effects: ArrayLike, threshold: float, better: Better = "higher") -> Decision:
    """Strategies that tie on a draw share that draw's probability equally."""
    benefits = net_benefit(costs, effects, threshold, better)
    best, *tied = best_on_average(benefits)
    return Decision(
        threshold=threshold,
        net_benefit=mean_of(benefits),
        best=best,
        tied=tuple(tied),
        incremental=mean_of(benefits - benefits[:, [best]]),
        probability_best=mean_of(shares_of_wins(benefits)),
        evpi=mean_of(losses(benefits)),
    )


def best_on_average(benefits: Array) -> list[int]:
    """The strategy with the highest expected net benefit, then any that tie with it."""
    return np.flatnonzero(_is_highest(benefits.mean(axis=0))).tolist()


def shares_of_wins(benefits: Array) -> Array:
    """For each draw, 1 shared among the strategies with the highest net benefit."""
    winners = _is_highest(benefits).astype(float)
    winners /= winners.sum(axis=1, keepdims=True)
    return winners


def losses(benefits: Array) -> Array:
    """For each draw, the net benefit forgone by choosing the strategy that is best on average."""
    return benefits.max(axis=1) - benefits[:, best_on_average(benefits)[0]]


def _is_highest(benefits: Array) -> NDArray[np.bool_]:
    return benefits == benefits.max(axis=-1, keepdims=True)
