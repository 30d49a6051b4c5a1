"""Gomocup's `.psq` files: a header, a line `column,row,milliseconds` for each move, then the players.

Piskvork's `.rec` files have the players in place of the header.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice

from ttt_logic.formats.files.entries import BadRow, Entry
from ttt_logic.formats.files.recorded_games import game_of_size
from ttt_logic.formats.files.stream import Line, is_content
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game
from ttt_logic.support.errors import InputError, quoted

HEADER = re.compile(r'\s*+"?piskvorky\b', re.IGNORECASE)
_SIZE = re.compile(r"\s++([0-9]{1,9}) ?[x×] ?([0-9]{1,9})\b", re.IGNORECASE)
_MOVE = re.compile(r"(-?[0-9]{1,9}) *+, *+(-?[0-9]{1,9})(?: *+, *+-?[0-9.]*+)?")
_TIMED_MOVE = re.compile(r"([1-9][0-9]?) *+, *+[1-9][0-9]? *+, *+[0-9]++")
_NAME = re.compile(r"(?=.*?[^\W\d]{2})[^,;\t]*+")
_NO_NAME = re.compile(r"start|moves?|positions?|(?:[a-z][0-9]++ *+)++|[-ox./_ ]++", re.IGNORECASE)
_PLAYERS = 2
_MOST_CELLS_OF_A_SMALL_GAME = 16
_MOVE_OPENING = re.compile(r"[0-9]++ *+[,;\s]|.*?, *+[0-9]++ *+,")


def is_headless_record(sample: list[Line], game: Game) -> bool:
    """Whether two names stand above lines of `column,row,time` that are no lists of moves in a small game."""
    lines = [line.strip() for _, line in sample if is_content(line)]
    names, rest = lines[:_PLAYERS], lines[_PLAYERS:]
    moves = [move for move in map(_TIMED_MOVE.fullmatch, rest) if move]
    return (
        all(_NAME.fullmatch(name) and not _NO_NAME.fullmatch(name) for name in names)
        and len(moves) == sum("," in line for line in rest) > 0
        and (game.cells > _MOST_CELLS_OF_A_SMALL_GAME or any(int(move[1]) >= game.cells for move in moves))
    )


def has_moves(sample: list[Line]) -> bool:
    return any(_MOVE.match(line.strip()) for _, line in sample)


def read_rec(lines: Iterable[Line], game: Game | None, first: str) -> Iterator[Entry | BadRow]:
    """One game. Only a `game` that is given can tell the size of its board."""
    filled = (line for line in lines if line[1].strip())
    opening = list(islice(filled, _PLAYERS))
    if not opening:
        return
    if game is None:
        yield BadRow(
            opening[0][0], "a Piskvork .rec gives no board size: name the game, as in --game 20x20k5"
        )
        return
    moves = dropwhile(lambda line: not _MOVE.match(line[1].strip()), opening)
    header = opening[0][0], f"Piskvorky {game.grid.width}x{game.grid.height}"
    yield from read_psq(chain([header], moves, filled), game, first)


def read_psq(lines: Iterable[Line], game: Game | None, first: str) -> Iterator[Entry | BadRow]:
    """The position after each move. After a bad move the rest of that game is lost, but not the next game."""
    position: Position | None = None
    games = moves = 0
    trailer: Line | None = None
    lacks_header = False
    for number, line in lines:
        line = line.strip()
        try:
            if header := HEADER.match(line):
                games, moves, trailer = games + 1, 0, None
                position = _start(line[header.end() :], game, first)
            elif not is_content(line):
                continue
            elif not games and not lacks_header:
                lacks_header = True
                raise InputError("a .psq game starts with a line such as Piskvorky 15x15, 11:11, 0")
            elif position is None:
                continue
            elif move := _MOVE.fullmatch(line):
                if trailer:
                    number, line = trailer
                    raise _not_a_move(line, moves + 1)
                moves += 1
                position = _after(position, int(move[1]), int(move[2]), moves)
                yield Entry(position, number, games, moves)
            elif trailer is None:
                if _MOVE_OPENING.match(line):
                    raise _not_a_move(line, moves + 1)
                trailer = number, line
        except InputError as error:
            position = None
            yield BadRow(number, f"game {games}: {error}" if games else str(error))


def _start(header: str, game: Game | None, first: str) -> Position:
    size = _SIZE.match(header)
    if not size:
        raise InputError("the header gives no board size, as in Piskvorky 15x15")
    return Position.start(game_of_size(int(size[1]), int(size[2]), game, first))


def _after(position: Position, column: int, row: int, number: int) -> Position:
    grid, move = position.game.grid, f"move {number} ({column},{row})"
    if not (1 <= column <= grid.width and 1 <= row <= grid.height):
        raise InputError(f"{move} is off the board, which runs from 1,1 to {grid.width},{grid.height}")
    try:
        return position.play(grid.cell_at((0, row - 1, column - 1)))
    except InputError as error:
        raise InputError(f"{move}: {error}") from None


def _not_a_move(line: str, number: int) -> InputError:
    return InputError(f"move {number}: {quoted(line)} is not column,row,time")
