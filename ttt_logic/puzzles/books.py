"""`book`: one offline page of puzzles. Every answer is worked out here, so the page needs no engine."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ttt_logic.engines.prover import BoundedProver, ProverEngine
from ttt_logic.finding.sources import Positions, path_of
from ttt_logic.game.forcing import By
from ttt_logic.game.notation import cell_names, player_name, shows_coordinates
from ttt_logic.game.picture import star_points
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, other
from ttt_logic.logic.solutions import GRADE_STEPS, HIGHEST_GRADE
from ttt_logic.puzzles.origin import plain_text
from ttt_logic.puzzles.puzzle import BY_THREES, Puzzle, Setter, kind_named, rules_of
from ttt_logic.puzzles.referee import SENTENCES
from ttt_logic.puzzles.steps import Step, keys_in, main_line, steps_of
from ttt_logic.query import tree
from ttt_logic.solution.analyst import Analyst, Task
from ttt_logic.solution.explaining import forbidden_block
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import OutOfTime
from ttt_logic.support.files import StrPath, require_writable, write_text
from ttt_logic.support.policy import SETTLED_CELLS, WINNING_MOVES_CELLS
from ttt_logic.support.progress import STATUS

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
    steps: list[Step]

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
    by: str | None = None,
) -> str:
    """The HTML of a book of puzzles, easiest first, which is also written to `output`.

    `path` is a file, or an iterable of positions, results or position texts.
    `by` asks for wins by "threats" or by "threes".

    >>> "O to play and win in 2 moves" in book(["O.X/.X./..O O"])
    True
    """
    from jinja2 import Environment, PackageLoader, StrictUndefined

    if output is not None:
        require_writable(output, path_of(path))
    setter = Setter(Clock(timeout), kind_named(by))
    puzzles, pages = dict.fromkeys(setter.puzzles(path, game, first)), list[Page]()
    for puzzle in puzzles:
        STATUS.info("Puzzle %d of %d", len(pages) + 1, len(puzzles))
        pages.append(_page(setter.prover(puzzle.position.game), puzzle))
    pages.sort(key=lambda page: page.difficulty)
    templates = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    html = templates.get_template("book.html").render(
        title=plain_text(title),
        pages=pages,
        rules=list(dict.fromkeys(rules_of(page.puzzle.position.game) for page in pages)),
        by_threes=BY_THREES * any(puzzle.task.by is By.THREES for puzzle in puzzles),
        data={"sentences": SENTENCES, "puzzles": [_playable(page) for page in pages]},
        svg=Position.svg,
        cell_names=cell_names,
        rules_of=rules_of,
        forbidden_block=forbidden_block,
    )
    if output is not None:
        write_text(output, html)
    return html


def _page(prover: ProverEngine, puzzle: Puzzle) -> Page:
    analyst, position, task = Analyst(prover), puzzle.position, puzzle.task
    steps = steps_of(prover, puzzle)
    line, keys = main_line(steps), keys_in(steps[0], position)
    is_small = position.game.cells <= SETTLED_CELLS
    if task.by is not By.ANY and not is_small:
        return Page(puzzle, line, keys, _grade_of_forcing_win(analyst, puzzle, keys), None, [], steps)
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
    return Page(puzzle, line, keys, grade, winning_moves, themes, steps)


def _grade_of_forcing_win(analyst: Analyst, puzzle: Puzzle, keys: list[int]) -> int:
    """The points of `grade`, for the task itself, since the fastest win of all may be out of reach."""
    position, task = puzzle.position, puzzle.task
    is_unforced = not analyst.met(position, Task(task.winner, task.depth, By.THREATS))
    is_hidden = task.depth >= 4 and not any(position.after(key).threats(task.winner) for key in keys)
    return min(HIGHEST_GRADE, sum(task.depth >= step for step in GRADE_STEPS) + is_unforced + is_hidden)


def _playable(page: Page) -> dict[str, Any]:
    position, task = page.puzzle.position, page.puzzle.task
    game, grid = position.game, position.game.grid
    return {
        "id": hashlib.sha256(f"{game.name} {position} {task}".encode()).hexdigest()[:12],
        "goal": page.puzzle.goal,
        "rules": page.puzzle.rules,
        "origin": vars(page.puzzle.origin),
        "size": [grid.width, grid.height, grid.layers],
        "board": "".join(position[cell] or "." for cell in range(game.cells)),
        "names": cell_names(game, range(game.cells)),
        "coordinates": shows_coordinates(game),
        "marks": [game.mark_of(task.winner), game.mark_of(other(task.winner))],
        "black": game.first if game.is_five_in_a_row else None,
        "stars": star_points(game),
        "foe": player_name(game, other(task.winner)),
        "by": task.by.suffix,
        "depth": task.depth,
        "grade": page.grade,
        "line": page.line,
        "remark": forbidden_block(position, page.line),
        "steps": page.steps,
    }
