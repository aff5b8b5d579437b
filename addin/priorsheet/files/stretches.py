"""A long text file in stretches of whole lines, and a library's reading of those that hold only numbers."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import IO, TypeVar

import numpy as np

from priorsheet.bayes.checks import Array
from priorsheet.errors import Refusal

T = TypeVar("T")

# pandas is up to three times as fast as NumPy, but slow to import and to call. Sizes are in bytes.
_FILE_FOR_PANDAS, _STRETCH_FOR_PANDAS = 1 << 20, 1 << 15
_THREADS = 2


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


def plain_numbers(stretch: bytes, separator: str, mark: str, file_size: int) -> Array | None:
    """One row a line, or None unless all are equally long and hold only finite numbers. " " is any white space."""
    by_pandas = file_size > _FILE_FOR_PANDAS and len(stretch) > _STRETCH_FOR_PANDAS and b"\0" not in stretch
    try:
        block = (_by_pandas if by_pandas else _by_numpy)(stretch, separator, mark)
    except (ValueError, TypeError):
        return None
    return block if block is not None and np.isfinite(block).all() else None


def _by_numpy(stretch: bytes, separator: str, mark: str) -> Array | None:
    lines = stretch.replace(mark.encode(), b".").splitlines()
    delimiter = None if separator == " " else separator
    block = np.loadtxt(lines, delimiter=delimiter, comments=None, quotechar='"', ndmin=2, encoding="ascii")
    return block if len(block) == len(lines) else None


def _by_pandas(stretch: bytes, separator: str, mark: str) -> Array | None:
    import pandas as pd

    options = {"header": None, "skip_blank_lines": False, "na_filter": False, "low_memory": False}
    table = pd.read_csv(io.BytesIO(stretch), sep=r"\s+" if separator == " " else separator, decimal=mark, **options)
    return table.to_numpy(float) if all(kind.kind in "if" for kind in table.dtypes) else None
