"""`book`: one offline page of puzzles. Every answer is worked out here, so the page needs no engine."""

import hashlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ttt_logic.engines.prover import BoundedProver, ProverEngine
from ttt_logic.finding.sources import Positions, path_of
from ttt_logic.game.grid import cells_of
from ttt_logic.game.notation import cell_names, shows_coordinates
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game, other
from ttt_logic.puzzles.puzzle import Puzzle, Setter, rules_of
from ttt_logic.puzzles.referee import SENTENCES, Answer, Referee
from ttt_logic.query import tree
from ttt_logic.solution.analyst import Analyst, Task
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError, OutOfTime
from ttt_logic.support.files import StrPath, require_writable, write_text
from ttt_logic.support.limits import MAX_BOOK_POSITIONS
from ttt_logic.support.policy import WINNING_MOVES_CELLS

_WORK_FOR_A_GRADE = 100_000_000


@dataclass(frozen=True)
class Page:
    """`grade` and `winning_moves` are `None` where the board is too large to work them out."""

    puzzle: Puzzle
    line: list[int]
    keys: list[int]
    grade: int | None
    winning_moves: int | None
    themes: list[str]
    steps: list[dict[str, Any]]

    @property
    def difficulty(self) -> tuple[int, int, float]:
        legal = len(self.puzzle.position.moves())
        return self.grade or 5, self.puzzle.task.depth, -(self.winning_moves or len(self.keys)) / legal


@typed
def book(
    path: Positions,
    output: StrPath | None = None,
    *,
    title: str = "Puzzles",
    game: str | Game | None = None,
    first: str | None = None,
    timeout: float | None = None,
) -> str:
    """The HTML of a book of puzzles, easiest first, which is also written to `output`.

    `path` is a file, or an iterable of positions, results or position texts.

    >>> "O to play and win in 2 moves" in book(["O.X/.X./..O O"])
    True
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    if output is not None:
        require_writable(output, path_of(path))
    setter = Setter(Clock(timeout))
    puzzles = dict.fromkeys(setter.puzzles(path, game, first))
    pages = sorted(
        (_page(setter.prover(puzzle.position.game), puzzle) for puzzle in puzzles),
        key=lambda page: page.difficulty,
    )
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    html = templates.get_template("book.html").render(
        title="".join(char if char.isprintable() else " " for char in title),
        pages=pages,
        rules=list(dict.fromkeys(rules_of(page.puzzle.position.game) for page in pages)),
        data={"sentences": SENTENCES, "puzzles": [_playable(page) for page in pages]},
        svg=Position.svg,
        cell_names=cell_names,
        rules_of=rules_of,
    )
    if output is not None:
        write_text(output, html)
    return html


def _page(prover: ProverEngine, puzzle: Puzzle) -> Page:
    referee, position, task = Referee(prover), puzzle.position, puzzle.task
    bounded = Analyst(BoundedProver(prover, _WORK_FOR_A_GRADE))
    grade, winning_moves, themes = None, None, []
    with suppress(OutOfTime):
        grade = bounded.number(position, tree.Grade(), range(6))
        names = tree.THEMES if position.game.completing_wins else ()
        themes = [
            name.replace("_", " ") for name in names if bounded.engine.holds(tree.Theme(name), position)
        ]
        if position.game.cells <= WINNING_MOVES_CELLS:
            winning_moves = len(bounded.solutions(position, Task(task.winner, position.game.cells)))
    line, keys = referee.analyst.line(position, task), referee.analyst.solutions(position, task)
    return Page(puzzle, line, keys, grade, winning_moves, themes, _steps(referee, puzzle))


def _steps(referee: Referee, puzzle: Puzzle) -> list[dict[str, Any]]:
    """Each position that right moves can reach, with an answer to every legal move there.

    `right` maps a move to its verdict, the reply, and the next step or the cells of the final line.
    `wrong` maps a move to its verdict and refutation; `usual` is for the wrong moves that it leaves out.
    """
    numbers, steps = {puzzle.position: 0}, []
    pending = [(puzzle.position, puzzle.task)]
    for position, task in pending:
        if len(pending) > MAX_BOOK_POSITIONS:
            raise LimitError(
                f"'{puzzle.position}' has so many solutions that they pass through more than "
                f"{MAX_BOOK_POSITIONS:,} positions; search with dual_free, or leave it out"
            )
        answers = {cell: referee.answer(position, task, cell) for cell in position.moves()}
        wrong = {cell: answer for cell, answer in answers.items() if not answer.accepted}
        usual = Counter(wrong.values()).most_common(1)[0][0] if wrong else Answer("fails")
        right: dict[int, list[Any]] = {}
        for cell in (cell for cell in answers if cell not in wrong):
            reply = answers[cell].reply
            then = position.after(cell) if reply is None else position.after(cell).after(reply)
            if not then.is_over and then not in numbers:
                numbers[then] = len(numbers)
                pending.append((then, task.less()))
            right[cell] = [answers[cell].verdict, reply, _line_cells(then) if then.is_over else numbers[then]]
        exceptions = {
            cell: [answer.verdict, answer.reply] for cell, answer in wrong.items() if answer != usual
        }
        closed = cells_of(position.free ^ position.playable)
        steps.append(
            {"right": right, "wrong": exceptions, "usual": [usual.verdict, usual.reply], "closed": closed}
        )
    return steps


def _line_cells(position: Position) -> list[int]:
    return sorted({cell for mark in PLAYERS for line in position.lines(mark) for cell in cells_of(line)})


def _playable(page: Page) -> dict[str, Any]:
    position, task = page.puzzle.position, page.puzzle.task
    game, grid = position.game, position.game.grid
    return {
        "id": hashlib.sha256(f"{game.name} {position} {task}".encode()).hexdigest()[:12],
        "goal": page.puzzle.goal,
        "rules": rules_of(game),
        "size": [grid.width, grid.height, grid.layers],
        "board": "".join(position[cell] or "." for cell in range(game.cells)),
        "names": cell_names(game, range(game.cells)),
        "coordinates": shows_coordinates(game),
        "marks": [game.mark_of(task.winner), game.mark_of(other(task.winner))],
        "foe": other(task.winner),
        "depth": task.depth,
        "grade": page.grade,
        "line": page.line,
        "steps": page.steps,
    }
