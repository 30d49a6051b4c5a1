"""Files of many positions: tell the format, and hand the lines to its reader."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ttt_logic.formats.files import playok, psq, rif
from ttt_logic.formats.files.csv_layout import Layout, find_layout
from ttt_logic.formats.files.csv_rows import csv_rows, declared_delimiter, likeliest_delimiter
from ttt_logic.formats.files.entries import BadRow, Entry, Found, Note, is_start
from ttt_logic.formats.files.listings import (
    lists_pairs,
    parse_line,
    read_positions,
    read_records,
    without_comment,
)
from ttt_logic.formats.files.move_lines import MoveLines, has_gomoku_moves, moves_of
from ttt_logic.formats.files.sgf import read_sgf
from ttt_logic.formats.files.stated_rules import assumed
from ttt_logic.formats.files.stream import Line, is_content, read_pieces, source_name, whole_lines
from ttt_logic.formats.files.tables import read_table
from ttt_logic.formats.forms.foreign_moves import PAIRS
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.support.arguments import typed
from ttt_logic.support.errors import InputError
from ttt_logic.support.files import StrPath
from ttt_logic.support.progress import NOTICES

__all__ = ["BadRow", "Entry", "read_collection"]

_SAMPLE_LINES = 100
_LONGEST_PREAMBLE = 1_000
_SAMPLE_LENGTH = 1 << 16
_TABLE_SUFFIXES = (".csv", ".tsv")
_SGF_OPENING = re.compile(r"\s*+\(\s*+;")
_RECORDS_OPENING = re.compile(r"[\s\[]*+\{")


@typed
def read_collection(
    path: StrPath, game: str | Game | None = None, first: str | None = None, *, each_move: bool = False
) -> Iterator[Entry | BadRow]:
    """The positions of a file, as it is read; `-` is standard input. docs/positions.md has the formats.

    Result records and game records bring their own game. A game record that states no rules is of `game`, or
    else freestyle, and other files are of `game` or 3x3. With `each_move`, a line of moves is read as a game.
    `InputError` means that the file as a whole cannot be read.
    """
    return (found for found in read_entries(path, game, first, each_move) if not is_start(found))


def read_entries(
    path: StrPath, game: str | Game | None, first: str | None, each_move: bool
) -> Iterator[Entry | BadRow]:
    """The same, with the empty board at the start of each game."""
    return noted(_read(path, game, first, MoveLines() if each_move else None), source_name(path))


def noted(found: Iterable[Found], source: str) -> Iterator[Entry | BadRow]:
    """All but the notes, which are logged. One about the whole file is logged once."""
    said: set[Note] = set()
    for item in found:
        if not isinstance(item, Note):
            yield item
        elif item.line is not None:
            NOTICES.warning("Note: %s, line %s: %s.", source, item.line, item.message)
        elif item not in said:
            said.add(item)
            NOTICES.warning("Note: %s: %s.", source, item.message)


def _read(
    path: StrPath, game: str | Game | None, first: str | None, games: MoveLines | None
) -> Iterator[Found]:
    rules = parse_game(game or "3x3", first)
    asked = rules if game else None
    suffix = Path(path).suffix.lower()
    opening, pieces = _opening(read_pieces(path))
    if _SGF_OPENING.match(opening):
        yield from read_sgf(pieces, asked, rules.first)
    elif _RECORDS_OPENING.match(opening):
        yield from read_records(whole_lines(pieces), rules)
    elif rif.OPENING.match(opening) or (suffix == ".rif" and opening):
        yield from rif.read_rif(pieces, asked, rules.first)
    elif playok.OPENING.match(opening):
        yield from playok.read_playok(whole_lines(pieces), asked, rules.first)
    elif psq.HEADER.match(opening) or suffix == ".psq":
        yield from psq.read_psq(whole_lines(pieces), asked, rules.first)
    elif suffix == ".sgf" and opening:
        yield from read_sgf(pieces, asked, rules.first)
    else:
        lines = whole_lines(pieces)
        sample = _sample(lines)
        lines = chain(sample, lines)
        if psq.is_headless_record(sample, rules) or (suffix == ".rec" and psq.has_moves(sample)):
            yield from psq.read_rec(lines, asked, rules.first)
        elif playok.has_tags(sample):
            yield from playok.read_playok(lines, asked, rules.first)
        else:
            if games and not asked and has_gomoku_moves(sample):
                yield assumed(rules := parse_game("gomoku", first))
            is_table = suffix in _TABLE_SUFFIXES
            yield from _table_or_listing(sample, lines, rules, is_table, source_name(path), games)


def _opening(pieces: Iterator[Line]) -> tuple[str, Iterator[Line]]:
    """The first text that can tell a format, and all the pieces again."""
    held: list[Line] = []
    opening = ""
    for number, piece in pieces:
        held.append((number, piece))
        opening += piece if is_content(piece) else ""
        if opening.strip() not in ("", "(", "[") or len(held) >= _LONGEST_PREAMBLE:
            break
    return opening, chain(held, pieces)


def _table_or_listing(
    sample: list[Line],
    lines: Iterator[Line],
    game: Game,
    has_table_suffix: bool,
    source: str,
    games: MoveLines | None,
) -> Iterator[Found]:
    declared = declared_delimiter(sample)
    delimiter = declared or likeliest_delimiter(sample)
    layout: Layout | None = None
    try:
        layout = find_layout(list(csv_rows(sample, delimiter)), game)
    except InputError as error:
        if not _holds_positions(sample, game, games is not None):
            raise InputError(f"{source}, {error}") from None
    # `h8,i9` is a move list as well as a row, so a table needs more to show for it than commas.
    said_to_be_table = has_table_suffix or declared is not None
    if layout and not layout.is_named and not (said_to_be_table and (layout.cells or layout.header)):
        layout = None if _holds_positions(sample, game, games is not None) else layout
    if layout is None or (layout.width == 1 and not layout.is_named and not said_to_be_table):
        if lists_pairs(sample, game):
            first_line = next(number for number, line in sample if is_content(line))
            raise InputError(f"{source}, line {first_line}: {PAIRS}, in a column headed moves")
        return read_positions(lines, game, games)
    return read_table(csv_rows(lines, delimiter), layout, game, games)


def _sample(lines: Iterator[Line]) -> list[Line]:
    sample: list[Line] = []
    length = filled = 0
    for number, line in lines:
        sample.append((number, line))
        length, filled = length + len(line) + 1, filled + is_content(line)
        if filled >= _SAMPLE_LINES or length >= _SAMPLE_LENGTH:
            break
    return sample


def _holds_positions(sample: list[Line], game: Game, each_move: bool) -> bool:
    """Whether at least half of the lines are positions as they stand, or with `each_move` games."""
    lines = [line for _, line in sample if is_content(line)]
    readable = 0
    for line in lines:
        try:
            parse_line(line, game)
        except InputError:
            if not (each_move and moves_of(without_comment(line), game)):
                continue
        readable += 1
    return 2 * readable >= len(lines)
