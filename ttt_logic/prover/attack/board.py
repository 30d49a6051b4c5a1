"""The board of the proof-number search, and the graph in which that search keeps what it learns.

Each set has one tally, whoever's goal it is, so a stone costs one addition a set. `lists` packs the cells of
each set, and then the sets through each cell. A node stands for all the images of its position, and its
edges name cells of the image with the least hash.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.prover.board import FREE, NO_CELL, join
from ttt_logic.prover.native import LISTS, PLIES, Array, I, U
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS, MAX_SETS
from ttt_logic.support.policy import LARGEST_GROUP

LACKS_BITS, SPOILT = 20, 512
"""A tally holds what each side lacks, and then the sum of the free cells. An enemy stone adds `SPOILT`."""
GAP_SHIFT, _LACKS_MASK = 2 * LACKS_BITS, (1 << LACKS_BITS) - 1
PASS, MORE = -3, -4
"""In place of an edge's cell: the defender's pass, and the attacker's moves that have no edges yet."""
UNVISITED = 0
"""An edge's target is this, a node's number, or minus the place among the edges where a chain starts."""
FAILURE_SLOTS = 1 << 16
DEFENDER_TO_MOVE = 0x1E3779B97F4A7C15

NODE = np.dtype(
    [("key", "u8"), ("proof", "f4"), ("disproof", "f4"), ("first", "i4"), ("count", "i2"), ("depth", "i2")]
)
EDGE = np.dtype([("cell", "i2"), ("guess", "u1"), ("handicap", "u1"), ("target", "i4")])
"""`guess` is the proof number of an unvisited target, or the depth of a chain."""
HANDICAP_UNIT = 1 / 8
_NUMBERS = (
    "cells sets group symmetry gap "  # the board
    "work limit stopped nodes node_room edges edge_room widest pass_loses "  # the search
    "chain_nodes chain_limit known "  # chains, and how many have beaten the replies at hand
    "steps step_room walk_limit unmarked kept"  # following a proof
)
STATE = np.dtype(
    [
        *((name, "i8") for name in _NUMBERS.split()),
        *((name, "f8") for name in ("second", "handicap", "excess")),
        ("stone", "u1", (MAX_CELLS,)),
        ("zone", "u1", (MAX_CELLS,)),
        ("block", "i2", (MAX_CELLS,)),  # where a stone here would have to be answered
        ("chain", "i2", (PLIES,)),
        ("known_chains", "i4", (PLIES,)),
        ("path", "i2", (2 * PLIES,)),  # the moves from the root, passes among them
        ("near", "i8", (MAX_CELLS,)),  # the last node of a chain whose stone shares a promising set
        ("score", "f4", (MAX_CELLS,)),
        ("active", "u1", (MAX_CELLS,)),
        ("hashes", "u8", (LARGEST_GROUP,)),
        ("failures", "u8", (FAILURE_SLOTS,)),
        ("tries", "i2", (PLIES, MAX_CELLS, 2)),
        ("image", "u2", (LARGEST_GROUP, MAX_CELLS)),
        ("source", "u2", (LARGEST_GROUP, MAX_CELLS)),
        ("keys", "u8", (2, MAX_CELLS, LARGEST_GROUP)),
        ("tally", "i8", (2 * MAX_SETS,)),
        ("pool", "u4", (2 * MAX_SETS + 1,)),
    ],
    align=True,
)
BOARD = numba.from_dtype(STATE), LISTS
GRAPH = numba.from_dtype(NODE)[::1], numba.from_dtype(EDGE)[::1], numba.int32[::1]
"""The nodes, the edges, and the slots of a hash table of the nodes' numbers."""


@compiled()
def lacks(tally: int, side: int) -> int:
    return tally >> side * LACKS_BITS & _LACKS_MASK


@compiled()
def span(lists: Array, number: int) -> range:
    """Where list `number` lies. The bounds are unsigned, which spares each look-up a test."""
    return range(U(lists[U(number)]), U(lists[U(number + 1)]))


@compiled()
def place(state: Any, lists: Array, cell: int, side: int, step: int) -> None:
    """Put a stone down, with `step` 1, or take it back, with -1."""
    state.stone[cell] = side if step > 0 else FREE
    change = step * ((SPOILT << (1 - side) * LACKS_BITS) - (1 << side * LACKS_BITS) - (cell << GAP_SHIFT))
    for at in span(lists, state.sets + cell):
        state.tally[lists[at]] += change


@compiled()
def move(state: Any, lists: Array, cell: int, side: int, step: int) -> None:
    """`place`, keeping the hash of each image. The cell may be `PASS`."""
    if cell == PASS:
        return
    place(state, lists, cell, side, step)
    for symmetry in range(state.group):
        state.hashes[symmetry] ^= state.keys[side, cell, symmetry]


@compiled()
def threat(state: Any, side: int) -> int:
    """`NO_CELL`, a cell or `MANY`. It leaves one of the cells in `state.gap`."""
    found = NO_CELL
    for number in range(state.sets):
        if lacks(state.tally[number], side) == 1:
            state.gap = state.tally[number] >> GAP_SHIFT
            found = join(found, state.gap)
    return found


@compiled()
def threat_through(state: Any, lists: Array, cell: int, side: int) -> int:
    found = NO_CELL
    for at in span(lists, state.sets + cell):
        tally = state.tally[lists[at]]
        if lacks(tally, side) == 1:
            found = join(found, tally >> GAP_SHIFT)
    return found


@compiled()
def orient(state: Any, side: int) -> Any:
    """The position's key. It also sets `state.symmetry`, which takes the position to its node's image."""
    least, state.symmetry = state.hashes[0], 0
    for symmetry in range(1, state.group):
        if state.hashes[symmetry] < least:
            least, state.symmetry = state.hashes[symmetry], symmetry
    return least ^ U(side * DEFENDER_TO_MOVE)


@compiled()
def slot_of(nodes: Array, slots: Array, key: Any) -> int:
    slot = I(key) & (len(slots) - 1)
    while slots[slot] != UNVISITED and nodes[slots[slot]].key != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@compiled()
def add_edge(state: Any, edges: Array, cell: int) -> Any:
    """Its other fields are 0, since no edge is used twice."""
    edges[state.edges].cell = cell
    state.edges += 1
    return edges[state.edges - 1]
