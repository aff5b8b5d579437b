"""Every Excel value as one float64, so that any range, on any number of draws, is a plain NumPy array.

A number is itself. Anything else is a NaN whose spare bits hold a kind and a payload:

    bits 48-50   kind
    bits 0-47    error: its code, and the cell where it began      logical: 0 or 1
                 text: a position in the table of texts            varying: the step that computes it

A NaN from ordinary arithmetic has kind 0 and code 0, and so reads as #NUM!. Never compare these with ==; use `same`.
"""

import math
import struct
import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from priorsheet.errors import ExcelError, Scalar

Array: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.int64]

ERROR, EMPTY, LOGICAL, TEXT = 0, 1, 2, 3
# Stand-ins for values that differ from draw to draw. Only the compiler sees them, never a built-in's maths.
VARYING_NUMBER, VARYING_LOGICAL, VARYING_ANY = 4, 5, 6
NUMBER = 8

_NAN = 0x7FF8 << 48
_PAYLOAD = (1 << 48) - 1
_ORIGIN_BITS = 44
_ORIGIN = (1 << _ORIGIN_BITS) - 1
# As arrays, since NumPy takes longer to convert a Python integer than to apply it to one value.
_KIND_SHIFT, _KIND, _NUMBER, _TAG = map(np.array, (48, 7, NUMBER, _NAN | 7 << 48))
_TAGS = [np.array(_NAN | its_kind << 48) for its_kind in range(8)]
_CODES = [ExcelError.NUM, *(error for error in ExcelError if error is not ExcelError.NUM)]

_texts: list[str] = []
_text_values: dict[str, float] = {}
_text_lock = threading.Lock()


def pack(kind: ArrayLike, payload: ArrayLike) -> Array:
    return np.asarray(_NAN | np.asarray(kind, np.int64) << 48 | np.asarray(payload, np.int64)).view(np.float64)


def bits(values: ArrayLike) -> Integers:
    return np.asarray(values, np.float64).view(np.int64)


def payload(values: ArrayLike) -> Integers:
    return bits(values) & _PAYLOAD


def kind(values: ArrayLike) -> Integers:
    return np.where(np.isnan(values), bits(values) >> _KIND_SHIFT & _KIND, _NUMBER)


def same(left: ArrayLike, right: ArrayLike) -> Mask:
    """Identical bit for bit, as in `same(values, TRUE)`."""
    return bits(left) == bits(right)


def _is(values: ArrayLike, wanted: int) -> Mask:
    return bits(values) & _TAG == _TAGS[wanted]


def is_number(values: ArrayLike) -> Mask:
    return ~np.isnan(values)


def is_error(values: ArrayLike) -> Mask:
    return _is(values, ERROR)


def is_blank(values: ArrayLike) -> Mask:
    return _is(values, EMPTY)


def is_logical(values: ArrayLike) -> Mask:
    return _is(values, LOGICAL)


def is_text(values: ArrayLike) -> Mask:
    return _is(values, TEXT)


def is_varying(values: ArrayLike) -> Mask:
    return bits(values) & _TAGS[VARYING_NUMBER] == _TAGS[VARYING_NUMBER]


def all_numbers(values: Array) -> bool:
    """Most formulas deal in single numbers, for which this is the quick way out."""
    return not (math.isnan(values.item()) if values.size == 1 else np.count_nonzero(np.isnan(values)))


def any_varying(values: Array) -> bool:
    return not all_numbers(values) and bool(np.count_nonzero(is_varying(values)))


def _pack_one(kind: int, payload: int) -> float:
    return struct.unpack("d", struct.pack("q", _NAN | kind << 48 | payload))[0]


def error(code: ExcelError) -> float:
    return _pack_one(ERROR, _CODES.index(code) << _ORIGIN_BITS)


def text(content: str) -> float:
    """The value of a text. Equal texts have equal bits."""
    if content not in _text_values:
        with _text_lock:
            if content not in _text_values:
                _texts.append(content)
                _text_values[content] = _pack_one(TEXT, len(_texts) - 1)
    return _text_values[content]


BLANK = _pack_one(EMPTY, 0)
FALSE, TRUE = _pack_one(LOGICAL, 0), _pack_one(LOGICAL, 1)
NULL, DIV0, VALUE = error(ExcelError.NULL), error(ExcelError.DIV0), error(ExcelError.VALUE)
REF, NAME, NUM = error(ExcelError.REF), error(ExcelError.NAME), error(ExcelError.NUM)
NA, CALC = error(ExcelError.NA), error(ExcelError.CALC)


def without_origin(values: ArrayLike) -> Array:
    """The same values, with errors made comparable: `same(without_origin(values), NA)`."""
    return np.where(is_error(values), pack(ERROR, payload(values) & ~_ORIGIN), values)


def agree(left: Array, right: Array, relative: float, absolute: float) -> Mask:
    """Numbers within either tolerance, or the same text, logical or error."""
    with np.errstate(over="ignore"):
        close = np.abs(left - right) <= np.maximum(relative * np.maximum(np.abs(left), np.abs(right)), absolute)
    return close | same(without_origin(left), without_origin(right))


def with_origin(values: Array, cells: Integers | int) -> Array:
    """Errors that don't yet know where they began take `cells` as their origin."""
    if all_numbers(values):
        return values
    fresh = is_error(values) & (bits(values) & _ORIGIN == 0)
    return np.where(fresh, (bits(values) | cells).view(np.float64), values) if fresh.any() else values


def origin(value: float) -> int:
    """The key of the cell where an error began, or 0."""
    return int(bits(value)) & _ORIGIN


def encode(value: Scalar) -> float:
    if value is None:
        return BLANK
    if isinstance(value, bool | np.bool_):
        return TRUE if value else FALSE
    if isinstance(value, str):
        return text(value)
    return error(value) if isinstance(value, ExcelError) else float(value)


def encode_rows(rows: Iterable[Iterable[Scalar]]) -> Array:
    return np.array([[encode(value) for value in row] for row in rows], np.float64)


def decode(value: float) -> Scalar:
    if value == value:
        return float(value)
    raw = struct.unpack("q", struct.pack("d", value))[0]
    its_kind, content = raw >> 48 & 7, raw & _PAYLOAD
    if its_kind == ERROR:
        return _CODES[content >> _ORIGIN_BITS]
    return {EMPTY: None, LOGICAL: bool(content)}[its_kind] if its_kind != TEXT else _texts[content]


def decode_rows(table: Array) -> list[list[Scalar]]:
    return [[decode(value) for value in row] for row in table.tolist()]


def for_distinct(function: Callable[[Any], Scalar], values: ArrayLike) -> Array:
    """Apply a Python function to each distinct decoded value. This is how text is worked on."""
    distinct, positions = np.unique(bits(values), return_inverse=True)
    results = [encode(function(decode(value))) for value in distinct.view(np.float64).tolist()]
    return np.array(results, np.float64)[positions].reshape(np.shape(values))
