"""Games of five in a row as SGF, with variations. `sgf.read_sgf` reads them again."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_letters

from ttt_logic.formats.files.entries import Entry
from ttt_logic.formats.files.stated_rules import rules_of
from ttt_logic.game.grid import cells_of
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.support.errors import InputError

_SPECIAL = re.compile(r"[\\\[\]]")


@dataclass(frozen=True)
class Remark:
    """A comment on a position, and the moves of a variation from it, if any."""

    comment: str
    moves: Sequence[int] = ()


def game_tree(entries: Sequence[Entry], remarks: Mapping[int, Remark]) -> str:
    """One game, from the positions of its main line. `remarks` go by their places among those."""
    nodes = [_root(entries[0])]
    variations: list[str] = []
    before, played = Position.start(entries[0].position.game), None
    for at, entry in enumerate(entries):
        position = entry.position
        if played is not None:
            nodes.append(_move(before, played))
            before = before.after(played)
        if at and played is None and (entry.move_number or 0) > (entries[at - 1].move_number or 0):
            nodes.append(_unannounced_move(before, position))
        elif position != before or (at and played is None):
            nodes.append(f"{';' * bool(at)}{_setup(before, position)}")
        before, played = position, entry.played
        if remark := remarks.get(at):
            nodes.append(f"C[{_escaped(remark.comment)}]")
            if remark.moves:
                # The game goes on in the first branch. Where it has ended, an empty node stands for it.
                nodes.append("\n(" + ";" * (at == len(entries) - 1 and played is None))
                variations.append(f")\n({''.join(_moves(position, remark.moves))})")
    if played is not None:
        nodes.append(_move(before, played))
    return f"({''.join(nodes)}{''.join(reversed(variations))})\n"


def _root(entry: Entry) -> str:
    game, names = entry.position.game, entry.players or {}
    width, height, rules = game.grid.width, game.grid.height, rules_of(game)
    if rules is None or max(width, height) > len(ascii_letters):
        raise InputError(
            f"SGF holds freestyle, standard gomoku and renju, and not {game}: write a .jsonl file"
        )
    size = width if width == height else f"{width}:{height}"
    texts = {"PB": names.get(game.first), "PW": names.get(other(game.first)), **(entry.tags or {})}
    told = "".join(f"{key}[{_escaped(text)}]" for key, text in texts.items() if text)
    return f";FF[4]CA[UTF-8]GM[4]SZ[{size}]RU[{rules.name.capitalize()}]{told}"


def _moves(position: Position, cells: Sequence[int]) -> Iterator[str]:
    for cell in cells:
        yield _move(position, cell)
        position = position.after(cell)


def _move(position: Position, cell: int) -> str:
    return f";{_colour(position.game, position.turn)}{_points(position.game, 1 << cell)}"


def _unannounced_move(before: Position, after: Position) -> str:
    """A pass, or a move out of turn."""
    mover, game = other(after.turn), after.game
    return f";{_colour(game, mover)}{_points(game, before.free & ~after.free) or '[]'}"


def _setup(before: Position, after: Position) -> str:
    game = after.game
    changes = {"AE": after.free & ~before.free}
    for player in (game.first, other(game.first)):
        changes[f"A{_colour(game, player)}"] = after.stones(player) & ~before.stones(player)
    stones = "".join(key + _points(game, cells) for key, cells in changes.items() if cells)
    return f"{stones}PL[{_colour(game, after.turn)}]"


def _colour(game: Game, player: Player) -> str:
    return "B" if player == game.first else "W"


def _points(game: Game, cells: int) -> str:
    points = map(game.grid.point_of, cells_of(cells))
    return "".join(f"[{ascii_letters[column]}{ascii_letters[row]}]" for _, row, column in points)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
