"""Remembering expensive results.

Excel repeats a call whenever anything upstream is touched, changed or not, and the engine does on each compile.
"""

import hashlib
import io
import pickle
import time
from collections import OrderedDict
from typing import Any

import numpy as np

from priorsheet.functions.declaration import Function, Result

EXPENSIVE_SECONDS = 0.02
MOST_CELLS = 2_000_000
MOST_RESULTS = 1000


class ResultCache:
    """Functions are pure, so a result never goes out of date. The one used longest ago is dropped first."""

    def __init__(self) -> None:
        self._results: OrderedDict[bytes, tuple[Result, int]] = OrderedDict()
        self._cells = 0
        self._expensive: set[str] = set()
        """The functions that have had a result kept. Hashing a large range would slow the others for nothing."""

    def evaluate(self, function: Function, arguments: tuple[Any, ...]) -> Result:
        call = function.name, arguments
        key = _digest(call) if function.name in self._expensive else b""
        if key in self._results:
            self._results.move_to_end(key)
            return self._results[key][0]
        started = time.perf_counter()
        result = function.evaluate(*arguments)
        if time.perf_counter() - started >= EXPENSIVE_SECONDS:
            self._expensive.add(function.name)
            self._keep(key or _digest(call), result)
        return result

    def _keep(self, key: bytes, result: Result) -> None:
        cells = sum(map(len, result)) if isinstance(result, list) else int(np.size(result))  # type: ignore[arg-type]
        if cells > MOST_CELLS:
            return
        self._results[key] = result, cells
        self._cells += cells
        while self._cells > MOST_CELLS or len(self._results) > MOST_RESULTS:
            self._cells -= self._results.popitem(last=False)[1][1]


def _digest(call: Any) -> bytes:
    """Pickled, because Python holds TRUE equal to 1, and hashed, so that large arguments are not kept."""
    pickler = pickle.Pickler(stream := io.BytesIO())
    # Otherwise equal texts would be written differently when they happen to be one object.
    pickler.fast = True
    pickler.dump(call)
    return hashlib.blake2b(stream.getbuffer()).digest()
