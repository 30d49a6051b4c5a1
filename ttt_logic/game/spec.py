"""Game specs such as `6x5k4+torus`: reading them, and giving each game one spelling."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ttt_logic.game.grid import Grid, Point
from ttt_logic.game.rules import Game, Player
from ttt_logic.support.errors import InputError, LimitError, quoted, suggestion
from ttt_logic.support.limits import MAX_CELLS

_ALIASES = {"gomoku": "15x15k5", "qubic": "4x4x4"}
_BOARD = re.compile(r"(\d{1,9})x(\d{1,9})(?:x(\d{1,9}))?(?:k(\d{1,9}))?", re.ASCII)
_NOTAKTO = re.compile(r"notakto(?::(\d{1,9}))?", re.ASCII)
_LONGEST_IMPLIED_RUN = 5


def parse_game(spec: "str | Game" = "3x3", first: str | None = None) -> Game:
    """The game that a spec names. `first` is who opens it: O, unless `spec` is a game that says otherwise.

    >>> parse_game("Gomoku").name, len(parse_game("qubic").lines)
    ('15x15k5', 76)
    """
    if isinstance(spec, Game):
        first, spec = first or spec.first, spec.name
    opener = "O" if first is None else first.strip().upper()
    if opener not in ("O", "X"):
        raise InputError(f"the first player must be O or X, not {quoted(opener)}")
    try:
        return _build("".join(spec.lower().replace("×", "x").split()), "O" if opener == "O" else "X")
    except InputError as error:
        raise type(error)(f"game {quoted(spec)}: {error}") from None


@lru_cache(maxsize=64)
def _build(spec: str, first: Player) -> Game:
    board, *suffixes = spec.replace("misère", "misere").split("+")
    if match := _NOTAKTO.fullmatch(board):
        if suffixes:
            raise InputError(f"Notakto takes no +{suffixes[0]}")
        return _notakto(int(match[1] or 1), first)
    options = _options(suffixes)
    grid, run = _board(_ALIASES.get(board, board), "torus" in options)
    name = "x".join(map(str, (grid.width, grid.height, grid.layers)[: 3 if grid.cube else 2]))
    if "shape" in options:
        if grid.cube or run is not None:
            raise InputError("+shape goes with a flat board and no k, as in 5x5+shape=XX/X./X.")
        drawing, goals = _shape(options["shape"], grid)
        name += f"+shape={drawing}"
    else:
        implied = _implied_run(grid)
        run = implied if run is None else run
        if run is None:
            raise InputError(f"say how many in a row win, as in {name}k5")
        name += "" if run == implied else f"k{run}"
        goals = _runs(run, grid)
    lines = _lines(grid, goals)
    if not lines:
        raise InputError("no winning line fits on this board")
    name += "".join(f"+{option}" for option in ("torus", "misere") if option in options)
    return Game(name, first, grid, lines, misere="misere" in options)


def _options(suffixes: list[str]) -> dict[str, str]:
    options: dict[str, str] = {}
    for suffix in suffixes:
        option, _, value = suffix.partition("=")
        if suffix not in ("torus", "misere") and option != "shape":
            hint = suggestion(option, ["torus", "misere", "shape"]) or "; use +torus, +misere or +shape="
            raise InputError(f"unknown variant {quoted(suffix)}{hint}")
        if option in options:
            raise InputError(f"+{option} is given twice")
        options[option] = value
    return options


def _board(text: str, torus: bool) -> tuple[Grid, int | None]:
    match = _BOARD.fullmatch(text)
    if not match:
        hint = suggestion(text, [*_ALIASES, "notakto"])
        raise InputError(f"expected a board such as 3x3, 6x5k4, 4x4x4, gomoku, qubic or notakto:2{hint}")
    width, height, layers, run = (None if part is None else int(part) for part in match.groups())
    if not width or not height or 0 in (layers, run):
        raise InputError("every size must be at least 1")
    grid = Grid(width, height, layers or 1, cube=(layers or 1) > 1, torus=torus)
    _require_small(grid)
    if layers and not (width == height == layers and run in (None, width)):
        raise InputError("a three-dimensional board is a cube whose lines span it, as in 4x4x4")
    return grid, run


def _require_small(grid: Grid) -> None:
    if grid.cells > MAX_CELLS:
        raise LimitError(f"it has {grid.cells:,} cells, and the limit is {MAX_CELLS}")


def _implied_run(grid: Grid) -> int | None:
    side = min(grid.width, grid.height)
    return side if grid.cube or side <= _LONGEST_IMPLIED_RUN else None


def _runs(length: int, grid: Grid) -> list[list[Point]]:
    """One straight run for each kind of direction; turning and mirroring give the others."""
    directions = [(0, 0, 1), (0, 1, 1), (1, 1, 1)][: 3 if grid.cube else 2]
    if length > grid.cells:
        return []
    return [[(z * step, y * step, x * step) for step in range(length)] for z, y, x in directions]


def _shape(text: str, grid: Grid) -> tuple[str, list[list[Point]]]:
    """A polyomino's one spelling, and its points."""
    if not re.fullmatch(r"[xo#._/-]*[xo#][xo#._/-]*", text[: 4 * MAX_CELLS]) or len(text) > 4 * MAX_CELLS:
        raise InputError("draw the shape with X and . in rows joined by /, as in +shape=XX/X./X.")
    rows = text.split("/")
    if len({len(row) for row in rows}) > 1:
        raise InputError("the rows of the shape differ in length; fill them with .")
    points = [(0, y, x) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark in "xo#"]
    return max(_drawing(turned) for turned in grid.orientations(points)), [points]


def _drawing(points: tuple[Point, ...]) -> str:
    _, height, width = (max(axis) + 1 for axis in zip(*points, strict=True))
    return "/".join("".join("X" if (0, y, x) in points else "." for x in range(width)) for y in range(height))


def _lines(grid: Grid, goals: Iterable[list[Point]]) -> tuple[tuple[int, ...], ...]:
    return tuple(sorted({tuple(sorted(cells)) for goal in goals for cells in grid.placements(goal)}))


def _notakto(boards: int, first: Player) -> Game:
    if boards < 1:
        raise InputError("Notakto needs at least one board")
    grid = Grid(3, 3, boards)
    _require_small(grid)
    name = "notakto" if boards == 1 else f"notakto:{boards}"
    return Game(name, first, grid, _lines(grid, _runs(3, grid)), misere=True, notakto=True)
