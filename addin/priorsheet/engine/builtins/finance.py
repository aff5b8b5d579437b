"""Discounting and annuities. Money paid out is negative, and `in_advance` moves payments to the start of a period."""

from collections.abc import Callable

import numpy as np

from priorsheet.engine.builtins.kernel_tools import error_among, flat, given, total, unless_error_in
from priorsheet.engine.builtins.registry import Logical, Number, Numbers, Table, builtin
from priorsheet.engine.values import DIV0, NUM, VALUE, Array


@builtin("NPV", rereads_table=True)
def npv(rate: Number, flows: Numbers) -> Number:
    periods = np.cumsum(~np.isnan(flows), axis=1)
    return given(total(flows / (1 + rate[:, None]) ** periods), rate != -1, otherwise=DIV0)


@builtin("XNPV", rereads_table=True)
def xnpv(rate: Number, flows: Table, dates: Table) -> Number:
    amounts, days = flat(flows), np.trunc(flat(dates))
    if amounts.shape[1] != days.shape[1]:
        return np.full(max(len(rate), len(amounts), len(days)), NUM)
    years = (days - days[:, :1]) / 365
    result = given(total(amounts / (1 + rate[:, None]) ** years), rate > 0, (years >= 0).all(axis=1))
    result = given(result, ~np.isnan(amounts + days).any(axis=1), otherwise=VALUE)
    return unless_error_in(result, error_among(flows, dates))


def _annuity(rate: Array, periods: Array, in_advance: Array) -> Array:
    """What 1 a period has grown to by the end."""
    growth = np.where(rate > -1, np.expm1(periods * np.log1p(rate)), (1 + rate) ** periods - 1)
    return np.where(rate == 0, periods, growth / rate * (1 + rate * in_advance))


@builtin("FV")
def fv(
    rate: Number, periods: Number, payment: Number, present: Number | float = 0, in_advance: Logical = False
) -> Number:
    return -(present * (1 + rate) ** periods + payment * _annuity(rate, periods, in_advance))


@builtin("PV")
def pv(
    rate: Number, periods: Number, payment: Number, future: Number | float = 0, in_advance: Logical = False
) -> Number:
    result = -(future + payment * _annuity(rate, periods, in_advance)) / (1 + rate) ** periods
    return given(result, rate != -1, otherwise=DIV0)


@builtin("PMT")
def pmt(
    rate: Number, periods: Number, present: Number, future: Number | float = 0, in_advance: Logical = False
) -> Number:
    return given(-(future + present * (1 + rate) ** periods) / _annuity(rate, periods, in_advance), rate > -1)


@builtin("IPMT")
def ipmt(
    rate: Number,
    period: Number,
    periods: Number,
    present: Number,
    future: Number | float = 0,
    in_advance: Logical = False,
) -> Number:
    payment = pmt(rate, periods, present, future, in_advance)
    interest = fv(rate, period - 1, payment, present, in_advance) * rate / (1 + rate * in_advance)
    return given(np.where((period == 1) & (in_advance != 0), 0.0, interest), period >= 1, period < periods + 1)


@builtin("PPMT")
def ppmt(
    rate: Number,
    period: Number,
    periods: Number,
    present: Number,
    future: Number | float = 0,
    in_advance: Logical = False,
) -> Number:
    return pmt(rate, periods, present, future, in_advance) - ipmt(rate, period, periods, present, future, in_advance)


@builtin("NPER")
def nper(
    rate: Number, payment: Number, present: Number, future: Number | float = 0, in_advance: Logical = False
) -> Number:
    perpetuity = payment * (1 + rate * in_advance) / rate
    periods = np.log((perpetuity - future) / (perpetuity + present)) / np.log1p(rate)
    return given(np.where(rate == 0, -(present + future) / payment, periods), rate > -1)


def _solve(balance: Callable[[Array], Array], guess: Array | float) -> Array:
    """The rate that makes a balance 0, by Newton's method from the guess. Each draw stops on its own."""
    rate, settled = np.asarray(guess), np.array(False)
    for _ in range(100):
        step = balance(rate) * 2e-7 / (balance(rate + 1e-7) - balance(rate - 1e-7))
        rate = np.where(settled, rate, np.maximum(rate - step, (rate - 1) / 2))
        settled = settled | (np.abs(step) < 1e-12)
        if (settled | np.isnan(rate)).all():
            break
    return given(rate, settled)


@builtin("RATE")
def rate_(
    periods: Number,
    payment: Number,
    present: Number,
    future: Number | float = 0,
    in_advance: Logical = False,
    guess: Number | float = 0.1,
) -> Number:
    return given(_solve(lambda rate: pv(rate, periods, payment, future, in_advance) - present, guess), periods > 0)


@builtin("IRR", rereads_table=True)
def irr(flows: Table, guess: Number | float = 0.1) -> Number:
    amounts = flat(flows)
    result = _solve(lambda rate: npv(rate, amounts) * (1 + rate), guess)
    return unless_error_in(given(result, (amounts > 0).any(axis=1), (amounts < 0).any(axis=1)), error_among(flows))


@builtin("EFFECT")
def effect(nominal_rate: Number, periods: Number) -> Number:
    n = np.trunc(periods)
    return given(np.expm1(n * np.log1p(nominal_rate / n)), nominal_rate > 0, n >= 1)


@builtin("NOMINAL")
def nominal(effective_rate: Number, periods: Number) -> Number:
    n = np.trunc(periods)
    return given(n * np.expm1(np.log1p(effective_rate) / n), effective_rate > 0, n >= 1)


@builtin("SLN")
def sln(cost: Number, salvage: Number, life: Number) -> Number:
    return given((cost - salvage) / life, life != 0, otherwise=DIV0)
