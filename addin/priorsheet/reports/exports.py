"""A PSA's results for other programs: JSON, and a CSV file of every draw."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from priorsheet.analyses.result import PsaResult
from priorsheet.decision.draws import Estimate
from priorsheet.decision.incremental import IncrementalRow
from priorsheet.decision.net_benefit import Decision
from priorsheet.files.number_rows import write_csv
from priorsheet.reports.convergence import lead_of
from priorsheet.reports.draws_sheet import columns
from priorsheet.reports.findings import Findings
from priorsheet.reports.tables import draws_table


def write_draws_csv(path: Path, result: PsaResult) -> None:
    """Numbers have every digit. `path` comes from `files.writing.writing`."""
    table = draws_table(result)
    write_csv(path, [column.heading for column in table], columns(table))


def results_json(findings: Findings, *, full: bool = False) -> dict[str, Any]:
    """Strategies are in the order of the set-up. In `full`, with the EVPPI, the tornado and the scenarios."""
    result = findings.result
    rows = sorted(zip(findings.incremental, findings.deterministic, strict=True), key=lambda pair: pair[0].strategy)
    return {
        "draws": result.draws,
        "seed": result.seed,
        "better": result.setup.better,
        "strategies": [_strategy(result, row, base) for row, base in rows],
        "thresholds": [_decision(findings, decision) for decision in findings.decisions],
        "default_thresholds": not result.setup.thresholds,
        "notes": [*result.notes, *(findings.ranking.notes if full else ())],
        **(_further(findings) if full else {}),
    }


def _further(findings: Findings) -> dict[str, Any]:
    result = findings.result
    return {
        "evppi": [
            {
                "name": row.name,
                "kind": row.kind.lower(),
                "members": row.members,
                "threshold": findings.decisions[0].threshold,
                "estimate": row.evppi.estimate,
                "mcse": row.evppi.se,
                "detected": row.evppi.detected,
                "population": findings.for_population(row.evppi.estimate),
            }
            for row in findings.ranking.rows
        ],
        "tornado": result.tornado and asdict(result.tornado),
        "scenarios": [
            {"name": name, "changes": result.setup.scenarios[name], **results_json(run)}
            for name, run in findings.scenarios.items()
        ],
    }


def _strategy(result: PsaResult, row: IncrementalRow, base: IncrementalRow) -> dict[str, Any]:
    step = row.increment
    return {
        "name": result.names[row.strategy],
        "cost": _spread(row.cost, result.draws),
        "effect": _spread(row.effect, result.draws),
        "status": _status(row),
        "comparator": result.names[step.comparator] if step else None,
        "incremental_cost": _estimate(step.cost) if step else None,
        "incremental_effect": _estimate(step.effect) if step else None,
        "icer": _estimate(step.icer) if step else None,
        "deterministic": {
            "cost": float(base.cost.value),
            "effect": float(base.effect.value),
            "status": _status(base),
            "comparator": result.names[base.increment.comparator] if base.increment else None,
            "icer": float(base.increment.icer.value) if base.increment else None,
        },
    }


def _decision(findings: Findings, decision: Decision) -> dict[str, Any]:
    result = findings.result
    lead = lead_of(decision, result.draws) if result.names[1:] else None

    def by_name(estimate: Estimate) -> dict[str, Any]:
        return {name: _estimate(estimate.at(strategy)) for strategy, name in enumerate(result.names)}

    return {
        "threshold": decision.threshold,
        "best": result.names[decision.best],
        "net_benefit": by_name(decision.net_benefit),
        "probability_best": by_name(decision.probability_best),
        "evpi": _estimate(decision.evpi),
        "population_evpi": findings.for_population(float(decision.evpi.value)),
        "draws_needed": lead and lead.draws_needed,
    }


def _status(row: IncrementalRow) -> str:
    return row.status.name.lower()


def _spread(mean: Estimate, draws: int) -> dict[str, float]:
    return {"mean": float(mean.value), "sd": float(mean.error) * draws**0.5, "mcse": float(mean.error)}


def _estimate(estimate: Estimate) -> dict[str, float]:
    return {"estimate": float(estimate.value), "mcse": float(estimate.error)}
