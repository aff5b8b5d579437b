"""Arithmetic on values that may vary by draw: done at once where they don't, and put on the tape where they do."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from priorsheet.engine import conversion
from priorsheet.engine.builtins.registry import Kernel, Logical, Number, Text, Value, kernel
from priorsheet.engine.compute import compute, first_error
from priorsheet.engine.operands import aligned, as_table, limit
from priorsheet.engine.tape import Tape
from priorsheet.engine.values import (
    FALSE,
    NUMBER,
    TRUE,
    VALUE,
    VARYING_ANY,
    VARYING_LOGICAL,
    VARYING_NUMBER,
    Array,
    Integers,
    Mask,
    any_varying,
    bits,
    is_error,
    is_varying,
    kind,
    pack,
    payload,
)

_KINDS = {"number": VARYING_NUMBER, "logical": VARYING_LOGICAL}
# For each ufunc, the operand that changes nothing, and the sides on which it may stand.
_NEUTRAL: dict[Any, tuple[float, tuple[int, ...]]] = {
    np.add: (0.0, (0, 1)),
    np.subtract: (0.0, (1,)),
    np.multiply: (1.0, (0, 1)),
    np.divide: (1.0, (1,)),
}


def truth(flags: Array) -> Array:
    """0.0, 1.0 and errors as FALSE, TRUE and errors."""
    return np.where(np.isnan(flags), flags, np.where(flags, TRUE, FALSE))


@kernel
def _truth(flags: Number) -> Value:
    return truth(flags)


@kernel
def _to_number(values: Value) -> Number:
    return conversion.to_number(values)


@kernel
def _to_logical(values: Value) -> Logical:
    return conversion.to_logical(values)


def _to_text(values: Value) -> Text:
    return conversion.to_text(values)


@kernel
def _choose(choice: Number, *options: Value) -> Value:
    stacked = np.stack(np.broadcast_arrays(choice, *options))
    valid = (choice >= 1) & (choice < len(stacked))
    place = np.broadcast_to(np.where(valid, choice, 0).astype(np.int64), stacked.shape[1:])
    return np.where(valid, np.take_along_axis(stacked, place[None], 0)[0], VALUE)


TO_TEXT = kernel(_to_text)
_ELEMENT = Kernel(lambda table, at: table.reshape(len(table), -1)[:, int(at[0])], ("table", "value"), "value")


def as_kind(values: Array, where: Mask, new_kind: int) -> Array:
    return np.where(where, pack(new_kind, payload(values)), values) if where.any() else values


def numeric(values: Array) -> Mask:
    """Sure to be a number or an error."""
    kinds = kind(values)
    return (kinds == NUMBER) | (kinds == VARYING_NUMBER) | is_error(values)


class Steps:
    """Appends to the tape for some cells, one a lane. Arrays have the shapes that `operands` describes."""

    def __init__(self, tape: Tape, cells: Integers, times: Integers) -> None:
        self.tape, self.cells, self.times = tape, cells, times

    def repeated(self, count: int) -> "Steps":
        """With each lane as `count` lanes, for working on the elements of arrays one by one."""
        return Steps(self.tape, np.repeat(self.cells, count), np.repeat(self.times, count))

    def number(self, values: Array) -> Array:
        if not any_varying(values):
            return conversion.to_number(values)
        if numeric(values).all():
            return values
        values = as_kind(values, kind(values) == VARYING_LOGICAL, VARYING_NUMBER)
        return self.change(values, ~numeric(values), _to_number)

    def logical(self, values: Array) -> Array:
        """Constants come back as 0.0 and 1.0."""
        if not any_varying(values):
            return conversion.to_logical(values)
        flags = self.change(values, kind(values) != VARYING_LOGICAL, _to_logical)
        return np.where(is_varying(flags), flags, conversion.to_number(flags))

    def value(self, values: Array) -> Array:
        """A varying logical is carried as 0.0 or 1.0. This makes it tell itself from a number."""
        return self.change(values, kind(values) == VARYING_LOGICAL, _truth) if any_varying(values) else values

    def prepare(self, role: str, values: Array) -> Array:
        if role == "number":
            return self.number(values)
        if role == "logical":
            return self.logical(values)
        return self.apply(TO_TEXT, self.value(values)) if role == "text" else self.value(values)

    def change(self, values: Array, where: Mask, step: Kernel, *others: Array) -> Array:
        """Apply a step to some of the values."""
        if not where.any():
            return values
        return np.where(where, self.apply(step, np.where(where, values, 1.0), *others), values)

    def apply(self, step: Kernel, *arguments: Array) -> Array:
        """The arguments must have been prepared for their roles."""
        if not step.elementwise:
            return self._apply_to_tables(step, arguments)
        arrays = aligned(*arguments)
        if not any(map(any_varying, arrays)):
            result, shape = self._constant(step, arrays), np.broadcast_shapes((1,), *(a.shape for a in arrays))
            return result if result.shape == shape else np.broadcast_to(result, shape)
        varying = reduce(np.logical_or, map(is_varying, arrays))
        operands = np.empty((*varying.shape, len(arrays)))
        for position, array in enumerate(arrays):
            operands[..., position] = array
        result = np.empty(varying.shape)
        if not varying.all():
            result[~varying] = self._constant(step, list(operands[~varying].T))
        if step.keeps_numbers:
            idle = kind(arrays[0]) == VARYING_NUMBER
            result[idle], varying = arrays[0][idle], varying & ~idle
        neutral, sides = _NEUTRAL.get(step.ufunc, (0.0, ()))
        for side in sides:
            if (idle := varying & (arrays[side] == neutral)).any():
                result[idle], varying = operands[idle][:, 1 - side], varying & ~idle
        if varying.any():
            result[varying] = self.record(step, operands[varying], *self._places(varying))
        return result

    @staticmethod
    def _constant(step: Kernel, arguments: Sequence[Array]) -> Array:
        result = compute(step, arguments)
        return truth(result) if step.result == "logical" else result

    def _places(self, chosen: Mask) -> tuple[Integers, Integers]:
        """The cell and the time of each chosen element. In a single cell's array, time runs along the array."""
        lanes, *inside = np.nonzero(chosen)
        return self.cells[lanes], self.times[lanes] if len(chosen) > 1 or not inside else np.maximum(*inside)

    def record(self, step: Kernel, operands: Array, cells: Integers, times: Integers) -> Array:
        key = step, operands.shape, operands.tobytes()
        if (result := self.tape.known.get(key)) is None:
            steps = self.tape.record(step, operands, cells, times)
            result = pack(_KINDS.get(step.result, VARYING_ANY), steps)
            # A step that waits for a recurrence takes its turn with one cell, so it can't be shared.
            if not self.tape.waits[steps].any():
                self.tape.known[key] = result
        return result

    def each_lane(self, step: Kernel, *arguments: Array) -> Array:
        """Record one step a lane, whether or not its arguments vary."""
        lanes = max(map(len, arguments), default=1)
        operands = np.empty((lanes, len(arguments)))
        for position, argument in enumerate(arguments):
            operands[:, position] = argument
        return self.record(step, operands, self.cells[:lanes], self.times[:lanes])

    def per_draw(self, function: Callable[[Integers], Array], result: str = "number") -> Array:
        """A value that is a function of the draw's number."""
        return self.each_lane(
            Kernel(lambda draws: function(draws.astype(np.int64)), ("value",), result), self.tape.draw
        )

    def _apply_to_tables(self, step: Kernel, arguments: Sequence[Array]) -> Array:
        """An array given where the kernel takes one value is worked through as if each element were a lane."""
        whole = [step.role(position) in ("table", "numbers") for position in range(len(arguments))]
        singles = iter(aligned(*(values for values, table in zip(arguments, whole, strict=True) if not table)))
        arrays = [values if table else next(singles) for values, table in zip(arguments, whole, strict=True)]
        lanes = max(map(len, arrays), default=1)
        shape = np.broadcast_shapes((1,), *(a.shape for a, table in zip(arrays, whole, strict=True) if not table))
        shape = (lanes, *shape[1:])
        each = int(np.prod(shape[1:]))
        constant = not any(map(any_varying, arrays))
        probe = None if constant or step.result != "table" else self._probe(step, arrays, whole)
        for position, values in enumerate(arrays):
            if whole[position]:
                if len(values) > 1 or step.rereads_table:
                    limit(lanes, each * values[0].size)
                values = values if constant else self.gathered(values)
                arrays[position] = np.repeat(values, each, axis=0) if len(values) > 1 and each > 1 else values
            else:
                arrays[position] = np.broadcast_to(values, shape).ravel() if values.size > 1 else values.ravel()
        inner = self.repeated(each)
        result = self._constant(step, arrays) if constant else inner.each_lane(step, *arrays)
        if probe:
            result = inner.elements(result, step, *probe)
        if step.result == "table" and each == 1:
            return result
        return np.broadcast_to(as_table(result)[:, 0, 0], (lanes * each,)).reshape(shape)

    @staticmethod
    def _probe(step: Kernel, arrays: list[Array], whole: list[bool]) -> tuple[int, ...]:
        """The shape of a kernel's result, which depends on the shapes of its arguments alone."""
        first = (values[:1] if table else values.ravel()[:1] for values, table in zip(arrays, whole, strict=True))
        return compute(step, [np.where(is_varying(values), 1.0, values) for values in first]).shape[1:]

    def gathered(self, table: Array) -> Array:
        """A stand-in for the whole table, in each lane."""
        table = as_table(table) if table.ndim != 2 else table[:, None]
        flat = table.reshape(len(table), -1)
        moving = np.flatnonzero(is_varying(flat[0]) | (bits(flat) != bits(flat[0])).any(axis=0))
        key = "gathered", table.shape, flat[0].tobytes(), moving.tobytes()
        if (step := self.tape.known.get(key)) is None:

            def gather(*parts: Array) -> Array:
                if not parts:
                    return table[:1]
                filled = np.empty((flat.shape[1], max(map(len, parts))))
                if len(parts) < len(filled):
                    filled[:] = flat[0, :, None]
                for place, part in zip(moving, parts, strict=True):
                    filled[place] = part
                return filled.T.reshape(-1, *table.shape[1:])

            step = self.tape.known[key] = Kernel(gather, ("value",), "table")
            self.tape.table_sizes[step] = flat.shape[1] if len(moving) else 0
        return self.record(step, flat[:, moving], self.cells[: len(flat)], self.times[: len(flat)])

    def elements(self, tables: Array, step: Kernel, height: int, width: int) -> Array:
        """Take apart the tables that a step gives."""
        self.tape.table_sizes[step] = max(self.tape.table_sizes.get(step, 0), height * width)
        operands = np.stack(np.broadcast_arrays(tables[:, None], np.arange(height * width, dtype=float)), axis=-1)
        places = self._places(np.ones((len(tables), height, width), bool))
        return self.record(_ELEMENT, operands.reshape(-1, 2), *places).reshape(-1, height, width)

    def select(self, step: Kernel, choice: Array, *options: Array) -> Array:
        """Apply a step that passes on one of its options. A constant choice needs no step."""
        choice, *arrays = aligned(choice, *options)
        varying = is_varying(choice)
        chosen = compute(step, [np.where(varying, 1.0, choice), *arrays])
        if not varying.any():
            return chosen
        picked = self.apply(step, choice, *map(self.value, arrays))
        all_numeric = reduce(np.logical_and, map(numeric, arrays))
        return np.where(varying, as_kind(picked, all_numeric & varying, VARYING_NUMBER), chosen)

    def choose(self, choice: Array, options: Sequence[Array]) -> Array:
        return self.select(_choose, choice, *options)

    def total(self, step: Kernel, terms: Array, neutral: float, last: Kernel | None = None) -> Array:
        """Combine the numbers in each row of `terms`, left to right. `last` is used in place of `step` at the end."""
        assert step.ufunc
        varying = is_varying(terms)
        constants = np.where(varying, neutral, terms)
        rows, real = np.arange(len(terms)), constants != neutral
        final = constants.shape[1] - 1 - real[:, ::-1].argmax(axis=1)
        closing = constants[rows, final]
        constants[rows, final] = neutral
        with np.errstate(all="ignore"):
            opening = step.ufunc.accumulate(constants, axis=1)[:, -1]
        failed = is_error(terms)
        result = np.where(failed.any(axis=1), first_error(terms), compute(last or step, [opening, closing]))
        if not varying.any():
            return result
        # The constants become one term, placed so that the first error in the row is still the one that wins.
        place = np.where(failed.any(axis=1), failed.argmax(axis=1), real.argmax(axis=1))
        terms, kept = terms.copy(), varying.copy()
        counts = (result != neutral) | ~varying.any(axis=1)
        terms[rows[counts], place[counts]], kept[rows[counts], place[counts]] = result[counts], True
        if not last:
            return self._chain(step, terms, kept)
        final = kept.shape[1] - 1 - kept[:, ::-1].argmax(axis=1)
        several = kept.sum(axis=1) > 1
        kept[rows[several], final[several]] = False
        return self.apply(last, self._chain(step, terms, kept), np.where(several, terms[rows, final], neutral))

    def running(self, step: Kernel, terms: Array, reverse_operands: bool) -> Array:
        """Each lane's term combined with those of all the lanes before it."""
        totals = np.append(terms[:1], pack(VARYING_NUMBER, self.tape.size + np.arange(len(terms) - 1)))
        operands = np.stack([totals[:-1], terms[1:]], axis=1)[:, :: -1 if reverse_operands else 1]
        lanes = np.arange(1, len(terms))
        self.tape.record(step, operands, self.cells[lanes], self.times[lanes], chains=0 * lanes)
        return totals

    def _chain(self, step: Kernel, terms: Array, kept: Mask) -> Array:
        lanes, entries = np.nonzero(kept)[0], terms[kept]
        opens = np.append(True, lanes[1:] != lanes[:-1])
        running, done = entries.copy(), opens.copy()
        # Where a range may have any of many lengths, the total for each carries on from the one before.
        key = step, entries[:2].tobytes()
        if shareable := len(terms) == 1 and len(entries) > 2 and not self.tape.awaits(entries):
            earlier, totals = self.tape.running_totals.get(key, (entries[:0], entries[:0]))
            common = min(len(earlier), len(entries))
            common = int(np.append(bits(earlier[:common]) == bits(entries[:common]), False).argmin())
            running[:common], done[:common] = totals[:common], True
        new = np.flatnonzero(~done)
        running[new] = pack(VARYING_NUMBER, self.tape.size + np.arange(len(new)))
        operands = np.stack([running[new - 1], entries[new]], axis=1)
        self.tape.record(step, operands, self.cells[lanes[new]], self.times[lanes[new]], chains=lanes[new])
        if shareable:
            self.tape.running_totals[key] = entries, running
        return running[np.append(opens[1:], True)]
