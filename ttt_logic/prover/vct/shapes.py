"""What a stone makes on one line, as a table over the five cells on each side of it.

A shape is a power of 8, so the sum over a cell's four lines counts each kind, and the strongest decides a
comparison. The table holds the exponents of 2.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

KINDS = 11
OVERLINE, DEAD, ONE, TWO, OPEN_TWO, THREE, OPEN_THREE, FOUR, OPEN_FOUR, TWO_FOURS, FIVE = (
    8**kind for kind in range(KINDS)
)
"""An open shape can grow into a straight four. `TWO_FOURS` are on the one line, as in `O.OOO.O`."""
REACH = 5
HALF_BITS = 2 * REACH
"""A cell takes two bits: 0 if it is free, 1 more than the side of its stone, or `WALL`."""
WALL = 3


@cache
def shape_table(side: int, exact: bool) -> NDArray[np.uint8]:
    """Indexed by the cells before the stone in the low bits, and those after it in the high bits."""
    codes = np.arange(1 << HALF_BITS)[:, None] >> 2 * np.arange(REACH) & WALL
    bits = 1 << np.arange(REACH)
    halves = (codes == side + 1) @ bits | ((codes != 0) & (codes != side + 1)) @ bits << REACH
    distinct, places = np.unique(halves, return_inverse=True)
    own, blocked = distinct % (1 << REACH), distinct >> REACH
    found = _shapes(
        own[:, None] << REACH + 1 | 1 << REACH | own, blocked[:, None] << REACH + 1 | blocked, exact
    )
    exponents: NDArray[np.uint8] = np.log2(found).astype(np.uint8)
    return exponents[np.ix_(places, places)].ravel()


def _shapes(own: NDArray[Any], blocked: NDArray[Any], exact: bool) -> NDArray[Any]:
    """For masks of eleven cells, with the new stone in the middle."""
    ones = np.array([mask.bit_count() for mask in range(1 << 2 * REACH + 1)])
    closed, opened = (
        np.array([0, ONE, TWO, THREE, FOUR, FIVE]),
        np.array([0, 0, OPEN_TWO, OPEN_THREE, OPEN_FOUR, 0]),
    )
    best, completing, was_live = np.full_like(own, DEAD), np.zeros_like(own), np.zeros_like(own, bool)
    for start in range(1, REACH + 1):
        run, beside, ends = 0b11111 << start, 0b1000001 << start - 1, 0b100001 << start - 1
        is_live = (blocked & run == 0) & (own & beside * exact == 0)
        stones = ones[own & run] * is_live
        best = np.maximum(best, np.where(was_live & (own & ends == 0), opened[stones], 0))
        best = np.maximum(best, closed[stones])
        completing |= np.where(stones == 4, run & ~own, 0)
        was_live = is_live
    best[(best == FOUR) & (ones[completing] > 1)] = TWO_FOURS
    for start in range(REACH + 1) if exact else ():
        best[own >> start & 0b111111 == 0b111111] = OVERLINE
    return best
