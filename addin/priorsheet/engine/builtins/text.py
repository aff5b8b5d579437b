"""Joining, cutting and searching text."""

import re
from collections.abc import Callable
from itertools import cycle

import numpy as np

from priorsheet.engine.builtins.kernel_tools import each, flat
from priorsheet.engine.builtins.matching import wildcard_pattern
from priorsheet.engine.builtins.registry import Logical, Number, Table, Text, Unsupported, Value, builtin, structural
from priorsheet.engine.conversion import as_text, to_logical, to_number, to_strict_number
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import Evaluated, Fails, uniform
from priorsheet.engine.values import CALC, NA, VALUE, Array, any_varying, bits, decode, is_blank, same, text
from priorsheet.errors import ExcelError, Scalar
from priorsheet.files import addresses
from priorsheet.files.addresses import LAST_COLUMN, LAST_ROW, column_letters

_LONGEST = 32767
_INVALID = ExcelError.VALUE
# CHAR and CODE on Western Windows, which leaves the five unassigned bytes as they are.
_CODE_PAGE = "".join(bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(256))


def _limited(content: str) -> Scalar:
    return content if len(content) <= _LONGEST else _INVALID


@builtin("&", "CONCATENATE")
def concatenate(*parts: Text) -> Text:
    return each(lambda *contents: _limited("".join(contents)), *parts)


@builtin("CONCAT")
def concat(*tables: Table) -> Text:
    return each(lambda *cells: _limited("".join(map(as_text, cells))), *flat(*tables).T)


@builtin("TEXTJOIN", rereads_table=True)
def textjoin(delimiters: Table, skip_empty: Logical, *tables: Table) -> Text:
    def join(skip: float, *cells: Scalar) -> Scalar:
        contents = [as_text(cell) for cell in cells]
        between = cycle(contents[: delimiters[0].size])
        parts = [part for part in contents[delimiters[0].size :] if part or not skip]
        return _limited("".join(part + next(between) for part in parts[:-1]) + "".join(parts[-1:]))

    return each(join, skip_empty, *flat(delimiters, *tables).T)


@structural("TEXTSPLIT")
def textsplit(
    lanes: Lanes,
    content: Text,
    across: Text | None,
    down: Text | None = None,
    skip_empty: Logical = False,
    any_case: Logical = False,
    padding: Value | None = None,
) -> Evaluated:
    def known(values: Array) -> Scalar:
        if values[0].size > 1 or any_varying(values):
            raise Unsupported("TEXTSPLIT of an array, or of text that differs from draw to draw")
        lanes.stop_at_error(values)
        uniform(bits(values).ravel())
        return decode(values.flat[0])

    def split(whole: str, delimiter: Array | None) -> list[str]:
        mark = "" if delimiter is None else str(known(delimiter))
        parts = re.split(re.escape(mark), whole, flags=re.IGNORECASE if known(any_case) else 0) if mark else [whole]
        return [part for part in parts if part or not known(skip_empty)]

    if not known(content) or not any(known(delimiter) for delimiter in (across, down) if delimiter is not None):
        raise Fails(VALUE)
    rows = [cells for line in split(str(known(content)), down) if (cells := split(line, across))]
    if not rows:
        raise Fails(CALC)
    width = max(map(len, rows))
    table = np.array([[*map(text, row), *[NA] * (width - len(row))] for row in rows])[None]
    return table if padding is None else np.where(same(table, NA), padding.reshape(-1, 1, 1), table)


def _register(name: str, function: Callable[[str], Scalar]) -> None:
    @builtin(name)
    def of_one_text(content: Text) -> Value:
        return each(function, content)


_register("LEN", len)
_register("LOWER", str.lower)
_register("UPPER", lambda content: "".join(c.upper() if len(c.upper()) == 1 else c for c in content))
_register("PROPER", str.title)
_register("TRIM", lambda content: " ".join(filter(None, content.split(" "))))
_register("CLEAN", lambda content: "".join(c for c in content if c >= " "))
_register("UNICODE", lambda content: ord(content[0]) if content else _INVALID)
_register(
    "CODE", lambda content: _CODE_PAGE.index(content[0] if content[0] in _CODE_PAGE else "?") if content else _INVALID
)


@builtin("CHAR")
def char(code: Number) -> Text:
    return each(lambda n: _CODE_PAGE[int(n)] if 1 <= n < 256 else _INVALID, code)


@builtin("UNICHAR")
def unichar(code: Number) -> Text:
    return each(lambda n: chr(int(n)) if 1 <= n < 0xD800 or 0xE000 <= n < 0x110000 else _INVALID, code)


@builtin("LEFT")
def left(content: Text, length: Number | float = 1) -> Text:
    return each(lambda s, n: s[: int(n)] if n >= 0 else _INVALID, content, length)


@builtin("RIGHT")
def right(content: Text, length: Number | float = 1) -> Text:
    return each(lambda s, n: s[max(len(s) - int(n), 0) :] if n >= 0 else _INVALID, content, length)


@builtin("MID")
def mid(content: Text, start: Number, length: Number) -> Text:
    return each(lambda s, at, n: s[int(at) - 1 :][: int(n)] if at >= 1 and n >= 0 else _INVALID, content, start, length)


@builtin("REPLACE")
def replace(content: Text, start: Number, length: Number, new: Text) -> Text:
    def splice(s: str, at: float, n: float, insert: str) -> Scalar:
        return _limited(s[: int(at) - 1] + insert + s[int(at) - 1 + int(n) :]) if at >= 1 and n >= 0 else _INVALID

    return each(splice, content, start, length, new)


@builtin("SUBSTITUTE")
def substitute(content: Text, old: Text, new: Text, instance: Number | None = None) -> Text:
    def swap(s: str, before: str, after: str, which: float | None = None) -> Scalar:
        pieces = s.split(before) if before else [s]
        if which is None:
            return _limited(after.join(pieces))
        if which < 1:
            return _INVALID
        head, tail = pieces[: int(which)], pieces[int(which) :]
        return _limited(before.join(head) + after + before.join(tail)) if tail else s

    return each(swap, content, old, new, *([] if instance is None else [instance]))


@builtin("REPT")
def rept(content: Text, times: Number) -> Text:
    def repeat(s: str, n: float) -> Scalar:
        return s * int(min(n, _LONGEST)) if n >= 0 and len(s) * int(n) <= _LONGEST else _INVALID

    return each(repeat, content, times)


def _position(pattern: re.Pattern[str], within: str, start: float) -> Scalar:
    found = pattern.search(within, int(start) - 1) if 1 <= start < len(within) + 2 else None
    return found.start() + 1 if found else _INVALID


@builtin("FIND")
def find(wanted: Text, within: Text, start: Number | float = 1) -> Number:
    return each(lambda part, s, at: _position(re.compile(re.escape(part)), s, at), wanted, within, start)


@builtin("SEARCH")
def search(wanted: Text, within: Text, start: Number | float = 1) -> Number:
    return each(lambda part, s, at: _position(wildcard_pattern(part), s, at), wanted, within, start)


@builtin("EXACT")
def exact(first: Text, second: Text) -> Logical:
    return same(first, second)


@builtin("VALUE")
def value(content: Value) -> Number:
    return to_strict_number(content)


@builtin("ADDRESS")
def address(
    row: Number, column: Number, anchors: Value | float = 1, a1: Value | float = True, sheet: Text | None = None
) -> Text:
    def write(r: float, c: float, style: float, lettered: float, name: str | None = None) -> Scalar:
        r, c, style = int(r), int(c), int(style)
        fixed_row, fixed_column = style in (1, 2), style in (1, 3)
        lowest_row = 1 if lettered or fixed_row else 1 - LAST_ROW
        lowest_column = 1 if lettered or fixed_column else 1 - LAST_COLUMN
        if not (1 <= style <= 4 and lowest_row <= r <= LAST_ROW and lowest_column <= c <= LAST_COLUMN):
            return _INVALID
        if lettered:
            cell = f"{'$' * fixed_column}{column_letters(c)}{'$' * fixed_row}{r}"
        else:
            cell = f"R{r if fixed_row else f'[{r}]'}C{c if fixed_column else f'[{c}]'}".replace("[0]", "")
        return cell if name is None else addresses.sheet_prefix(name) + cell

    # Left empty, as in ADDRESS(1,1,,,"Sheet"), these two keep their defaults.
    style = np.where(is_blank(anchors), 1.0, to_number(np.asarray(anchors, float)))
    lettered = np.where(is_blank(a1), 1.0, to_logical(np.asarray(a1, float)))
    return each(write, row, column, style, lettered, *([] if sheet is None else [sheet]))
