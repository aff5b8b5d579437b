"""A CSV file as people save it: with commas, semicolons or tabs, and with decimal points or decimal commas."""

import csv
import io
import re
from collections import defaultdict
from itertools import chain
from typing import IO

from priorsheet.bayes.checks import Array
from priorsheet.errors import ERRORS_BY_TEXT, Refusal, Scalar
from priorsheet.files.grid import Grid, check_size, empty_grid
from priorsheet.files.stretches import Block, decoded, read_ahead, read_block, stretches
from priorsheet.files.typed import from_typed

_GROUP_GAP = re.compile(r"(?<=\d)[ \xa0\u202f'\u2019](?=\d{3})")
_IN_ENGLISH = {".": str.maketrans("\u2212", "-"), ",": str.maketrans("\u2212,.", "-.,")}
_SPACED_NUMBERS = re.compile(r'"?[-+.\d]+"?(?: +[-+.\deE]+)+')
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+([eE][+-]?\d+)?")

_WORD = re.compile(rb"[#a-df-zA-DF-Z]")
_LINE_OF_NO_WORD = re.compile(r"\n(?![a-z])|\n(?:true|false)$", re.IGNORECASE | re.MULTILINE)

# A library reads a long stretch of plain numbers. A stretch with anything else is cut up, and its short parts are read
# field by field. Sizes are in bytes.
_LONG, _SHORT, _SAMPLE = 3 << 19, 1 << 10, 50_000


def read_grid(name: str, file: IO[bytes], size: int) -> Grid:
    """`size` is the file's, in bytes."""
    start = decoded(name, next(stretches(file, _SAMPLE), b""))
    if declared := re.match(r"sep=(.)\n", start):
        start = start[declared.end() :]
    reader = _Reader(name, declared[1] if declared else _separator(start), size)
    parts = (part for stretch in chain([start.encode()], stretches(file, _LONG)) for part in _ends_apart(stretch))
    try:
        for part, block in read_ahead(reader.block, parts):
            reader.add(part, block)
            check_size(name, reader.rows, reader.width)
    except csv.Error as fault:
        raise Refusal(f"{name} can't be read ({fault}). Is a quotation mark left open?") from fault
    mark = reader.decimal_mark()
    grid = empty_grid(name, reader.rows, reader.width)
    for top, numbers in reader.blocks.items():
        grid.numbers[top : top + len(numbers), : numbers.shape[1]] = numbers
    grid.others.update(reader.words)
    for (row, column), field in reader.fields.items():
        if isinstance(value := _value(field, mark), float):
            grid.numbers[row, column] = value
        elif value is not None:
            grid.others[column][row] = value
    return grid


class _Reader:
    """Gathers `blocks` of numbers by their first row, their `words`, and other `fields`, which await the mark."""

    def __init__(self, name: str, separator: str, file_size: int) -> None:
        self.name, self.separator, self._file_size = name, separator, file_size
        self.rows = self.width = 0
        self.blocks: dict[int, Array] = {}
        self.words: defaultdict[int, dict[int, Scalar]] = defaultdict(dict)
        self.fields: dict[tuple[int, int], str] = {}
        self._shown: dict[str, str] = {}
        self._marks = [b"."] if separator == "," else [b".", b","]
        self._sure = _surely_decimal(separator, b"".join(self._marks).decode())

    def block(self, stretch: bytes) -> Block | None:
        """None unless its numbers have a sure mark, or none at all. A mark in a label shows nothing."""
        sure = self._sure_number(stretch)
        mark = sure["mark"].decode() if sure else "."
        if stretch.isspace() or not (block := read_block(stretch, self.separator, mark, self._file_size)):
            return None
        labels = "\n".join(map("\n".join, block.labels.values())).encode()
        if sure:
            return None if self.separator.encode() in labels and self._sure_number(labels) else block
        return None if any(stretch.count(mark) > labels.count(mark) for mark in self._marks) else block

    def add(self, stretch: bytes, block: Block | None) -> None:
        if block is not None:
            if sure := self._sure_number(stretch):
                line = self.rows + stretch.count(b"\n", 0, sure.start()) + 1
                self._shown.setdefault(sure["mark"].decode(), f"{sure['number'].decode()} on line {line}")
            self.blocks[self.rows] = block.numbers
            for column, labels in block.labels.items():
                self._add_labels(column, list(map(str.strip, labels)))
            self.rows, self.width = self.rows + len(block.numbers), max(self.width, block.numbers.shape[1])
        elif len(stretch) > _SHORT and len(parts := list(stretches(io.BytesIO(stretch), len(stretch) // 8))) > 1:
            for part in parts:
                self.add(part, self.block(part))
        else:
            lines = io.StringIO(decoded(self.name, stretch))
            for row in csv.reader(lines, delimiter=self.separator, skipinitialspace=True):
                self.fields |= {(self.rows, column): field.strip() for column, field in enumerate(row) if field}
                self.rows, self.width = self.rows + 1, max(self.width, len(row))

    def _add_labels(self, column: int, labels: list[str]) -> None:
        if _LINE_OF_NO_WORD.search("\n".join(["", *labels])):
            self.fields |= {(row, column): label for row, label in enumerate(labels, self.rows)}
        else:
            self.words[column].update(enumerate(labels, self.rows))

    def _sure_number(self, text: bytes) -> re.Match[bytes] | None:
        return self._sure.search(text) if any(mark in text for mark in self._marks) else None

    def decimal_mark(self) -> str:
        """The mark is shown by any number that can be read only one way, such as 0,25 or 1,234.5."""
        name, shown, doubtful = self.name, self._shown, ""
        for (row, _), field in self.fields.items():
            if "," in field or ("." in field and ("." not in shown or field.count(".") > 1)):
                marks = [mark for mark in ".," if isinstance(_value(field, mark), float)]
                if len(marks) == 1:
                    shown.setdefault(marks[0], f"{field} on line {row + 1}")
                elif marks and (self.separator not in ", " or "," in field):
                    doubtful = doubtful or f"{field} on line {row + 1}"
        if len(shown) == 2:
            raise Refusal(f"{name} mixes decimal marks: {shown['.']} and {shown[',']}. Use one of them throughout.")
        if doubtful and not shown:
            raise Refusal(f"{name}: the mark in {doubtful} may be decimal or separate thousands. Save it as .xlsx.")
        return next(iter(shown), ".")


def _surely_decimal(separator: str, marks: str) -> re.Pattern[bytes]:
    """A whole field that is a number whose mark can't be separating thousands, as it could in 1,250."""
    inside = r"\S" if separator == " " else rf"[^{re.escape(separator)}\r\n]"
    doubtful = rf"(?!0[{marks}])\d{{1,3}}[{marks}]\d{{3}}(?!\d)"
    number = rf"[-+]?(?!{doubtful})\d*(?P<mark>[{marks}])\d+(?:[eE][-+]?\d\d?)?"
    return re.compile(rf'(?<!{inside})[ "]{{0,40}}(?P<number>{number})[ "]{{0,40}}(?!{inside})'.encode())


def _ends_apart(stretch: bytes) -> list[bytes]:
    """A header or comments are cut off, so that the rest can be read in one go. Only a file's ends are short."""
    if len(stretch) >= _LONG or not _WORD.search(stretch[:500] + stretch[-500:]):
        return [stretch] if stretch else []
    head = stretch.find(b"\n", 2 * _SHORT) + 1
    tail = max(head, stretch.rfind(b"\n", 0, max(len(stretch) - _SHORT // 2, 0)) + 1)
    parts = stretch[:head], stretch[head:tail], stretch[tail:]
    return [stretch] if parts[0].count(b'"') % 2 or parts[2].count(b'"') % 2 else list(filter(None, parts))


def _separator(start: str) -> str:
    """A tab or a semicolon that splits most rows wins, since commas may then be decimal."""
    lines = [line for line in start.split("\n") if line.strip() and not line.startswith("# ")]
    # Titles and notes above a short table must not outvote it.
    voters = lines[len(lines) // 2 :][-20:]
    for separator in "\t;|":
        if sum(separator in re.sub(r'"[^"]*"', "", line) for line in voters) * 2 > len(voters):
            return separator
    spaced = [line for line in map(str.strip, voters) if _SPACED_NUMBERS.fullmatch(line)]
    if len(spaced) * 2 > len(voters) and not all(isinstance(_value(line, "."), float) for line in spaced):
        return " "
    # One column of decimal commas looks like two columns of digits, but for its header.
    pairs = [line.strip() for line in lines if "," in line]
    one_column = pairs and "," not in lines[0] and all(map(_DECIMAL_COMMA.fullmatch, pairs))
    return ";" if one_column else ","


def _value(field: str, mark: str) -> Scalar:
    if field[:1].isalpha() and field.upper() not in ("TRUE", "FALSE"):
        return field
    value = from_typed(_GROUP_GAP.sub(",", field.translate(_IN_ENGLISH[mark])))
    return ERRORS_BY_TEXT.get(field.upper(), field) if isinstance(value, str) else value
