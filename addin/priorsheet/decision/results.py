"""Results as an analyst lays them out, for both the worksheet functions and Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorsheet.bayes.checks import Array, finite, out_of_domain
from priorsheet.bayes.summaries import header_of
from priorsheet.decision.draws import THRESHOLD, Better, compared
from priorsheet.decision.incremental import Status, incremental_analysis
from priorsheet.decision.names import Labels, names_in_headers, strategy_names
from priorsheet.decision.net_benefit import best_on_average, losses, net_benefits, shares_of_wins

MOST_THRESHOLDS = 5000
MOST_NET_BENEFITS = 2_000_000_000

_STATUSES = {
    Status.FRONTIER: "On the frontier",
    Status.DOMINATED: "Dominated",
    Status.EXTENDEDLY_DOMINATED: "Extendedly dominated",
}


@dataclass(frozen=True)
class Labelled:
    """A table whose first column labels its rows. None marks what doesn't apply."""

    header: list[str]
    rows: list[list[float | str | None]]

    def to_frame(self) -> Any:
        """A pandas table, indexed by the first column."""
        import pandas as pd

        index = pd.Index([row[0] for row in self.rows], name=self.header[0])
        return pd.DataFrame([row[1:] for row in self.rows], index, self.header[1:])


def icer_table(costs: ArrayLike, effects: ArrayLike, names: Labels = None, better: Better = "higher") -> Labelled:
    """The fully incremental analysis, cheapest first. Each ICER is against the frontier's previous strategy."""
    labels = _names(costs, effects, names, compared(costs, deterministic=True)[1])
    with np.errstate(all="ignore"):
        analysis = incremental_analysis(costs, effects, better)
    rows: list[list[float | str | None]] = []
    for row in analysis:
        step = row.increment
        changes = [float(finite(each.value)) for each in (step.cost, step.effect, step.icer)] if step else [None] * 3
        means = float(row.cost.value), float(row.effect.value)
        against = labels[step.comparator] if step else None
        rows.append([labels[row.strategy], *means, *changes, _STATUSES[row.status], against])
    gain = "Incremental effect" if better == "higher" else "Effect averted"
    return Labelled(["Strategy", "Cost", "Effect", "Incremental cost", gain, "ICER", "Status", "Compared with"], rows)


def ceac(
    costs: ArrayLike, effects: ArrayLike, thresholds: ArrayLike, better: Better = "higher", *, names: Labels = None
) -> Labelled:
    """At each threshold, each strategy's probability of having the highest net benefit. Exact ties share a draw."""
    labels = _names(costs, effects, names, compared(costs)[1])
    each = _at_thresholds(costs, effects, thresholds, better)
    return Labelled(["Threshold", *labels], [[at, *shares_of_wins(net).mean(axis=0).tolist()] for at, net in each])


def ceaf(
    costs: ArrayLike, effects: ArrayLike, thresholds: ArrayLike, better: Better = "higher", *, names: Labels = None
) -> Labelled:
    """At each threshold, the strategy with the highest expected net benefit, and its probability of being best."""
    labels = _names(costs, effects, names, compared(costs)[1])
    rows: list[list[float | str | None]] = []
    for threshold, net in _at_thresholds(costs, effects, thresholds, better):
        best, *tied = best_on_average(net)
        rows.append([threshold, float(shares_of_wins(net)[:, best].mean()), labels[best] + (" (tied)" if tied else "")])
    return Labelled(["Threshold", "Probability", "Best strategy"], rows)


def evpi(costs: ArrayLike, effects: ArrayLike, thresholds: ArrayLike, better: Better = "higher") -> Array:
    """E[max NB] - max E[NB] per person: one number for one threshold, or an array for a list of them."""
    compared(costs)
    values = np.array([losses(net).mean() for _, net in _at_thresholds(costs, effects, thresholds, better)])
    return values.reshape(np.shape(thresholds))[()]


def _names(costs: ArrayLike, effects: ArrayLike, names: Labels, count: int) -> list[str]:
    return strategy_names(count, names, names_in_headers(header_of(costs), header_of(effects)))


def _at_thresholds(
    costs: ArrayLike, effects: ArrayLike, thresholds: ArrayLike, better: Better
) -> Iterator[tuple[float, Array]]:
    """Each threshold, with its net benefits."""
    values = THRESHOLD.series("thresholds", thresholds)
    if len(values) > MOST_THRESHOLDS:
        raise out_of_domain(
            f"thresholds has {len(values):,} values, but the limit is {MOST_THRESHOLDS:,}. Are draws in its place?"
        )
    if len(values) * np.size(costs) > MOST_NET_BENEFITS:
        raise out_of_domain(
            f"{len(values):,} thresholds times {np.size(costs):,} costs is over the limit of {MOST_NET_BENEFITS:,}. "
            "Use fewer thresholds."
        )
    return zip(values.tolist(), net_benefits(costs, effects, values, better), strict=True)
