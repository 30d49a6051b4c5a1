"""Drawings of a square board that look like drawings of a wider one."""

import re

from ttt_logic.support.errors import InputError

_SMALLEST_SQUARE = 3
_DASHES = "-=─━═"


def refuse_spaced_square(rows: list[str]) -> None:
    """For rows that are about to be read with every space as a blank."""
    side, width = len(rows), 2 * len(rows) - 1
    is_spaced = all(len(row) == width and not row[1::2].strip() for row in rows)
    if side >= _SMALLEST_SQUARE and is_spaced and "".join(rows).strip():
        raise InputError(
            f"row 1: the spaces could part the cells of a {side}x{side} board, "
            f"or be blanks of a {width}x{side} board: write . for each blank"
        )


def could_be_framed_square(rows: list[str], width: int) -> bool:
    """Whether the rows are a square between bars, in a game as wide as it or one cell wider on each side."""
    side = len(rows)
    return (
        side >= _SMALLEST_SQUARE
        and width in (side, side + 2)
        and all(row.count("|") == side + 1 and row.strip()[0] == row.strip()[-1] == "|" for row in rows)
    )


def outer_bars_are_a_frame(rows: list[str], drawing: list[str], width: int, labelled: bool) -> bool:
    """Or else a blank column lies beyond each. The rules of the drawing tell, or the room beside the bars."""
    margin, cell = (len(field) for field in rows[0].split("|")[:2])
    margin -= labelled
    least_margin = cell - 1 if cell > 2 else max(cell, 1)
    if margin < least_margin:
        return True
    if rules := [line.rstrip() for line in drawing if _is_rule(line)]:
        last_bar = max(line.rfind("|") for line in drawing)
        return not all(rule[-1] in _DASHES and len(rule) > last_bar + 1 for rule in rules)
    side = len(rows)
    if width > side and all(row.endswith(" ") for row in rows[:-1]):
        return False
    if width == side and (margin > cell or labelled) and not rows[0].endswith(" "):
        return True
    raise InputError(
        f"row 1: the outer bars could frame a {side}x{side} board, or part blank columns from a "
        f"{side + 2}x{side} board: start each row with its frame, or write . for each blank"
    )


def _is_rule(line: str) -> bool:
    return bool(re.fullmatch(r"[-=+:| ─-╿]++", line) and re.search(r"[-=─━═][-=+─-╿]", line))
