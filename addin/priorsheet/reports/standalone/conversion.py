"""Rewriting a formula so that it calls nothing of ours."""

from dataclasses import dataclass, field

import numpy as np

from priorsheet.engine.builtins.randomness import stream_of_cell
from priorsheet.engine.builtins.registry import KERNELS
from priorsheet.errors import Refusal, Scalar
from priorsheet.files.addresses import cell_key, split_key
from priorsheet.functions import FUNCTIONS
from priorsheet.functions.equivalents.terms import NoEquivalent, Term
from priorsheet.reports.standalone.calculation import Operand
from priorsheet.reports.standalone.calling import Calling, Given, Immovable
from priorsheet.reports.standalone.calls import (
    Call,
    Expression,
    as_operand,
    fits_a_cell,
    for_file,
    joined,
    links_called,
    lone,
    split,
    without_links,
)
from priorsheet.reports.standalone.sites import Site
from priorsheet.reports.standalone.workings import TooManyUniforms, Workings

_TAKES_RANGES = ("table", "numbers", "array operand", "reference")


@dataclass
class Conversion:
    site: Site
    original: str
    links: set[int]
    """The links to other files through which it called our functions."""
    formula: str = ""
    """Empty if the cells now hold `values`."""
    values: list[list[Scalar]] = field(default_factory=list)
    needs_array: bool = False
    frozen: list[str] = field(default_factory=list)
    """The functions whose results became values."""
    watches: list[str] = field(default_factory=list)
    """Cells that are TRUE while what was frozen still has its inputs."""


@dataclass(frozen=True)
class Sampling:
    """How a cell's own RAND() is made to give the engine's draws."""

    draw: str
    seed: int


class Converter:
    def __init__(self, site: Site, workings: Workings, seed: int | None, sampling: Sampling | None = None) -> None:
        self.site, self.workings, self.seed, self.sampling = site, workings, seed, sampling

    def convert(self, formula: str) -> Conversion:
        try:
            for spread_out in False, True:
                self._spread_out, self._streams = spread_out, 0
                self._result = Conversion(self.site, without_links(formula), links_called(formula))
                self._whole(split(self._result.original))
                if fits_a_cell(self._result.formula):
                    return self._result
            reason = "its built-in form would be too long for a cell. Split the formula between cells."
        except Immovable:
            reason = (
                "its workings need cells of their own, and an argument has a meaning only inside the formula, as a "
                "LET variable or a relative reference in a name does. Put that argument in a cell."
            )
        except TooManyUniforms as excess:
            raise Refusal(str(excess)) from None
        raise Refusal(f"{self.site.label} can't be shared: {reason}")

    def _whole(self, expression: Expression) -> None:
        call = lone(expression[1:] if expression[:1] == ["+"] else expression)
        if not (isinstance(call, Call) and call.name in FUNCTIONS):
            self._result.formula = for_file(self._expression(expression, None))
        # A spill stays a formula, since other cells may refer to it as one.
        elif term := self._ours(call, as_values=self.site.kind in ("plain", "array")):
            self._result.formula = for_file(str(term.cell(0, 0) if self.site.kind == "plain" else term))

    def _expression(self, expression: Expression, role: str | None) -> str:
        """`role` is what the function that has this as an argument takes."""
        pieces, is_alone = [], lone(expression) is not None
        for piece in expression:
            if isinstance(piece, str):
                pieces.append(piece)
            elif piece.name in FUNCTIONS:
                term = self._ours(piece)
                assert term
                # A plain formula would cut a range down to one cell, where it took the function's array whole.
                self._result.needs_array |= term.is_range and not (is_alone and role in _TAKES_RANGES)
                pieces.append(str(term) if is_alone else as_operand(str(term)))
            else:
                pieces.append(self._other(piece))
        return "".join(pieces)

    def _other(self, call: Call) -> str:
        kernel, arguments, counts = KERNELS.get(call.name), list[str](), list[int]()
        for place, argument in enumerate(call.arguments):
            # The engine numbers only the random calls in the branch that is taken.
            if place and call.name in ("IF", "CHOOSE"):
                self._streams = counts[0]
            arguments.append(self._expression(argument, kernel.role(place) if kernel and kernel.roles else None))
            counts.append(self._streams)
        self._streams = max(counts)
        if self.sampling and call.name in ("RAND", "RANDBETWEEN"):
            return self._repeatable(call, arguments, self.sampling)
        return call.written(arguments)

    def _repeatable(self, call: Call, arguments: list[str], sampling: Sampling) -> str:
        """Random as before while the draw is 0, and otherwise that draw's stored uniform."""
        self._streams += 1
        height, width = self.site.size if self.site.kind == "array" else (1, 1)
        self.workings.owner = f"{self.site.label} uses {call.name}"
        names = [stream_of_cell(self.site.label, self._streams, element) for element in range(height * width)]
        stored = self.workings.uniforms(call.name, names, sampling.seed)
        picks = [f"INDEX({stored.column(element)},{sampling.draw})" for element in range(len(names))]
        u = picks[0]
        if picks[1:]:
            rows = [[f"IF({sampling.draw}=0,0,{pick})" for pick in row] for row in np.reshape(picks, (height, width))]
            u = str(self.workings.block("Uniforms", rows, height, width, False))
        if call.name == "RANDBETWEEN":
            least, most = f"INT(-{as_operand(arguments[0])})", f"INT({arguments[-1]})"
            u = f"INT({u}*({most}+{least}+1))-{least}"
        return f"IF({sampling.draw}=0,{call.written(arguments)},{u})"

    def _ours(self, call: Call, as_values: bool = False) -> Term | None:
        """What takes the call's place. None if it is frozen and `as_values`, so that the formula goes altogether."""
        function = FUNCTIONS[call.name]
        if len(call.arguments) > len(function.arguments):
            raise Refusal(f"{self.site.label} gives {call.name} too many arguments. Correct the formula.")
        given = []
        for argument, expression in zip(function.arguments, call.arguments, strict=False):
            original, inner, result = joined(expression).strip(), lone(expression), None
            if isinstance(inner, Call) and inner.name in FUNCTIONS:
                result = self._ours(inner)
            converted = str(result) if result else self._expression(expression, "table").strip()
            operand = self.site.operand(original) if original else Operand([[None]])
            given.append(Given(argument, original, converted, operand, result if result and result.is_range else None))

        self.workings.owner = f"{self.site.label} uses {call.name}"
        calling = Calling(function, given, self.site, self.workings, self.seed)
        try:
            term: Term | None = calling.live(self._spread_out)
        except NoEquivalent:
            term = self._frozen(calling, as_values)
        self._result.watches += calling.watches
        return term

    def _frozen(self, calling: Calling, as_values: bool) -> Term | None:
        sheet, row, column = split_key(self.site.key)
        down, across = np.indices(self.site.size)
        rows = self.site.calculation.rows(cell_key(sheet, row + down, column + across)) if as_values else calling.value
        if rows is None:
            raise Refusal(
                f"{self.site.label} can't be shared: {calling.function.name} must become values there, but priorsheet "
                "can't compute its arguments. Put the call in cells of its own, then calculate and save the workbook."
            )
        self._result.frozen.append(calling.function.name)
        calling.frozen()
        if as_values:
            self._result.values = rows
            return None
        return self.workings.values(f"Frozen {calling.function.name}", rows)
