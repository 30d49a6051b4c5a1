"""The main loop of a hunt.

SAT proposes a board, and a climb goes on from it. When climbs fail, more of the time goes to the
complete search, which alone may say "no more".
"""

from collections.abc import Generator, Iterator
from random import Random

from ttt_logic.game.position import Position
from ttt_logic.game.symmetry import Permutation, basic_symmetries, image
from ttt_logic.hunt.changes import without_idle_stones
from ttt_logic.hunt.climb import Climb
from ttt_logic.hunt.complete import CompleteSearch
from ttt_logic.hunt.goal import Assessor, Goal, goals_of, is_lean
from ttt_logic.hunt.request import Request
from ttt_logic.logic.lowering import Lowering
from ttt_logic.logic.sat import random_position
from ttt_logic.logic.solver import SolverFactory
from ttt_logic.prover.judge import Judge
from ttt_logic.query import tree
from ttt_logic.query.rewrite import conjoin, conjuncts

_FIRST_BUDGET, _LARGEST_CLIMB_BUDGET = 1_000_000, 300_000_000
_FIRST_PATIENCE, _FAILURES_BEFORE_EXHAUSTING = 120, 3
_WORK_PER_BOARD = 10_000
_WORK_TO_STRIP = 300_000_000
_REMEMBERED = 1_000_000


class Hunt:
    def __init__(
        self,
        lowering: Lowering,
        judge: Judge,
        make_solver: SolverFactory,
        request: Request,
    ) -> None:
        self._lowering, self._judge = lowering, judge
        self._request, self._condition = request, request.condition
        # A run that goes on from a file must not retrace the first one.
        self._rng = Random(f"{request.seed} {len(request.skip)}")
        self._assessor = Assessor(lowering, judge, request.condition)
        rest = [part for part in conjuncts(request.condition) if not is_lean(part)]
        has_depth = any(isinstance(part, tree.Wins) for part in rest)
        strips = has_depth and any(map(is_lean, conjuncts(request.condition)))
        self._without_lean = Assessor(lowering, judge, conjoin(*rest)) if strips else None
        self._complete = CompleteSearch(lowering, judge, make_solver, request, self._assessor, self._rng)
        self._propose, self._give, self._given = (
            self._complete.propose,
            self._complete.give,
            self._complete.given,
        )
        self._seen: set[tuple[int, int, str]] = set()
        self._budget, self._failures, self._overhead = _FIRST_BUDGET, 0, 0
        self._saw_no_win = False
        self._last_aim: tuple[Goal | None, int] | None = None

    def matches(self) -> Iterator[Position | None]:
        began, start, tidy = self._work(), self._request.near, not self._request.every
        while proposal := self._propose(start if self._failures % 4 < 3 and start else self._random_board()):
            climb_began = self._work()
            found = yield from self._climb(proposal)
            if found:
                spare_work = (self._work() - climb_began) // 4
                yield self._give(self._tidied(found, self._assessor, spare_work) if tidy else found)
                self._failures, start = 0, None
            else:
                self._failures += 1
            if not tidy or (not found and (self._saw_no_win or self._failures > _FAILURES_BEFORE_EXHAUSTING)):
                # Climbs that see no win at all, or must find every match, will not end the search alone.
                thorough = self._saw_no_win or not tidy
                share = (self._work() - climb_began) * 2 ** min(self._failures, 6 if thorough else 1) // 8
                share *= 4 if thorough else 1
                if (yield from self._complete.advance(share, self._work() - began, self._budget)):
                    return
        yield from self._complete.finish()

    def _climb(self, start: Position) -> Generator[None, None, Position | None]:
        goal, aim = self._choose_aim(start)
        # `lean` is quickest met by stripping a board that meets the rest. If that fails, it is climbed to.
        guide = self._without_lean if self._without_lean and self._failures % 3 < 2 else self._assessor
        climb = Climb(self._judge, guide, goal, aim, self._budget, self._rng, self._propose, self._is_new)
        patience = _FIRST_PATIENCE * (1 + min(self._failures, 12) // 3) * (1 + aim // 6)
        patience //= 4 if self._request.every else 1
        unknown, self._saw_no_win = 0, True
        for position, assessment in climb.run(start, self._symmetry_of(start), patience):
            self._count_board(assessment.depth if goal else None)
            if assessment.verdict and guide is not self._assessor:
                position = self._tidied(self._tidied(position, guide, _WORK_TO_STRIP), guide, _WORK_TO_STRIP)
                if not self._assessor.verdict(position, _WORK_TO_STRIP):
                    return None
            if assessment.verdict and self._request.identity(position) not in self._given:
                self._last_aim = goal, aim
                return position
            unknown += assessment.verdict is None
            self._saw_no_win &= assessment.depth is None or assessment.depth < aim - 2
            yield None
        if unknown > patience // 20:
            self._budget = min(2 * self._budget, _LARGEST_CLIMB_BUDGET)
        return None

    def _choose_aim(self, start: Position) -> tuple[Goal | None, int]:
        """Stay with a depth while it pays, and otherwise range further with each failure."""
        goals = goals_of(self._condition, start.turn, self._lowering.rules.longest)
        if self._last_aim and self._last_aim[0] in goals and self._failures < 2:
            return self._last_aim
        if not goals:
            return None, 0
        goal = self._rng.choice(goals)
        depths = [depth for depth in goal.depths if depth] or [0]
        lowest, choices = self._failures // 4 % len(depths), min(4, 1 + 2 * self._failures)
        return goal, self._rng.choice(depths[lowest : lowest + choices])

    def _tidied(self, position: Position, assessor: Assessor, work: int) -> Position:
        end = self._work() + work + 50 * _WORK_PER_BOARD

        def still_matches(fewer: Position) -> bool:
            left = end - self._work()
            return (
                left > 0
                and self._request.identity(fewer) not in self._given
                and bool(assessor.verdict(fewer, left))
            )

        return without_idle_stones(position, assessor.is_admissible, still_matches, self._rng)

    def _random_board(self) -> Position:
        return random_position(self._lowering.game, self._rng)

    def _symmetry_of(self, position: Position) -> Permutation | None:
        """The symmetry for a climb to keep, if the query asks for one."""
        if tree.Word("symmetric") not in conjuncts(self._condition):
            return None
        kept = [turn for turn in basic_symmetries(position.game) if image(position, turn) == position]
        return self._rng.choice(kept) if kept else None

    def _is_new(self, position: Position) -> bool:
        self._overhead += _WORK_PER_BOARD
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        known = len(self._seen)
        self._seen.add((position.o, position.x, position.turn))
        return len(self._seen) > known

    def _count_board(self, depth: int | None) -> None:
        self._judge.clock.check()
        self._overhead += _WORK_PER_BOARD
        self._request.effort.boards += 1
        self._request.effort.deepest = max(self._request.effort.deepest, depth or 0)

    def _work(self) -> int:
        """A stand-in for time that is the same on every run, so that a seed gives the same results."""
        return self._judge.work + self._overhead + self._complete.overhead
