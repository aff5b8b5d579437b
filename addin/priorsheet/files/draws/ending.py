"""A file that was cut inside its last number still has a value in every column, so only that number shows it."""

import io
from typing import IO

from priorsheet.errors import Refusal

_TAIL, _FEWEST_LINES = 1 << 20, 20
_IN_NUMBERS = b"0123456789+-.eE"


def refuse_cut_number(name: str, file: IO[bytes]) -> None:
    """Programs end the last line. If it isn't ended, its number must not be far shorter than all those above it."""
    size = file.seek(0, io.SEEK_END)
    file.seek(max(size - 1, 0))
    if not file.read().strip():
        return
    file.seek(max(size - _TAIL, 0))
    *above, last = (line[len(line.rstrip(_IN_NUMBERS)) :] for line in file.read().splitlines())
    # The upper half may hold titles, comments and the header.
    lengths = [len(end) for end in above[len(above) // 2 :] if end]
    if last and len(lengths) >= _FEWEST_LINES and len(last) < min(lengths) - 1:
        raise Refusal(
            f"{name} stops in the middle of a line, at {last.decode()}, which is shorter than the numbers above it. "
            "The file seems cut short: copy or export it again. If it is whole, end its last line with Enter."
        )
