"""How Excel turns one kind of value into another when a formula needs it."""

import calendar
import math
import re
from datetime import date

import numpy as np

from priorsheet.engine.values import (
    VALUE,
    Array,
    all_numbers,
    for_distinct,
    is_blank,
    is_error,
    is_logical,
    is_text,
    payload,
)
from priorsheet.errors import ExcelError, Scalar

MONTHS = [
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
]
_MONTH_NUMBERS = {key.lower(): number for number, name in enumerate(MONTHS, 1) for key in (name, name[:3])}

_NUMBER = re.compile(
    r"(?P<sign>[+-]? *[$£€]?|[$£€] *[+-]) *"
    r"(?P<digits>(?:(?:\d+(?:,\d{3})*)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?) *(?P<percent>%?)",
    re.IGNORECASE | re.ASCII,
)
_TIME = re.compile(r"(?:^| +)(\d{1,4}):(\d\d?)(?::(\d\d?(?:\.\d+)?))? *([ap]m)?$", re.IGNORECASE | re.ASCII)
_DATES = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
        r"(?P<day>\d\d?)[-/ ](?P<month>[a-z]+)[-/ ](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]+) (?P<day>\d\d?), (?P<year>\d{4})",
        r"(?P<month>[a-z]+)[- ](?P<year>\d{4})(?P<day>)",
        r"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/](?P<year>\d{4})(?P<either_order>)",
    )
]


def to_number(values: Array) -> Array:
    if all_numbers(values):
        return values
    result = np.where(is_blank(values) | is_logical(values), payload(values), values)
    if (texts := is_text(values)).any():
        result[texts] = for_distinct(_number_or_error, np.asarray(values)[texts])
    return result


def to_logical(values: Array) -> Array:
    """0.0 or 1.0. Of texts, only "TRUE" and "FALSE" convert."""
    other = np.isnan(values)
    if not other.any():
        return np.asarray(values != 0, np.float64)
    result = np.where(other, payload(values) != 0, values != 0).astype(np.float64)
    if (texts := is_text(values)).any():
        words: dict[str, Scalar] = {"true": 1.0, "false": 0.0}
        result[texts] = for_distinct(lambda word: words.get(word.lower(), ExcelError.VALUE), np.asarray(values)[texts])
    return np.where(is_error(values), values, result)


def to_text(values: Array) -> Array:
    convert = ~(is_text(values) | is_error(values))
    if not convert.any():
        return values
    result = np.array(values)
    result[convert] = for_distinct(as_text, result[convert])
    return result


def to_strict_number(values: Array) -> Array:
    """For the functions that came from the Analysis ToolPak, which reject TRUE and FALSE."""
    return np.where(is_logical(values), VALUE, to_number(values))


def to_15_digits(numbers: Array) -> Array:
    """The nearest numbers of 15 significant digits, which is all that Excel shows or compares."""
    places = 14 - np.floor(np.log10(np.abs(numbers)))
    scale = 10.0 ** np.abs(places)
    rounded = np.where(places >= 0, np.rint(numbers * scale) / scale, np.rint(numbers / scale) * scale)
    return np.where(np.isfinite(rounded), rounded, numbers)


def as_text(value: Scalar) -> str:
    """What `value & ""` gives."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    return _general(value) if isinstance(value, float) else str(value)


def _general(number: float) -> str:
    if number == 0:
        return "0"
    plain = np.format_float_positional(number, precision=15, unique=False, fractional=False, trim="-")
    if len(plain.lstrip("-")) <= 20:
        return plain
    mantissa, exponent = f"{number:.14E}".split("E")
    return f"{mantissa.rstrip('0').rstrip('.')}E{exponent}"


def _number_or_error(content: str) -> Scalar:
    number = parse_number(content)
    return ExcelError.VALUE if number is None else number


def parse_number(content: str) -> float | None:
    """The number that a text stands for: "1,200", "£5", "(5)", "3.5%", "2024-03-31", "12:30"."""
    bare = content.strip(" ")
    bracketed = bare.startswith("(") and bare.endswith(")")
    found = _NUMBER.fullmatch(bare[1:-1] if bracketed else bare)
    if not found:
        return parse_moment(content.rstrip(" "))
    number = float(found["digits"].replace(",", "")) / (100 if found["percent"] else 1)
    if math.isinf(number) or (bracketed and "-" in found["sign"]):
        return None
    return -number if bracketed or "-" in found["sign"] else number


def parse_moment(content: str) -> float | None:
    """The serial number of a date, a time or both. A date whose meaning depends on the reader's country has none."""
    time = _TIME.search(content)
    if not time:
        return _parse_date(content)
    hours, minutes, seconds = (float(part or 0) for part in time.groups()[:3])
    day = _parse_date(content[: time.start()]) if time.start() else 0.0
    if day is None or minutes >= 60 or seconds >= 60 or (time[4] and hours > 12):
        return None
    if time[4]:
        hours = hours % 12 + 12 * (time[4].lower() == "pm")
    return day + (hours * 3600 + minutes * 60 + seconds) / 86400


def _parse_date(content: str) -> float | None:
    found = next(filter(None, (pattern.fullmatch(content.lower()) for pattern in _DATES)), None)
    if not found:
        return None
    year, day = int(found["year"]), int(found["day"] or 1)
    month = int(found["month"]) if found["month"].isdigit() else _MONTH_NUMBERS.get(found["month"], 0)
    if len(found["year"]) == 2:
        year += 2000 if year < 30 else 1900
    if "either_order" in found.groupdict():
        if day != month and max(day, month) <= 12:
            return None
        month, day = sorted((day, month))
    if year < 1900 or not 1 <= month <= 12 or not 1 <= day <= calendar.monthrange(year, month)[1]:
        return None
    serial = (date(year, month, day) - date(1899, 12, 30)).days
    # Excel counts a 29 February 1900.
    return float(serial - (serial <= 60))
