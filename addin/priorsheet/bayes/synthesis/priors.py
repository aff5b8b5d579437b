"""The priors of a network meta-analysis."""

from dataclasses import dataclass

import numpy as np

from priorsheet.bayes.checks import POSITIVE, Array, keyword
from priorsheet.bayes.special_functions import special
from priorsheet.bayes.synthesis.likelihoods import Contrasts
from priorsheet.bayes.synthesis.network import Network
from priorsheet.errors import Refusal

DEFAULT_SD = 100.0
DEFAULT_TAU_LIMIT = 5.0


@dataclass(frozen=True)
class TauPrior:
    """Tau as a rising function of a standard normal, theta, which has no edge for a sampler to meet."""

    family: str = "uniform"
    scale: float = DEFAULT_TAU_LIMIT
    log_sd: float = 0.0

    def tau(self, theta: Array) -> Array:
        if self.family == "uniform":
            return self.scale * special.ndtr(theta)
        if self.family == "lognormal":
            return self.scale * np.exp(self.log_sd * theta)
        # Each form keeps its precision in one tail.
        low = np.sqrt(2) * special.erfinv(special.ndtr(theta))
        return self.scale * np.where(theta < 0, low, -special.ndtri_exp(special.log_ndtr(-theta) - np.log(2)))

    def slope(self, theta: Array, tau: Array) -> Array:
        """The derivative of `tau`."""
        if self.family == "uniform":
            return self.scale * np.exp(-(theta**2) / 2) / np.sqrt(2 * np.pi)
        if self.family == "lognormal":
            return self.log_sd * tau
        return self.scale * np.exp(((tau / self.scale) ** 2 - theta**2) / 2) / 2

    def __str__(self) -> str:
        return {
            "uniform": f"Uniform from 0 to {self.scale:g}",
            "half-normal": f"Half-normal with scale {self.scale:g}",
            "lognormal": f"Lognormal with median {self.scale:g} and log SD {self.log_sd:g}",
        }[self.family]


@dataclass(frozen=True)
class Priors:
    """Normal priors about 0 for the treatments' effects and the studies' baselines. `tau` is None for fixed effects."""

    effect_sd: float
    baseline_sd: float
    tau: TauPrior | None

    def root_precision(self, network: Network) -> Array:
        """1 / SD for each of the network's coefficients. Contrasts say nothing of baselines, which need no prior."""
        baseline = 0.0 if isinstance(network.likelihood, Contrasts) else 1 / self.baseline_sd
        return np.repeat([baseline, 1 / self.effect_sd], [network.studies, len(network.treatments) - 1])


def read_priors(
    effects: str,
    prior_sd: float | None,
    tau_prior: str | None,
    tau_scale: float | None,
    tau_log_sd: float | None,
    baseline_sd: float | None,
) -> Priors:
    random = keyword("effects", effects, ("random", "fixed")) == "random"
    effect_sd = DEFAULT_SD if prior_sd is None else POSITIVE.one("prior_sd", prior_sd)
    study_sd = max(DEFAULT_SD, effect_sd) if baseline_sd is None else POSITIVE.one("baseline_sd", baseline_sd)
    family = keyword(
        "tau_prior", "uniform" if tau_prior is None else tau_prior, ("uniform", "half-normal", "lognormal")
    )
    if tau_scale is None and family != "uniform":
        meaning = "median" if family == "lognormal" else "scale"
        raise Refusal(f"tau_scale is empty, but a {family} prior for tau needs its {meaning} there.")
    if tau_log_sd is None and family == "lognormal":
        raise Refusal("tau_log_sd is empty, but a lognormal prior for tau needs the SD of log tau there.")
    if tau_log_sd is not None and family != "lognormal":
        raise Refusal(f'tau_log_sd is given, but a {family} prior has no use for it. Set tau_prior to "lognormal".')
    tau = TauPrior(
        family,
        DEFAULT_TAU_LIMIT if tau_scale is None else POSITIVE.one("tau_scale", tau_scale),
        0.0 if tau_log_sd is None else POSITIVE.one("tau_log_sd", tau_log_sd),
    )
    return Priors(effect_sd, study_sd, tau if random else None)
