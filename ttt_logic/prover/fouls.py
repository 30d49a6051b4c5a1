"""The fouls of renju, for compiled code. `stone` holds each cell's content, and `black` is Black's stone.

Each of the four lines through a cell is read as two masks of 11 bits, with the cell in the middle.
"""

from typing import Any

import numba

from ttt_logic.prover.board import FREE
from ttt_logic.prover.native import INDEX, Array, I
from ttt_logic.support.compiling import compiled

FOUL, FIVE, RECURSIVE = 1, 2, 4
"""The bits of a ruling. Unless it is `RECURSIVE`, it rests only on the cells within `SPAN` on the lines."""
SPAN = 5
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
FEWEST_NEIGHBOURS = 4
"""Every foul needs this many other stones on the lines."""


@compiled()
def _read(stone: Array, width: int, height: int, black: int, cell: int, direction: int) -> tuple[int, int]:
    """Black's stones on a line, with one on the cell, and the free cells."""
    (down, across), row, column = DIRECTIONS[direction], cell // width, cell % width
    own, free = 1 << SPAN, 0
    for step in range(-SPAN, SPAN + 1):
        if step and 0 <= row + step * down < height and 0 <= column + step * across < width:
            content = stone[cell + step * (down * width + across)]
            own |= (content == black) << SPAN + step
            free |= (content == FREE) << SPAN + step
    return own, free


@compiled()
def _lacks_one(cells: int, own: int, free: int) -> bool:
    lacking = cells & ~own
    return lacking & free != 0 and lacking & lacking - 1 == 0


@compiled()
def _is_three(own: int, free: int, start: int) -> bool:
    """Whether one more stone would make a straight four on the four cells from `start`."""
    ends, beside = 0b100001 << start - 1, 0b10000001 << start - 2
    return _lacks_one(0b1111 << start, own, free) and free & ends == ends and not own & beside


@compiled(INDEX(numba.uint8[:], INDEX, INDEX, INDEX, INDEX))
def ruling(stone: Array, width: int, height: int, black: int, cell: int) -> int:
    """On a stone of Black's on this free cell."""
    overline, fours, threes = False, 0, 0
    for direction in range(4):
        own, free = _read(stone, width, height, black, cell, direction)
        others = own ^ 1 << SPAN
        if not others & others - 1:
            continue
        was_four = has_three = False
        for start in range(1, SPAN + 1):
            five, is_exact = 0b11111 << start, not own & 0b1000001 << start - 1
            if own & five == five:
                if is_exact:
                    return FIVE
                overline = True
            is_four = is_exact and _lacks_one(five, own, free)
            fours += is_four and not was_four  # two in a row are the two ends of one straight four
            was_four = is_four
            has_three |= start > 1 and _is_three(own, free, start)
        threes += has_three  # one line has no room for two
    if overline or fours > 1:
        return FOUL
    if threes < 2:
        return 0

    stone[cell], threes = black, 0
    for direction in range(4):
        own, free = _read(stone, width, height, black, cell, direction)
        down, across = DIRECTIONS[direction]
        is_real = False
        for start in range(2, SPAN + 1):
            for at in range(start, start + 4 * _is_three(own, free, start)):
                if free >> at & 1 and not is_real:
                    further = cell + (at - SPAN) * (down * width + across)
                    is_real = not ruling(stone, width, height, black, further) & (FOUL | FIVE)
        threes += is_real
    stone[cell] = FREE
    return RECURSIVE | (FOUL if threes > 1 else 0)


@compiled()
def is_foul(stone: Array, width: int, height: int, black: int, cell: int) -> bool:
    """The cell must be free."""
    return ruling(stone, I(width), I(height), I(black), I(cell)) & FOUL != 0


@compiled()
def is_forbidden(state: Any, side: int, cell: int) -> bool:
    """On a board of board.py, in any game."""
    return side == state.restricted and is_foul(state.stone, state.width, state.height, side, cell)


@compiled()
def can_move(state: Any, side: int) -> bool:
    for cell in range(state.cells):
        if state.stone[cell] == FREE and not is_forbidden(state, side, cell):
            return True
    return False
