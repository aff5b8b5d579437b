"""Draws from a network's posterior that are as good as independent, or a refusal."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from priorsheet.bayes.checks import Array, out_of_domain
from priorsheet.bayes.synthesis.chains import CHAINS, Chains
from priorsheet.bayes.synthesis.gaussian import Gaussian, Linear
from priorsheet.bayes.synthesis.likelihoods import Counts, Means
from priorsheet.bayes.synthesis.network import Network
from priorsheet.bayes.synthesis.priors import Priors, TauPrior
from priorsheet.bayes.synthesis.unbounded import Unbounded
from priorsheet.errors import Refusal

FEWEST_ROUNDS = 16
"""Each chain gives at least this many draws, however few are wanted, so that they can be checked."""

MOST_STEPS = 2000
"""The most steps of one chain between two draws. Large networks, whose steps cost more, are allowed fewer."""

_MOST_ARM_STEPS = 150_000
_MOST_STEPS_A_MOVE = 128


@dataclass(frozen=True)
class Sample:
    """`draws` has one row a draw: each treatment's effect but the reference's, then tau. The rest are by arm."""

    draws: Array
    mean_deviance: Array
    mean_fitted: Array


def linear_model(network: Network, priors: Priors, bounded: Array | None = None) -> Linear:
    design, root_prior = network.design(), np.diag(priors.root_precision(network))
    if bounded is not None:
        design, root_prior = design @ bounded, root_prior @ bounded
    random_design = network.random_design() if priors.tau else design[:, :0]
    return Linear(design, random_design, root_prior, priors.tau or TauPrior(scale=0.0))


def sample(network: Network, priors: Priors, n: int, seed: int) -> Sample:
    """At least `n` draws. Row i belongs to chain i mod CHAINS."""
    random = np.random.default_rng(seed % 2**64)
    rounds = max(-(-n // CHAINS), FEWEST_ROUNDS)
    if isinstance(network.likelihood, Means):
        return _pooled(list(islice(_records(network, _exact(network, network.likelihood, priors, random)), rounds)))
    return _by_chains(network, network.likelihood, priors, random, rounds)


def _records(network: Network, source: Iterator[tuple[Array, Array, Array]]) -> Iterator[Sample]:
    for coefficients, tau, eta in source:
        fitted = network.likelihood.fitted(eta)
        draws = np.vstack([coefficients[network.studies :], tau]).T
        yield Sample(draws, network.likelihood.deviance(fitted).mean(axis=1), fitted.mean(axis=1))


def _pooled(samples: list[Sample]) -> Sample:
    return Sample(
        np.vstack([each.draws for each in samples]),
        np.mean([each.mean_deviance for each in samples], axis=0),
        np.mean([each.mean_fitted for each in samples], axis=0),
    )


def _exact(
    network: Network, means: Means, priors: Priors, random: np.random.Generator
) -> Iterator[tuple[Array, Array, Array]]:
    model = linear_model(network, priors)
    gaussian = Gaussian(model, means.mean, 1 / means.variance)
    while True:
        for tau in model.tau_prior.tau(gaussian.theta_quantiles(random.random((4 * FEWEST_ROUNDS, CHAINS)))):
            point = gaussian.point(gaussian.noise(random, CHAINS), gaussian.given(tau))
            yield gaussian.coefficients(point), tau, gaussian.eta(point)


def _by_chains(network: Network, counts: Counts, priors: Priors, random: np.random.Generator, rounds: int) -> Sample:
    unbounded = Unbounded(network, counts, priors.root_precision(network))
    model = linear_model(network, priors, unbounded.bounded)
    chains = Chains(model, counts, unbounded, random)
    allowed = min(MOST_STEPS, _MOST_ARM_STEPS // len(network.study))

    def every() -> Iterator[tuple[Array, Array, Array]]:
        while True:
            for _ in range(moves):
                chains.advance(steps)
            yield chains.coefficients(), model.tau_prior.tau(chains.theta), chains.eta

    # The run goes on, and is thinned more, until what is kept passes the check. Its start is left out.
    steps, moves, gap = _warm_up(chains), 1, 2
    records: list[Sample] = []
    source = _records(network, every())
    while gap * moves * steps <= allowed:
        records += islice(source, (rounds + 2) * gap - len(records))
        found = _pooled(records[::-gap][:rounds][::-1])
        if is_independent(found.draws):
            return found
        gap += 1
        if gap == 8:
            records, moves, gap = records[::-2][::-1], 2 * moves, 4
            steps += (steps + 2) // 3
    raise _too_hard()


def _warm_up(chains: Chains) -> int:
    """Refit the chains to their own draws until they settle, and give the steps that a move needs."""
    steps, settled = 2, 0
    while settled < 3:
        etas, thetas, moves = [], [], []
        for _ in range(4):
            thetas.append(chains.theta)
            moves.append(chains.advance(steps))
            etas.append(chains.eta)
        moved, theta = np.array(moves), np.array(thetas)
        # The posterior is stiffest where tau is large, and chains that can't leave there also seldom arrive.
        rejected = max(1 - moved.mean(), (1 - moved[theta >= np.quantile(theta, 0.9)].mean()) / 2)
        healthy = moved.sum(axis=0) > 0
        if healthy.mean() > 0.5:
            chains.refit(np.hstack([eta[:, healthy] for eta in etas[2:]]), theta[1:, healthy], healthy)
        if rejected > 0.15:
            steps = int(np.ceil(steps * min(np.sqrt(rejected / 0.12), 2)))
        else:
            settled += 1
        if steps > _MOST_STEPS_A_MOVE:
            raise _too_hard()
    return steps


def _number_below(values: Array) -> np.ndarray:
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts)[places]


def _features(draws: Array) -> Array:
    """Standardised ranks, and distances from the middle rank, of shape (rounds, chains, features)."""
    varying = draws[:, np.ptp(draws, axis=0) > 0]
    ranks = np.column_stack([_number_below(column) for column in varying.T]) / len(draws) - 0.5
    # The fourth power looks mostly at the tails.
    features = np.hstack([ranks, np.square(np.square(ranks))])
    return ((features - features.mean(axis=0)) / features.std(axis=0)).reshape(-1, CHAINS, features.shape[1])


def dependence(draws: Array) -> float:
    """The highest correlation, in the bulk or the tails of any quantity, between a chain's successive draws."""
    features = _features(draws)
    return float((features[1:] * features[:-1]).mean(axis=(0, 1)).max())


def drift(draws: Array) -> float:
    """The most standard errors by which the chains' first quarter differs from the whole run."""
    features = _features(draws)
    early = features[: len(features) // 4]
    return float(abs(early.mean(axis=(0, 1))).max() / np.sqrt(1 / (len(early) * CHAINS) - 1 / len(draws)))


def is_independent(draws: Array) -> bool:
    """Whether neither fault is beyond what chance would give. Independent draws have correlations of 1 / sqrt(n)."""
    if not np.isfinite(draws).all():
        raise _too_hard()
    return bool(dependence(draws) < 0.01 + 3.5 / np.sqrt(len(draws)) and drift(draws) < 4.5)


def _too_hard() -> Refusal:
    return out_of_domain(
        "the sampler could not reach a reliable posterior in the work it is allowed. The data say too little for such "
        'wide priors. Give a smaller prior_sd or tau_scale, use "fixed" effects, or drop treatments with no events.'
    )
