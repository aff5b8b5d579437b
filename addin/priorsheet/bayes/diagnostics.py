"""Whether Markov chains have converged: the diagnostics of Vehtari and others (2021), computed by ArviZ.

`chains` has shape (chains, draws, quantities). ArviZ loads most of SciPy, so it is imported only when used.
"""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from priorsheet.bayes.checks import NUMBER, Array, out_of_domain
from priorsheet.bayes.summaries import column_names
from priorsheet.errors import Refusal

FEWEST_DRAWS = 8
HIGHEST_RHAT = 1.01
LOWEST_ESS = 400
_FAR_APART = 1.05  # Short chains that have converged often pass 1.01 by chance, but seldom this.
_STUCK = 1e6  # Stands for the infinite R-hat of chains that never move and disagree.


@dataclass(frozen=True)
class Diagnostics:
    """Each array has one value a quantity. `mcse` is the Monte Carlo standard error of the mean."""

    names: tuple[str, ...]
    chains: int
    mean: Array
    sd: Array
    mcse: Array
    ess_bulk: Array
    ess_tail: Array
    rhat: Array

    @property
    def ess(self) -> Array:
        return np.minimum(self.ess_bulk, self.ess_tail)

    @property
    def converged(self) -> bool:
        return bool((self.rhat <= HIGHEST_RHAT).all() and (self.ess >= LOWEST_ESS).all())

    @property
    def verdict(self) -> str:
        """What the figures mean, in words."""
        highest, lowest = self.rhat.argmax(), self.ess.argmin()
        rhat = f"R-hat is above {HIGHEST_RHAT} for {self._share(self.rhat > HIGHEST_RHAT)}"
        rhat += f", and highest for {self.names[highest]} ({self.rhat[highest]:.3f})."
        ess = f"The effective sample size is below {LOWEST_ESS} for {self._share(self.ess < LOWEST_ESS)}"
        ess += f", and lowest for {self.names[lowest]} ({self.ess[lowest]:.0f})."
        faults = [rhat] * bool(self.rhat[highest] > HIGHEST_RHAT) + [ess] * bool(self.ess[lowest] < LOWEST_ESS)
        subject = "The chains have" if self.chains > 1 else "The chain has"
        if self.rhat[highest] > _FAR_APART:
            words = [f"{subject} not converged.", *faults, "Run the sampler for longer before using these draws."]
        elif faults:
            words = [f"{subject} not converged well enough to rely on.", *faults, "Run the sampler for longer."]
        else:
            words = [
                f"No sign of a problem: every R-hat is at most {HIGHEST_RHAT}, and every effective sample size is at "
                f"least {LOWEST_ESS}."
            ]
        if self.chains == 1:
            words.append("With one chain, R-hat can only compare its parts with one another.")
        return " ".join(words)

    def _share(self, failing: Any) -> str:
        return f"{failing.sum():,} of {len(failing):,} quantities" if len(failing) > 1 else "the one quantity"

    def to_frame(self) -> Any:
        """A pandas table with one row a quantity."""
        import pandas as pd

        return pd.DataFrame({name: value for name, value in vars(self).items() if np.ndim(value)}).set_index("names")


def diagnose(chains: ArrayLike, names: tuple[str, ...] | None = None) -> Diagnostics:
    """Rank-normalised split R-hat, bulk and tail effective sample size, and Monte Carlo error."""
    values = NUMBER("chains", chains)
    if values.ndim != 3 or not values.size:
        raise Refusal(f"chains has shape {values.shape}, but must have shape (chains, draws, quantities).")
    count, length, width = values.shape
    if length < FEWEST_DRAWS:
        raise out_of_domain(f"a chain has {length} draw(s), but diagnostics need at least {FEWEST_DRAWS}.")
    # ArviZ takes a quantity of tiny spread for a constant, and squares of huge ones would overflow.
    unit = np.maximum(abs(values).max(axis=(0, 1)), np.finfo(float).tiny)
    scaled = np.ascontiguousarray(np.moveaxis(values / unit, 2, 0))
    varying = np.ptp(scaled, axis=(1, 2)) > 0
    mcse, rhat = np.zeros(width), np.ones(width)
    bulk, tail = np.full((2, width), float(count * length))
    if varying.any():
        moving = scaled[varying]
        # ArviZ changes the filters of warnings as it goes, which threads could leave changed.
        with warnings.catch_warnings(), ThreadPoolExecutor(2) as pool:
            found = pool.map(_by_arviz, np.array_split(moving, min(2, len(moving))))
            rhat[varying], bulk[varying], tail[varying], mcse[varying] = np.hstack(list(found))
    mean, sd = scaled.mean(axis=(1, 2)), scaled.std(axis=(1, 2), ddof=1)
    return Diagnostics(column_names(names, width), count, unit * mean, unit * sd, unit * mcse, bulk, tail, rhat)


def _by_arviz(quantities: Array) -> Array:
    """R-hat, bulk and tail effective sample size and Monte Carlo error, from shape (quantities, chains, draws)."""
    from arviz_stats.base import array_stats

    width, count, length = quantities.shape
    # ArviZ's R-hat needs two chains, so a single chain is given as its halves.
    several = quantities if count > 1 else quantities[:, 0, length % 2 :].reshape(width, 2, -1)
    with np.errstate(all="ignore"):
        rhat = np.minimum(np.nan_to_num(array_stats.rhat(several), nan=1), _STUCK)
        bulk, tail = array_stats.ess(quantities, method="bulk"), array_stats.ess(quantities, method="tail", prob=0.05)
        return np.array([rhat, bulk, tail, array_stats.mcse(quantities, method="mean")])
