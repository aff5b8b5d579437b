"""A long column of formulas that differ only in numbers that count up by one, as the rows that they read do."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice, repeat

_DIGITS = re.compile(r"(\d+)")


def filled_down(formulas: Sequence[str], rewrite: Callable[[str], str]) -> list[str]:
    """Each formula rewritten. If they count up, two will do for all of them.

    The rows that count then lose their $, so that the column is one formula to a reader and to the engine.
    """
    if list(islice(_counting(*formulas[:2], anchor="$"), len(formulas))) == list(formulas):
        rewritten = list(islice(_counting(*map(rewrite, formulas[:2]), anchor=""), len(formulas)))
        if rewritten:
            return rewritten
    return list(map(rewrite, formulas))


def _counting(first: str, second: str, *, anchor: str) -> Iterator[str]:
    """The series that starts with these two, or nothing. `anchor` stands for a $ before a number that counts."""
    pieces, later = _DIGITS.split(first), _DIGITS.split(second)
    if pieces[::2] != later[::2]:
        return iter(())
    template, starts = [piece.replace("{", "{{").replace("}", "}}") for piece in pieces], []
    for place in range(1, len(pieces), 2):
        if pieces[place] != later[place]:
            if int(later[place]) != int(pieces[place]) + 1:
                return iter(())
            if template[place - 1].endswith("$"):
                template[place - 1] = template[place - 1][:-1] + anchor
            template[place] = "{}"
            starts.append(int(pieces[place]))
    return map("".join(template).format, *map(count, starts)) if starts else repeat(first)
