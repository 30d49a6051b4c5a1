"""`play`: attempts at puzzles, a move at a time."""

import random
from collections.abc import Iterator
from contextlib import closing

from ttt_logic.commands.search import search
from ttt_logic.engines.prover import ProverEngine
from ttt_logic.finding.results import Result
from ttt_logic.finding.sources import Positions
from ttt_logic.game.forcing import By
from ttt_logic.game.notation import cell_name, parse_cell, player_name
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, other
from ttt_logic.game.spec import parse_game
from ttt_logic.puzzles.puzzle import Puzzle, Setter, kind_named, position_and_record
from ttt_logic.puzzles.referee import SENTENCES, Referee
from ttt_logic.query.parser import parse_condition
from ttt_logic.query.printer import show
from ttt_logic.solution.analyst import Task
from ttt_logic.solution.deep_wins import DeepAnalyst
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError

_WORK_FOR_A_MOVE = 500_000_000
_DEALT = ("mover wins{by} in 3 and keys{by} = 1", *(f"mover wins{{by}} in {depth}" for depth in (3, 2, 1)))
"""The first of these that the game has."""


class Attempt:
    """One puzzle in play. After a wrong move, `position` shows its refutation until the next move or undo.

    For a puzzle from a game, `origin` names the players and the move number. `sequel` tells what was played
    there, and is meant for after the solution.
    """

    def __init__(self, puzzle: Puzzle, prover: ProverEngine) -> None:
        self.goal, self.rules = puzzle.goal, puzzle.rules
        self.origin, self.sequel = puzzle.origin.heading, puzzle.origin.sequel
        self.position, self.solved, self.failed = puzzle.position, False, False
        self._puzzle, self._analyst = puzzle, DeepAnalyst(prover)
        self._referee = Referee(prover, _WORK_FOR_A_MOVE if puzzle.has_hard_moves else None)
        self._history = [puzzle.position]

    @property
    def moves_left(self) -> int:
        return self._task().depth

    @typed
    def move(self, cell: int | str) -> str:
        """Play a move, and get the answer in words."""
        position, task = self._history[-1], self._task()
        game = position.game
        cell = parse_cell(cell, game) if isinstance(cell, str) else cell
        answer = self._referee.answer_in_budget(position, task, cell)
        self.position = (
            position.after(cell) if answer.reply is None else position.after(cell).after(answer.reply)
        )
        self.failed, self.solved = not answer.accepted, answer.accepted and self.position.is_over
        self._history += [self.position] * answer.accepted
        names = {"move": cell_name(game, cell), "reply": cell_name(game, answer.reply or 0)}
        names |= {"block": answer.block, "by": task.by.suffix, "foe": player_name(game, other(task.winner))}
        is_as_played = position == self._puzzle.position and cell == self._puzzle.origin.played
        return SENTENCES[answer.verdict].format(**names, left=task.depth) + f" {self.sequel}" * is_as_played

    def undo(self) -> bool:
        """Take back the last move and its answer. False if there is none."""
        if not self.failed and len(self._history) == 1:
            return False
        self._history = self._history if self.failed else self._history[:-1]
        self.position, self.solved, self.failed = self._history[-1], False, False
        return True

    def hint(self) -> int:
        """A move that meets the task. A wrong move is first taken back."""
        if self.failed or self.solved:
            self.undo()
        return self._analyst.solution(self.position, self._task())

    def solution(self) -> tuple[Position, list[int]]:
        """The puzzle's start, and its main line."""
        return self._puzzle.position, self._analyst.line(self._puzzle.position, self._puzzle.task)

    def _task(self) -> Task:
        return self._puzzle.task.less(len(self._history) - 1)


@typed
def play(
    position: str | Position | Result | None = None,
    *,
    file: Positions | None = None,
    where: str | None = None,
    game: str | Game | None = None,
    first: str | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    by: str | None = None,
) -> Iterator[Attempt]:
    """An attempt at the position, at each puzzle of a file, or at a fresh puzzle of the kind `where`.

    `file` may also be an iterable of positions or results. `by` asks for wins by "threats" or by "threes".
    `timeout` is for setting each puzzle, not for playing it.

    >>> attempt = next(play("O.X/.X./..O O"))
    >>> attempt.move(1), attempt.move(6)
    ('1 does not win in 2: it loses to 6.', '6 is right. X answers 3.')
    """
    if sum(source is not None for source in (position, file, where)) > 1:
        raise InputError("give a position, a file or --where, but only one of them")
    clock = Clock()
    setter = Setter(clock, kind := kind_named(by))

    def puzzles() -> Iterator[Puzzle]:
        if file is not None:
            yield from setter.puzzles(file, game, first)
        elif position is not None:
            yield setter.puzzle(*position_and_record(position, game, first))
        else:
            yield _deal(
                setter,
                parse_game(game or "3x3", first),
                where,
                By.ANY if kind is None else kind,
                seed,
                timeout,
            )

    pending = puzzles()
    while True:
        with clock.limited_to(Clock(timeout).remaining):
            puzzle = next(pending, None)
        if puzzle is None:
            return
        yield Attempt(puzzle, setter.prover(puzzle.position.game))


def _deal(
    setter: Setter, game: Game, where: str | None, by: By, seed: int | None, timeout: float | None
) -> Puzzle:
    kinds = [kind.format(by=by.suffix) for kind in _DEALT]
    if where is not None:
        kind, wins = show(parse_condition(where, game), game), f"wins{by.suffix}"
        kinds = [f"({kind}) and mover {wins}", f"({kind}) and opponent {wins} and not opponent wins in 0"]
    seed = random.getrandbits(32) if seed is None else seed
    for kind in kinds:
        with closing(search(kind, game=game, limit=1, seed=seed, timeout=timeout, check=False)) as found:
            for result in found:
                return setter.puzzle(result.position, result.record())
    raise InputError(
        f"no position of {game} with a forced win matches --where"
        if where
        else f"{game} has no short puzzles"
    )
