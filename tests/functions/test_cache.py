import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from priorsheet.functions import cache


class Counted:
    """A function whose result has as many cells as its first argument says."""

    name = "COUNTED"

    def __init__(self):
        self.calls = []

    def evaluate(self, *arguments):
        self.calls.append(arguments)
        return np.full((int(arguments[0]), 1), float(arguments[0]))


@pytest.fixture(scope="module")
def small_cache():
    """Every call counts as expensive, and there is room for 10 cells."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "EXPENSIVE_SECONDS", 0)
        patch.setattr(cache, "MOST_CELLS", 10)
        yield cache.ResultCache


def test_an_expensive_call_is_repeated_only_if_an_argument_differs(small_cache):
    results, function = small_cache(), Counted()
    word = "logistic"
    for arguments in [(1.0, word, word), (1.0, word, "".join(word)), (True, word, word), (1.0, word, ((2.0,),))] * 2:
        results.evaluate(function, arguments)
    assert len(function.calls) == 3


def test_a_cheap_call_is_not_kept(monkeypatch):
    monkeypatch.setattr(cache, "EXPENSIVE_SECONDS", 1000)
    results, function = cache.ResultCache(), Counted()
    monkeypatch.delattr(cache, "_digest")  # Nor are its arguments hashed.
    results.evaluate(function, (1.0,))
    results.evaluate(function, (1.0,))
    assert len(function.calls) == 2


@given(st.lists(st.integers(1, 12), max_size=30))
def test_it_keeps_just_the_latest_results_that_fit(small_cache, sizes):
    results, function, kept = small_cache(), Counted(), []
    for size in sizes:
        function.calls.clear()
        assert results.evaluate(function, (size,)).tolist() == [[size]] * size
        assert bool(function.calls) == (size not in kept)
        kept = [other for other in kept if other != size] + [size] * (size <= 10)
        while sum(kept) > 10:
            del kept[0]
