"""The positions that a command is given: a file, or positions and results in memory."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ttt_logic.finding.results import Result
from ttt_logic.formats.collection import BadRow, Entry, read_collection
from ttt_logic.formats.files.listings import read_positions
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.support.arguments import require_type
from ttt_logic.support.files import StrPath


@dataclass(frozen=True)
class Skipped:
    """A row that could not be read or, if `unknown`, could not be judged in the time given to each."""

    line: int
    message: str
    unknown: bool = False


Item = Position | Result | str | Entry | BadRow | Skipped
"""Whatever `search`, `filter_positions` and `read_collection` give can be handed on."""
Positions = StrPath | Iterable[Item]


def path_of(source: Positions) -> StrPath | None:
    return source if isinstance(source, str | os.PathLike) else None


def entries_of(source: Positions, game: str | Game | None, first: str | None) -> Iterator[Entry | BadRow]:
    """In memory, an item's number from 1 stands for its line. Only text is read as being of `game`."""
    if isinstance(source, str | os.PathLike):
        yield from read_collection(source, game, first)
        return
    rules = parse_game(game or "3x3", first)
    for number, item in enumerate(source, 1):
        match item:
            case Entry() | BadRow():
                yield item
            case Skipped():
                yield BadRow(number, item.message)
            case Result():
                yield Entry(item.position, number, record=item.record())
            case Position():
                yield Entry(item, number)
            case _:
                text = require_type(item, Position | Result | str, f"item {number} of the positions")
                yield from read_positions([(number, text)], rules)
