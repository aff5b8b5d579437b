"""An illustrative Markov model of submission size: 12 states, 7 arms and weekly cycles, each row from the last."""

from pathlib import Path

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name as letters

STATES, ARMS, CYCLES = 12, 7, 2088
ALIVE = STATES - 1
SWITCH = "Inputs!B1"
OUTPUTS = [(f"Arm {arm}", f"Results!A{arm}", f"Results!B{arm}") for arm in range(1, ARMS + 1)]


def write_markov(path: Path, cycles: int = CYCLES) -> None:
    """It has no saved values."""
    with xlsxwriter.Workbook(path) as book:
        add_markov(book, cycles)


def add_markov(book: xlsxwriter.Workbook, cycles: int) -> None:
    _inputs(book)
    for arm in range(1, ARMS + 1):
        _matrix(book.add_worksheet(f"P{arm}_"), arm)
        _trace(book.add_worksheet(f"Arm{arm}_"), arm, cycles)
    results = book.add_worksheet("Results")
    for arm in range(1, ARMS + 1):
        for column, totalled in enumerate("OP"):
            results.write_formula(arm - 1, column, f"=SUM(Arm{arm}_!{totalled}2:{totalled}{cycles + 1})", None, "")


def _inputs(book: xlsxwriter.Workbook) -> None:
    sheet = book.add_worksheet("Inputs")
    sheet.write_row(0, 0, ["Sample", 0])
    beta = "BETAINV(RAND(),{0}*400,(1-{0})*400)"
    rows = {
        "progress": [(0.02 + 0.001 * state, beta) for state in range(ALIVE)],
        "recover": [(0.01, beta)] * ALIVE,
        "die": [(0.0002 * (1 + state), "GAMMAINV(RAND(),50,{0}/50)") for state in range(ALIVE)],
        "cost": [(20 + 15 * state, "GAMMAINV(RAND(),25,{0}/25)") for state in range(ALIVE)],
        "utility": [(0.9 - 0.05 * state, beta) for state in range(ALIVE)],
        "effect": [(1 - 0.07 * arm, "EXP(NORMINV(RAND(),LN({0}),0.1))") for arm in range(ARMS)],
    }
    for row, (name, entries) in enumerate(rows.items(), start=2):
        sheet.write(row, 0, name)
        for column, (mean, sampler) in enumerate(entries, start=1):
            sheet.write_formula(row, column, f"=IF($B$1=1,{sampler.format(mean)},{mean})", None, "")
        book.define_name(name, f"=Inputs!$B${row + 1}:${letters(len(entries))}${row + 1}")


def _moves(state: int) -> list[int]:
    """Where a patient in this state can be a week later."""
    return sorted({max(state - 1, 0), state, min(state + 1, ALIVE - 1), ALIVE}) if state < ALIVE else [ALIVE]


def _matrix(sheet: xlsxwriter.worksheet.Worksheet, arm: int) -> None:
    for state in range(STATES):
        sheet.write_row(state, 0, [0] * STATES)
        leaving = {to: "progress" if to > state else "recover" for to in _moves(state) if to != state}
        for to, name in leaving.items():
            factor = f"*INDEX(effect,{arm})" if name == "progress" and to < ALIVE else ""
            sheet.write_formula(state, to, f"=INDEX({'die' if to == ALIVE else name},{state + 1}){factor}", None, "")
        sheet.write_formula(state, state, "=1" + "".join(f"-{letters(to)}{state + 1}" for to in leaving), None, "")


def _trace(sheet: xlsxwriter.worksheet.Worksheet, arm: int, cycles: int) -> None:
    """Columns: the week, the discount factor, the states (C to N), cost and QALYs."""
    sheet.write_row(0, 0, [0, 1, 1, *[0] * ALIVE])
    for row in range(2, cycles + 2):
        states = [
            "+".join(
                f"{letters(2 + state)}{row - 1}*P{arm}_!${letters(to)}${state + 1}"
                for state in range(STATES)
                if to in _moves(state)
            )
            for to in range(STATES)
        ]
        rewards = [f"(SUMPRODUCT(C{row}:M{row},cost)+{40 * arm}*C{row})*B{row}"]
        rewards += [f"SUMPRODUCT(C{row}:M{row},utility)*B{row}/52"]
        for column, formula in enumerate([f"A{row - 1}+1", f"1/1.035^(A{row}/52)", *states, *rewards]):
            sheet.write_formula(row - 1, column, f"={formula}", None, "")
