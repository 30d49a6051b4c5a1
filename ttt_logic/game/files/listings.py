"""Files with a position, or a result record, on each line."""

import re
from collections.abc import Iterable, Iterator

from ttt_logic.game.files.entries import BadRow, Entry
from ttt_logic.game.files.stream import Line, is_content
from ttt_logic.game.forms.records import MAX_RECORD_LENGTH, decode_record, game_of, position_text
from ttt_logic.game.position import Position
from ttt_logic.game.reading import parse_position
from ttt_logic.game.rules import Game
from ttt_logic.support.errors import InputError, quoted

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*+")
_COMMENT = re.compile(r"\s#")


def parse_line(line: str, game: Game) -> Position:
    return parse_position(_COMMENT.split(line, maxsplit=1)[0], game)


def read_positions(lines: Iterable[Line], game: Game) -> Iterator[Entry | BadRow]:
    for number, line in lines:
        if line.lstrip().startswith("{"):
            yield from _records_in(number, line, game)
        elif is_content(line):
            try:
                yield Entry(parse_line(line, game), number)
            except InputError as error:
                yield BadRow(number, str(error))


def read_records(lines: Iterable[Line], game: Game) -> Iterator[Entry | BadRow]:
    """Only records count here: a scrap of a broken one, such as `4,`, would pass for a move list."""
    for number, text in _joined(line for line in lines if is_content(line[1])):
        yield from _records_in(number, text, game)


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
            yield Entry(parse_position(written, game_of(record, game, None)), number, record=record)
        except InputError as error:
            yield BadRow(number, str(error))
