"""A puzzle is a position and a task. This finds the task, for one position or for a file of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Any

from ttt_logic.engines.choose import Engines
from ttt_logic.engines.prover import ProverEngine
from ttt_logic.finding.sources import Positions, entries_of, path_of
from ttt_logic.formats.collection import BadRow
from ttt_logic.game.forcing import By
from ttt_logic.game.notation import cell_names, shows_coordinates
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game, Player, other
from ttt_logic.solution.analyst import Analyst, Task
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError, OutOfTime
from ttt_logic.support.policy import DEEPEST_QUIET_WIN, SETTLED_CELLS

_CELLS_LISTED = 60
_SECONDS_TO_FIND_A_TASK = 30.0  # with no timeout, since an open board may never be settled


@dataclass(frozen=True)
class Puzzle:
    """The winner is to move, and the task is its fastest win."""

    position: Position
    task: Task

    @property
    def goal(self) -> str:
        moves = f"{self.task.depth} move{'s' * (self.task.depth != 1)}"
        how = ", with a threat at every move" * (self.task.by is By.THREATS)
        return f"{self.task.winner} to play and win in {moves}{how}"


def rules_of(game: Game) -> str:
    """How the game is won, in a few sentences for a player."""
    if game.shares_stones:
        return (
            "Both sides write X. A board with three in a row is dead, and whoever kills the last board loses."
        )
    first, second, is_exact = game.first, other(game.first), not game.lines_are_permanent
    if game.run:
        goal = f"{'exactly ' * is_exact}{game.run} in a row"
    else:
        goal = f"the shape {game.shape}, turned or mirrored in any way," if game.shape else _sets(game, first)
    if game.sides_are_alike:
        rules = f"Whoever first makes {goal} {'wins' if game.completing_wins else 'loses'}."
    elif game.lines_of(second):
        rules = (
            f"{first} wins by making {goal.rstrip(',')}, unless {second} first makes {_sets(game, second)}"
        )
        rules += ", and so wins."
    else:
        rules = f"{first} wins by making {goal.rstrip(',')}. {second} has no lines, and only blocks."
    is_geometric = bool(game.run or game.shape)
    rules += " A longer run does not count." * is_exact
    rules += " The layers stack into a cube, and lines may run through them." * (
        game.grid.cube and is_geometric
    )
    rules += " Lines wrap round the edges." * (game.grid.torus and is_geometric)
    return rules + " Cells are numbered from 0, row by row." * ("{" in rules and not shows_coordinates(game))


def _sets(game: Game, mark: Player) -> str:
    sets = game.lines_of(mark)
    if sum(map(len, sets)) > _CELLS_LISTED:
        return "the winning set" if len(sets) == 1 else f"one of the {len(sets):,} winning sets"
    listed = ", ".join(f"{{{cell_names(game, cells)}}}" for cells in sets)
    return f"the set {listed}" if len(sets) == 1 else f"one of the sets {listed}"


class Setter:
    """Sets puzzles in any game, keeping one prover for each."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._provers: dict[Game, ProverEngine] = {}

    def prover(self, game: Game) -> ProverEngine:
        if game not in self._provers:
            self._provers[game] = Engines(game, self._clock).prover
        return self._provers[game]

    def task(self, position: Position, record: dict[str, Any] | None = None) -> Task:
        """The win that the record states, which is checked again, or else the fastest win there is."""
        analyst, record = Analyst(self.prover(position.game)), record or {}
        if position.is_over:
            raise InputError(f"the game '{position}' is over, so it is no puzzle")
        if record.get("winner") in PLAYERS and type(record.get("depth")) is int:
            stated = Task(
                record["winner"],
                record["depth"],
                By.from_flags(record.get("by_threats"), record.get("by_threes"))
                if position.game.completing_wins
                else By.ANY,
            )
            if analyst.fastest(position, stated.winner, stated.by, max(0, stated.depth)) != stated:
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
        players, large = (position.turn, other(position.turn)), position.game.cells > SETTLED_CELLS
        for player in players if large and position.game.completing_wins else ():
            forcing = analyst.fastest(position, player, by=By.THREATS)
            if forcing and forcing.depth > DEEPEST_QUIET_WIN:  # its true depth may be out of reach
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
            analyst = Analyst(self.prover(position.game))
            position = position.after(analyst.longest_defence(position, task))
        return Puzzle(position, task)

    def puzzles(self, source: Positions, game: str | Game | None, first: str | None) -> Iterator[Puzzle]:
        path, entries = path_of(source), list(entries_of(source, game, first))
        place = "item" if path is None else f"{path}, line"
        if bad := next((entry for entry in entries if isinstance(entry, BadRow)), None):
            raise InputError(f"{place} {bad.line}: {bad.message}")
        if not entries:
            raise InputError(
                "no positions were given" if path is None else f"{path}: there are no positions in it"
            )
        for entry in entries:
            assert not isinstance(entry, BadRow)
            try:
                yield self.puzzle(entry.position, entry.record)
            except InputError as error:
                raise InputError(f"{place} {entry.line}: {error}") from None
