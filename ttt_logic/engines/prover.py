"""Game-tree search on one position, and a hunt and a sweep over positions that it judges."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ttt_logic.engines.interface import Engine
from ttt_logic.game.position import Position
from ttt_logic.hunt.request import Request
from ttt_logic.logic.lowering import Lowering
from ttt_logic.logic.solver import PySatSolver, SolverFactory
from ttt_logic.prover.bounds import NO_LIMIT
from ttt_logic.prover.judge import Judge
from ttt_logic.query import tree
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import OutOfTime
from ttt_logic.support.steps import Steps

if TYPE_CHECKING:
    from ttt_logic.sweep.plan import Plan, Question
    from ttt_logic.sweep.sweeper import Sweeper
    from ttt_logic.sweep.tally import Tally


class ProverEngine(Engine):
    name = "prover"

    def __init__(self, lowering: Lowering, clock: Clock, make_solver: SolverFactory = PySatSolver) -> None:
        self.lowering, self.judge, self._make_solver = lowering, Judge(lowering.core, clock), make_solver
        self._work = 0
        self.last_sweep: tuple[Plan, Tally] | None = None

    @property
    def work(self) -> int:
        return self._work

    def _book(self, work: int) -> None:
        self._work += work

    def matches(self, request: Request) -> Iterator[Position | None]:
        from ttt_logic.engines.sweeping import hunt_and_sweep
        from ttt_logic.hunt.search import Hunt

        hunt = Hunt(self.lowering, self.judge, self._make_solver, request)
        for step in hunt_and_sweep(
            hunt.matches(), hunt._work, self.lowering, self.judge.clock, request, self._book
        ):
            # What the judge does between two steps, perhaps for another search, must not steer this one.
            own_work = self.judge.work
            yield step
            self.judge.work = own_work

    def counting(self, condition: tree.Condition, distinct: bool) -> Steps[int]:
        from ttt_logic.sweep.plan import Question
        from ttt_logic.sweep.tally import Pace, Tally

        if (plan := self.plan(Question(condition, distinct))) is None:
            return (yield from super().counting(condition, distinct))
        total, pace = Tally(), Pace(self.judge.clock, plan.cubes)
        for step, tally in self.sweeper(plan).tallies(range(plan.cubes)):
            total = total.plus(tally)
            self._book(tally.work)
            pace.report(step.stop)
            yield None
        self.last_sweep = plan, total
        return total.counts[0]

    def plan(self, question: "Question") -> "Plan | None":
        """A sweep, if the static part is small enough for one."""
        from ttt_logic.sweep.plan import plan_for

        return plan_for(self.lowering, question, self.judge.clock)

    def sweeper(self, plan: "Plan") -> "Sweeper":
        with self.judge.clock.paused():
            from ttt_logic.sweep.sweeper import Sweeper

        return Sweeper(self.lowering, self.judge, plan)

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        return self.judge.holds(self.lowering.lower_for(condition, position.turn), position)


class BoundedProver(Engine):
    """The prover with a fixed amount of work, for what is nice to know but not needed.

    The budget is for each question, or with `in_all` for all of them together.
    """

    name = "prover"

    def __init__(self, prover: ProverEngine, budget: int = 3_000_000, in_all: bool = False) -> None:
        self._judge, self._lowering = prover.judge, prover.lowering
        self._budget, self._in_all = budget, in_all

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        judge, before = self._judge, self._judge.work
        judge.allow(self._budget if judge.uses_kernels else NO_LIMIT)
        formula = self._lowering.lower_for(condition, position.turn)
        verdict = judge.value(formula, self._lowering.core.board(position))
        self._budget -= judge.work - before if self._in_all else 0
        if verdict is None:
            raise OutOfTime
        return verdict
