"""A sweep that lists its matches, a step at a time, so that it can take turns with a hunt."""

from collections import deque
from collections.abc import Iterator
from random import Random

import numpy as np

from ttt_logic.game.position import Position
from ttt_logic.prover.judge import FIRST_BUDGET
from ttt_logic.prover.native import Array
from ttt_logic.sweep.batch import MAYBE, YES
from ttt_logic.sweep.plan import Part
from ttt_logic.sweep.sweeper import Sweeper
from ttt_logic.sweep.tally import Pace, next_step

_MOST_HELD = 100_000


class Listing:
    """Unless `every` match is wanted, a step gives one at random and holds the rest, since they are alike.

    A board that is unknown is kept, and tried again with more work. The listing ends only when none is left.
    """

    def __init__(self, sweeper: Sweeper, cubes: range, every: bool, rng: Random) -> None:
        self._sweeper, self._cubes, self._every, self._rng = sweeper, cubes, every, rng
        self._held: list[tuple[Part, Array]] = []
        self._unsettled: deque[tuple[Part, Array, int]] = deque()
        self.done = 0
        """How many of the cubes have been walked."""

    @property
    def owes_nothing(self) -> bool:
        """Every match in the cubes that are done has been given."""
        return not self._held and not self._unsettled

    def matches(self) -> Iterator[Position | None]:
        sweeper, step, first = self._sweeper, 1, self._cubes.start
        pace = Pace(sweeper.plan.cubes, first)
        while cubes := self._cubes[self.done : self.done + step]:
            work, began = 0, sweeper.work
            for batch in sweeper.batches(cubes):
                verdicts = sweeper.judge.values(batch.part.automaton.rest, batch.boards)
                self._held += [(batch.part, board) for board in batch.boards[verdicts == YES]]
                self._unsettled += [
                    (batch.part, one, FIRST_BUDGET) for one in batch.boards[verdicts == MAYBE]
                ]
                work += sweeper.work - began
                yield from self._release(self._every or len(self._held) > _MOST_HELD)
                began = sweeper.work
            while self._unsettled and self._unsettled[-1][2] == FIRST_BUDGET:
                work += self._retry(*self._unsettled.pop())
                yield from self._release(self._every)
            self.done, step = self.done + len(cubes), next_step(len(cubes), work)
            pace.report(cubes[-1] + 1)
            yield None
        yield from self._release(everything=True)
        while self._unsettled:
            self._retry(*self._unsettled.pop())
            yield from self._release(everything=True)

    def _retry(self, part: Part, board: Array, budget: int) -> int:
        """It returns the work done."""
        began = self._sweeper.work
        verdict = self._sweeper.judge.one_by_one(part.automaton.rest, board[np.newaxis], budget)[0]
        if verdict == MAYBE:
            self._unsettled.appendleft((part, board, min(4 * budget, 1 << 58)))
        elif verdict == YES:
            self._held.append((part, board))
        return self._sweeper.work - began

    def _release(self, everything: bool) -> Iterator[Position | None]:
        held, sweeper = self._held, self._sweeper
        for _ in range(len(held) if everything else min(1, len(held))):
            at = self._rng.randrange(len(held))
            held[at], held[-1] = held[-1], held[at]
            part, board = held.pop()
            boards = board[np.newaxis] if sweeper.plan.question.distinct else sweeper.images(board)
            yield from sweeper.positions(part.turn, boards)
        yield None
