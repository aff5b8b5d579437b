"""The values of formulas, with no draws."""

from difflib import get_close_matches

from priorsheet.engine import syntax
from priorsheet.engine.builtins.excel_names import EXCEL_FUNCTIONS
from priorsheet.engine.builtins.registry import KERNELS, Unsupported
from priorsheet.engine.check import describe_obstacles
from priorsheet.engine.compiler import OUTSIDE, Compiler
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.model import Model
from priorsheet.engine.operands import as_table
from priorsheet.engine.outcome import shown
from priorsheet.engine.program import Blocked
from priorsheet.engine.values import Array, any_varying, decode, decode_rows, is_error, origin
from priorsheet.errors import Refusal, Scalar
from priorsheet.files.addresses import split_key
from priorsheet.files.workbook import Workbook

_WITH_VARIABLES = "LET", "LAMBDA", "BYROW", "BYCOL"


def evaluate_formula(formula: str, book: Workbook | None = None) -> Scalar | list[list[Scalar]]:
    """A formula's value, as an array formula on the first sheet. One that is an error is refused, with the reason."""
    model = Model(book or Workbook.empty())
    tree = syntax.parse(formula.strip().removeprefix("="))
    _check_names(model, tree, has_book=book is not None)
    compiler = Compiler(model)

    def compile_it(lanes: Lanes) -> Array:
        try:
            values = lanes.values(*lanes.clipped([lanes.evaluate(tree)]))
        except Unsupported as lack:
            values = lanes.give_up(f"priorsheet does not support {lack}", always=True)
        if lanes.obstacle:
            raise Refusal(f"{formula} can't be evaluated: {lanes.obstacle.reason}.")
        return as_table(lanes.value(shown(lanes, values)))[0]

    values = _computed(compiler, compiler.outside(compile_it))
    if is_error(values).all() or (is_error(values).any() and OUTSIDE in compiler.refusals):
        error = values[is_error(values)][0]
        if not origin(error) and OUTSIDE in compiler.refusals:
            raise Refusal(compiler.refusals[OUTSIDE])
        raise Refusal(f"{formula} gives {explain(compiler, error)}")
    return decode(values.item()) if values.size == 1 else decode_rows(values)


def explain(compiler: Compiler, error: float) -> str:
    """The end of a sentence: an error value, where it began and, if it is known, why."""
    if not (cell := origin(error)):
        return f"{decode(error)}."
    return f"{decode(error)}, which began in {compiler.model.address(cell)}. {compiler.refusals.get(cell, '')}".strip()


def _check_names(model: Model, tree: syntax.Node, has_book: bool) -> None:
    """In a formula just typed, an unknown name is a slip to point out rather than a value."""
    nodes = syntax.walk(tree)
    has_variables = any(isinstance(node, syntax.Call) and node.name in _WITH_VARIABLES for node in nodes)
    for node in nodes:
        match node:
            case syntax.Unreadable(reason):
                advice = "Check its brackets and quotes. Commas part the arguments, and a decimal takes a point."
                raise Refusal(f"The formula can't be read: {reason}. {advice}")
            case syntax.Cells() if not has_book:
                raise Refusal("The formula refers to cells, but there is no workbook. Name one with --book.")
            case syntax.Cells(sheet) if sheet:
                for name in sheet.split(":"):
                    model.book.sheet(name)
            case syntax.Name(None, name) if not (
                has_variables or model.name(name, 0) or name.lower() in model.book.tables
            ):
                raise Refusal(f'{name} is not a cell or a defined name. If it is meant as text, write "{name}".')
            case syntax.Call(name) if not (
                has_variables or name in KERNELS or name in EXCEL_FUNCTIONS or model.name(name, 0)
            ):
                close = get_close_matches(name, KERNELS, 1)
                raise Refusal(f"There is no function named {name}." + "".join(f" Did you mean {c}?" for c in close))


def _computed(compiler: Compiler, values: Array) -> Array:
    """At the saved state, only what couldn't be compiled is still a stand-in."""
    try:
        return compiler.sample(values.ravel()).reshape(values.shape) if any_varying(values) else values
    except Blocked as blocked:
        reasons = describe_obstacles(compiler.model, blocked.reasons)
        raise Refusal("\n  ".join(["These cells have no saved value and can't be computed:", *reasons])) from None


def recalculate(book: Workbook) -> dict[tuple[str, int, int], Scalar]:
    """The value of every formula, computed afresh, by sheet, row and column."""
    model = Model(book)
    compiler, keys = Compiler(model), model.formula_cells()
    for grid, places, _ in compiler.by_sheet(keys):
        grid.forced[places] = True
    values = _computed(compiler, compiler.values(keys))
    cells = zip(*(part.tolist() for part in split_key(keys)), values.tolist(), strict=True)
    return {(book.sheet_names[sheet], row, column): decode(value) for sheet, row, column, value in cells}
