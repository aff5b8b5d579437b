"""Repeatable uniforms: a pure function of (seed, name, draw, position).

Saved workbooks depend on these numbers, so the definition must never change:

    key     = the first 16 bytes of SHA-256 of the UTF-8 text "<seed>:<stream_name>", as two little-endian words
    block   = Philox4x64-10 of the counter (draw // 4 + 1, position, 0, 0) under that key; positions start at 0
    uniform = ((word number draw % 4 of the block >> 12) + 0.5) / 2**52

Only the generator's raw bits are used, and the arithmetic is exact, so every machine gives the same answer.
"""

import hashlib
import unicodedata
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from priorsheet.bayes.checks import SEED, Array, whole, within_size
from priorsheet.errors import Refusal

_DRAW = whole(0)
_COUNT = whole(1, 16_384)  # The width of a sheet.
_WIDEST_GAP = 1024  # Generating this many unwanted words costs about as much as starting again.


def stream_name(name: str) -> str:
    """Names that differ only in case, surrounding spaces or the encoding of accents are the same stream."""
    if not isinstance(name, str) or not name.strip():
        raise Refusal(f'name is {name!r}, but must be text that identifies the input, such as "cost of drug".')
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", name.strip()).casefold())


def uniforms(seed: int, name: str, draws: ArrayLike, count: int = 1) -> Array:
    """One row for each of `draws`, holding `count` independent uniforms strictly between 0 and 1."""
    key = _key(seed, name)
    count = int(_COUNT.one("count", count))
    wanted = np.asarray(draws)
    within_size("count", wanted.size, count)
    if not wanted.size:
        return np.empty((0, count))
    if wanted.dtype.kind == "i" and wanted.ndim == 1 and (wanted[1:] - wanted[:-1] == 1).all():
        first, last = int(wanted[0]), int(wanted[-1])
        _DRAW("draw", (first, last))
        return _consecutive(key, first, last, count)
    distinct, places = np.unique(_DRAW.series("draw", wanted).astype(np.int64), return_inverse=True)
    runs = np.split(distinct, np.flatnonzero(np.diff(distinct) > _WIDEST_GAP) + 1)
    return np.concatenate([_picked(key, run, count) for run in runs])[places]


def generator(seed: int, name: str) -> np.random.Generator:
    """For a sampler that can't say beforehand how many numbers it needs. A NumPy release may change its draws."""
    return np.random.default_rng(_key(seed, name))


def _key(seed: int, name: str) -> np.ndarray:
    text = f"{int(SEED.one('seed', seed))}:{stream_name(name)}"
    return np.frombuffer(hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16], dtype="<u8")


def _consecutive(key: np.ndarray, first: int, last: int, count: int) -> Array:
    result = np.empty((count, last - first + 1))
    for words, out in zip(_words(key, first, last, count), result, strict=True):
        _scale(words, out)
    return result.T


def _picked(key: np.ndarray, draws: np.ndarray, count: int) -> Array:
    result = np.empty((count, len(draws)))
    for words, out in zip(_words(key, int(draws[0]), int(draws[-1]), count), result, strict=True):
        _scale(words[draws - draws[0]], out)
    return result.T


def _words(key: np.ndarray, first: int, last: int, count: int) -> Iterator[np.ndarray]:
    """The words of draws `first` to `last`, for each position in turn."""
    block, skipped = divmod(first, 4)
    # Moving a generator costs a tenth as much as making one.
    generator = np.random.Philox(key=key)
    start = generator.state
    for position in range(count):
        # NumPy adds 1 to the counter before each block.
        start["state"]["counter"][:2] = block, position
        generator.state = start
        yield generator.random_raw(skipped + last - first + 1)[skipped:]


def _scale(words: np.ndarray, out: Array) -> None:
    words >>= np.uint64(12)
    np.add(words.view(np.int64), 0.5, out=out)
    out *= 2.0**-52
