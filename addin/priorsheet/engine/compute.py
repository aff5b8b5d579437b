"""Running a kernel on actual values, with Excel's rules for errors. Constants and draws both come this way."""

from collections.abc import Sequence

import numpy as np

from priorsheet.engine.builtins.registry import Kernel
from priorsheet.engine.values import NUM, Array, all_numbers, is_error

_PASSES_ERRORS = ("number", "logical", "text", "numbers")


def first_error(rows: Array) -> Array:
    """Each row's first error, or else its first value."""
    return rows[np.arange(len(rows)), is_error(rows).argmax(axis=1)]


def compute(kernel: Kernel, arguments: Sequence[Array]) -> Array:
    """A logical result is 0.0, 1.0 or an error."""
    if kernel.roles[-1:] == ("numbers",):
        arguments = [*arguments[:-1], arguments[-1].reshape(len(arguments[-1]), -1)]
    with np.errstate(all="ignore"):
        result = np.asarray(kernel.function(*arguments), np.float64)
    if kernel.result in ("number", "logical"):
        if np.count_nonzero(finite := np.isfinite(result)) < result.size:
            result = np.where(finite | is_error(result), result, NUM)
    elif kernel.result == "table" and (infinite := np.isinf(result)).any():
        result = np.where(infinite, NUM, result)
    for position, argument in reversed(list(enumerate(arguments))):
        if not all_numbers(argument) and (role := kernel.role(position)) in _PASSES_ERRORS:
            argument = first_error(argument) if role == "numbers" else argument
            argument = argument[:, None, None] if kernel.result == "table" else argument
            result = np.where(is_error(argument), argument, result)
    return result if result.ndim else result[None]
