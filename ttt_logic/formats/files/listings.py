"""Files with a position, or a result record, on each line."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ttt_logic.formats.files.entries import BadRow, Entry, Found
from ttt_logic.formats.files.move_lines import MoveLines
from ttt_logic.formats.files.recorded_games import plain
from ttt_logic.formats.files.stream import Line, is_content
from ttt_logic.formats.forms.foreign_moves import could_be_coordinates
from ttt_logic.formats.forms.records import MAX_RECORD_LENGTH, decode_record, game_of, position_text
from ttt_logic.formats.positions import parse_position
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game
from ttt_logic.support.errors import InputError, quoted

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*+")
_PAIR = re.compile(r"\s*+([0-9]++) *+[,;\t ] *+([0-9]++)\s*+")
_AXES = re.compile(r"\W*+(?:x\W++y|y\W++x|row\W++col(?:umn)?|col(?:umn)?\W++row)\b", re.IGNORECASE)
_FEWEST_PAIRS = 3
_SMALLEST_GOMOKU_BOARD = 9
_COMMENT = re.compile(r"\s#")


def parse_line(line: str, game: Game) -> Position:
    return parse_position(without_comment(line), game)


def without_comment(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0]


def lists_pairs(sample: list[Line], game: Game) -> bool:
    """Whether each line is one move as `x,y`. As two moves, all would lie in the top row of a large board."""
    lines = [line for _, line in sample if is_content(line)]
    if len(lines) > 1 and _AXES.match(lines[0]) and _PAIR.match(lines[1]):
        return True
    pairs = [_PAIR.fullmatch(line) for line in lines if not any(map(str.isalpha, line))]
    return (
        game.grid.width >= _SMALLEST_GOMOKU_BOARD
        and len(pairs) >= max(_FEWEST_PAIRS, len(lines) - 2)
        and all(pair and could_be_coordinates([pair[1], pair[2]], game) for pair in pairs)
    )


def read_positions(lines: Iterable[Line], game: Game, games: MoveLines | None = None) -> Iterator[Found]:
    """With `games`, a list of moves is read as a game, and not as its last position."""
    for number, line in lines:
        if line.lstrip().startswith("{"):
            yield from _records_in(number, line, game)
        elif not is_content(line):
            continue
        elif games and (positions := games.read(number, without_comment(line), game)):
            yield from positions
        else:
            try:
                yield Entry(parse_line(line, game), number)
            except InputError as error:
                yield BadRow(number, str(error))


def read_records(lines: Iterable[Line], game: Game) -> Iterator[Entry | BadRow]:
    """Only records count here: a scrap of a broken one, such as `4,`, would pass for a move list."""
    for number, text in _joined(line for line in lines if is_content(line[1])):
        yield from _records_in(number, text, game)


def record_entry(position: Position, line: int, record: dict[str, Any]) -> Entry:
    """A hit from a game keeps its players and the move that was played."""
    cell, given = record.get("played"), record.get("players")
    played = (
        cell if type(cell) is int and cell in range(position.game.cells) and position.is_legal(cell) else None
    )
    names = given if isinstance(given, dict) else {}
    players = {side: plain(names[side]) for side in PLAYERS if isinstance(names.get(side), str)}
    return Entry(position, line, record=record, played=played, players=players or None)


def _joined(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines, with those of an indented record made one."""
    held: list[str] = []
    start = length = indent = 0
    for number, line in lines:
        if not held and line.strip() != "{":
            yield number, line
            continue
        depth = len(line) - len(line.lstrip())
        if held and depth <= indent and line.lstrip().startswith("{"):
            yield start, "\n".join(held)
            held = []
            if line.strip() != "{":
                yield number, line
                continue
        if not held:
            start, length, indent = number, 0, depth
        held.append(line)
        length += len(line)
        if (depth <= indent and line.lstrip().startswith("}")) or length > MAX_RECORD_LENGTH:
            yield start, "\n".join(held)
            held = []
    if held:
        yield start, "\n".join(held)


def _records_in(number: int, text: str, game: Game) -> Iterator[Entry | BadRow]:
    """The records of one line. There are several where a JSON array holds them."""
    if len(text) > MAX_RECORD_LENGTH:
        yield BadRow(number, f"the line is longer than the limit of {MAX_RECORD_LENGTH:,} characters")
        return
    at = 0
    while (gap := _BETWEEN_RECORDS.match(text, at)) and (at := gap.end()) < len(text):
        try:
            if text[at] != "{":
                raise InputError(f"{quoted(text[at:])} is not a record, in a file of records")
            record, at = decode_record(text, at)
        except InputError as error:
            yield BadRow(number, str(error))
            return
        try:
            written = position_text(record)
            yield record_entry(parse_position(written, game_of(record, game, None)), number, record)
        except InputError as error:
            yield BadRow(number, str(error))
