"""The words that are written as a name, perhaps with arguments. A new word starts with a row here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ttt_logic.query import tree


@dataclass(frozen=True)
class Signature:
    """An argument whose kind ends in `?` may be left out."""

    build: Callable[..., tree.Condition | tree.Number]
    example: str
    arguments: tuple[str, ...] = ()
    takes_by_threats: bool = False
    needs_threats: bool = False


def _plain(name: str, **options: bool) -> Signature:
    return Signature(partial(tree.Word, name), name, (), **options)


WORDS = {
    "true": Signature(partial(tree.Truth, True), "true"),
    "false": Signature(partial(tree.Truth, False), "false"),
    "over": _plain("over"),
    "reachable": _plain("reachable"),
    "impossible": _plain("impossible"),
    "draw": _plain("draw"),
    "symmetric": _plain("symmetric"),
    "quiet": _plain("quiet", needs_threats=True),
    "dual_free": _plain("dual_free", takes_by_threats=True),
    "lean": _plain("lean", takes_by_threats=True),
    "line": Signature(tree.Line, "line(O)", ("player",)),
    "key": Signature(tree.Key, "key(4)", ("cell",), takes_by_threats=True),
    "after": Signature(tree.After, "after(4, O wins)", ("cell", "condition")),
    "passed": Signature(tree.Passed, "passed(X wins)", ("condition",)),
    "theme": Signature(tree.Theme, "theme(fork)", ("theme",), needs_threats=True),
    "stones": Signature(tree.Stones, "stones(O, corners)", ("player?", "region?")),
    "threats": Signature(tree.Threats, "threats(O)", ("player",), needs_threats=True),
    "keys": Signature(tree.Keys, "keys(edges)", ("region?",), takes_by_threats=True),
    "winning_moves": Signature(tree.WinningMoves, "winning_moves"),
    "moves": Signature(tree.Moves, "moves(O wins)", ("condition",)),
    "grade": Signature(tree.Grade, "grade"),
    "depth": Signature(tree.Depth, "depth(O)", ("player",), takes_by_threats=True),
}

PLAYERS: dict[str, tree.Who] = {"o": "O", "x": "X", "mover": "mover", "opponent": "opponent"}

# Each region's method of `Grid`, and how many cells it takes.
REGIONS = {
    "corners": ("corners", 0),
    "edges": ("edges", 0),
    "center": ("center", 0),
    "centre": ("center", 0),
    "row_of": ("row_of", 1),
    "column_of": ("column_of", 1),
}

KEYWORDS = {
    "iff",
    "implies",
    "or",
    "and",
    "not",
    "wins",
    "in",
    "within",
    "by",
    "definite",
    "matches",
    "contains",
}
RESERVED = {*WORDS, *PLAYERS, *REGIONS, *KEYWORDS, "turn", "cell", "empty"}
