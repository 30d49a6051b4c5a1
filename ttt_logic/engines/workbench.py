"""One command's game, clock and engines, and the choice among them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Literal

from ttt_logic.engines.interface import BddEngine, Engine, EnumeratorEngine, ProverEngine, SatEngine
from ttt_logic.game.rules import Game
from ttt_logic.logic.expansion import pinned_cells
from ttt_logic.logic.lowering import Lowering
from ttt_logic.logic.size import estimate_clauses
from ttt_logic.logic.solver import PySatSolver, solver_named
from ttt_logic.prover.judge import Judge
from ttt_logic.query import tree
from ttt_logic.query.parser import parse_condition
from ttt_logic.query.printer import show
from ttt_logic.reference.meaning import Meaning
from ttt_logic.support.clock import Clock, Timing
from ttt_logic.support.errors import InputError, LimitError, quoted, suggestion
from ttt_logic.support.limits import MAX_EXHAUSTIVE_CELLS

ENGINES = ("auto", "sat", "z3", "bdd", "prover", "enumerator")
Job = Literal["some", "all", "count", "prove"]
_OPEN_CELLS, _SHALLOW = 49, 4
_LONG_QUERY = 20_000  # characters; reading more takes long enough to need the clock
_QUICK_CLAUSES, _PROVABLE_CLAUSES = 200_000, 2_000_000


class Workbench:
    def __init__(
        self,
        game: Game,
        engine: str = "auto",
        solver: str | None = None,
        clock: Clock | None = None,
        check: bool = True,
    ) -> None:
        self.asked = engine.lower()
        if self.asked not in ENGINES:
            raise InputError(f"unknown engine {quoted(engine)}{suggestion(engine, ENGINES) or '; try auto'}")
        if solver and self.asked not in ("auto", "sat", "prover"):
            raise InputError(f"--solver chooses a PySAT solver, which the {self.asked} engine does not use")
        self.game, self.clock, self.checks = game, clock or Clock(), check
        self.solver, self._solver_asked = solver_named(solver), bool(solver)
        self.lowering = Lowering(game, self.clock)
        self.judge = Judge(self.lowering, self.clock)
        self.timing = Timing()
        self.notes: list[str] = []
        self._engines: dict[str, Engine] = {}

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self.game, self.clock)

    def parse(self, text: str) -> tree.Condition:
        if len(text) < _LONG_QUERY:
            return parse_condition(text, self.game)

        def parse_and_lower() -> tree.Condition:
            self.lowering.lower(condition := parse_condition(text, self.game))
            return condition

        return self.clock.abandoning(parse_and_lower)

    def show(self, node: tree.Condition | tree.Number) -> str:
        return show(node, self.game)

    def engine(self, name: str) -> Engine:
        if name not in self._engines:
            self._engines[name] = self._make(name)
        return self._engines[name]

    def engine_for_positions(self) -> Engine:
        return self.engine("prover" if self.asked == "auto" else self.asked)

    def engine_for(self, job: Job, condition: tree.Condition) -> Engine:
        """The engine that was asked for, or with `auto` the first in the plan that can take the job."""
        *tried_first, last = self._plan(job, condition) if self.asked == "auto" else [self.asked]
        for name in tried_first:
            try:
                self.engine(name).prepare(condition)
                return self.engine(name)
            except LimitError as error:
                self.notes.append(f"Not by {name}: {str(error).partition(';')[0]}.")
                del self._engines[name]
        self.engine(last).prepare(condition)
        return self.engine(last)

    @contextmanager
    def timed(self, account: Literal["search", "check"]) -> Iterator[None]:
        """Add the time inside to one account, less what is booked inside it."""

        def unbooked() -> float:
            return time.monotonic() - self.clock.paused_for - self.timing.search - self.timing.check

        started = unbooked()
        try:
            yield
        finally:
            setattr(self.timing, account, getattr(self.timing, account) + unbooked() - started)

    def _plan(self, job: Job, condition: tree.Condition) -> list[str]:
        formulas, cells = list(self.lowering.lower(condition).values()), self.game.cells
        effort = max(formula.effort for formula in formulas)

        def fits(clauses: int) -> bool:
            return estimate_clauses(self.lowering, formulas, clauses, self.clock) <= clauses

        if cells <= MAX_EXHAUSTIVE_CELLS:
            if self._solver_asked:
                return ["sat", "prover"]
            return (
                ["sat"]
                if cells <= 9 and job in ("some", "prove") and fits(_QUICK_CLAUSES)
                else ["bdd", "prover"]
            )
        plan = ["bdd"] if job == "count" and (effort <= 1 or self.game.notakto) else []
        # On a large open board a deep win never fits, and even the estimate takes a moment.
        is_open = all(cells - pinned_cells(formula).bit_count() > _OPEN_CELLS for formula in formulas)
        may_fit = effort <= _SHALLOW or not is_open
        if not effort or (may_fit and fits(_QUICK_CLAUSES if job == "some" else _PROVABLE_CLAUSES)):
            plan.append("sat")
        return [*plan, "prover"]

    def _make(self, name: str) -> Engine:
        pysat = partial(PySatSolver, name=self.solver)
        if name == "z3":
            from ttt_logic.logic.z3_solver import Z3Solver

            return SatEngine(name, self.judge, self.lowering, Z3Solver)
        if name == "sat":
            return SatEngine(name, self.judge, self.lowering, pysat)
        if name == "bdd":
            return BddEngine(self.judge, self.lowering)
        return (
            ProverEngine(self.judge, self.lowering, pysat)
            if name == "prover"
            else EnumeratorEngine(self.meaning)
        )
