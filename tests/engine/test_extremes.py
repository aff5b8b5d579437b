"""Malformed and enormous formulas end in an answer or a refusal."""

import random
from contextlib import suppress

import numpy as np
import pytest

from priorsheet.engine.builtins.registry import KERNELS
from priorsheet.engine.evaluate import evaluate_formula
from priorsheet.errors import ExcelError, Refusal
from support.books import computed, make_book, psa

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ARGUMENTS = ["", "0", "1", "2", "-1", "1E308", '"a"', "TRUE", "#N/A", "{1,2}", "{1;2;3}", "A1:B2", "D9", "(A1,A2)"]


def test_every_function_survives_any_number_of_awkward_arguments():
    book, pick = make_book({"A1": 1, "A2": 2, "B1": "x"}), random.Random(1)
    for name in sorted(name for name in KERNELS if name[0].isupper()):
        for count in range(7):
            formula = f"{name}({','.join(pick.choices(ARGUMENTS, k=count))})"
            with suppress(Refusal):
                cells = np.array(evaluate_formula(formula, book), object).ravel()
                assert all(np.isfinite(cell) for cell in cells if isinstance(cell, float)), formula


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("{}", "braces is empty"),
        ("SUM(1;2)", "arguments. Check .* Commas"),
        ("LET(f,LAMBDA(g,g(g)),f(f))", "does not support .*LAMBDA"),
        ("CEAC(SEQUENCE(3E5,2),SEQUENCE(3E5,2),SEQUENCE(5000))", "fewer thresholds"),
        ("CONCAT()", "CONCAT with 0 arguments"),
        ("SUM(SEQUENCE(1E5)*SEQUENCE(1,1E4))", "an array of more than"),
        ("SUM(MMULT(SEQUENCE(1E5),SEQUENCE(1,1E4)))", "an array of more than"),
        ("SUM(VSTACK(SEQUENCE(1E5),SEQUENCE(1,1E4)))", "an array of more than"),
        ("SUM(CHOOSEROWS(SEQUENCE(1,1E4),SEQUENCE(1E5,1,1,0)))", "an array of more than"),
        ("SUM(RANDBETWEEN(SEQUENCE(1E5),SEQUENCE(1,1E4)))", "an array of more than"),
        ("IFERROR(SUM(SEQUENCE(1E4,1E4)),0)", "an array of more than"),
        ("SUM(NPV(SEQUENCE(1E5)/1E6,SEQUENCE(1E5)))", "an array of more than"),
        ("SUM(TRIMMEAN(SEQUENCE(1E5),SEQUENCE(1E5)/1E6))", "an array of more than"),
        ('SUM(LEN(REPT("a",30000)&SEQUENCE(5000)))', "characters of text"),
    ],
)
def test_what_cannot_be_read_or_held_is_refused(formula, message):
    with pytest.raises(Refusal, match=message):
        evaluate_formula(formula)


def test_a_large_product_of_constants_needs_no_more_room_than_its_result():
    assert evaluate_formula("SUM(MMULT(SEQUENCE(400,400,1,0),SEQUENCE(400,400,2,0)))") == 2 * 400**3


def test_too_many_criteria_are_refused():
    with pytest.raises(Refusal, match="1,000,000 criteria"):
        evaluate_formula("SUM(COUNTIF(A1:A3,SEQUENCE(1E6)))", make_book({"A1": 1}))


def test_frequency_takes_many_bins():
    assert evaluate_formula("MAX(FREQUENCY(SEQUENCE(1E5),SEQUENCE(5E4,1,2,2)))") == 2


def test_names_that_double_at_every_level_are_refused():
    names = {"n_0": "=1"} | {f"n_{level}": f"=n_{level - 1}+n_{level - 1}" for level in range(1, 41)}
    book = make_book({}, names)
    assert evaluate_formula("n_8", book) == 256
    with pytest.raises(Refusal, match="too deeply"):
        evaluate_formula("n_40", book)


def test_random_limits_smaller_than_their_array_formula_leave_the_rest_not_available():
    values = computed({"A1:C1": "{=RANDBETWEEN({4,5},{4,5})}"})
    assert values == {"A1": 4, "B1": 5, "C1": ExcelError.NA}


@pytest.mark.parametrize(
    ("cells", "cell"),
    [({"Y1": "=RAND()*1E308"}, "Y1"), ({"A1": "=RAND()*1E308", "Y1": "=A1/1E308"}, "A1")],
)
def test_draws_too_large_to_average_are_refused_by_cell(cells, cell):
    with pytest.raises(Refusal, match=f"S!{cell} is .* on draw 1, which is too large"):
        psa(cells)


@pytest.mark.parametrize("right", ["{1,2;3,4}", "{1,0;0,1}", "{1;2}"])
def test_an_error_on_one_draw_spoils_the_whole_of_a_matrix_product(right):
    cells = {"A1": "=RAND()", "B1": 1, "A2": "=IF(A1<0.5,1/0,1)", "B2": 1}
    costs = psa(cells | {"Y1": f"=IF(ISERROR(INDEX(MMULT(A1:B2,{right}),1,1))=(A1<0.5),1,-1)*A1"}).costs
    assert (costs > 0).all()
