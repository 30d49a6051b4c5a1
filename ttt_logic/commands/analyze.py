"""`analyze`: the value of a position and of every move, with the solution."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Literal

from ttt_logic.certify.confirm import Confirmer, key_claims
from ttt_logic.engines.choose import Engines
from ttt_logic.formats.positions import parse_position
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game, Player, other
from ttt_logic.game.symmetry import canonical
from ttt_logic.query import tree
from ttt_logic.solution.analyst import Analyst, Task
from ttt_logic.solution.composition import Solution, compose
from ttt_logic.solution.history import move_order, why_impossible
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock, Timing
from ttt_logic.support.errors import OutOfTime
from ttt_logic.support.policy import SMALL_CELLS

Value = Literal["win", "draw", "over", "unknown"]


@dataclass
class MoveValue:
    """What playing `cell` leads to, counted from before it. `no_win_within` bounds an unknown."""

    cell: int
    value: Value = "unknown"
    winner: Player | None = None
    depth: int | None = None
    no_win_within: int | None = None


@dataclass
class Analysis:
    """What is known of a position. `complete` is false if time ran out first.

    A `win` may then lack its `depth`, which lies above `no_win_within` and is at most `wins_within`.
    `keys` is `None` where it is not known. `line` is the main line.
    """

    position: Position
    engine: str
    value: Value = "unknown"
    winner: Player | None = None
    depth: int | None = None
    keys: tuple[int, ...] | None = None
    no_win_within: int | None = None
    wins_within: int | None = None
    line: tuple[int, ...] = ()
    solution: Solution | None = None
    moves: list[MoveValue] = field(default_factory=list)
    move_order: tuple[int, ...] | None = None
    impossible_because: str | None = None
    complete: bool = False
    checked_by: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    timing: Timing = field(default_factory=Timing, repr=False, compare=False)

    def _repr_svg_(self) -> str:
        verdict = (
            f"{self.winner} wins{f' in {self.depth}' * (self.depth is not None)}"
            if self.winner
            else self.value
        )
        return self.position.svg(self.line, f"{self.position.turn} to move: {verdict}")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what had been found."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis


@typed
def analyze(
    position: str | Position,
    *,
    game: str | Game | None = None,
    first: str | None = None,
    engine: str = "auto",
    solver: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Analysis:
    """Work out a position. On a large board give a `timeout`, since most moves there cannot be settled.

    >>> found = analyze("X.O/.../... X")
    >>> found.winner, found.depth, found.keys
    ('X', 3, (3, 6, 8))
    """
    board = parse_position(position, game, first)
    work = _Work(Engines(board.game, Clock(timeout), engine, solver), board, check)
    try:
        work.run()
    except KeyboardInterrupt:
        raise Interrupted(work.analysis) from None
    return work.analysis


class _Work:
    def __init__(self, engines: Engines, position: Position, check: bool) -> None:
        self._clock, self._position = engines.clock, position
        self._analyst = Analyst(engines.for_positions())
        self._confirmer = Confirmer(engines, self._analyst.engine.name, check)
        self.analysis = Analysis(position, self._analyst.engine.name, timing=self._clock.timing)
        self.analysis.moves = [MoveValue(cell) for cell in position.moves()]
        with suppress(OutOfTime), self._clock.limited_to(self._clock.remaining / 4):
            self.analysis.impossible_because = reason = why_impossible(position, self._clock)
            self.analysis.move_order = None if reason else tuple(move_order(position, self._clock))

    def run(self) -> None:
        """Each stage has a share of the time, so that a hard one leaves some for the next."""
        analysis = self.analysis
        if self._position.is_over:
            analysis.value, analysis.keys, analysis.complete = "over", (), True
            return
        stages = [(self._forcing_win, 0.2), (self._value, 0.5), (self._solution, 0.6), (self._moves, 0.8)]
        unfinished = []
        with self._clock.timed("search"):
            for stage, share in stages:
                try:
                    with self._share(share):
                        stage()
                except OutOfTime:
                    unfinished.append(stage)
            analysis.complete = not {self._value, self._solution, self._moves} & set(unfinished)
        with suppress(OutOfTime):
            self._confirm()

    @contextmanager
    def _share(self, share: float) -> Iterator[None]:
        with self._clock.limited_to(self._clock.remaining * share):
            yield

    def _forcing_win(self) -> None:
        """On a large board a win by threats is found long before its true depth is."""
        analysis, game = self.analysis, self._position.game
        if game.cells <= SMALL_CELLS or not game.completing_wins or analysis.engine != "prover":
            return
        for player in PLAYERS:
            if task := self._analyst.fastest(self._position, player, by_threats=True):
                analysis.value, analysis.winner, analysis.wins_within = "win", player, task.depth
                analysis.line = tuple(self._analyst.line(self._position, task))

    def _value(self) -> None:
        analysis, position = self.analysis, self._position
        players = [analysis.winner] if analysis.winner else [position.turn, other(position.turn)]
        for depth in range((position.free.bit_count() + 1) // 2 + 1):
            for player in players:
                if self._analyst.met(position, Task(player, depth)):
                    analysis.value, analysis.winner, analysis.depth = "win", player, depth
                    analysis.no_win_within = analysis.wins_within = None
                    analysis.keys = None if player == position.turn else ()
                    return
            analysis.no_win_within = depth
        analysis.value, analysis.keys, analysis.no_win_within = "draw", (), None

    def _solution(self) -> None:
        analysis, position, analyst = self.analysis, self._position, self._analyst
        if analysis.winner is None:
            return
        by_threats = analysis.depth is None
        task = Task(analysis.winner, analysis.wins_within or analysis.depth or 0, by_threats)
        analysis.line = tuple(analyst.line(position, task))
        if analysis.winner == position.turn:
            analysis.solution = Solution(task.depth, by_threats, tuple(analyst.solutions(position, task)))
            analysis.keys = None if by_threats else analysis.solution.keys
            for move in analysis.moves:
                if move.cell in (analysis.keys or ()):
                    move.value, move.winner, move.depth = "win", task.winner, task.depth
            compose(analyst, position, task, analysis.solution)

    def _moves(self) -> None:
        """One depth at a time over all the moves, so that each has a bound when time runs out."""
        analysis, position = self.analysis, self._position
        alike: dict[Position, list[MoveValue]] = {}
        for move in analysis.moves:
            if move.value == "unknown":
                self._clock.check()
                alike.setdefault(canonical(position.after(move.cell)), []).append(move)
        # A side that the position's value rules out need not be asked about.
        players = [other(position.turn)] + [position.turn] * (
            analysis.value == "unknown" or analysis.winner == position.turn
        )
        longest = (position.free.bit_count() + 1) // 2
        for depth in range(longest + 1):
            for after, moves in list(alike.items()):
                tasks = (Task(player, depth).less(player == position.turn) for player in players)
                winner = next((task.winner for task in tasks if self._analyst.met(after, task)), None)
                for move in moves:
                    if winner:
                        move.value, move.winner, move.depth, move.no_win_within = "win", winner, depth, None
                    else:
                        move.value, move.no_win_within = (
                            ("draw", None) if depth == longest else ("unknown", depth)
                        )
                if winner:
                    del alike[after]
        if analysis.solution:
            analysis.solution.winning_share = sum(
                move.winner == position.turn for move in analysis.moves
            ) / len(analysis.moves)

    def _confirm(self) -> None:
        analysis, position = self.analysis, self._position
        claims: list[tree.Condition] = [tree.Word("draw")] * (analysis.value == "draw")
        if analysis.winner:
            exact = analysis.depth is not None
            claims.append(
                tree.Wins(analysis.winner, analysis.depth if exact else analysis.wins_within, True, not exact)
            )
        if analysis.keys:
            claims += key_claims(position.game, analysis.keys)
        for move in analysis.moves if position.game.cells <= SMALL_CELLS else ():
            if move.value != "unknown" and not position.after(move.cell).is_over:
                left = (move.depth or 0) - (move.winner == position.turn)
                claims.append(
                    tree.After(
                        move.cell, tree.Wins(move.winner, left, True) if move.winner else tree.Word("draw")
                    )
                )
        found = self._confirmer.position(position, claims)
        analysis.checked_by, analysis.unchecked = found.checked_by, found.unchecked
