"""A puzzle is a position and a task. This finds the task, for one position or for a file of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any

from ttt_logic.engines.workbench import Workbench
from ttt_logic.formats.collection import BadRow, read_collection
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game, other
from ttt_logic.solution.analyst import Analyst, Task
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError, OutOfTime
from ttt_logic.support.files import StrPath

_DEEPEST_QUIET_WIN = 5
_SECONDS_TO_FIND_A_TASK = 30.0  # with no timeout, since an open board may never be settled


@dataclass(frozen=True)
class Puzzle:
    """The winner is to move, and the task is its fastest win."""

    position: Position
    task: Task

    @property
    def goal(self) -> str:
        moves = f"{self.task.depth} move{'s' * (self.task.depth != 1)}"
        how = ", with a threat at every move" * self.task.by_threats
        return f"{self.task.winner} to play and win in {moves}{how}"


def rules_of(game: Game) -> str:
    """How the game is won, in a sentence for a player."""
    if game.notakto:
        return (
            "Both sides write X. A board with three in a row is dead, and whoever kills the last board loses."
        )
    shape = game.name.partition("+shape=")[2].partition("+")[0]
    goal = f"the shape {shape}, turned or mirrored in any way," if shape else f"{len(game.lines[0])} in a row"
    where = " The layers stack into a cube, and lines may run through them." * game.grid.cube
    where += " Lines wrap round the edges." * game.grid.torus
    return f"Whoever first makes {goal} {'loses' if game.misere else 'wins'}.{where}"


class Setter:
    """Sets puzzles in any game, keeping one workbench for each."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._benches: dict[Game, Workbench] = {}

    def bench(self, game: Game) -> Workbench:
        if game not in self._benches:
            self._benches[game] = Workbench(game, clock=self._clock)
        return self._benches[game]

    def task(self, position: Position, record: dict[str, Any] | None = None) -> Task:
        """The win that the record states, which is checked again, or else the fastest win there is."""
        analyst, record = Analyst(self.bench(position.game).engine("prover")), record or {}
        if position.is_over:
            raise InputError(f"the game '{position}' is over, so it is no puzzle")
        if record.get("winner") in PLAYERS and type(record.get("depth")) is int:
            stated = Task(
                record["winner"], record["depth"], bool(record.get("by_threats")) and not position.game.misere
            )
            if analyst.fastest(position, stated.winner, stated.by_threats, max(0, stated.depth)) != stated:
                raise InputError(f"the record says that {stated}, which is not so")
            return stated
        try:
            with self._clock.limited_to(
                _SECONDS_TO_FIND_A_TASK if self._clock.remaining == inf else self._clock.remaining
            ):
                return self._fastest(analyst, position)
        except OutOfTime:
            raise OutOfTime(
                f"no forced win from '{position}' was found in time; --timeout sets how long"
            ) from None

    def _fastest(self, analyst: Analyst, position: Position) -> Task:
        players, large = (position.turn, other(position.turn)), position.game.cells > 36
        for player in players if large and not position.game.misere else ():
            forcing = analyst.fastest(position, player, by_threats=True)
            if forcing and forcing.depth > _DEEPEST_QUIET_WIN:  # its true depth may be out of reach
                return forcing
        for depth in range((position.free.bit_count() + 1) // 2 + 1):
            for player in players:
                if analyst.met(position, Task(player, depth)):
                    return Task(player, depth)
        raise InputError(f"neither side can force a win from '{position}', so it is no puzzle")

    def puzzle(self, position: Position, record: dict[str, Any] | None = None) -> Puzzle:
        """If the loser is to move, the puzzle starts after its longest defence."""
        task = self.task(position, record)
        if task.depth == 0:
            raise InputError(f"in '{position}' {position.turn} loses whatever it plays, so it is no puzzle")
        if position.turn != task.winner:
            analyst = Analyst(self.bench(position.game).engine("prover"))
            position = position.after(analyst.longest_defence(position, task))
        return Puzzle(position, task)

    def puzzles(self, path: StrPath, game: str | Game | None, first: str | None) -> Iterator[Puzzle]:
        entries = list(read_collection(path, game, first))
        if bad := next((entry for entry in entries if isinstance(entry, BadRow)), None):
            raise InputError(f"{path}, line {bad.line}: {bad.message}")
        if not entries:
            raise InputError(f"{path}: there are no positions in it")
        for entry in entries:
            assert not isinstance(entry, BadRow)
            try:
                yield self.puzzle(entry.position, entry.record)
            except InputError as error:
                raise InputError(f"{path}, line {entry.line}: {error}") from None
