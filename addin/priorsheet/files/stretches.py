"""A long text file in stretches of whole lines, and a library's reading of those that hold mostly numbers."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import IO, NamedTuple, TypeVar

import numpy as np

from priorsheet.bayes.checks import Array
from priorsheet.errors import Refusal

T = TypeVar("T")

# pandas is up to three times as fast as NumPy, but slow to import and to call. Sizes are in bytes.
_FILE_FOR_PANDAS, _STRETCH_FOR_PANDAS = 1 << 20, 1 << 15
_THREADS = 2
_MARKS_SWAPPED = bytes.maketrans(b",.", b".,")
_OPTIONS = {"header": None, "skip_blank_lines": False, "keep_default_na": False, "na_values": [""], "low_memory": False}


class Block(NamedTuple):
    numbers: Array
    """One row a line. NaN is an empty field, or a label."""
    labels: dict[int, list[str]]
    """By column."""


def decoded(name: str, content: bytes) -> str:
    """With every kind of line end as a line feed."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except UnicodeDecodeError as fault:
        before = fault.object[: fault.start][-20:].decode(errors="ignore").strip()
        place = f"after {before!r}" if before else "from its start"
        raise Refusal(f'{name} is not UTF-8 text {place}. Save it as "CSV UTF-8", or as .xlsx.') from fault


def stretches(file: IO[bytes], size: int) -> Iterator[bytes]:
    """About `size` bytes at a time. A line end inside quotation marks does not count."""
    while stretch := file.read(size) + file.readline():
        # R quotes each row's name, and bytes.count would add a quarter to the time of reading its files.
        quotes = int(np.count_nonzero(np.frombuffer(stretch, np.uint8) == ord('"'))) if b'"' in stretch else 0
        lines = [stretch]
        while quotes % 2 and (line := file.readline()):
            lines.append(line)
            quotes += line.count(b'"')
        yield b"".join(lines)


def read_ahead(read: Callable[[bytes], T], parts: Iterable[bytes]) -> Iterator[tuple[bytes, T]]:
    """Each with its result, a few at a time on threads: pandas lets go of Python's lock while it reads."""
    with ThreadPoolExecutor(_THREADS) as pool:
        started = ((part, pool.submit(read, part)) for part in parts)
        waiting = deque(islice(started, _THREADS))
        while waiting:
            waiting.extend(islice(started, 1))
            part, result = waiting.popleft()
            yield part, result.result()


def read_block(stretch: bytes, separator: str, mark: str, file_size: int) -> Block | None:
    """None unless it is a table of finite numbers, with at most a few columns of labels. " " is any white space."""
    by_pandas = file_size > _FILE_FOR_PANDAS and len(stretch) > _STRETCH_FOR_PANDAS and b"\0" not in stretch
    try:
        return (_by_pandas if by_pandas else _by_numpy)(stretch, separator, mark)
    except (ValueError, TypeError):
        return None


def _by_numpy(stretch: bytes, separator: str, mark: str) -> Block | None:
    lines = (stretch.translate(_MARKS_SWAPPED) if mark == "," else stretch).splitlines()
    delimiter = None if separator == " " else separator
    numbers = np.loadtxt(lines, delimiter=delimiter, comments=None, quotechar='"', ndmin=2, encoding="ascii")
    return Block(numbers, {}) if len(numbers) == len(lines) and np.isfinite(numbers).all() else None


def _by_pandas(stretch: bytes, separator: str, mark: str) -> Block | None:
    import pandas as pd

    options = _OPTIONS | {"sep": r"\s+" if separator == " " else separator, "decimal": mark}
    table = pd.read_csv(io.BytesIO(stretch), **options)
    labelled = [column for column, kind in enumerate(table.dtypes) if kind.kind not in "iuf"]
    # A column with a huge whole number is read by Python's rules, in which 1_0 is ten.
    kinds = {pd.api.types.infer_dtype(table[column]) for column in labelled}
    if 2 * len(labelled) > table.shape[1] or kinds - {"string", "boolean"}:
        return None
    labels = {}
    for column in labelled:
        labels[column], table[column] = table[column].fillna("").astype(str).tolist(), np.nan
        # These might be split otherwise when read field by field.
        if any(map("".join(labels[column]).__contains__, '"\r\n')):
            return None
    numbers = table.to_numpy(float)
    return None if np.isinf(numbers).any() else Block(numbers, labels)
