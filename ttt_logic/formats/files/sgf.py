"""The positions of SGF game trees. Black is the first player."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from string import ascii_letters

from ttt_logic.formats.files.entries import BadRow, Entry, Found
from ttt_logic.formats.files.recorded_games import opening, stop_before
from ttt_logic.formats.files.sgf_kinds import (
    GO,
    GOMOKU,
    TELLING_PROPERTIES,
    opening_colours,
    refuse_two_stones,
    require_five_in_a_row,
)
from ttt_logic.formats.files.sgf_syntax import Node, sgf_events
from ttt_logic.formats.files.stated_rules import assumed, recorded_game, rules_named_or_numbered
from ttt_logic.formats.files.stream import Line
from ttt_logic.formats.forms.boards import usual_turn
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.support.errors import InputError, quoted

_ROOT = frozenset(["FF", "GM", "SZ"])
_SETUP = ("AE", "AB", "AW")
_TAGS = ("GN", "EV", "RO", "DT", "PC", "BR", "WR", "RE")
_WANTED = frozenset([*_ROOT, *_SETUP, *TELLING_PROPERTIES, *_TAGS, "PB", "PW", "PL", "B", "W"])
_GOMOKU_SIZE = "15"
_LARGEST_BOARD_WITH_TT_AS_PASS = 19
_DEEPEST = 10_000
_SIZE = re.compile(r"([0-9]{1,9})(?:\s*[:x]\s*([0-9]{1,9}))?")


@dataclass(frozen=True)
class _Branch:
    position: Position
    moves: int = 0
    colours: str = ""


def read_sgf(pieces: Iterable[Line], game: Game | None, first: str) -> Iterator[Found]:
    """The position after each move and each setup, in every variation. A fault ends only its own branch."""
    walk = _Walk(game, first)
    for event in sgf_events(pieces, _WANTED):
        yield from walk.visit(event) if isinstance(event, Node) else walk.punctuate(*event)
    yield from walk.finish()


class _Walk:
    """Where the reader is in the trees. A branch is None once a fault or a forbidden move has ended it.

    The last position is held until the next move shows what was played in it and, after a setup, by whom.
    """

    def __init__(self, game: Game | None, first: str) -> None:
        self._game, self._first = game, first
        self._branch: _Branch | None = None
        self._parents: list[_Branch | None] = []
        self._start: Entry | None = None
        self._held: Entry | None = None
        self._turn_is_open = self._in_variation = False
        self._games = self._depth = self._root_line = 0
        self._previous = ""

    def punctuate(self, line: int, mark: str) -> Iterator[Found]:
        if mark == ")" and self._depth:
            yield from self._release()
            self._depth, self._in_variation = self._depth - 1, True
            self._branch = self._parents.pop() if self._depth < _DEEPEST else None
        elif mark == "(" and self._depth:
            self._descend()
        elif mark == "[" and self._branch and self._depth:
            yield from self._fail(line, "a property stands outside any node: a ; is missing")
        elif mark == "[" and self._previous == "(" and not self._depth:
            yield BadRow(line, "a game starts with (; and this one lacks the ;")
        self._previous = mark

    def visit(self, node: Node) -> Iterator[Found]:
        previous, self._previous = self._previous, ";"
        is_root = previous == "(" and (not self._depth or not _ROOT.isdisjoint(node.properties))
        if is_root:
            yield from self._close_game()
            self._games, self._root_line = self._games + 1, node.line
            self._descend()
        elif not self._depth:
            if node.properties and previous != ";":
                yield BadRow(node.line, "these moves are outside any game: a ( is missing or a ) is too many")
            return
        try:
            if node.fault and (is_root or self._branch):
                raise InputError(node.fault)
            if is_root:
                yield from self._open_game(node)
            if self._branch and self._depth > _DEEPEST:
                raise InputError(f"variations nest more than {_DEEPEST:,} deep")
            if self._branch:
                yield from self._apply(node, self._branch)
        except InputError as error:
            yield from self._fail(node.line, str(error))

    def finish(self) -> Iterator[Found]:
        yield from self._close_game()
        if not self._games and self._previous:
            yield BadRow(1, "there is no SGF game here: one starts with (;")

    def _open_game(self, root: Node) -> Iterator[Found]:
        require_five_in_a_row(root.properties)
        given = {key: values[0] for key, values in root.properties.items()}
        rules = rules_named_or_numbered(given.get("RU", ""))
        game = recorded_game(*_size(given, self._game), rules, self._game, self._first)
        if not (rules or self._game):
            yield assumed(game, given.get("RU", ""))
        tags = {key: given[key] for key in _TAGS if key in given}
        self._start = opening(game, root.line, self._games, given.get("PB", ""), given.get("PW", ""), tags)
        self._branch, self._held = _Branch(self._start.position), self._start
        self._turn_is_open, self._in_variation = True, False

    def _apply(self, node: Node, branch: _Branch) -> Iterator[Found]:
        position, properties = branch.position, node.properties
        if any(key in properties for key in (*_SETUP, "PL")):
            stones_changed = any(key in properties for key in _SETUP)
            if stones_changed:
                yield from self._release()
            position = _set_up(position, properties)
            self._branch = replace(branch, position=position)
            if stones_changed or (self._held and self._turn_is_open):
                self._hold(position, node.line, branch.moves)
            self._turn_is_open = "PL" not in properties
        moves = [(colour, point) for colour in "BW" for point in properties.get(colour, [])]
        if branch.moves and len({colour for colour, _ in moves}) == 1:
            refuse_two_stones([point for _, point in moves])
        if len(moves) > 1:
            raise InputError(f"move {branch.moves + 1}: one node holds several moves: a ; is missing")
        for colour, point in moves:
            yield from self._move(node.line, replace(branch, position=position), colour, point)

    def _move(self, line: int, branch: _Branch, colour: str, point: str) -> Iterator[Found]:
        position, number = branch.position, branch.moves + 1
        if position.turn != _player(colour, position.game):
            position = position.passed()
        if self._held and self._turn_is_open:
            self._held = replace(self._held, position=position)
        try:
            cell = None if _is_pass(point, position.game) else _cell(point, position.game)
            if cell is not None and (stop := stop_before(position, cell, line, self._games, number)):
                self._branch = None
                yield from self._release()
                yield stop
                return
            if cell is None and position.is_over:
                return
            after = position.passed() if cell is None else position.play(cell)
        except InputError as error:
            raise InputError(f"move {number} ({quoted(f'{colour}[{point}]')}): {error}") from None
        self._branch = _Branch(after, number, opening_colours(branch.colours, colour))
        yield from self._release(cell if self._held and self._held.position == position else None)
        self._hold(after, line, number)

    def _hold(self, position: Position, line: int, moves: int) -> None:
        assert self._start
        players, tags = self._start.players, self._start.tags
        self._held = Entry(position, line, self._games, moves, None, None, players, tags, self._in_variation)
        self._turn_is_open = False

    def _release(self, played: int | None = None) -> list[Entry]:
        held, self._held = self._held, None
        return [replace(held, played=played)] if held else []

    def _descend(self) -> None:
        if self._depth < _DEEPEST:
            self._parents.append(self._branch)
        self._depth += 1

    def _fail(self, line: int, cause: str) -> Iterator[Found]:
        yield from self._release()
        self._branch = None
        yield BadRow(line, f"game {self._games}: {cause}")

    def _close_game(self) -> Iterator[Found]:
        if self._depth:
            yield from self._fail(self._root_line, "it ends without its closing )")
        self._branch, self._parents, self._depth = None, [], 0


def _size(root: dict[str, str], game: Game | None) -> tuple[int, int]:
    if "SZ" not in root and game:
        return game.grid.width, game.grid.height
    if "SZ" not in root and root.get("GM", GO) not in GOMOKU:
        raise InputError("no SZ gives the size of the board: name the game, as in --game 15x15k5")
    text = root.get("SZ", _GOMOKU_SIZE)
    if not (size := _SIZE.fullmatch(text)):
        raise InputError(f"SZ is {quoted(text)}, which is no board size")
    return int(size[1]), int(size[2] or size[1])


def _player(colour: str, game: Game) -> Player:
    return game.first if colour == "B" else other(game.first)


def _set_up(position: Position, properties: dict[str, list[str]]) -> Position:
    game = position.game
    placed: dict[int, str] = {}
    for key in _SETUP:
        mark = None if key == "AE" else game.mark_of(_player(key[1], game))
        for points in filter(None, properties.get(key, [])):
            corner, _, opposite = points.partition(":")
            for cell in game.grid.rectangle(_cell(corner, game), _cell(opposite or corner, game)):
                if placed.setdefault(cell, key) != key:
                    raise InputError(f"{placed[cell]} and {key} both set a cell of {quoted(points)}")
                position = position.with_cell(cell, mark)
    if "PL" not in properties:
        return replace(position, turn=usual_turn(game, position.o, position.x))
    colour = {"B": "B", "1": "B", "W": "W", "2": "W"}.get(properties["PL"][0].upper())
    if colour is None:
        raise InputError(f"PL is {quoted(properties['PL'][0])}, not B or W")
    return replace(position, turn=_player(colour, game))


def _is_pass(point: str, game: Game) -> bool:
    side = max(game.grid.width, game.grid.height)
    return not point or (point == "tt" and side <= _LARGEST_BOARD_WITH_TT_AS_PASS)


def _cell(point: str, game: Game) -> int:
    grid = game.grid
    # Capitals stand for the columns after z, so on a smaller board they can only mean small letters.
    letters = point.lower() if max(grid.width, grid.height) <= len(ascii_letters) // 2 else point
    if len(letters) != 2 or not all(letter in ascii_letters for letter in letters):
        raise InputError(f"{quoted(point)} is not a point: SGF gives two letters, as in hh")
    column, row = map(ascii_letters.index, letters)
    if column >= grid.width or row >= grid.height:
        raise InputError(f"{quoted(point)} is off the {grid.width}x{grid.height} board")
    return grid.cell_at((0, row, column))
