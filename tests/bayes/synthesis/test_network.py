"""Reading the table of arms."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from priorsheet.bayes import nma_draws
from priorsheet.errors import Refusal
from support.networks import table

ARMS = table("Usual 9 50, Dose10 3 50, Dose5 4 50; Dose5 7 80, Dose10 0 80; Usual 4 30, Dose5 1 30, Dose5 2 30")
CONTRAST = ["study", "treatment", "difference", "se"]


@pytest.fixture(scope="module")
def clean():
    return nma_draws(ARMS, "logit", n=50)


def test_the_reference_comes_first_and_the_rest_in_order_of_name(clean):
    assert clean.treatments == ("Usual", "Dose5", "Dose10")
    assert clean.effects.shape == (50, 3) and not clean.effects[:, 0].any()
    assert nma_draws(ARMS, "logit", n=1, reference=" dose10").treatments == ("Dose10", "Dose5", "Usual")


@settings(max_examples=8)
@given(st.randoms(use_true_random=False))
def test_how_the_table_is_typed_makes_no_difference(clean, random):
    def retyped(cell):
        return (
            random.choice([str.upper, str.lower, " {}\N{NO-BREAK SPACE}".format])(cell)
            if isinstance(cell, str)
            else cell
        )

    columns, body = random.sample(range(6), 6), random.sample([*ARMS[1:], [None] * 6], len(ARMS))
    rows = [[retyped(row[column]) for column in columns] for row in (ARMS[0], *body)]
    found = nma_draws([["Our trials", *[None] * 5], *rows], " Logit", n=50, reference="usual")
    assert [name.lower() for name in found.treatments] == ["usual", "dose5", "dose10"]
    assert np.array_equal(found.effects, clean.effects) and np.array_equal(found.tau, clean.tau)


def test_a_pandas_table_is_read_and_the_seed_matters(clean):
    frame = pd.DataFrame(ARMS[1:], columns=ARMS[0])
    assert np.array_equal(nma_draws(frame, "logit", n=50).effects, clean.effects)
    assert not np.isin(nma_draws(frame, "logit", n=50, seed=-1).tau, clean.tau).any()


@pytest.mark.parametrize("baseline", [(None, None), (None, 0.2), (0, None), ("NA", "NA")])
def test_a_two_arm_contrast_needs_no_baseline_se(baseline):
    found = nma_draws([CONTRAST, [1, "A", *baseline], [1, "B", -1, 0.3]], "contrast", "fixed").effects[:, 1]
    assert (found.mean(), found.std()) == pytest.approx((-1, 0.3), abs=4 * 0.3 / 100)  # Monte Carlo error.


def three_arms(*baseline):
    return [CONTRAST, ["Ng", "A", *baseline], ["Ng", "B", -1, 0.3], ["Ng", "C", -0.5, 0.2]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (table("A 1 9, B 2 9; C 1 9, D 2 9"), r"2 parts, \{A, B\} and \{C, D\}"),
        (table("A 1 9, B 2 9; A 1 9"), 'study "2" has only one arm'),
        (table("A 1 9, B 2 9, b 2 9"), 'study "1" has a repeated arm'),
        (table("A 1 9, B 2 9; A 1 9, A 2 9"), 'study "2" has a repeated arm, "A"'),
        (table("A 1 9, B 2 9, A 3 8, B 4 8"), 'study "1" has repeated arms'),
        (table("A 1 9, B 12 9"), r'study "1" \(row 3 of data\), events is 12, but can.t be more than n'),
        (table("A 1 9, B -1 9"), 'study "1" .* events is -1'),
        (table("A 1 9, B 0 0"), 'study "1" .* n is 0'),
        (table("A 1 9, Tau 1 9"), 'called "tau"'),
        ([*ARMS, [4, "Usual", 0.5, 9]], "events is 0.5.*uncorrected"),
        ([*ARMS, [4, "Usual", None, 9]], 'study "4" .* events is empty'),
        ([*ARMS, [4, "Usual", "few", 9]], "study \"4\" .* events is 'few'"),
        ([*ARMS, [None, "Usual", 1, 9]], "row 10 of data has no study"),
        ([*ARMS, [4, " ", 1, 9]], 'study "4" .* has no treatment'),
        (ARMS[1:], "no header row"),
        (ARMS[:1], "no arms"),
        ([row[:3] for row in ARMS], 'no column headed "n"'),
        ([[*row, row[3]] for row in ARMS], '2 columns headed "n"'),
        (table("A 1 9, B 2 9;" * 750 + "A 1 9, B 2 9"), "more than 1,500 arms"),
        (three_arms(None, None), 'study "Ng" has 3 arms, but no se for its baseline'),
        (three_arms(None, 0.21), 'study "Ng", the baseline arm.s se is 0.21'),
        (three_arms(0.4, 0.1), 'study "Ng" has 0 rows with an empty difference'),
    ],
)
def test_bad_data_is_refused_by_name(data, message):
    with pytest.raises(Refusal, match=message):
        nma_draws(data, "contrast" if data[0] == CONTRAST else "logit")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "Placebo"}, "one of the treatments: Dose5, Dose10, Usual"),
        ({"tau_prior": np.array([0.5, 1])}, "tau_prior is array.*must be one of"),
        ({"tau_prior": 0}, "tau_prior is 0, but must be one of"),
        ({"tau_prior": "half-normal"}, "tau_scale is empty"),
        ({"tau_prior": "lognormal", "tau_scale": 1}, "tau_log_sd is empty"),
        ({"tau_log_sd": 1}, "tau_log_sd is given"),
        ({"n": 1e6}, "n is 1000000"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(Refusal, match=message):
        nma_draws(ARMS, "logit", **options)
