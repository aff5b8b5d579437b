"""Every worksheet function, on its declared example and on a large input, by each way of calling it.

"Cell" is all that Python does for a cell, from COM's tuples to the packed answer, with an empty cache. "eval" is
`priorsheet eval` in this process, with the ranges in a CSV file, and "cold" is that as a whole command. "Python" is the
API, given arrays. The peer is the same sum, without any checks, in NumPy, SciPy or pandas. Names of functions as
arguments time only those. The API of a posterior gives the distribution, and is not asked for a statistic.
"""

import contextlib
import csv
import inspect
import io
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from priorsheet import bayes, decision
from priorsheet.bayes.uniforms import uniforms
from priorsheet.cli import app
from priorsheet.excel.dispatcher import Dispatcher
from priorsheet.files.addresses import a1
from priorsheet.functions import FUNCTIONS, Function, networks
from tests.support.networks import generated

DRAWS, LONG, COLUMNS, STUDIES, PATIENTS, STRATEGIES = 10_000, 100_000, 20, 300, 2000, 6
SECONDS_A_FIGURE = 0.1

# These take neither a range nor a count, so they have no large input.
ONE_SIZE = {
    *("PREDICTIVE_NORMAL", "PREDICTIVE_HR", "PROB_SIGNIFICANT", "PRIOR_CONFLICT", "ELICITED_RATIO"),
    *("PSA_NORMAL", "PSA_BETA", "PSA_GAMMA", "PSA_LOGNORMAL", "PSA_RATIO"),
}

# Where the API is not simply the function's name in lower case, with the same arguments.
APIS: dict[str, Callable[..., Any] | None] = {
    "CHAIN_DIAGNOSTICS": lambda draws, chains=1: bayes.diagnose(draws.reshape(int(chains), -1, draws.shape[1])),
    "NMA_FIT": None,
    "NMA_LEAGUE": lambda draws: bayes.nma_league(draws[:, :-1]),
    "NMA_RANKS": lambda draws, better: bayes.nma_ranks(draws[:, :-1], better),
    "NMA_PREDICTIVE": lambda draws: bayes.nma_predictive(draws[:, :-1], draws[:, -1]),
    "NMA_ABSOLUTE": lambda draws, likelihood, baseline: bayes.nma_absolute(draws, likelihood, baseline),
    "PSA_RAND": lambda name, draw, seed, count=1: uniforms(seed, name, [draw], count),
}

Case = tuple[str, tuple[Any, ...], Callable[[], Any] | None]
"""The size in words, the arguments, and the peer."""


def headed(table: np.ndarray, *last: str) -> list[list[Any]]:
    return [[*(f"Item {i}" for i in range(table.shape[1] - len(last))), *last], *table.tolist()]


def study_cases(random: np.random.Generator) -> dict[str, Case]:
    size, n = f"{STUDIES} studies", random.integers(50, 2000, STUDIES).astype(float)
    events, se = np.ceil(n * random.uniform(0.1, 0.3, STUDIES)), 4 / np.sqrt(n)
    logs = random.normal(-0.2, np.hypot(se, 0.1))
    ratio, lower, upper = np.exp([logs, logs - 1.96 * se, logs + 1.96 * se])
    network = generated(random, "logit", np.append(0, random.normal(0, 0.5, 14)), 0.2, [-1.5] * 100, (50, 500))

    def pooled(values: np.ndarray, weights: np.ndarray) -> float:
        return stats.norm(np.average(values, weights=weights), weights.sum() ** -0.5).median()

    return {
        "POSTERIOR_HR": (size, (ratio, events), lambda: np.exp(pooled(np.log(ratio), events / 4))),
        "POSTERIOR_RATIO": (
            size,
            (ratio, lower, upper),
            lambda: np.exp(pooled(np.log(ratio), (3.92 / np.log(upper / lower)) ** 2)),
        ),
        "POSTERIOR_NORMAL": (size, (logs, se), lambda: pooled(logs, se**-2)),
        "POSTERIOR_PROPORTION": (
            size,
            (events, n),
            lambda: stats.beta.median(0.5 + events.sum(), 0.5 + (n - events).sum()),
        ),
        "POSTERIOR_RATE": (size, (events, n), lambda: stats.gamma.median(0.5 + events.sum()) / n.sum()),
        "POSTERIOR_META": (size, (logs, se, 0.5), None),
        "NMA_DRAWS": ("100 studies, 15 treatments", (network, "logit"), None),
        "NMA_FIT": ("100 studies, 15 treatments", (network, "logit"), None),
    }


def draw_cases(random: np.random.Generator) -> dict[str, Case]:
    size, many = f"{DRAWS:,} x {COLUMNS}", f"{COLUMNS} quantities"
    means, sds = random.uniform(5, 10, COLUMNS), random.uniform(0.5, 1, COLUMNS)
    correlation = 0.5 ** abs(np.subtract.outer(range(COLUMNS), range(COLUMNS)))
    covariance, u = np.outer(sds, sds) * correlation, random.random(COLUMNS)
    x, skewed = random.multivariate_normal(means, covariance, DRAWS), random.gamma(3, size=LONG)
    table, limits = headed(x), np.c_[means - 2 * sds, means + 2 * sds]
    effects = x[:, :-1] - x[:, :1]
    network, counts = headed(np.c_[effects, x[:, -1] / 30], "tau"), np.ceil(10 * means)

    def distances() -> np.ndarray:
        return ((x - means) @ np.linalg.inv(covariance) * (x - means)).sum(axis=1)

    def shortest() -> np.ndarray:
        ordered, inside = np.sort(skewed), int(0.95 * LONG)
        return ordered[(ordered[inside:] - ordered[:-inside]).argmin() + np.array([0, inside])]

    def copula() -> np.ndarray:
        z = random.multivariate_normal(0 * means, correlation, DRAWS)
        return stats.gamma.ppf(special.ndtr(z), (means / sds) ** 2, scale=sds**2 / means)

    def league() -> list[Any]:
        differences = effects[:, :, None] - effects[:, None]
        return [differences.mean(axis=0), differences.std(axis=0), np.quantile(differences, [0.025, 0.5, 0.975], 0)]

    return {
        "POSTERIOR_MEAN": (size, (table,), lambda: x.mean(axis=0)),
        "POSTERIOR_MEDIAN": (size, (table,), lambda: np.median(x, axis=0)),
        "POSTERIOR_SUMMARY": (size, (table,), lambda: pd.DataFrame(x).describe([0.025, 0.975])),
        "CREDIBLE_INTERVAL": (size, (table,), lambda: np.quantile(x, [0.025, 0.975], 0, method="inverted_cdf")),
        "PROB_BENEFIT": (f"{LONG:,} x 1", (skewed, 3, "lower"), lambda: (skewed < 3).mean()),
        "HPD_REGION": (f"{LONG:,} x 1", (skewed,), shortest),
        "CHAIN_DIAGNOSTICS": (size, (table, 4), None),
        "CORRELATED_DRAWS": (
            size,
            (means, covariance, DRAWS),
            lambda: random.multivariate_normal(means, covariance, DRAWS),
        ),
        "COVARIANCE_MATRIX": (many, (sds, correlation), lambda: np.outer(sds, sds) * correlation),
        "COPULA_DRAWS": (size, ("gamma", means, sds, correlation, DRAWS), copula),
        "JOINT_DISTANCE": (size, (table, means, covariance), distances),
        "IN_JOINT_REGION": (size, (table, means, covariance), lambda: distances() <= stats.chi2.ppf(0.95, COLUMNS)),
        "JOINT_ELLIPSE": ("10,000 points", (means[:2], covariance[:2, :2], 0.95, 10_000), None),
        "IN_HPD_REGION": (
            f"{DRAWS:,} x 3",
            (means[None, :3], x[:, :3]),
            lambda: stats.gaussian_kde(x[:, :3].T)(x[:, :3].T),
        ),
        "JOINT_PROBABILITY": (size, (table, limits), lambda: ((x >= limits[:, 0]) & (x <= limits[:, 1])).all(1).mean()),
        "NMA_LEAGUE": (size, (network,), league),
        "NMA_RANKS": (
            size,
            (network, "lower"),
            lambda: [np.bincount(ranks) / DRAWS for ranks in stats.rankdata(effects, "ordinal", axis=1).astype(int).T],
        ),
        "NMA_PREDICTIVE": (size, (network,), None),
        "NMA_ABSOLUTE": (size, (headed(effects), "logit", 0.2), lambda: special.expit(special.logit(0.2) + effects)),
        "PSA_RAND": ("1,000 uniforms", ("cost", 417, 1, 1000), None),
        "PSA_MVNORMAL": (
            many,
            (means, covariance, u),
            lambda: means + np.linalg.cholesky(covariance) @ stats.norm.ppf(u),
        ),
        "PSA_DIRICHLET": (many, (counts, u), lambda: (gammas := stats.gamma.ppf(u, counts)) / gammas.sum()),
        "PSA_ROW": (size, (table, 0.3), None),
    }


def regression_cases(random: np.random.Generator) -> dict[str, Case]:
    x, slopes = random.normal(size=(PATIENTS, 10)), random.normal(0, 0.3, 10)
    y = (random.random(PATIENTS) < special.expit(x @ slopes)).astype(float)
    draws, size = random.normal(np.append(0, slopes), 0.05, (DRAWS, 11)), f"{PATIENTS:,} x 10, {DRAWS:,} draws"

    def risks() -> np.ndarray:
        return special.expit(draws[:, :1] + draws[:, 1:] @ x.T)

    return {
        "REGRESSION_DRAWS": (size, (y, x, "logistic"), None),
        "MARGINAL_EFFECT": (size, (draws, x, 1), lambda: draws[:, 1] * ((p := risks()) * (1 - p)).mean(axis=1)),
        "PREDICTED_VALUE": (size, (draws, x), lambda: risks().mean(axis=1)),
        "REGRESSION_CHECK": (size, (draws, y, x, "logistic"), None),
    }


def decision_cases(random: np.random.Generator) -> dict[str, Case]:
    parameters, steps = random.normal(size=(DRAWS, 4)), np.arange(STRATEGIES)
    costs = random.gamma(25, 400 + 100 * steps, (DRAWS, STRATEGIES))
    effects = random.normal(5 + 0.1 * steps + parameters @ random.normal(0, 0.1, (4, STRATEGIES)), 0.2)
    size, thresholds, both = f"{DRAWS:,} x {STRATEGIES}", np.arange(0, 100_001.0, 1000), (costs, effects)
    curve = f"{size}, {len(thresholds)} thresholds"

    def at_each(summary: Callable[[np.ndarray], Any]) -> Callable[[], Any]:
        return lambda: [summary(threshold * effects - costs) for threshold in thresholds]

    return {
        "ICER_TABLE": (size, both, None),
        "NET_BENEFIT": (size, (*both, 30_000), lambda: 30_000 * effects - costs),
        "CEAC": (curve, (*both, thresholds), at_each(lambda net: np.bincount(net.argmax(axis=1)) / DRAWS)),
        "CEAF": (curve, (*both, thresholds), at_each(lambda net: (net.argmax(axis=1) == net.mean(0).argmax()).mean())),
        "EVPI": (curve, (*both, thresholds), at_each(lambda net: net.max(axis=1).mean() - net.mean(axis=0).max())),
        "EVPPI": (f"{size}, 4 parameters", (parameters, *both, 30_000), None),
    }


def as_com(value: Any) -> Any:
    """A range is a tuple of rows, a list of numbers is a column, and every number is a float."""
    if isinstance(value, np.ndarray):
        value = value.reshape(len(value), -1).tolist()
    if isinstance(value, list):
        return tuple(map(as_com, value))
    return float(value) if type(value) is int else value


def through_cell(function: Function, arguments: tuple[Any, ...]) -> None:
    status, answer = Dispatcher().call("evaluate", (function.name, *arguments))
    assert status == 0, answer


def eval_command(function: Function, arguments: tuple[Any, ...], book: Path) -> list[str]:
    """Writes the ranges side by side."""
    columns: list[tuple[Any, ...]] = []
    written = []
    for value in arguments:
        if isinstance(value, tuple):
            written.append(f"{a1(1, len(columns) + 1)}:{a1(len(value), len(columns) + len(value[0]))}")
            columns += zip(*value, strict=True)
        else:
            written.append("" if value is None else f'"{value}"' if isinstance(value, str) else repr(value))
    with book.open("w", newline="") as file:
        csv.writer(file).writerows(zip_longest(*columns))
    return ["eval", f"{function.name}({','.join(written)})", *(["--book", str(book)] if columns else [])]


def through_eval(command: list[str]) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        app(command, standalone_mode=False)


def python_call(function: Function, arguments: tuple[Any, ...]) -> Callable[[], Any] | None:
    name = function.name.lower()
    api = APIS[function.name] if function.name in APIS else getattr(bayes, name, None) or getattr(decision, name)
    if api is None:
        return None
    read = {
        each.name: each.read(each.name, value)
        for each, value in zip(function.arguments, arguments, strict=False)
        if value is not None and each.name in inspect.signature(api).parameters
    }
    return partial(api, **{key: getattr(value, "values", value) for key, value in read.items()})


def milliseconds(task: Callable[[], object] | None, runs: int = 1) -> float | None:
    """The quickest of at least `runs` runs."""
    if task is None:
        return None
    times: list[float] = []
    while len(times) < runs or sum(times) < SECONDS_A_FIGURE:
        networks._fitted.cache_clear()  # It outlives the dispatcher.
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def cold_milliseconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - start)


def warm_figures(function: Function, arguments: tuple[Any, ...], command: list[str]) -> list[float | None]:
    # The cell's first run pays for any imports.
    cell = milliseconds(partial(through_cell, function, arguments), runs=2)
    return [cell, milliseconds(partial(through_eval, command)), milliseconds(python_call(function, arguments))]


def ratio(ours: float | None, theirs: float | None) -> float | None:
    return ours / theirs if ours and theirs else None


def shown(figure: float | None) -> str:
    return "" if figure is None else f"{figure:,.0f}" if figure >= 10 else f"{figure:.2g}"


def main(names: list[str]) -> None:
    random, large = np.random.default_rng(9), {}
    for cases in (study_cases, draw_cases, regression_cases, decision_cases):
        large |= cases(random)
    if unmatched := FUNCTIONS.keys() ^ (large.keys() | ONE_SIZE):
        sys.exit(f"Each function needs a large case, or a place in ONE_SIZE. See to {', '.join(sorted(unmatched))}.")

    print("Times are in ms. The first four are of the declared example, and the rest of the large input.\n")
    print(
        "| Function | Cell | eval | Python | Cold | Large input | Cell | eval | Python | Peer "
        "| Cell / Python | Python / peer |\n|---|--:|--:|--:|--:|---|--:|--:|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder, "ranges.csv")
        # Load the engine, and what reads a CSV file.
        through_eval(eval_command(FUNCTIONS["POSTERIOR_MEAN"], (((1.0,),),), book))
        for function in (FUNCTIONS[name] for name in names or FUNCTIONS):
            arguments = as_com(list(function.example.arguments))
            command = eval_command(function, arguments, book)
            small = [*warm_figures(function, arguments, command), cold_milliseconds("-m", "priorsheet", *command)]
            size, figures = "", [None] * 6
            if function.name in large:
                size, given, peer = large[function.name]
                arguments = as_com(list(given))
                cell, evaluated, python = warm_figures(function, arguments, eval_command(function, arguments, book))
                theirs = milliseconds(peer, runs=3)
                figures = [cell, evaluated, python, theirs, ratio(cell, python), ratio(python, theirs)]
            print("|", " | ".join([function.name, *map(shown, small), size, *map(shown, figures)]), "|", flush=True)
    peers = [shown(cold_milliseconds("-c", f"import {module}")) for module in ("numpy", "scipy.stats")]
    print(
        "\nCold, a Python that only imports NumPy takes {} ms, and one that imports scipy.stats {} ms.".format(*peers)
    )


if __name__ == "__main__":
    main(sys.argv[1:])
