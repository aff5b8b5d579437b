"""Declaring one of Excel's functions. Its annotations say how the engine prepares each argument and reads the result.

    @builtin("NORM.S.DIST")
    def norm_s_dist(z: Number, cumulative: Logical) -> Number: ...

One implementation serves constants, filled-down columns and draws, because all arrive as arrays (see `values`):

| annotation | as an argument | as the result |
|---|---|---|
| Number | converted as Excel does | floats and errors such as `values.DIV0`; an infinity or a plain NaN is #NUM! |
| Logical | converted to 0.0 or 1.0 | booleans, or 0.0, 1.0 and errors |
| Value | as it is, errors included | any values |
| Text | converted to text values | text values and errors |
| Table | as it is, with shape (n, rows, columns) | any values, with shape (n, rows, columns) |
| Numbers | all remaining arguments, gathered as SUM does into shape (n, count), BLANK where one is skipped | |

An error in a Number, Logical, Text or Numbers argument becomes the result whatever the function returns there, so the
function has only to not crash on it. Floating-point warnings are off.

A function with no Table or Numbers argument, and no Table result, works element by element: its arguments broadcast
together. Otherwise its other arguments have shape (n,), as does a result that is not a Table. Any argument's n may be 1
while another's is larger. An argument left off the end takes its Python default, converted like any other, or stays
None. An empty one, as in F(1,,2), is BLANK, so a Number sees 0. `*rest: Value` and the like take any number.

Raise `Unsupported` for a case that isn't implemented. Never approximate it.

A function that deals in references, skips arguments or is built from other steps is declared with `@structural`. It
runs while the formula is compiled. It takes the `Lanes` first, and its values may be stand-ins for ones that vary by
draw, so it does its arithmetic through `lanes.apply`. It may also take these:

| annotation | the argument |
|---|---|
| Operand | evaluated, but a reference is not yet read |
| ArrayOperand | the same, evaluated as an array formula |
| Reference | the same, where only the address matters |
| Lazy | not evaluated |
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, TypeAlias, TypeVar

import numpy as np

from priorsheet.engine.values import Array

Number: TypeAlias = Annotated[Any, "number"]
Logical: TypeAlias = Annotated[Any, "logical"]
Value: TypeAlias = Annotated[Array, "value"]
Text: TypeAlias = Annotated[Array, "text"]
Table: TypeAlias = Annotated[Array, "table"]
Numbers: TypeAlias = Annotated[Array, "numbers"]
Operand: TypeAlias = Annotated[Any, "operand"]
ArrayOperand: TypeAlias = Annotated[Any, "array operand"]
Reference: TypeAlias = Annotated[Any, "reference"]
Lazy: TypeAlias = Annotated[Any, "lazy"]

F = TypeVar("F", bound=Callable[..., Any])
REQUIRED = inspect.Parameter.empty


class Unsupported(Exception):
    """Something the engine doesn't implement. The message names it, as in 'TEXT with the format "[h]"'.

    It is `opaque` if it may be random, or read cells that the formula doesn't show. Its saved value is then of no use.
    """

    def __init__(self, what: str, opaque: bool = False) -> None:
        super().__init__(what)
        self.opaque = opaque


@dataclass(frozen=True, eq=False)
class Kernel:
    """A function on arrays of values, with the role of each argument and of its result."""

    function: Callable[..., Any]
    roles: tuple[str, ...]
    result: str
    defaults: tuple[Any, ...] = ()
    variadic: bool = False
    in_pairs: bool = False
    """The remaining arguments take turns at the roles of the two before them."""
    reads_error_codes: bool = False
    keeps_numbers: bool = False
    """A number comes back as it is, so one that varies needs no step."""
    survives_errors: bool = False
    """An error given in place of a range need not be the result, as in COUNTA."""
    rereads_table: bool = False
    """Given an array in place of one value, it works through its whole table again for each element."""
    ufunc: np.ufunc | None = None
    """Gives the same numbers in one pass, and a floating-point exception or NaN in place of each error."""

    @cached_property
    def elementwise(self) -> bool:
        return not {"table", "numbers"} & {*self.roles, self.result}

    def role(self, position: int) -> str:
        last = len(self.roles) - 1
        if position < last:
            return self.roles[position]
        return self.roles[last - 2 + (position - last) % 2 if self.in_pairs else last]


KERNELS: dict[str, Kernel] = {}


def _role(annotation: Any) -> str:
    """The role in `Number`, or in `Number | None`."""
    return (annotation if hasattr(annotation, "__metadata__") else annotation.__args__[0]).__metadata__[0]


def kernel(function: Callable[..., Any], *, structural: bool = False, **traits: Any) -> Kernel:
    """A step for other built-ins to use, with no name in Excel."""
    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())[structural:]
    return Kernel(
        function,
        roles=tuple(_role(parameter.annotation) for parameter in parameters),
        result="structure" if structural else _role(signature.return_annotation),
        defaults=tuple(p.default for p in parameters if p.kind is not p.VAR_POSITIONAL),
        variadic=any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters),
        **traits,
    )


def builtin(*names: str, **traits: Any) -> Callable[[F], F]:
    """Register a function under its names. `reads_error_codes=True` is for those, like ISNA, that tell errors apart."""

    def register(function: F) -> F:
        KERNELS.update(dict.fromkeys(names, kernel(function, **traits)))
        return function

    return register


def structural(*names: str, **traits: Any) -> Callable[[F], F]:
    return builtin(*names, structural=True, **traits)
