"""The answer to a player's move: the longest defence if it meets the task, and a refutation if not."""

from contextlib import suppress
from dataclasses import dataclass

from ttt_logic.engines.prover import BoundedProver, ProverEngine
from ttt_logic.game.forcing import By
from ttt_logic.game.position import Position
from ttt_logic.game.rules import other
from ttt_logic.solution.analyst import Analyst, Task, likely_moves
from ttt_logic.support.errors import OutOfTime
from ttt_logic.support.policy import SETTLED_CELLS

_FAILS = "{move} does not win in {left}"
SENTENCES = {
    "wins": "{move} completes the line. Solved!",
    "forces": "After {move}, {foe} has only losing moves, such as {reply}. Solved!",
    "continues": "{move} is right. {foe} answers {reply}.",
    "no_threat": _FAILS + " by threats: it makes none, so {foe} is free to play {reply}.",
    "fails": _FAILS + ": {foe} answers {reply}.",
    "slower": _FAILS + ": it is slower, since {foe} holds out with {reply}.",
    "draws": _FAILS + ": {foe} draws with {reply}.",
    "loses": _FAILS + ": it loses to {reply}.",
    "ends": _FAILS + ": it ends the game without a win.",
}
"""For each verdict. "Slower", "draws" and "loses" are given only where they were proved."""


@dataclass(frozen=True)
class Answer:
    verdict: str
    reply: int | None = None

    @property
    def accepted(self) -> bool:
        return self.verdict in ("wins", "forces", "continues")


class Referee:
    def __init__(self, prover: ProverEngine) -> None:
        self.analyst = Analyst(prover)
        self._bounded = Analyst(BoundedProver(prover))
        self._ranked: tuple[Position, list[int]] | None = None

    def answer(self, position: Position, task: Task, cell: int) -> Answer:
        after, rest = position.play(cell), task.less()
        if after.is_over:
            return Answer("wins" if after.winner == task.winner else "ends")
        if self.analyst.met(after, rest):
            defence = self.analyst.longest_defence(after, rest)
            return Answer("forces" if after.after(defence).is_over else "continues", defence)
        has_threats = position.game.completing_wins
        if has_threats and (wins := after.threats(after.turn)):
            return Answer("loses", wins[0])
        blocks = after.threats(task.winner) if has_threats else []
        legal = after.playable
        replies = [reply for reply in dict.fromkeys(blocks + self._likely(position)) if legal >> reply & 1]
        if task.by is By.THREATS:
            return Answer("fails" if blocks else "no_threat", replies[0])
        if position.game.cells <= SETTLED_CELLS:
            with suppress(OutOfTime):
                return self._outcome(after, task)
        return Answer(
            "fails", next(reply for reply in replies if not self.analyst.met(after.after(reply), rest))
        )

    def _outcome(self, after: Position, task: Task) -> Answer:
        if slower := self._bounded.fastest(after, task.winner):
            return Answer("slower", self._bounded.longest_defence(after, slower))
        if lost := self._bounded.fastest(after, other(task.winner)):
            return Answer("loses", self._bounded.solution(after, lost))
        return Answer("draws", self._bounded.refutation(after, Task(task.winner, after.game.cells)))

    def _likely(self, position: Position) -> list[int]:
        """Ranked once for all the moves from a position, which on a large board saves most of the time."""
        if not self._ranked or self._ranked[0] != position:
            self._ranked = position, likely_moves(position.passed())
        return self._ranked[1]
