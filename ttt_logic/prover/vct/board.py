"""The board as one integer for each line, so that a move is four additions and a shape is one look-up."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.cpython.unsafe import numbers

from ttt_logic.prover.vct.games import LONGEST_SIDE
from ttt_logic.prover.vct.shapes import (
    FIVE,
    FOUR,
    HALF_BITS,
    KINDS,
    OPEN_FOUR,
    OPEN_THREE,
    OVERLINE,
    REACH,
    TWO_FOURS,
    WALL,
)
from ttt_logic.support.compiling import compiled

I: Callable[[Any], int] = cast(Any, np.int64)
"""Constants that are passed on are cast, or Numba would compile a helper again for each value."""
_trailing_zeros: Callable[[int], int] = cast(Any, numbers.trailing_zeros)
ATTACKER, DEFENDER, FREE = I(0), I(1), I(2)
NO_CELL, MANY = I(-1), I(-2)
BACK, FORTH = I(-1), I(1)
WAYS = 4
LONGEST_CHAIN = 60
FAILURES = 1 << 15
_CELLS, _LINES = LONGEST_SIDE**2, 6 * LONGEST_SIDE
_LOW_HALF, _LOW_BITS = (1 << HALF_BITS) - 1, (1 << 62) // 3

STATE = np.dtype(
    [
        *((name, "i8") for name in ("work", "limit", "chain_limit", "hash", "cells", "line_count")),
        ("left", "i8"),  # the moves that the attacker may still make
        ("quiet", "i8"),  # how many of them may threaten nothing
        ("restricted", "i8"),  # the side that can foul, or `FREE`
        *((name, "i8") for name in ("nodes", "edges", "node_room", "edge_room")),
        ("lines", "i8", (_LINES,)),
        ("step", "i8", (WAYS,)),
        ("line_start", "i8", (_LINES,)),
        ("line_way", "u1", (_LINES,)),
        ("line_of", "u1", (_CELLS, WAYS)),
        ("shift_of", "u1", (_CELLS, WAYS)),
        ("stone", "u1", (_CELLS,)),
        ("marked", "u1", (_CELLS,)),
        ("keys", "i8", (2, _CELLS)),
        ("worth", "f8", (2, 2, 3 * KINDS)),  # by the mover, whose shape it is, and the shape's exponent
        ("chain", "i8", (2 * LONGEST_CHAIN,)),
        ("four_count", "i8", (2,)),
        ("fours", "u2", (2, (2 * LONGEST_CHAIN + 2) * _CELLS)),  # for each side, a stack of lists of cells
        ("four_shapes", "i8", ((2 * LONGEST_CHAIN + 2) * _CELLS,)),
        ("follow_up", "i2", (_CELLS,)),  # the move that last won after this move of the attacker
        ("answer", "i2", (_CELLS, _CELLS)),  # and after this move and this reply
        ("failures", "i8", (FAILURES,)),
        ("table", "u1", (2, 1 << 2 * HALF_BITS)),
    ],
    align=True,
)
BOARD, INDEX = numba.from_dtype(STATE), numba.int64


@compiled()
def put(state: Any, side: int, cell: int) -> None:
    state.stone[cell] = side
    _toggle(state, side, cell)


@compiled()
def lift(state: Any, side: int, cell: int) -> None:
    state.stone[cell] = FREE
    _toggle(state, side, cell)


@compiled()
def _toggle(state: Any, side: int, cell: int) -> None:
    state.hash ^= state.keys[side, cell]
    for way in range(WAYS):
        state.lines[state.line_of[cell, way]] ^= side + 1 << HALF_BITS << state.shift_of[cell, way]


@compiled()
def exponent(state: Any, side: int, cell: int, way: int) -> int:
    near = state.lines[state.line_of[cell, way]] >> state.shift_of[cell, way]
    return I(state.table[side & 1, near & _LOW_HALF | near >> 2 & _LOW_HALF << HALF_BITS])


@compiled()
def shape(state: Any, side: int, cell: int, way: int) -> int:
    """What the side's stone on the cell makes, whether or not it is there yet."""
    return 1 << exponent(state, side, cell, way)


@compiled()
def shapes(state: Any, side: int, cell: int) -> int:
    made = 0
    for way in range(WAYS):
        made += shape(state, side, cell, way)
    return made


@compiled()
def content(state: Any, cell: int, way: int, offset: int) -> int:
    """The two bits of a cell that is at most `REACH` along the line."""
    return I(
        state.lines[state.line_of[cell, way]] >> state.shift_of[cell, way] + HALF_BITS + 2 * offset & WALL
    )


@compiled()
def end_of_run(state: Any, side: int, cell: int, way: int, sign: int) -> int:
    """The cell after the side's unbroken stones, if it is free."""
    offset = sign
    while abs(offset) < REACH and content(state, cell, way, offset) == side + 1:
        offset += sign
    return NO_CELL if content(state, cell, way, offset) else I(cell + offset * state.step[way])


@compiled()
def threat_from(state: Any, side: int, cell: int) -> int:
    """Where the stone that was just put there threatens five: a cell, `NO_CELL` or `MANY`."""
    made = shapes(state, side, cell)
    if made < FOUR:
        return NO_CELL
    if made >= 2 * FOUR:
        return MANY
    way = 0
    while shape(state, side, cell, way) != FOUR:
        way += 1
    end = end_of_run(state, side, cell, way, FORTH)
    if end != NO_CELL and shape(state, side, end, way) == FIVE:
        return end
    return end_of_run(state, side, cell, way, BACK)


@compiled(numba.boolean(BOARD, INDEX))
def is_foul(state: Any, cell: int) -> bool:
    black = state.restricted
    made = shapes(state, black, cell)
    if made >= FIVE:
        return False
    if made & 7 * OVERLINE or made >= TWO_FOURS or (made // FOUR & 7) + (made // OPEN_FOUR & 7) > 1:
        return True
    if not made & 6 * OPEN_THREE:
        return False
    state.work += 10
    threes = 0
    put(state, black, cell)
    for way in range(WAYS):
        for sign in range(BACK, FORTH + 1, 2):
            if shape(state, black, cell, way) != OPEN_THREE:
                break
            end = end_of_run(state, black, cell, way, sign)
            is_straight = end != NO_CELL and shape(state, black, end, way) == OPEN_FOUR
            if is_straight and shapes(state, black, end) < FIVE and not is_foul(state, end):
                threes += 1
                break
    lift(state, black, cell)
    return threes > 1


@compiled()
def is_legal(state: Any, side: int, cell: int) -> bool:
    return bool(state.stone[cell] == FREE and not (side == state.restricted and is_foul(state, cell)))


@compiled()
def can_move(state: Any, side: int) -> bool:
    cell = 0
    while cell < state.cells and not is_legal(state, side, cell):
        cell += 1
    return bool(cell < state.cells)


@compiled()
def add_four(state: Any, side: int, start: int, end: int, cell: int) -> int:
    """Add the cell to the list `state.fours[side, start:end]` unless it is there, and give the new end."""
    for at in range(start, end):
        if state.fours[side, at] == cell:
            return end
    state.fours[side, end] = cell
    return end + 1


@compiled()
def list_fours(state: Any, side: int) -> int:
    """Start the side's stack with the cells where it makes a four, and say where it threatens five."""
    state.work += 30
    count, threat = I(0), NO_CELL
    for line in range(state.line_count):
        low, high = state.lines[line] & _LOW_BITS, state.lines[line] >> 1 & _LOW_BITS
        own, blocked = (high & ~low, low) if side else (low & ~high, high)
        # Bit-parallel over the runs of five: those with three of the side's stones and nothing in the way.
        a, b, c, d, e = own, own >> 2, own >> 4, own >> 6, own >> 8
        runs = a & b & c | (a & b | c & (a | b)) & (d | e) | (a | b | c) & d & e
        runs &= ~(blocked | blocked >> 2 | blocked >> 4 | blocked >> 6 | blocked >> 8)
        gaps = (runs | runs << 2 | runs << 4 | runs << 6 | runs << 8) & ~own
        while gaps:
            way = I(state.line_way[line])
            cell = state.line_start[line] + (_trailing_zeros(gaps) // 2 - REACH) * state.step[way]
            gaps &= gaps - 1
            made = shape(state, side, cell, way)
            if made == FIVE:
                threat = cell if threat == NO_CELL or threat == cell else MANY  # noqa: SIM109
            elif made >= FOUR:
                count = add_four(state, side, I(0), count, cell)
    state.four_count[side] = count
    return threat
