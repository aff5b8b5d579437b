"""A formula's text as nested calls, so that some can be rewritten and the rest left exactly as they were typed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from priorsheet.files.formula_text import OPERAND
from priorsheet.functions import FUNCTIONS

LONGEST_FORMULA, DEEPEST_NESTING = 8192, 64

_PREFIX = re.compile(r"^(_xl(fn|ws|udf|l)\.)+", re.IGNORECASE)
_MENTION = re.compile(rf"(?:{'|'.join(FUNCTIONS)})\(")
# A file must mark the functions that came after Excel 2007.
_MARKED = re.compile(r"(BETA|BINOM|CHISQ|GAMMA|LOGNORM|NORM|PERCENTILE|POISSON|RANK|STDEV|T|VAR)\.[A-Z2.]+")


@dataclass
class Call:
    """Plain brackets, and the braces of an array, are calls with no name."""

    name: str
    opening: str
    arguments: list["Expression"]

    def written(self, arguments: list[str]) -> str:
        return self.opening + ",".join(arguments) + ("}" if self.opening == "{" else ")")


Expression: TypeAlias = list[str | Call]


def _function_name(token: re.Match[str]) -> str:
    return _PREFIX.sub("", token["function"] or "").upper()


def split(formula: str) -> Expression:
    stack = [Call("", "", [[]])]
    name = opening = ""
    for token in _tokens(formula):
        if isinstance(token, re.Match) and token["function"]:
            name, opening = _function_name(token), token[0]
        elif isinstance(token, re.Match):
            stack[-1].arguments[-1].append(token[0])
        elif token in "({":
            call, name, opening = Call(name, opening + token, [[]]), "", ""
            stack[-1].arguments[-1].append(call)
            stack.append(call)
        elif token in ")}" and len(stack) > 1:
            stack.pop()
        elif token == "," and len(stack) > 1:
            stack[-1].arguments.append([])
        else:
            stack[-1].arguments[-1].append(token)
    return stack[0].arguments[0]


def _tokens(formula: str) -> Iterator[str | re.Match[str]]:
    done = 0
    for operand in OPERAND.finditer(formula):
        yield from formula[done : operand.start()]
        yield operand
        done = operand.end()
    yield from formula[done:]


def joined(expression: Expression) -> str:
    return "".join(
        piece if isinstance(piece, str) else piece.written(list(map(joined, piece.arguments))) for piece in expression
    )


def lone(expression: Expression) -> str | Call | None:
    """The one operand or call that is the whole expression, if there is one."""
    pieces = [piece for piece in expression if not isinstance(piece, str) or piece.strip()]
    return pieces[0] if len(pieces) == 1 else None


@lru_cache(maxsize=4096)
def as_operand(formula: str) -> str:
    return formula.strip() if lone(split(formula)) else f"({formula.strip()})"


@lru_cache(maxsize=4096)
def called(formula: str) -> frozenset[str]:
    return frozenset(_function_name(token) for token in OPERAND.finditer(formula) if token["function"])


def calls_ours(formula: str) -> bool:
    return bool(_MENTION.search(formula.upper())) and not called(formula).isdisjoint(FUNCTIONS)


def links_called(formula: str) -> set[int]:
    ours = (token for token in OPERAND.finditer(formula) if _function_name(token) in FUNCTIONS)
    return set(filter(None, map(link_number, ours)))


def link_number(token: re.Match[str]) -> int:
    """The place of the other file in the workbook's list of links, or 0."""
    return int(found[1]) if (found := re.match(r"'?\[(\d+)\]", token["sheet"] or "")) else 0


def without_links(formula: str) -> str:
    """With our functions named bare, and not through the add-in's file."""

    def bare(token: re.Match[str]) -> str:
        name = _function_name(token)
        return name if name in FUNCTIONS else token[0]

    return OPERAND.sub(bare, formula)


def for_file(formula: str) -> str:
    if not _MARKED.search(formula):
        return formula
    return OPERAND.sub(lambda token: "_xlfn." * bool(_MARKED.fullmatch(token["function"] or "")) + token[0], formula)


def fits_a_cell(formula: str) -> bool:
    def depth(expression: Expression) -> int:
        calls = (piece for piece in expression if isinstance(piece, Call))
        return max((bool(call.name) + max(map(depth, call.arguments)) for call in calls), default=0)

    return len(formula) < LONGEST_FORMULA and (
        formula.count("(") < DEEPEST_NESTING or depth(split(formula)) <= DEEPEST_NESTING
    )
