"""priorsheet's own worksheet functions, each entered from its declaration."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from priorsheet.bayes.uniforms import stream_name
from priorsheet.engine.builtins.registry import Kernel, Operand, Unsupported, structural
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.model import BARE
from priorsheet.engine.operands import Evaluated, Split
from priorsheet.engine.reader import each
from priorsheet.engine.values import (
    Array,
    any_varying,
    decode,
    decode_rows,
    encode,
    encode_rows,
    is_blank,
    is_error,
    same,
    text,
)
from priorsheet.errors import Refusal
from priorsheet.functions import FUNCTIONS, Function, PerDraw
from priorsheet.functions.cache import ResultCache

_BARE = Kernel(np.asarray, ("value",), "value")
"""Changes nothing, but marks its result as a bare random number."""


def _plain(table: Array) -> Any:
    if table.size == 1:
        return decode(table.item())
    return decode_rows(table) if np.isnan(table).any() else table


def _evaluate(
    function: Function, tables: Sequence[Array], refusals: dict[int, str], cell: int, cache: ResultCache | None = None
) -> Array:
    """One call, giving a table of values. Calls for single draws run on threads, and so have no `cache`."""
    arguments = tuple(map(_plain, tables))
    try:
        result = cache.evaluate(function, arguments) if cache else function.evaluate(*arguments)
    except Refusal as refusal:
        refusals[cell] = str(refusal)
        return np.array([[encode(refusal.shown_as)]])
    if isinstance(result, np.ndarray):
        return result
    values = encode_rows(result if isinstance(result, list) else [[result]])
    if values.size == 1 and is_error(values).all():
        # The error that came in still knows where it began.
        return next((table[is_error(table)][:1, None] for table in tables if is_error(table).any()), values)
    return values


def _for_draws(lanes: Lanes, function: Function, tables: list[Array]) -> Array:
    """One step for all the draws. It takes them together where the declaration can, and one by one where not."""
    varying = [position for position, table in enumerate(tables) if any_varying(table)]
    refusals, cell = lanes.compiler.refusals, int(lanes.cells[0])
    shape: tuple[int, ...] = (1, 1)
    if function.returns_table:
        first = [table[0] for table in tables]
        for i in varying:
            first[i] = lanes.sample(first[i].ravel(), np.ones(1, np.int64)).reshape(first[i].shape)
        shape = _evaluate(function, first, refusals, cell).shape
    constants = [None if position in varying else _plain(table[0]) for position, table in enumerate(tables)]

    def call(*given: Array) -> Array:
        drawn = dict(zip(varying, given, strict=True))
        count = max(map(len, given))
        together = None
        if not any(np.isnan(values).any() for values in given):
            arguments = [PerDraw(drawn[i]) if i in drawn else constant for i, constant in enumerate(constants)]
            with suppress(Refusal):
                together = function.evaluate_draws(*arguments)
        if together is not None and together.shape[1:] == shape:
            return together
        results = np.empty((count, *shape))
        for draw in range(count):
            one = [drawn[i][draw % len(drawn[i])] if i in drawn else table[0] for i, table in enumerate(tables)]
            result = _evaluate(function, one, refusals, cell)
            if result.shape != shape and not is_error(result).all():
                raise Unsupported(f"{function.name} with a result whose size differs between draws")
            results[draw] = result
        return results

    step = Kernel(call, ("table",), "table")
    result = lanes.elements(lanes.each_lane(step, *(lanes.gathered(tables[i]) for i in varying)), step, *shape)
    if function.name == "PSA_RAND" and len(tables) > 2 and 0 not in varying:
        lanes.compiler.streams[step] = stream_name(str(constants[0])), constants[2]
        lanes.compiler.uniform_kernels.add(_BARE)
        result, lanes.parts_read[:] = lanes.apply(_BARE, result), BARE
    return result


def _enter(function: Function) -> None:
    names = [argument.name for argument in function.arguments]

    @structural(function.name)
    def call(lanes: Lanes, *operands: Operand) -> Evaluated:
        if len(lanes.cells) > 1:
            raise Split(lanes.cells)
        tables = [lanes.value(table) for table in each(lambda one: lanes.table(*lanes.clipped([one])), operands)]
        compiler = lanes.compiler
        if function.name == "PSA_RAND" and compiler.seed is not None and len(tables) > 2:
            tables[2], lanes.changed[:] = np.full((1, 1, 1), float(compiler.seed)), True
        if compiler.needs_uniforms and function.name == "PSA_RAND" and not any(map(any_varying, tables[1:2])):
            reason = (
                "PSA_RAND's draw is the same on every draw. It must be the draw cell, as named on the PSA setup sheet"
            )
            return lanes.give_up(reason, always=True)
        if compiler.needs_uniforms and "u" in names:
            u = tables[names.index("u") :][:1]
            if not u or (is_blank(u[0]) | same(u[0], text(""))).all():
                reason = f"{function.name} has no u, so it would stay at its mean. Give it PSA_RAND(...) or RAND()"
                return lanes.give_up(reason, always=True)
        if any(map(any_varying, tables)):
            result = _for_draws(lanes, function, tables)
        else:
            constants, cell = [table[0] for table in tables], int(lanes.cells[0])
            result = _evaluate(function, constants, compiler.refusals, cell, compiler.model.results)[None].copy()
        return result[:, 0, 0] if result.size == 1 else result


for _function in FUNCTIONS.values():
    _enter(_function)
