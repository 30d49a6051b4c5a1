"""Lists of marks, rows or moves, as JSON, Python and NumPy print them."""

import json
import re

from ttt_logic.formats.forms.boards import Rows
from ttt_logic.formats.forms.lookalikes import refuse_spaced_square
from ttt_logic.formats.forms.marks import is_number, shows_blanks
from ttt_logic.game.rules import Game
from ttt_logic.support.errors import InputError, quoted

Nested = list["str | Nested"]

_DEEPEST = 3
_CLOSERS = {"[": "]", "(": ")"}
_TOKEN = re.compile(r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[^\s\[\](),;"']++|\S""")
_MOVE = re.compile(r"-?[0-9]+|[a-zA-Z][0-9]+")
_NOTHING = ("null", "none", "nil")


def parse_list(text: str) -> Nested:
    """The list that the text holds. Several lists, one after another, make a list of lists."""
    outer: Nested = []
    open_lists, closers, previous = [outer], [""], ""
    has_unwritten_blank = False
    for match in _TOKEN.finditer(text):
        token, cause = match[0], ""
        if token in _CLOSERS:
            inner: Nested = []
            open_lists[-1].append(inner)
            open_lists.append(inner)
            has_unwritten_blank = False
            closers.append(_CLOSERS[token])
            cause = "nests too deep for a board" if len(open_lists) > _DEEPEST + 1 else ""
        elif token == closers[-1]:
            # A last comma is Python's habit, unless other commas show that blanks are left unwritten.
            if previous == "," and has_unwritten_blank:
                open_lists[-1].append("")
            has_unwritten_blank = False
            open_lists.pop()
            closers.pop()
        elif token in (",", ";"):
            if closers[-1] and previous in (",", ";", *_CLOSERS):
                open_lists[-1].append("")
                has_unwritten_blank = True
        elif token in ("]", ")", '"', "'"):
            cause = "has no partner"
        elif not closers[-1]:
            cause = "is outside the brackets"
        else:
            open_lists[-1].append(_value(token))
        if cause:
            line = text.count("\n", 0, match.start()) + 1
            raise InputError(f"line {line}: {quoted(token)} {cause}")
        previous = token
    if closers[-1]:
        raise InputError(f"the list ends without its closing {closers[-1]}")
    return outer[0] if len(outer) == 1 and isinstance(outer[0], list) else outer


def moves_in(items: Nested) -> list[str] | None:
    """The items, if they are all names of cells."""
    moves = [item for item in items if isinstance(item, str) and _MOVE.fullmatch(item)]
    return moves if len(moves) == len(items) else None


def layers_in(items: Nested, game: Game) -> list[Rows]:
    if all(isinstance(item, str) or _is_row(item) for item in items):
        return [_rows(items, game)]
    return [_rows(item if isinstance(item, list) else [item], game) for item in items]


def _value(token: str) -> str:
    if token[0] == '"':
        try:
            return str(json.loads(token))
        except ValueError:
            return token
    return token[1:-1] if token[0] == "'" else "" if token.lower() in _NOTHING else token


def _is_row(items: Nested) -> bool:
    """Whether the items are cells and not rows. One faulty mark among cells leaves them cells."""
    texts = [item for item in items if isinstance(item, str)]
    rows = [text for text in texts if len(text) > 1 and not is_number(text.strip())]
    padded = all(len(text.strip()) < 2 for text in rows) and len(set(map(len, texts))) > 1
    return len(texts) == len(items) and (padded or 2 * len(rows) <= len(texts))


def _rows(items: Nested, game: Game) -> Rows:
    rows = [_row(items, game)] if _is_row(items) else [_row(item, game) for item in items]
    if len(rows) > 1 and all(len(row) == 2 and all(map(is_number, row)) for row in rows):
        raise InputError(
            "x,y pairs could be row and column or column and row: list cell numbers or coordinates"
        )
    if all(len(row) == game.grid.width for row in rows) and not shows_blanks(str(items)):
        refuse_spaced_square([item for item in items if isinstance(item, str)])
    return rows


def _row(item: "str | Nested", game: Game) -> list[str]:
    if isinstance(item, list):
        return [str(mark).strip() for mark in item]
    marks = "".join(item.split())
    spaced = len(marks) == game.grid.width and item == " ".join(marks)
    return list(marks) if shows_blanks(item) or spaced else [mark.strip() for mark in item]
