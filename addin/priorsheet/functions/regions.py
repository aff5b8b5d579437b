"""Credible regions"""

from math import log, sqrt
from typing import Any

import numpy as np

from priorsheet.bayes import hpd, regions
from priorsheet.bayes.checks import Array, same_order
from priorsheet.errors import Scalar
from priorsheet.functions.cells import Table, Vector, read_draws, read_table, read_vector
from priorsheet.functions.declaration import Argument, Example, Function
from priorsheet.functions.draws import COVARIANCE, DRAWS_HELP
from priorsheet.functions.equivalents.tables import cholesky, columns_of, square
from priorsheet.functions.equivalents.terms import (
    PROBABILITY,
    Grid,
    NoEquivalent,
    Result,
    Steps,
    Term,
    fixed_size,
    numbers,
    or_default,
    within,
)

_POINT = Argument("point", "One point, in a row or a column, or a table with one row a point.", read_table)
_MEANS = Argument("means", "The posterior means, in a row or a column.", read_vector)
_LEVEL = Argument("level", "The region's probability (default 0.95).", optional=True)
_DRAWS = Argument("draws", DRAWS_HELP, read_draws)

_NORMAL = [[0.5, 0.2]], [[0.04, 0], [0, 0.01]]
_RADIUS = sqrt(-2 * log(0.05))


def _normal(means: Vector, covariance: Table, point: Table | None = None) -> tuple[Array, Array]:
    same_order("means", means.header, "covariance", covariance.header)
    same_order("point", point.header if point else None, "means", means.header or covariance.header)
    return means.values, covariance.values


def _column(inside: Any) -> list[list[Scalar]]:
    return np.reshape(inside, (-1, 1)).tolist()


def _distance(point: Table, means: Vector, covariance: Table) -> Array:
    return np.reshape(regions.joint_distance(point.values, *_normal(means, covariance, point)), (-1, 1))


def _in_joint_region(point: Table, means: Vector, covariance: Table, **options: float) -> list[list[Scalar]]:
    return _column(regions.in_joint_region(point.values, *_normal(means, covariance, point), **options))


def _in_hpd_region(point: Table, draws: Table, **options: float) -> list[list[Scalar]]:
    same_order("point", point.header, "draws", draws.header)
    return _column(regions.in_hpd_region(point.values, draws.values, **options))


_MOST_CELLS = 20_000


def _means_and_factor(steps: Steps, means: Term, covariance: Term) -> tuple[list[Term], Term]:
    """Each mean, and the covariance's Cholesky factor."""
    found = numbers(means)
    steps.check(fixed_size(found))
    return found.items(), cholesky(steps, square(steps, covariance, found.size))


def _distance_formulas(steps: Steps, point: Term, means: Term, covariance: Term) -> tuple[list[str], int]:
    """A formula for each point, and the number of quantities."""
    (centre, factor), found = _means_and_factor(steps, means, covariance), numbers(point)
    size = len(centre)
    steps.check(fixed_size(found), *(f"{factor.cell(i, i)}>0" for i in range(size)))
    if found.size == size:
        points = [found.items()]
    elif found.body.width == size and found.size <= _MOST_CELLS:
        points = [[found.body.cell(row, i) for i in range(size)] for row in range(found.filled)]
    else:
        raise NoEquivalent

    def entries(z: Term) -> Grid:
        def entry(row: int, i: int) -> str:
            earlier = f"-SUMPRODUCT({factor.part(i, 0, 1, i)},{z.part(row, 0, 1, i)})" if i else ""
            return f"({points[row][i]}-{centre[i]}{earlier})/{factor.cell(i, i)}"

        return [[entry(row, i) for i in range(size)] for row in range(len(points))]

    z = steps.block("Uncorrelated standard scores", entries, len(points), size)
    return [f"SUMSQ({z.part(row, 0, 1)})" for row in range(len(points))], size


def _cutoff(steps: Steps, level: Term | None, size: int) -> str:
    level = or_default(level, 0.95)
    steps.check(within(level, PROBABILITY))
    return steps.step("Chi-squared cut-off", f"CHISQ.INV({level},{size})")


def _joint_distance_formula(steps: Steps, point: Term, means: Term, covariance: Term) -> Result:
    return Result(
        "Squared distance", [[distance] for distance in _distance_formulas(steps, point, means, covariance)[0]]
    )


def _in_joint_region_formula(
    steps: Steps, point: Term, means: Term, covariance: Term, level: Term | None = None
) -> Result:
    distances, size = _distance_formulas(steps, point, means, covariance)
    cutoff = _cutoff(steps, level, size)
    return Result("Inside the region", [[f"({distance}<={cutoff})"] for distance in distances])


def _joint_ellipse_formula(
    steps: Steps, means: Term, covariance: Term, level: Term | None = None, points: Term | None = None
) -> Result:
    centre, factor = _means_and_factor(steps, means, covariance)
    if len(centre) != 2 or (count := steps.result_height()) < 2:
        raise NoEquivalent
    if points:
        steps.keep(points)
    radius = steps.step("Radius", f"SQRT({_cutoff(steps, level, 2)})")
    angles = steps.block("Angle", [[f"2*PI()*{place % (count - 1)}/{count - 1}"] for place in range(count)])
    rows = []
    for angle in (angles.cell(place, 0) for place in range(count)):
        across, up = (f"{factor.cell(i, 0)}*COS({angle})" for i in range(2))
        rows.append([f"{centre[0]}+{radius}*{across}", f"{centre[1]}+{radius}*({up}+{factor.cell(1, 1)}*SIN({angle}))"])
    return Result("Outline", rows)


def _joint_probability_formula(steps: Steps, draws: Term, intervals: Term) -> str:
    columns, found = columns_of(steps, draws)[0], numbers(intervals)
    if (found.filled, found.body.width) != (len(columns), 2) or len(columns) > 50:
        raise NoEquivalent
    limits = [(found.body.cell(row, 0), found.body.cell(row, 1)) for row in range(len(columns))]
    steps.check(fixed_size(found), *(f"{lower}<={upper}" for lower, upper in limits))
    inside = [f"({each}>={lower})*({each}<={upper})" for each, (lower, upper) in zip(columns, limits, strict=True)]
    return f"SUMPRODUCT(ISNUMBER({columns[0]})*{'*'.join(inside)})/COUNT({columns[0]})"


FUNCTIONS = (
    Function(
        "HPD_REGION",
        "The highest posterior density region of one quantity: a row of lower and upper limit for each piece. A "
        "posterior with one peak gives one row, the shortest interval.",
        (Argument("draws", "The draws of one quantity, in a column or a row.", read_draws), _LEVEL),
        lambda draws, **options: hpd.hpd_region(draws.values, **options),
        Example(([[4], [1], [3], [2], [10]], 0.8), [[1.0, 4.0]]),
        returns_table=True,
        notes="It is split only at a valley too deep to be chance. Its limits are noisier than an equal-tailed "
        "interval's, and change with the scale: that of a log ratio is not the log of that of the ratio.",
    ),
    Function(
        "JOINT_DISTANCE",
        "The squared Mahalanobis distance of a point from the means: one value a point.",
        (_POINT, _MEANS, COVARIANCE),
        _distance,
        Example(([[0.8, 0.25]], *_NORMAL), 1.5**2 + 0.5**2),
        returns_table=True,
        equivalent=_joint_distance_formula,
    ),
    Function(
        "IN_JOINT_REGION",
        "TRUE if a point is inside the joint credible region of a multivariate normal posterior: one value a point.",
        (_POINT, _MEANS, COVARIANCE, _LEVEL),
        _in_joint_region,
        Example(([[0.8, 0.25], [0.95, 0.3]], *_NORMAL), [[True], [False]]),
        returns_table=True,
        notes="It compares `JOINT_DISTANCE` with the chi-squared quantile, 5.991 for two quantities at 95%.",
        equivalent=_in_joint_region_formula,
    ),
    Function(
        "JOINT_ELLIPSE",
        "The outline of two quantities' joint credible region, for a scatter chart: one row of x and y a point.",
        (
            _MEANS,
            COVARIANCE,
            _LEVEL,
            Argument("points", "The number of rows (default 101). The last repeats the first.", optional=True),
        ),
        lambda means, covariance, **options: regions.joint_ellipse(*_normal(means, covariance), **options),
        Example(
            (*_NORMAL, 0.95, 5),
            [[0.5 + 0.2 * _RADIUS * x, 0.2 + 0.1 * _RADIUS * y] for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 0))],
        ),
        returns_table=True,
        equivalent=_joint_ellipse_formula,
    ),
    Function(
        "IN_HPD_REGION",
        "TRUE if a point is inside the joint region of highest density, estimated from draws that need not be normal: "
        "one value a point. The region may be curved or in pieces.",
        (_POINT, _DRAWS, _LEVEL),
        _in_hpd_region,
        Example(([[50], [200]], [[value] for value in range(100)]), [[True], [False]]),
        returns_table=True,
        notes="To chart the region, give the draws themselves as `point` and plot those that are inside. It takes 100 "
        "to 100,000 draws of up to 6 quantities.",
    ),
    Function(
        "JOINT_PROBABILITY",
        "The share of draws that lie in several intervals at once. Separate 95% intervals hold less than 95% jointly.",
        (
            _DRAWS,
            Argument(
                "intervals",
                "A row of lower and upper limit for each column of draws, as CREDIBLE_INTERVAL gives. The limits count "
                "as inside.",
                read_table,
            ),
        ),
        lambda draws, intervals: regions.joint_probability(draws.values, intervals.values),
        Example(([[1, 10], [2, 40], [3, 20], [4, 30]], [[1, 3], [10, 30]]), 2 / 4),
        equivalent=_joint_probability_formula,
    ),
)
