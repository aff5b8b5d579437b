"""CODA files from WinBUGS, OpenBUGS and JAGS: an index of "name first last", and for each chain "iteration value"."""

import re
from pathlib import Path

import numpy as np

from priorsheet.bayes.checks import Array
from priorsheet.errors import Refusal
from priorsheet.files.draws.chain import Chain
from priorsheet.files.stretches import read_block

_ENTRY = re.compile(r'\s*"?([^\W\d][\w.]*(?:\[[\d, ]+\])?)"?[ \t]+(\d{1,9})[ \t]+(\d{1,9})\s*')
_CHAIN_START = re.compile(r"\s*(?:\d+[ \t]+[-+.\deE]+[ \t]*\n\s*){2}")
# CODAindex.txt goes with CODAchain1.txt, codaIndex.txt with coda1.txt, and model.ind with model1.out.
_INDEX_NAME = re.compile(r"(.*?)(?:index\.\w+|\.ind)")
_CHAIN_NAME = re.compile(r"(.*?)(?:(?:chain)?(\d+)\.(?:txt|out)|\.out)")


def is_index(text: str) -> bool:
    entry = _ENTRY.fullmatch(text.lstrip().partition("\n")[0])
    return entry is not None and entry[2] == "1"


def is_chain(text: str) -> bool:
    return _CHAIN_START.match(text) is not None


def index_beside(chain: Path) -> Path:
    if found := _beside(chain, _CHAIN_NAME, _INDEX_NAME):
        return found[0]
    raise Refusal(
        f"{chain.name} looks like a CODA chain, which needs its index file: give both. If it is a plain table, add a "
        "header row."
    )


def chains_beside(index: Path) -> list[Path]:
    if found := _beside(index, _INDEX_NAME, _CHAIN_NAME):
        return found
    raise Refusal(f"{index.name} is a CODA index, which holds no draws. Give its chain files with it.")


def _beside(path: Path, own: re.Pattern[str], wanted: re.Pattern[str]) -> list[Path]:
    stem = own.fullmatch(path.name.lower())
    others = sorted(path.parent.iterdir(), key=lambda other: (len(other.name), other.name))
    return [other for other in others if stem and (its := wanted.fullmatch(other.name.lower())) and its[1] == stem[1]]


def read_index(name: str, text: str) -> tuple[tuple[str, ...], int]:
    """The quantities, and the number of draws of each."""
    names: list[str] = []
    length = 0
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        if not (entry := _ENTRY.fullmatch(line)):
            raise Refusal(f'{name}, line {number} is "{line:.60}", but must be a name, its first line and its last.')
        first, last = int(entry[2]), int(entry[3])
        length = length or last
        if first != len(names) * length + 1 or last < first:
            raise Refusal(
                f"{name}, line {number}: {entry[1]} has lines {first:,} to {last:,}, but must start on line "
                f"{len(names) * length + 1:,}. Export the index again."
            )
        if last - first + 1 != length:
            raise Refusal(
                f"{name}: {entry[1]} has {last - first + 1:,} draws and {names[0]} has {length:,}, but each row needs "
                "them all. Monitor every quantity over the same iterations."
            )
        names.append(entry[1])
    return tuple(names), length


def read_chain(name: str, text: str, names: tuple[str, ...], length: int) -> Chain:
    pairs = _pairs(text)
    if pairs is None:
        lines = {number: line for number, line in enumerate(text.split("\n"), 1) if line.strip()}
        pairs = _pairs("\n".join(lines.values()))
    count = len(lines) if pairs is None else len(pairs)
    if count != len(names) * length:
        cause = "The file is cut short, or" if count < len(names) * length else "It"
        raise Refusal(
            f"{name} has {count:,} lines, but its index lists {len(names) * length:,} ({len(names):,} quantities of "
            f"{length:,} draws). {cause} belongs to another index. Export both again."
        )
    if pairs is None:
        number, line = next((each for each in lines.items() if _pairs(each[1]) is None), max(lines.items()))
        raise Refusal(f'{name}, line {number:,} is "{line.strip():.60}", but must be an iteration and a finite number.')
    iterations, values = pairs.T.reshape(2, len(names), length)
    if (apart := np.argwhere(iterations != iterations[0])).size:
        quantity, draw = apart[0]
        raise Refusal(
            f"{name}: draw {draw + 1:,} of {names[quantity]} is from iteration {iterations[quantity, draw]:.0f}, and "
            f"that of {names[0]} from {iterations[0, draw]:.0f}. Monitor every quantity over the same iterations."
        )
    if (np.diff(iterations[0]) <= 0).any():
        raise Refusal(f"{name}: the iterations of {names[0]} don't keep rising. Does it belong to another index?")
    return Chain(name, names, values.T, iterations[0])


def _pairs(text: str) -> Array | None:
    block = read_block(text.encode(), " ", ".", len(text)) if text and not text.isspace() else None
    return block.numbers if block and block.numbers.shape[1] == 2 and not np.isnan(block.numbers).any() else None
