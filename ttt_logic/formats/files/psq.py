"""Gomocup's `.psq` files: a header, `column,row,milliseconds` for each move, the players and the rules.

Piskvork's `.rec` files have the players in place of the header.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice

from ttt_logic.formats.files.entries import BadRow, Found
from ttt_logic.formats.files.recorded_games import opening, replay
from ttt_logic.formats.files.stated_rules import assumed, recorded_game, rules_named
from ttt_logic.formats.files.stream import Line, is_content
from ttt_logic.game.rules import Game
from ttt_logic.support.errors import InputError, quoted
from ttt_logic.support.limits import MAX_CELLS

HEADER = re.compile(r'\s*+"?piskvorky\b', re.IGNORECASE)
_SIZE = re.compile(r"\s++([0-9]{1,9}) ?[x×] ?([0-9]{1,9})\b", re.IGNORECASE)
_MOVE = re.compile(r"(-?[0-9]{1,9}) *+, *+(-?[0-9]{1,9})(?: *+, *+-?[0-9.]*+)?")
_TIMED_MOVE = re.compile(r"([1-9][0-9]?) *+, *+[1-9][0-9]? *+, *+[0-9]++")
_NAME = re.compile(r"(?=.*?[^\W\d]{2})[^,;\t]*+")
_NO_NAME = re.compile(r"start|moves?|positions?|(?:[a-z][0-9]++ *+)++|[-ox./_ ]++", re.IGNORECASE)
_PLAYERS = 2
_MOST_CELLS_OF_A_SMALL_GAME = 16
_MOVE_OPENING = re.compile(r"[0-9]++ *+[,;\s]|.*?, *+[0-9]++ *+,")
_RESULT = re.compile(r'"?-?[0-9] *+[,;\t] *+"?([^\W\d]{2}[^,;\t"]*+).*')
_NUMBERS = re.compile(r"[-0-9\s,;.:]*+")
_LONGEST_TRAILER = 20


@dataclass
class _Record:
    """One game. Its rules come last, so it is held until its end."""

    header: Line
    moves: list[Line] = field(default_factory=list)
    trailer: list[Line] = field(default_factory=list)
    rules: str = ""

    def add(self, number: int, line: str) -> None:
        if _MOVE.fullmatch(line) or (
            not self.trailer and _MOVE_OPENING.match(line) and not _RESULT.match(line)
        ):
            if len(self.moves) <= MAX_CELLS:
                # A line between two moves is a bad move, and no name.
                self.moves += [*self.trailer[:1], (number, line)]
            self.trailer.clear()
            return
        if result := _RESULT.fullmatch(line):
            self.rules = result[1].strip()
        if len(self.trailer) < _LONGEST_TRAILER:
            self.trailer.append((number, line))

    def names(self) -> list[str]:
        """Black's and White's, if both are there."""
        lines = [line for _, line in self.trailer[:_PLAYERS]]
        names = [line for line in lines if not (_NUMBERS.fullmatch(line) or _RESULT.fullmatch(line))]
        return names if len(names) == _PLAYERS else ["", ""]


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


def read_rec(lines: Iterable[Line], game: Game | None, first: str) -> Iterator[Found]:
    """One game. Only a `game` that is given can tell the size of its board."""
    filled = ((number, line.strip()) for number, line in lines if is_content(line))
    top = list(islice(filled, _PLAYERS))
    if not top:
        return
    if game is None:
        yield BadRow(top[0][0], "a Piskvork .rec gives no board size: name the game, as in --game 20x20k5")
        return
    record = _Record((top[0][0], f" {game.grid.width}x{game.grid.height}"))
    names = [line for _, line in top if not _MOVE.match(line)]
    for number, line in chain((line for line in top if _MOVE.match(line[1])), filled):
        record.add(number, line)
    yield from _positions(record, 1, names if len(names) == _PLAYERS else record.names(), game, first)


def read_psq(lines: Iterable[Line], game: Game | None, first: str) -> Iterator[Found]:
    """After a bad move the rest of that game is lost, but not the next game."""
    record: _Record | None = None
    games, lacks_header = 0, False
    for number, line in lines:
        line = line.strip()
        if header := HEADER.match(line):
            if record:
                yield from _positions(record, games, record.names(), game, first)
            record, games = _Record((number, line[header.end() :])), games + 1
        elif record and is_content(line):
            record.add(number, line)
        elif is_content(line) and not lacks_header:
            lacks_header = True
            yield BadRow(number, "a .psq game starts with a line such as Piskvorky 15x15, 11:11, 0")
    if record:
        yield from _positions(record, games, record.names(), game, first)


def _positions(
    record: _Record, number: int, names: list[str], asked: Game | None, first: str
) -> Iterator[Found]:
    line, header = record.header
    try:
        if not (size := _SIZE.match(header)):
            raise InputError("the header gives no board size, as in Piskvorky 15x15")
        rules = rules_named(record.rules)
        game = recorded_game(int(size[1]), int(size[2]), rules, asked, first)
    except InputError as error:
        yield BadRow(line, f"game {number}: {error}")
        return
    if not (rules or asked):
        yield assumed(game, record.rules)
    yield from replay(opening(game, line, number, names[0], names[1]), record.moves, _cell)


def _cell(line: str, game: Game) -> int:
    if not (move := _MOVE.fullmatch(line)):
        raise InputError(f"{quoted(line)} is not column,row,time")
    grid, column, row = game.grid, int(move[1]), int(move[2])
    if not (1 <= column <= grid.width and 1 <= row <= grid.height):
        raise InputError(
            f"{column},{row} is off the board, which runs from 1,1 to {grid.width},{grid.height}"
        )
    return grid.cell_at((0, row - 1, column - 1))
