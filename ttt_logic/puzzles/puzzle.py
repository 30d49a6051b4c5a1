"""A puzzle is a position and a task. This finds the task, for one position or for a file of them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

from ttt_logic.engines.choose import Engines
from ttt_logic.engines.prover import BoundedProver, ProverEngine
from ttt_logic.finding.results import Result
from ttt_logic.finding.sources import Positions, entries_of, path_of
from ttt_logic.formats.collection import BadRow
from ttt_logic.formats.positions import parse_position, record_in
from ttt_logic.game.forcing import By
from ttt_logic.game.notation import cell_names, player_name, shows_coordinates
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game, Player, other
from ttt_logic.puzzles.origin import Origin, origin_of
from ttt_logic.solution.analyst import Analyst, Task
from ttt_logic.solution.deep_wins import DeepAnalyst
from ttt_logic.solution.forcing_wins import some_win
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError, OutOfTime, quoted
from ttt_logic.support.policy import DEEPEST_QUIET_WIN, SETTLED_CELLS

_CELLS_LISTED = 60
_SECONDS_TO_FIND_A_TASK = 30.0  # with no timeout, since an open board may never be settled
_WORK_FOR_A_DEPTH, _WORK_FOR_THREES = 100_000_000, 500_000_000
_KINDS = {"threats": By.THREATS, "vcf": By.THREATS, "threes": By.THREES, "vct": By.THREES}
_HOW = {By.ANY: "", By.THREATS: ", with a threat at every move", By.THREES: ", by threes"}
BY_THREES = "By threes, each move must make a threat, or prepare a chain of threats that would win in time."


@dataclass(frozen=True)
class Puzzle:
    """The winner is to move, and the task is its fastest win of that kind, unless it says otherwise."""

    position: Position
    task: Task
    origin: Origin = field(default=Origin(), compare=False)

    @property
    def goal(self) -> str:
        moves = f"{self.task.limit} move{'s' * (self.task.depth != 1)}"
        winner = player_name(self.position.game, self.task.winner)
        return f"{winner} to play and win {moves}{_HOW[self.task.by]}"

    @property
    def has_hard_moves(self) -> bool:
        """Whether it may take too long to show that a move fails."""
        return self.task.by is By.THREES and self.position.game.cells > SETTLED_CELLS

    @property
    def rules(self) -> str:
        return rules_of(self.position.game) + f" {BY_THREES}" * (self.task.by is By.THREES)


def kind_named(by: str | None) -> By | None:
    if by is not None and by.lower() not in _KINDS:
        raise InputError(f"a task is by threats or by threes, not by {quoted(by)}")
    return None if by is None else _KINDS[by.lower()]


def position_and_record(
    given: str | Position | Result, game: str | Game | None, first: str | None
) -> tuple[Position, dict[str, Any]]:
    if isinstance(given, Result):
        return given.position, given.record()
    return parse_position(given, game, first), record_in(given) if isinstance(given, str) else {}


def rules_of(game: Game) -> str:
    """How the game is won, in a few sentences for a player."""
    if game.shares_stones:
        return (
            "Both sides write X. A board with three in a row is dead, and whoever kills the last board loses."
        )
    if not game.has_no_fouls:
        return "Renju: 5 in a row wins. Black may not make an overline, a double four or a double three."
    first, second, is_exact = game.first, other(game.first), not game.lines_are_permanent
    if game.run:
        goal = f"{'exactly ' * is_exact}{game.run} in a row"
    else:
        goal = f"the shape {game.shape}, turned or mirrored in any way," if game.shape else _sets(game, first)
    opener, follower = player_name(game, first), player_name(game, second)
    if game.sides_are_alike:
        rules = f"Whoever first makes {goal} {'wins' if game.completing_wins else 'loses'}."
    elif game.lines_of(second):
        rules = (
            f"{opener} wins by making {goal.rstrip(',')}, unless {follower} first makes {_sets(game, second)}"
        )
        rules += ", and so wins."
    else:
        rules = f"{opener} wins by making {goal.rstrip(',')}. {follower} has no lines, and only blocks."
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
    """Sets puzzles in any game, keeping one prover for each. With `by`, every task is of that kind."""

    def __init__(self, clock: Clock, by: By | None = None) -> None:
        self._clock, self._by = clock, by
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
        game = position.game
        if self._by is not None and not game.completing_wins:
            raise InputError(f"{game} has no threats, and so no wins{self._by.suffix}")
        flags = record.get("by_threats"), record.get("by_threes")
        by = By.from_flags(*flags) if game.completing_wins else By.ANY
        if record.get("winner") in PLAYERS and type(record.get("depth")) is int and self._by in (None, by):
            stated = Task(record["winner"], record["depth"], by)
            if analyst.fastest(position, stated.winner, stated.by, max(0, stated.depth)) != stated:
                raise InputError(f"the record says that {stated}, which is not so")
            return stated
        try:
            with self._clock.limited_to(
                _SECONDS_TO_FIND_A_TASK if self._clock.remaining == inf else self._clock.remaining
            ):
                return self._fastest(position, by if self._by is None else self._by)
        except OutOfTime:
            raise OutOfTime(
                f"no forced win from '{position}' was found in time; --timeout sets how long"
            ) from None

    def _fastest(self, position: Position, by: By) -> Task:
        game, analyst = position.game, Analyst(self.prover(position.game))
        if by is not By.ANY:
            task = self._forcing_task(position, by)
        elif game.cells > SETTLED_CELLS and game.completing_wins:
            task = self._on_a_large_board(position)
        else:
            task = _plain_task(analyst, position)
        if task is None:
            raise InputError(f"neither side can force a win{by.suffix} from '{position}', so it is no puzzle")
        return task

    def _on_a_large_board(self, position: Position) -> Task | None:
        """A forcing win is taken as it is where the true depth is out of reach."""
        prover = self.prover(position.game)
        forcing = self._forcing_task(position, By.THREATS)
        if forcing and forcing.depth > DEEPEST_QUIET_WIN:
            return forcing
        with suppress(OutOfTime):
            hasty = Analyst(BoundedProver(prover, _WORK_FOR_A_DEPTH))
            if task := _plain_task(hasty, position, DEEPEST_QUIET_WIN):
                return task
        if forcing is None:
            with suppress(OutOfTime):
                forcing = self._forcing_task(position, By.THREES, _WORK_FOR_THREES)
        return forcing or _plain_task(Analyst(prover), position)

    def _forcing_task(self, position: Position, by: By, budget: int | None = None) -> Task | None:
        """By threes the exact depth may be out of reach too, and the task is then the win that was found."""
        prover = self.prover(position.game)
        if (task := some_win(prover, position, by, budget)) is None:
            return None
        is_hard = by is By.THREES and position.game.cells > SETTLED_CELLS
        with suppress(OutOfTime):
            analyst = DeepAnalyst(prover, _WORK_FOR_A_DEPTH if is_hard else None)
            return analyst.fastest(position, task.winner, by, task.depth)
        self._clock.check()
        return task

    def puzzle(self, position: Position, record: dict[str, Any] | None = None) -> Puzzle:
        """If the loser is to move, the puzzle starts after its longest defence."""
        origin, task = origin_of(position, record or {}), self.task(position, record)
        if task.depth == 0:
            raise InputError(f"in '{position}' {position.turn} loses whatever it plays, so it is no puzzle")
        if position.turn != task.winner:
            analyst = DeepAnalyst(self.prover(position.game))
            position = position.after(analyst.longest_defence(position, task))
            origin = replace(origin, played=None)
        return Puzzle(position, task, origin)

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


def _plain_task(analyst: Analyst, position: Position, most: int | None = None) -> Task | None:
    depths = range(1 + (most or By.ANY.most_moves(position.free.bit_count(), True)))
    tasks = (Task(player, depth) for depth in depths for player in (position.turn, other(position.turn)))
    return next((task for task in tasks if analyst.met(position, task)), None)
