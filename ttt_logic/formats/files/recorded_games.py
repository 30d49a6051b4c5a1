"""The game that a `.psq` or SGF file was played in."""

from ttt_logic.formats.forms.boards import game_for
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.support.errors import InputError
from ttt_logic.support.limits import MAX_CELLS

_RUN = 5


def game_of_size(width: int, height: int, game: Game | None, first: str) -> Game:
    """The game asked for, if it has this size. If none was, five in a row on such a board."""
    size = f"the file's board is {width}x{height}"
    if not 0 < width * height <= MAX_CELLS:
        raise InputError(f"{size}, and a game has from 1 to {MAX_CELLS} cells")
    if game is None and max(width, height) < _RUN:
        raise InputError(f"{size}, too small for five in a row: {game_for(width, height)}")
    if game is not None and game.grid.extent != (1, height, width):
        raise InputError(f"{size}, but the game is {game}: {game_for(width, height)}")
    return game or parse_game(f"{width}x{height}k{_RUN}", first)
