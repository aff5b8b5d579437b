"""Evaluating draws together, on the tape, must equal evaluating each alone with its inputs typed in."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from priorsheet.engine.compiler import Compiler
from priorsheet.engine.model import Model
from priorsheet.engine.program import Program, _registers
from priorsheet.engine.values import DIV0, NA, agree, decode, encode, is_error
from priorsheet.files.addresses import cell_key
from support.books import filled, make_book

DRAWS = 6
INPUTS = np.array([cell_key(0, row, 1) for row in (1, 2, 3, 4)])
NUMBERS = st.sampled_from([-1.0, 0.0, 0.1, 0.3, 1.0, 2.0, 2.5, 3.0])
ANYTHING = NUMBERS | st.sampled_from([None, True, False, "a", "2", ""]).map(encode) | st.sampled_from([NA, DIV0])
# A1:A2 are numbers, A3:A4 are anything, column B is constant, and column D is the formula itself, filled down.
CONSTANTS = {"B1": 1, "B2": 2, "B3": "a", "B5": 3, "B6": "=1/0", "C1": 10, "C2": "=A1*2", "C3": True, "D1": "=A2"}
LEAVES = st.sampled_from(
    ["$A$1", "$A$2", "$A$3", "$A$4", "B#", "A#", "D@", "$B$4", "0", "1", "2", "0.2", '"a"', "TRUE"]
)
RANGES = st.sampled_from(["$A$1:$A$4", "$B$1:$B$4", "$C$1:$C$4", "$B$3:$B$6", "A#:C#", "D$1:D@", "C$1:C#", "A#:A$4"])
FORMS = [
    *(f"({{0}}{operator}{{1}})" for operator in ["+", "-", "*", "/", "^", "&", "=", "<", ">=", "<>"]),
    *(f"{name}({{0}})" for name in ["-", "EXP", "LN", "SQRT", "ISNA", "ISNUMBER", "ISBLANK", "NOT", "LEN", "INT"]),
    *(f"{name}({{r}},{{0}})" for name in ["SUM", "MIN", "MAX", "AVERAGE", "COUNT", "COUNTA", "AND", "OR", "MEDIAN"]),
    *("IF({0},{1},{2})", "IF({0}>1,{1})", "IFERROR({0},{1})", "IFNA({0},{1})", "CHOOSE({0},{1},{2},7)"),
    *("INDEX({r},{0})", "MATCH({0},{r},0)", "MATCH({0},{r})", "VLOOKUP({0},$B$1:$C$5,2,FALSE)"),
    *("VLOOKUP(2,$A$1:$C$4,{0},{1})", "HLOOKUP({0},$A$1:$C$4,{1},0)", "LOOKUP({0},$B$1:$B$2,$C$1:$C$2)"),
    *("_xlfn.XLOOKUP({0},$B$1:$B$4,$A$1:$A$4,{1})", "SUM(OFFSET($B$1,0,0,{0},2))", "OFFSET($A$2,{0},1)"),
    *("SUM($C$1:INDEX($C$1:$C$4,{0}))", "SUM(IF({0},{r},$C$1:$C$2))", "SUM(INDEX($A$1:$C$4,{0},0))"),
    *("SUMIF({r},{0},$C$1:$C$4)", "COUNTIF({r},{0})", "SUMPRODUCT({r},{r})", "SUMPRODUCT(({r}>{0})*1)"),
    *("SUM(MMULT($A$1:$B$2,$C$1:$C$2))", 'INDIRECT("B"&{0})', "PRODUCT({0},{1})"),
    *("SUMIF(INDEX($A$1:$C$4,0,{0}),{1})", "SUM(CHOOSE({0},$A$3,$B$3))", "INDEX({{1,2;3,4}},{0},{1})"),
    *("SUMPRODUCT(OFFSET($B$1,0,0,{0})*OFFSET($C$1,0,0,{0}))", "SUMPRODUCT(IF({0},{r}*2,{1}))"),
    *("SUMPRODUCT(IFERROR($A$1:INDEX($A$1:$A$4,{0})+1,5))", "SUMPRODUCT(CHOOSE({0},{r},{1},{{1,2}})*1)"),
    *("INDEX(MMULT($A$1:$B$2,$B$1:$C$2),2,1)", "INDEX(MMULT($B$1:$B$2,TRANSPOSE($A$2:$A$3)),1,1)"),
    *("SUM({r})", 'COUNTIF({r},">="&{0})'),
]


@st.composite
def formulas(draw, depth=3):
    if not depth:
        return draw(LEAVES)
    form = draw(st.sampled_from(FORMS))
    parts = [draw(formulas(draw(st.integers(0, depth - 1)))) if f"{{{i}}}" in form else "" for i in range(3)]
    return form.format(*parts, r=draw(RANGES))


@settings(max_examples=200)
@given(formulas(), st.lists(st.tuples(NUMBERS, NUMBERS, ANYTHING, ANYTHING), min_size=DRAWS, max_size=DRAWS))
def test_draws_together_equal_each_alone(formula, rows):
    table = np.array(rows)
    model = Model(make_book(CONSTANTS | filled("D", (2, 3, 4), f"={formula}")))
    outputs = np.array([cell_key(0, row, 4) for row in (2, 3, 4)])

    together = Compiler(model, draws=DRAWS, targets=INPUTS)
    for place, result in enumerate(["number", "number", "value", "value"]):
        drawn = together.outside(lambda lanes, p=place, r=result: lanes.per_draw(lambda k: table[k - 1, p], r))
        together.give(INPUTS[place : place + 1], drawn)
    values, draws = together.values(outputs), np.arange(1, DRAWS + 1)
    # Two refusals are expected: a spill may not grow (XlsxWriter saves XLOOKUP as one), nor OFFSET take an array.
    assume(not any("a spill" in reason or "of references" in reason for reason in together.obstacles.values()))
    traced, fast = (Program(together.tape, values, tracing).run(draws) for tracing in (True, False))

    for draw in range(DRAWS):
        alone = Compiler(model, targets=INPUTS)
        alone.give(INPUTS, table[draw])
        expected = alone.values(outputs)
        shown = formula, [[decode(value) for value in part] for part in (table[draw], expected, traced[:, draw])]
        assert agree(traced[:, draw], expected, 1e-12, 1e-14).all(), shown
        assert (agree(fast[:, draw], expected, 1e-12, 1e-14) | (is_error(fast[:, draw]) & is_error(expected))).all()


@given(st.lists(st.integers(1, 12), min_size=1, max_size=60))
def test_no_register_is_reused_while_its_value_is_needed(lifetimes):
    count = len(lifetimes)
    last_use = np.minimum(np.arange(count) + lifetimes, count)
    registers, size = _registers(last_use)
    alive = [[earlier for earlier in range(step) if last_use[earlier] > step] for step in range(count)]
    assert all(registers[step] not in registers[alive[step]] for step in range(count))
    assert size == max(map(len, alive)) + 1
