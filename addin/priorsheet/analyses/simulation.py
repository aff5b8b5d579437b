"""A set-up applied to a model: compiled for its draws, checked against what was saved, and run."""

from collections import Counter
from dataclasses import replace

import numpy as np

from priorsheet.analyses.cells import draw_cells, find_cell, find_range
from priorsheet.analyses.failures import fed_twice, run_draws, shared_stream, why_no_number
from priorsheet.analyses.feeds import Feed
from priorsheet.analyses.setup import DEFAULT_DRAWS, STORED_SEED_NAME, Setup, named_draw_cell, seed_to_use
from priorsheet.engine.check import check_cells, describe_obstacles
from priorsheet.engine.compiler import Compiler
from priorsheet.engine.model import Model
from priorsheet.engine.program import Blocked, Program, Progress
from priorsheet.engine.values import (
    Array,
    Integers,
    Mask,
    encode,
    is_blank,
    is_number,
    is_varying,
    payload,
)
from priorsheet.errors import BeyondEngine, Refusal, Scalar
from priorsheet.files.typed import from_typed


def cell_values(model: Model, values: dict[str, Scalar], what: str) -> dict[int, float]:
    return {
        key: encode(value) for cells, value in values.items() for key in find_range(model, cells, what).ravel().tolist()
    }


class Simulation:
    """`outputs` are each strategy's cost, then each strategy's effect.

    `with_base` also compiles the model with its switches off, which finding its parameters needs.
    """

    def __init__(self, model: Model, setup: Setup, *, with_base: bool = True) -> None:
        if model.book.precision_as_displayed:
            raise BeyondEngine(
                f'{model.book.path.name} has the option "Set precision as displayed", which rounds every cell to its '
                "format, and priorsheet does not support that."
            )
        stored = model.name(STORED_SEED_NAME, None)
        setup = replace(setup, seed=seed_to_use(setup.seed, stored and from_typed(stored.formula)))
        self.model, self.setup, self._with_base = model, setup, with_base
        self.deterministic: dict[int, float] | None = None
        """The cells that were held for the deterministic result, once there is one."""
        self._checked = np.empty(0, np.int64)
        self.labels = [f"The {part} of {strategy.name}" for part in ("cost", "effect") for strategy in setup.strategies]
        written = [strategy.cost for strategy in setup.strategies] + [strategy.effect for strategy in setup.strategies]
        self.outputs = np.array([find_cell(model, *pair) for pair in zip(written, self.labels, strict=True)])
        self.held = cell_values(model, setup.held, "A cell to set")
        self.feeds = [Feed.find(model, cells, source) for cells, source in setup.feeds.items()]
        draw_cell = setup.draw_cell or named_draw_cell(
            lambda name: model.name(name, None), lambda sheet: sheet in model.book.sheet_names
        )
        self.draw_cells = {find_cell(model, draw_cell, "The draw cell")} if draw_cell else set()
        self._base = cell_values(model, setup.base, "A cell to set for the base case")
        self.compiler = self._compile(setup.seed)
        if not self.draw_cells and (found := draw_cells(self.compiler)):
            self.draw_cells = found
            self.compiler = self._compile(setup.seed)
        seeds = {seed for _, seed in self.compiler.streams.values()}
        if setup.seed is None and len(seeds) == 1 and isinstance(seed := seeds.pop(), float) and seed.is_integer():
            self.compiler = self._compile(int(seed)) if seed != 1 else self.compiler
        self.draws, self.seed = self.compiler.draws, 1 if self.compiler.seed is None else self.compiler.seed

    @property
    def switched_off(self) -> dict[int, float]:
        """The cells that are held for the deterministic result."""
        return self.held | self._base | dict.fromkeys(self.draw_cells, 0.0)

    def _compile(self, seed: int | None) -> Compiler:
        fed = [key for feed in self.feeds for key in feed.cells.ravel().tolist()]
        for key, count in Counter([*fed, *self.held.keys() - self.draw_cells]).most_common(1):
            if count > 1:
                raise fed_twice(self.model.address(key))
        compiler = self.calculation(self.held, [*fed, *self.draw_cells], seed, self.setup.draws or DEFAULT_DRAWS)
        compiler.needs_uniforms = True
        if self._with_base:
            compiler.base = self.calculation(self.switched_off, [], seed, 1)
            compiler.base.values(self.outputs)
            for grid, places, _ in compiler.base.by_sheet(self.outputs):
                grid.was_read[places] = True
        compiler.give(np.array(list(self.draw_cells), np.int64), np.repeat(compiler.tape.draw, len(self.draw_cells)))
        # The tables are read apart, before any cell is fed, as a macro would find them.
        stored = self.calculation(self.held, [], seed, 1)
        tables = [(feed, feed.stored_draws(stored)) for feed in self.feeds if feed.is_table]
        compiler.draws = self.setup.draws or min((len(table) for _, table in tables), default=DEFAULT_DRAWS)
        for feed, table in tables:
            feed.connect_table(compiler, table)
        for feed in self.feeds:
            if not feed.is_table:
                feed.connect_cells(compiler)
        compiler.values(self.outputs)
        for feed in self.feeds:
            feed.check_no_loop(compiler)
        return compiler

    def calculation(self, values: dict[int, float], others: list[int], seed: int | None, draws: int) -> Compiler:
        """One with these cells at these values. `others` are the cells that will be given theirs later."""
        compiler = Compiler(self.model, draws=draws, seed=seed, fixed=self.setup.fixed, targets=[*values, *others])
        compiler.give(np.array(list(values), np.int64), np.array(list(values.values()), np.float64))
        return compiler

    def program(self, compiler: Compiler, keys: Integers) -> Program:
        try:
            return Program(compiler.tape, compiler.values(keys))
        except Blocked as blocked:
            reasons = describe_obstacles(self.model, blocked.reasons)
            # A fault in an uncertain input is no better under Excel's own recalculation.
            is_slip = any(reason.startswith("PSA_") for reason in blocked.reasons.values())
            raise (Refusal if is_slip else BeyondEngine)(
                "\n  ".join(["The outputs depend on cells that priorsheet can't compute:", *reasons])
            ) from None

    def run(
        self, compiler: Compiler, program: Program, progress: Progress | None = None, threads: int | None = None
    ) -> Array:
        """The program's first results must be the outputs. One that is not a number, on any draw, is refused."""
        results = run_draws(program, compiler.draws, progress, threads)
        failed = ~is_number(results[: len(self.outputs)])
        if not failed.any():
            return results
        draw = int(failed.any(axis=0).argmax())
        output = int(failed[:, draw].argmax())
        subject = f"{self.labels[output]} ({self.model.address(self.outputs[output])})"
        found = why_no_number(compiler, program, output, draw + 1)
        if not is_varying(program.outputs[output]):
            raise Refusal(f"{subject} is {found}")
        raise Refusal(
            f"{failed.any(axis=0).sum():,} of {compiler.draws:,} draws give no number, and dropping them would bias "
            f"the result. The first is draw {draw + 1}: {subject[0].lower()}{subject[1:]} is {found}"
        )

    def check_streams(self, needed: Mask) -> None:
        tape, users = self.compiler.tape, dict[str, int]()
        kernels = list(tape.kernels)
        for step in np.flatnonzero(needed & tape.steps_of(self.compiler.streams)[: len(needed)]).tolist():
            name, cell = self.compiler.streams[kernels[tape.kernel_numbers[step]]][0], int(tape.cells[step])
            if users.setdefault(name, cell) != cell:
                raise shared_stream(name, self.model.address(users[name]), self.model.address(cell))

    def check_held_cells(self) -> list[str]:
        """A value given to a cell that nothing reads is likely a mistyped address."""
        for feed in self.feeds:
            cells = self.compiler.by_sheet(feed.cells.ravel())
            if not any(
                grid.was_read[places].any() or np.isin(grid.keys[places], self.outputs).any()
                for grid, places, _ in cells
            ):
                cells_fed = self.model.addresses(feed.cells.ravel().tolist())
                raise Refusal(f"No output reads the cells fed from {feed.written}: {cells_fed}. Check the address.")
        idle = []
        for grid, places, _ in self.compiler.by_sheet(np.array(list(self.held.keys() - set(self.outputs)), np.int64)):
            unread = places[~grid.was_read[places]]
            idle += grid.keys[unread].tolist()
            if len(empty := unread[is_blank(grid.saved[unread])]):
                raise Refusal(
                    f"{self.model.address(grid.keys[empty[0]])} is to be set, but it is empty and no output reads it. "
                    "Check the address."
                )
        return (
            [f"No output depends on {self.model.addresses(sorted(idle))}, so setting it changed nothing."]
            if idle
            else []
        )

    def check_saved_values(self, needed: Mask, compiler: Compiler | None = None) -> str:
        """Recompute, at the saved state, the cells that the run computes. Gives a sentence for the run record."""
        path = []
        for grid in (compiler or self.compiler).grids.values():
            steps = payload(grid.values) * is_varying(grid.values)
            used = ~is_varying(grid.values) | needed[np.minimum(steps, len(needed) - 1)]
            path.append(grid.keys[grid.changed & grid.is_formula & used & grid.trusted])
        book, keys = self.model.book, np.concatenate(path)
        keys = keys[~np.isin(keys, self._checked)]
        if not len(keys):
            return (
                "The file has no saved values to check the calculation against, so every formula was computed afresh."
            )
        check = check_cells(self.model, keys)
        if check.mismatched:
            heading = (
                f"{check.mismatched:,} of the formulas that the outputs need don't give the values saved in the file, "
                "so no result could be trusted. Recalculate the workbook in full (Ctrl+Alt+F9), save it and try again."
            )
            raise BeyondEngine("\n  ".join([heading, *check.mismatches[:10]]))
        self._checked = np.append(self._checked, keys)
        saver = "Excel" if book.saved_by_excel else "a program other than Excel"
        return f"Before the run, {check.matched:,} formulas were recomputed and matched the values saved by {saver}."
