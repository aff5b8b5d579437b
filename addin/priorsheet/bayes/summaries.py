"""Summaries of draws. A table has one row a draw, and gives one answer a column; a plain list gives one number."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorsheet.bayes.checks import NUMBER, PROBABILITY, Array, Numbers, finite, finite_result, keyword, out_of_domain
from priorsheet.errors import Refusal

# In floating point (1 - 0.95) / 2 is a little over 0.025, which would pick draw 26 of 1,000 instead of draw 25.
_SHARE_NOISE = 1e-14


@dataclass(frozen=True)
class Summary:
    """Each array has one value a quantity."""

    names: tuple[str, ...]
    level: float
    draws: int
    mean: Array
    sd: Array
    median: Array
    lower: Array
    upper: Array

    def to_frame(self) -> Any:
        """A pandas table with one row a quantity."""
        import pandas as pd

        figures = {name: value for name, value in asdict(self).items() if isinstance(value, np.ndarray)}
        return pd.DataFrame(figures, index=self.names)


def checked_draws(draws: ArrayLike) -> Array:
    values = NUMBER("draws", draws)
    if values.ndim > 2 or not values.size:
        raise Refusal(f"draws has shape {values.shape}, but must have one row a draw and one column a quantity.")
    return np.atleast_1d(values)


def header_of(table: object) -> tuple[str, ...] | None:
    """A pandas table's column names."""
    return tuple(map(str, table.columns)) if hasattr(table, "columns") else None


def column_names(given: Sequence[str] | None, width: int, table: object = None) -> tuple[str, ...]:
    """One name a column: those given, or else a pandas table's, with "Column 3" for a third that has none."""
    names = header_of(table) if given is None else tuple(map(str, np.array(given, object).ravel()))
    if names and len(names) != width:
        raise Refusal(f"names has {len(names)} value(s), but the table has {width} column(s).")
    return tuple(name or f"Column {place}" for place, name in enumerate(names or [""] * width, 1))


def rank_reaching(share: Numbers, draws: int) -> Any:
    """The index, from 0, of the first of `draws` equal steps whose cumulative share reaches `share`."""
    return np.maximum(np.ceil((share - _SHARE_NOISE) * draws), 1).astype(np.intp) - 1


@finite_result
def posterior_mean(draws: ArrayLike) -> Numbers:
    return checked_draws(draws).mean(axis=0)


@finite_result
def posterior_median(draws: ArrayLike) -> Numbers:
    """Of an even number of draws, the average of the middle two."""
    # NumPy sorts faster than its median partitions.
    ordered = np.sort(checked_draws(draws), axis=0)
    return ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1].mean(axis=0)


@finite_result
def credible_interval(draws: ArrayLike, level: float = 0.95, method: str = "empirical") -> Array:
    """Equal-tailed limits, lower and upper along the last axis.

    An "empirical" quantile is the smallest draw whose cumulative share reaches the probability. "excel" interpolates
    as PERCENTILE.INC does.
    """
    values, tail = checked_draws(draws), (1 - PROBABILITY.one("level", level)) / 2
    if len(values) < 2:
        raise out_of_domain("draws has 1 draw, but an interval needs at least 2. Give the whole range of draws.")
    shares = np.array([tail, 1 - tail])
    if keyword("method", method, ("empirical", "excel")) == "excel":
        return np.quantile(values, shares, axis=0).T
    return np.sort(values, axis=0)[rank_reaching(shares, len(values))].T


def prob_benefit(draws: ArrayLike, threshold: float, better: str) -> Numbers:
    """The share of draws strictly on the better side of `threshold`."""
    values, limit = checked_draws(draws), NUMBER.one("threshold", threshold)
    return (values < limit if keyword("better", better, ("lower", "higher")) == "lower" else values > limit).mean(
        axis=0
    )


@np.errstate(all="ignore")
def posterior_summary(draws: ArrayLike, level: float = 0.95, names: tuple[str, ...] | None = None) -> Summary:
    """`names` default to a pandas table's columns. The SD divides by one less than the number of draws."""
    values = checked_draws(draws)
    values = values.reshape(len(values), -1)
    labels = column_names(names, values.shape[1], draws)
    lower, upper = credible_interval(values, level).T
    return Summary(
        labels,
        level,
        len(values),
        np.asarray(posterior_mean(values)),
        finite(values.std(axis=0, ddof=1)),
        np.asarray(posterior_median(values)),
        lower,
        upper,
    )
