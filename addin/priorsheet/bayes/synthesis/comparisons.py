"""What is reported from a network's draws. `effects` has one row a draw and one column a treatment."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from priorsheet.bayes.checks import (
    NOT_NEGATIVE,
    NUMBER,
    POSITIVE,
    Array,
    Domain,
    finite,
    finite_result,
    keyword,
    out_of_domain,
)
from priorsheet.bayes.special_functions import special
from priorsheet.bayes.summaries import header_of, posterior_summary
from priorsheet.bayes.synthesis.arms import COLUMNS
from priorsheet.bayes.synthesis.network import MOST_TREATMENTS
from priorsheet.bayes.uniforms import uniforms
from priorsheet.errors import Refusal

_RISK = Domain(lambda x: (x > 0) & (x < 1), "must be a risk above 0 and below 1. Write 20% as 0.2.")


@dataclass(frozen=True)
class League:
    """In each square array, the row's treatment against the column's."""

    mean: Array
    sd: Array
    median: Array
    lower: Array
    upper: Array


@dataclass(frozen=True)
class Ranks:
    """`probabilities` has one row a treatment and one column a rank, the best first."""

    probabilities: Array

    @property
    def mean_rank(self) -> Array:
        return self.probabilities @ np.arange(1.0, len(self.probabilities) + 1)

    @property
    def sucra(self) -> Array:
        """The surface under the cumulative ranking curve: the average share of the other treatments that it beats."""
        count = len(self.probabilities)
        return (count - self.mean_rank) / (count - 1)


def _checked(effects: ArrayLike) -> Array:
    if "tau" in (header_of(effects) or ()):
        raise Refusal('effects has a column "tau", which is not a treatment. Leave it out.')
    values = NUMBER("draws", effects)
    if values.ndim != 2 or not len(values) or not 2 <= values.shape[1] <= MOST_TREATMENTS:
        raise Refusal(
            f"draws has shape {values.shape}, but must have one row a draw and a column for each of 2 to "
            f"{MOST_TREATMENTS} treatments, the reference included."
        )
    return values


@np.errstate(all="ignore")
def nma_league(effects: ArrayLike, scale: str = "difference", level: float = 0.95) -> League:
    """Every treatment against every other, draw by draw. The "ratio" scale is exp(difference)."""
    values, ratio = _checked(effects), keyword("scale", scale, ("difference", "ratio")) == "ratio"
    differences = (column[:, None] - values for column in values.T)
    rows = [posterior_summary(finite(np.exp(each) if ratio else each), level) for each in differences]
    return League(*(np.array([getattr(row, name) for row in rows]) for name in League.__annotations__))


def nma_ranks(effects: ArrayLike, better: str) -> Ranks:
    """Treatments that tie in a draw share their ranks equally."""
    values = _checked(effects) * (1 if keyword("better", better, ("lower", "higher")) == "lower" else -1)
    draws, count = values.shape
    columns, shares = np.ascontiguousarray(values.T), np.zeros((count, count))
    for column, by_rank in zip(columns, shares, strict=True):
        ahead, tied = (columns < column).sum(axis=0), (columns == column).sum(axis=0)
        for step in range(tied.max()):
            by_rank += np.bincount((ahead + step)[tied > step], 1 / tied[tied > step], count)
    return Ranks(shares / draws)


@finite_result
def nma_predictive(effects: ArrayLike, tau: ArrayLike, seed: int = 1) -> Array:
    """The true effects in a new trial of all the treatments: each has SD tau about its mean, with correlation 1/2."""
    values, spread = _checked(effects), NOT_NEGATIVE.series("tau", tau)
    _one_a_draw("tau", spread, values)
    reference = np.flatnonzero(~values.any(axis=0))
    if not len(reference):
        raise Refusal("draws has no column of zeros for the reference treatment. Give the whole table of draws.")
    arms = _normals(seed, "network: new trial", *values.shape) / np.sqrt(2)
    return values + spread[:, None] * (arms - arms[:, reference[:1]])


@finite_result
def nma_absolute(
    effects: ArrayLike, likelihood: str, baseline: ArrayLike, baseline_se: float = 0.0, seed: int = 1
) -> Array:
    """Each treatment's risk, rate or mean: link^-1(link(baseline) + effect).

    `baseline` is the reference's, as one number or one a draw. `baseline_se` is on the link's scale.
    """
    values, kind = _checked(effects), keyword("likelihood", likelihood, tuple(COLUMNS))
    domain, link, inverse = {
        "logit": (_RISK, special.logit, special.expit),
        "cloglog": (_RISK, lambda risk: np.log(-np.log1p(-risk)), lambda eta: -np.expm1(-np.exp(eta))),
        "poisson": (POSITIVE, np.log, np.exp),
    }.get(kind, (NUMBER, np.positive, np.positive))
    given, spread = domain.series("baseline", baseline), NOT_NEGATIVE.one("baseline_se", baseline_se)
    _one_a_draw("baseline", given, values)
    if spread and len(given) > 1:
        raise Refusal("baseline has one value a draw, which carries its uncertainty. Leave baseline_se empty.")
    return inverse(link(given)[:, None] + spread * _normals(seed, "network: baseline", len(values), 1) + values)


def _one_a_draw(name: str, given: Array, values: Array) -> None:
    if len(given) not in (1, len(values)):
        raise out_of_domain(f"{name} has {len(given):,} values, but needs 1, or 1 for each of {len(values):,} draws.")


def _normals(seed: int, stream: str, rows: int, columns: int) -> Array:
    return special.ndtri(uniforms(seed, stream, np.arange(1, rows + 1), columns))
