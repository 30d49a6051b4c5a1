"""Wins by threats and by threes, which on a large board are found long before the fastest win is."""

from dataclasses import dataclass
from typing import Literal

from ttt_logic.engines.prover import ProverEngine
from ttt_logic.game.forcing import By
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Player, other
from ttt_logic.query import tree
from ttt_logic.solution.analyst import Analyst, Task


@dataclass
class ForcingWin:
    """A win by threats or by threes. If time ran out it lacks its `line`, or its exact `depth` too.

    `key` is then a first move that wins within `wins_within`, if the winner is to move.
    """

    winner: Player
    by: Literal["threats", "threes"]
    wins_within: int | None = None
    depth: int | None = None
    key: int | None = None
    line: tuple[int, ...] = ()

    def __str__(self) -> str:
        depth = f" in {self.depth}" if self.depth else f" within {self.wins_within}" * bool(self.wins_within)
        return f"{self.winner} wins by {self.by}{depth}"


def find_win(prover: ProverEngine, position: Position, by: By) -> ForcingWin | None:
    """At any depth. The side that has just moved needs a standing threat, so it is soon ruled out."""
    for player in (other(position.turn), position.turn):
        if Analyst(prover).met(position, Task(player, position.game.cells, by)):
            win = ForcingWin(player, "threats" if by is By.THREATS else "threes")
            _take_bounds(prover, position, win)
            return win
    return None


def work_out(prover: ProverEngine, position: Position, win: ForcingWin) -> None:
    """Add the depth and then the line, so that what is done survives running out of time."""
    analyst = Analyst(prover)
    try:
        task = analyst.fastest(position, win.winner, _kind(win), win.wins_within)
    finally:
        _take_bounds(prover, position, win)
    assert task
    win.depth = win.wins_within = task.depth
    win.line = tuple(analyst.line(position, task))
    win.key = win.line[0] if position.turn == win.winner else None


def task_of(win: ForcingWin) -> Task | None:
    return None if win.depth is None else Task(win.winner, win.depth, _kind(win))


def claim_of(win: ForcingWin) -> tree.Condition:
    return tree.Wins(win.winner, win.wins_within, win.depth is not None, _kind(win))


def _kind(win: ForcingWin) -> By:
    return By[win.by.upper()]


def _take_bounds(prover: ProverEngine, position: Position, win: ForcingWin) -> None:
    known = prover.judge.prover
    win.wins_within = known.known(position, win.winner, _kind(win))[1]
    if win.wins_within and position.turn == win.winner:
        stones = position.stones(win.winner), position.stones(other(win.winner))
        move = known.bounds(win.winner, *stones, True, _kind(win)).move
        win.key = move if move >= 0 else None
