"""A game that is given as one line of moves, read move by move."""

import re
from collections.abc import Iterator
from contextlib import suppress

from ttt_logic.formats.files.entries import Found
from ttt_logic.formats.files.recorded_games import opening, replay
from ttt_logic.formats.files.stream import Line, is_content
from ttt_logic.formats.forms.literals import moves_in, parse_list
from ttt_logic.formats.forms.move_lists import is_move_list, move_names
from ttt_logic.formats.forms.tidying import tidy, unwrapped
from ttt_logic.formats.positions import MAX_POSITION_LENGTH
from ttt_logic.game.notation import parse_cell
from ttt_logic.game.rules import Game
from ttt_logic.support.errors import InputError

_RESULT = re.compile(r"([a-z][0-9]++)[\s,;]++(?:1-0|0-1|1/2-1/2|\*)\Z", re.IGNORECASE)
_COORDINATES = re.compile(r"""(?<![a-z])[d-n][0-9]{1,2}[\s,;"']*+[a-o][0-9]""", re.IGNORECASE)


class MoveLines:
    """Numbers the games as it reads them."""

    def __init__(self) -> None:
        self._games = 0

    def read(
        self, line: int, text: str, game: Game, black: str = "", white: str = ""
    ) -> Iterator[Found] | None:
        """`None` if the text is no list of moves."""
        if not (names := moves_of(text, game)):
            return None
        self._games += 1
        return replay(opening(game, line, self._games, black, white), ((line, name) for name in names))


def moves_of(text: str, game: Game) -> list[str] | None:
    """The cells that the text names, whether or not they can all be played."""
    if len(text) > MAX_POSITION_LENGTH:
        return None
    text = _RESULT.sub(r"\1", unwrapped(tidy(text)).strip())
    with suppress(InputError):  # reading it as a position gives the message
        if text.startswith(("[", "(")):
            names = moves_in(parse_list(text))
        else:
            names = move_names(text, game) if is_move_list(text, game) else None
        for name in names or ():
            parse_cell(name, game)
        return names
    return None


def has_gomoku_moves(sample: list[Line]) -> bool:
    """Whether some line has coordinates that lie beyond 3x3."""
    return any(_COORDINATES.search(line) for _, line in sample if is_content(line))
