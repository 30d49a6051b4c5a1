"""Names of cells and players: numbers, O and X everywhere, and gomoku's own names where they fit."""

import re
from collections.abc import Iterable
from string import ascii_lowercase

from ttt_logic.game.rules import PLAYERS, Game, Player
from ttt_logic.support.errors import InputError, quoted

_COORDINATE = re.compile(r"([a-z])(\d{1,6})", re.ASCII)
_NUMBER = re.compile(r"\d{1,9}", re.ASCII)


def reads_coordinates(game: Game) -> bool:
    return game.grid.layers == 1 and game.grid.width <= len(ascii_lowercase)


def shows_coordinates(game: Game) -> bool:
    return reads_coordinates(game) and max(game.grid.width, game.grid.height) > 3


def coordinate(game: Game, cell: int) -> str:
    _, row, column = game.grid.point_of(cell)
    return f"{ascii_lowercase[column]}{game.grid.height - row}"


def cell_name(game: Game, cell: int) -> str:
    """The name that output gives a cell."""
    return coordinate(game, cell) if shows_coordinates(game) else str(cell)


def cell_names(game: Game, cells: Iterable[int], separator: str = " ") -> str:
    return separator.join(cell_name(game, cell) for cell in cells)


def parse_cell(text: str, game: Game) -> int:
    """The cell that a number or a coordinate names."""
    name, grid = text.strip().lower(), game.grid
    if _NUMBER.fullmatch(name):
        if int(name) >= game.cells:
            raise InputError(f"{game} has no cell {name}: its cells are 0 to {game.cells - 1}")
        return int(name)
    match = _COORDINATE.fullmatch(name)
    if not match:
        example = " or a coordinate such as a1" if reads_coordinates(game) else ""
        raise InputError(f"{quoted(text)} is not a cell: give a number from 0 to {game.cells - 1}{example}")
    if not reads_coordinates(game):
        raise InputError(f"{game} has no coordinates such as {name}: use the numbers 0 to {game.cells - 1}")
    column, rank = ascii_lowercase.index(match[1]), int(match[2])
    if column >= grid.width or not 1 <= rank <= grid.height:
        raise InputError(f"{game} has no cell {name}: its cells are a1 to {coordinate(game, grid.width - 1)}")
    return grid.cell_at((0, grid.height - rank, column))


def player_name(game: Game, player: Player) -> str:
    """What the people who play the game call this side."""
    return player if not game.is_five_in_a_row else "Black" if player == game.first else "White"


def player_called(game: Game, name: str) -> Player | None:
    """The side with this mark or colour, in either case."""
    names = {said.lower(): player for player in PLAYERS for said in (player, player_name(game, player))}
    return names.get(name.lower())
