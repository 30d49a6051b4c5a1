"""Telling SGF records of five in a row from those of other games."""

import re

from ttt_logic.formats.forms.foreign_moves import CONNECT6
from ttt_logic.support.errors import InputError, quoted

GO = "1"
GOMOKU = ("4", "5")  # Renju servers write 5.
TELLING_PROPERTIES = ("KM", "HA", "RU", "EV")

_CONNECT6 = "511"
_CONNECT6_NAME = re.compile(r"connect ?(?:6|six)(?:\.|\Z)", re.IGNORECASE)
_CONNECT6_COLOURS = "BWWBB"
_TWO_POINTS = re.compile(r"(?:[a-z][0-9]{1,2}[ ,]?){2}|(?:[a-z]{2}[ ,]?){2}", re.IGNORECASE)
_GO_RULES = re.compile(
    r"\b(?:japan(?:ese)?|chin(?:a|ese)|korean?|jpn?|cn|kr|aga|bga|goe|ing|nz|new.?zealand|french|tromp)\b"
    r"|\Ako[a-z]+score|日本|中国|中國|한국",
    re.IGNORECASE,
)
_FIVE_IN_A_ROW_RULES = re.compile(r"renju|gomoku|free.?style|連珠|连珠|五子|五目", re.IGNORECASE)


def require_five_in_a_row(root: dict[str, list[str]]) -> None:
    kind = root.get("GM", [GO])[0]
    names = [kind, *root.get("RU", []), *(root.get("EV", []) if kind == GO else [])]
    if kind == _CONNECT6 or any(map(_CONNECT6_NAME.match, names)):
        raise InputError(CONNECT6)
    if kind not in (GO, *GOMOKU):
        raise InputError(f"GM is {quoted(kind)}, which is another game: gomoku is GM[4]")
    if kind == GO and (sign := _sign_of_go(root)):
        raise InputError(f"{quoted(sign)} shows a game of Go, which is not read: gomoku is GM[4]")


def opening_colours(colours: str, colour: str) -> str:
    """The colours of the first moves with one more, unless they go two by two as in Connect6."""
    if colours + colour == _CONNECT6_COLOURS:
        raise InputError(CONNECT6)
    return (colours + colour)[: len(_CONNECT6_COLOURS)]


def refuse_two_stones(points: list[str]) -> None:
    if len(points) == 2 or any(
        map(_TWO_POINTS.fullmatch, {point.lower() for point in points} - {"pass", "swap"})
    ):
        raise InputError(CONNECT6)


def _sign_of_go(root: dict[str, list[str]]) -> str | None:
    """Editors made for Go write GM[1], KM[0] and HA[0] whatever is played in them."""
    rules = root.get("RU", [""])[0]
    if _FIVE_IN_A_ROW_RULES.search(rules):
        return None
    for key in ("KM", "HA"):
        if re.search("[1-9]", amount := root.get(key, [""])[0]):
            return f"{key}[{amount}]"
    return f"RU[{rules}]" if _GO_RULES.search(rules) else None
