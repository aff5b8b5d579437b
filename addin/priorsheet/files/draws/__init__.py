"""Reading the draws of a posterior that was fitted elsewhere."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from priorsheet.bayes.checks import Array, whole
from priorsheet.bayes.diagnostics import Diagnostics, diagnose
from priorsheet.errors import Refusal
from priorsheet.files.delimited import read_grid
from priorsheet.files.draws import coda
from priorsheet.files.draws.chain import Chain, listed
from priorsheet.files.draws.ending import refuse_cut_number
from priorsheet.files.draws.table import read_table
from priorsheet.files.stretches import decoded

__all__ = ["ImportedDraws", "read_draws"]

MOST_BYTES = 600_000_000
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_ENOUGH_TO_DIFFER = 20  # Fewer values than this could be the same in two chains by chance.


@dataclass(frozen=True)
class ImportedDraws:
    """`chains` has shape (chains, draws, quantities), and `iterations` the first two. `notes` say what was left out."""

    names: tuple[str, ...]
    chains: Array
    iterations: NDArray[np.int64]
    files: tuple[Path, ...]
    notes: tuple[str, ...]

    @property
    def values(self) -> Array:
        """One row a draw, chain after chain."""
        return self.chains.reshape(-1, len(self.names))

    @property
    def labels(self) -> NDArray[np.int64]:
        """Each row's chain, counting from 1, and its iteration."""
        count, length = self.iterations.shape
        return np.column_stack([np.arange(1, count + 1).repeat(length), self.iterations.ravel()])

    def diagnose(self) -> Diagnostics:
        return diagnose(self.chains, self.names)

    def to_frame(self) -> Any:
        """A pandas table of the quantities, indexed by chain and iteration."""
        import pandas as pd

        index = pd.MultiIndex.from_arrays(self.labels.T, names=["chain", "iteration"])
        return pd.DataFrame(self.values, index, self.names)


def read_draws(
    files: str | PathLike[str] | Sequence[str | PathLike[str]], *, sheet: str | None = None, warmup: int = 0
) -> ImportedDraws:
    """The chains of one fit. `warmup` more draws are left out at the start of each. `sheet` is for a workbook."""
    paths = [Path(file) for file in ([files] if isinstance(files, str | PathLike) else files)]
    if not paths:
        raise Refusal("There is no file to import. Give one or more files of draws.")
    skipped = int(whole(0).one("warmup", warmup))
    notes: list[str] = []
    starts = {path: _text(path, 1000) for path in paths if path.suffix.lower() not in _WORKBOOKS}
    indexes = [path for path in starts if coda.is_index(starts[path])]
    if indexes or (starts and all(map(coda.is_chain, starts.values()))):
        chains = _read_coda(paths, indexes, notes)
    else:
        chains = [chain for path in paths for chain in _read_table(path, sheet, notes)]
    values = _stacked(chains)
    for path in paths:
        if path.suffix.lower() not in _WORKBOOKS:
            with _opened(path) as file:
                refuse_cut_number(path.name, file)
    if skipped >= values.shape[1]:
        raise Refusal(f"warmup is {skipped:,}, but each chain has only {values.shape[1]:,} draws.")
    if skipped:
        notes.append(f"Left out the first {skipped:,} draws of each chain.")
    iterations = np.array([chain.iterations[skipped:] for chain in chains], dtype=np.int64)
    return ImportedDraws(chains[0].names, values[:, skipped:], iterations, tuple(paths), tuple(dict.fromkeys(notes)))


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.exists() and not path.is_file():
            raise Refusal(f"{path} is a folder or a device. Give the files of draws themselves.")
        if (size := path.stat().st_size) > MOST_BYTES:
            raise Refusal(f"{path.name} has {size:,} bytes, but the limit is {MOST_BYTES:,}. Save fewer quantities.")
        with path.open("rb") as file:
            yield file
    except OSError as fault:
        raise Refusal(f"{path} can't be read: {fault.strerror}. Check its name and folder.") from fault


def _text(path: Path, about: int = -1) -> str:
    """The whole file, or the lines in about that many bytes."""
    with _opened(path) as file:
        return decoded(path.name, file.read(about) + file.readline())


def _read_table(path: Path, sheet: str | None, notes: list[str]) -> list[Chain]:
    if path.suffix.lower() not in _WORKBOOKS:
        with _opened(path) as file:
            return read_table(path.name, read_grid(path.name, file, path.stat().st_size), notes)
    from priorsheet.files.draws.workbook import read_sheet_grid

    return read_table(*read_sheet_grid(path, sheet), notes)


def _read_coda(paths: list[Path], indexes: list[Path], notes: list[str]) -> list[Chain]:
    """The index or the chains, if they were not given, are found by their names and added to `paths`."""
    if len(indexes) > 1:
        raise Refusal(f"{listed([path.name for path in indexes])} are each a CODA index. Import one fit at a time.")
    index = indexes[0] if indexes else coda.index_beside(paths[0])
    members = [path for path in paths if path != index] or coda.chains_beside(index)
    if found := [path for path in (index, *members) if path not in paths]:
        notes.append(f"Also read {listed([path.name for path in found])}, from the same folder.")
        paths += found
    names, length = coda.read_index(index.name, _text(index))
    return [coda.read_chain(path.name, _text(path), names, length) for path in members]


def _stacked(chains: list[Chain]) -> Array:
    """Columns are matched by name, and put in the first chain's order."""
    first = chains[0]
    blocks = []
    seen: dict[bytes, Chain] = {}
    for chain in chains:
        name, count = Counter(chain.names).most_common(1)[0]
        if count > 1:
            raise Refusal(f"{chain.source} has {count} columns named {name}. Give each its own name.")
        if set(chain.names) != set(first.names):
            lacking, having = (chain, first) if set(first.names) - set(chain.names) else (first, chain)
            raise Refusal(
                f"{having.source} has {listed(sorted(set(having.names) - set(lacking.names)))}, but {lacking.source} "
                "does not. Files imported together are chains of one fit, so import these one at a time."
            )
        if len(chain.values) != len(first.values):
            raise Refusal(
                f"{first.source} has {len(first.values):,} draws and {chain.source} has {len(chain.values):,}, but "
                "chains must be equally long. Is one cut short?"
            )
        places = {name: place for place, name in enumerate(chain.names)}
        block = chain.values if chain.names == first.names else chain.values[:, [places[name] for name in first.names]]
        twin = seen.setdefault(block[:100].tobytes(), chain)
        if twin is not chain and len(np.unique(block[:100])) >= _ENOUGH_TO_DIFFER:
            raise Refusal(
                f"{twin.source} and {chain.source} start with the same draws. Give each chain once, and run each with "
                "its own seed."
            )
        blocks.append(block)
    return np.stack(blocks) if len(blocks) > 1 else blocks[0][None]
