"""Functions that choose what to evaluate. A branch that no draw takes is not compiled at all."""

from collections.abc import Callable
from typing import Any

import numpy as np

from priorsheet.engine import syntax
from priorsheet.engine.builtins.arithmetic import ADD, LARGER, MULTIPLY
from priorsheet.engine.builtins.registry import (
    Lazy,
    Logical,
    Number,
    Operand,
    Unsupported,
    Value,
    kernel,
    structural,
)
from priorsheet.engine.conversion import to_logical
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Area, Cases, Evaluated, Line, aligned, uniform
from priorsheet.engine.reader import each
from priorsheet.engine.steps import as_kind, numeric
from priorsheet.engine.values import (
    BLANK,
    FALSE,
    NA,
    VALUE,
    VARYING_NUMBER,
    Array,
    is_blank,
    is_error,
    is_logical,
    is_text,
    is_varying,
    payload,
    same,
    without_origin,
)

_FALSE, _NOT_AVAILABLE = syntax.Constant(np.array([FALSE])), syntax.Constant(np.array([NA]))


@kernel
def either(condition: Logical, then: Value, otherwise: Value) -> Value:
    return np.where(condition != 0, then, otherwise)


def _branch(lanes: Lanes, node: syntax.Node) -> Evaluated:
    return np.zeros(1) if isinstance(node, syntax.Omitted) else lanes.settled(lanes.evaluate(node))


def _with_selector(lanes: Lanes, node: syntax.Node, decide: Callable[[Array], Evaluated]) -> Evaluated:
    """SUMPRODUCT makes arrays of its arguments, but not of a condition inside them."""

    def of(operand: Any) -> Evaluated:
        with lanes.mode(array=lanes.cell_is_array, wants_reference=False):
            operand = lanes.settled(operand)
            values = None if isinstance(operand, Cases) and lanes.uneven(operand.options) else lanes.values(operand)
        return lanes.case_by_case(operand, lambda: of(operand)) if values is None else decide(values)

    with lanes.mode(array=lanes.cell_is_array, wants_reference=False):
        selector = lanes.evaluate(node)
    return of(selector)


def _plain(lanes: Lanes, options: list[Evaluated]) -> bool:
    """Whether the options can be read now, rather than left as references for what uses them."""
    if lanes.wants_reference or lanes.uneven(options):
        return False
    cells = [option for option in options if not isinstance(option, np.ndarray)]
    if not all(isinstance(cell, Area) and cell.is_cell for cell in cells):
        return False
    return len(cells) == len(options) or all(numeric(values).all() for values in each(lanes.values, cells))


def _listed(values: Array, options: list[Evaluated]) -> Evaluated:
    """A choice among cells is still a reference, in that SUM skips it if it is text."""
    areas = [option for option in options if isinstance(option, Area)]
    return Line(values[:, None, None], areas[0]) if values.ndim == 1 and len(areas) == len(options) else values


@structural("IF")
def if_(lanes: Lanes, test: Lazy, then: Lazy, *otherwise: Lazy) -> Evaluated:
    if len(otherwise) > 1:
        raise Unsupported("IF with more than three arguments")
    branches = [then, *(otherwise or [_FALSE])]
    return _with_selector(lanes, test, lambda values: _if(lanes, lanes.logical(values), branches))


def _if(lanes: Lanes, condition: Array, branches: list[syntax.Node]) -> Evaluated:
    if condition[0].size == 1 and not uniform(is_varying(condition).ravel()):
        return _branch(lanes, branches[not uniform(lanes.whole_numbers(condition))])
    options = each(lambda node: _branch(lanes, node), branches)
    if condition[0].size == 1 and not _plain(lanes, options):
        return Cases(lanes.select(either, condition.ravel(), np.ones(1), np.full(1, 2.0)), tuple(options))
    return _listed(lanes.select(either, condition, *each(lanes.values, options)), options)


@structural("IFS")
def ifs(lanes: Lanes, test: Lazy, then: Lazy, *rest: Lazy) -> Evaluated:
    return if_(lanes, test, then, syntax.Call("IFS", rest) if rest else _NOT_AVAILABLE)


@structural("SWITCH")
def switch(lanes: Lanes, subject: Value, case: Lazy, then: Lazy, *rest: Lazy) -> Evaluated:
    # The subject is evaluated once, as it may be random.
    known = syntax.Constant(subject)
    otherwise = syntax.Call("SWITCH", (known, *rest)) if rest[1:] else rest[0] if rest else _NOT_AVAILABLE
    return if_(lanes, syntax.Call("=", (known, case)), then, otherwise)


@structural("CHOOSE")
def choose(lanes: Lanes, index: Lazy, first: Lazy, *rest: Lazy) -> Evaluated:
    return _with_selector(lanes, index, lambda values: _choose(lanes, lanes.number(values), [first, *rest]))


def _choose(lanes: Lanes, choice: Array, branches: list[syntax.Node]) -> Evaluated:
    if choice[0].size == 1 and not uniform(is_varying(choice).ravel()):
        chosen = uniform(np.clip(lanes.whole_numbers(choice), 0, len(branches) + 1))
        return _branch(lanes, branches[chosen - 1]) if 1 <= chosen <= len(branches) else np.array([VALUE])
    options = each(lambda node: _branch(lanes, node), branches)
    if choice[0].size == 1 and not _plain(lanes, options):
        return Cases(choice.ravel(), tuple(options))
    return _listed(lanes.choose(choice, each(lanes.values, options)), options)


def _unless_error(value: Value, fallback: Value) -> Value:
    return np.where(is_error(value), fallback, value) if np.isnan(value).any() else value


def _unless_missing(value: Value, fallback: Value) -> Value:
    return np.where(same(without_origin(value), NA), fallback, value)


_UNLESS_ERROR, _UNLESS_MISSING = kernel(_unless_error), kernel(_unless_missing, reads_error_codes=True)


def rescue(lanes: Lanes, values: Array, fallback: syntax.Node, only_missing: bool) -> Array:
    step = _UNLESS_MISSING if only_missing else _UNLESS_ERROR
    at_risk = is_varying(values) | (same(without_origin(values), NA) if only_missing else is_error(values))
    if not uniform(np.asarray(at_risk.reshape(len(values), -1).any(axis=1))):
        return values
    values, other = aligned(lanes.value(values), lanes.value(lanes.values(lanes.operand(fallback))))
    varying = is_varying(values)
    caught = lanes.apply(step, np.where(varying, values, 0.0), other)
    caught = as_kind(caught, varying & numeric(values) & numeric(other), VARYING_NUMBER)
    return np.where(varying, caught, step.function(values, other))


@structural("IFERROR")
def if_error(lanes: Lanes, value: Value, fallback: Lazy) -> Array:
    return rescue(lanes, value, fallback, only_missing=False)


@structural("IFNA")
def if_missing(lanes: Lanes, value: Value, fallback: Lazy) -> Array:
    return rescue(lanes, value, fallback, only_missing=True)


@kernel
def _flag_or(values: Value, skipped: Number) -> Number:
    """1 or 0 for a number or a logical, and `skipped` for text and blanks."""
    flags = np.where(is_logical(values), payload(values), np.where(np.isnan(values), skipped, values != 0))
    return np.where(is_error(values), values, flags)


@kernel
def _counts(values: Value) -> Number:
    return numeric(values) | is_logical(values)


@kernel
def _verdict(total: Number, count: Number) -> Logical:
    return np.where(count > 0, total % 2, VALUE)


def _combine(lanes: Lanes, operands: tuple[Any, ...], step: Any, neutral: float) -> Array:
    def direct(values: Array) -> Array:
        if (numeric(values) | is_logical(values)).all():
            return values
        flags = lanes.apply(_word_as_logical, lanes.value(values))
        return np.where(is_blank(values), FALSE, flags)

    values = lanes.gather(operands, direct, lanes.value)[:, None]
    flags = lanes.apply(_flag_or, values, np.array([neutral]))[:, 0]
    sure = numeric(values).any(axis=2)
    count = np.ones(1) if sure.all() else lanes.total(ADD, lanes.apply(_counts, values)[:, 0], 0.0)
    return lanes.apply(_verdict, lanes.total(step, flags, neutral), count)


@kernel
def _word_as_logical(values: Value) -> Value:
    """Given directly, "TRUE" and "FALSE" count, and other text is skipped."""
    flags = to_logical(values)
    return np.where(is_text(values), np.where(is_error(flags), BLANK, flags), values)


@structural("AND")
def and_(lanes: Lanes, first: Operand, *rest: Operand) -> Array:
    return _combine(lanes, (first, *rest), MULTIPLY, 1.0)


@structural("OR")
def or_(lanes: Lanes, first: Operand, *rest: Operand) -> Array:
    return _combine(lanes, (first, *rest), LARGER, 0.0)


@structural("XOR")
def xor(lanes: Lanes, first: Operand, *rest: Operand) -> Array:
    return _combine(lanes, (first, *rest), ADD, 0.0)


@structural("identity")
def unary_plus(lanes: Lanes, value: Value) -> Array:
    return value


@structural("HYPERLINK")
def hyperlink(lanes: Lanes, target: Value, label: Value | None = None) -> Array:
    return target if label is None else label
