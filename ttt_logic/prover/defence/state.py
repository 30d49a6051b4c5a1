"""The memory of the search for a defence, and the nodes of its proof.

A position is its fragments, the free cells of each goal that is within reach. Its `rows` say where they are:
`sets[low:middle]` for the attacker, and `sets[middle:high]` for the defender.

A node in `pool` is its length and then its steps, with `CHILD NODE SYMMETRY` for each child.
"""

from typing import Any

import numpy as np

from ttt_logic.formats.certificates import ALL, END, PAIRS
from ttt_logic.prover.native import CONTROL, I
from ttt_logic.support.bitsets import lowest, numbers_at, only, size
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

Rows = tuple[int, int, int]
CHILD = PAIRS - 1
LEAF = 0
"""The node whose one step is `END`."""
NODE_ROOM = 2 * MAX_CELLS * MAX_CELLS
"""No node is longer."""
ZONE, DOMINATORS, THROUGH, FIRST_FRAGMENT = 0, 1, 1 + MAX_CELLS, 1 + 2 * MAX_CELLS
"""Places in `sets`. A cell's dominators lie on all its fragments, and `THROUGH` numbers those fragments."""
COUNTERING, BLOCKING, TRYING = 0, 1, 2
"""Rows of `weights`: for the defender with its own goals, for both sides without, and for the attacker."""

_LEVELS = 3 * MAX_CELLS
_ADDRESSES = "sets pool table zones turns"
_SETTINGS = "cells by_threats symmetric_depth symmetries pool_size rows slots stored_limit"
_COUNTERS = "pooled stored steps_left paired"
STATE = np.dtype(
    [
        *CONTROL[:3],
        *((name, "i8") for name in f"{_ADDRESSES} {_SETTINGS} {_COUNTERS}".split()),
        ("widths", "i8", (2,)),  # the replies to try, countering and blocking
        ("weights", "i8", (3, 2, MAX_CELLS + 1)),  # of the attacker's and the defender's fragments, by size
        *((name, "i8", (MAX_CELLS,)) for name in ("score", "gain")),
        ("pairs", "i2", (MAX_CELLS,)),
        *((name, "i2", (_LEVELS, MAX_CELLS)) for name in ("order", "replies")),
        ("children", "i4", (_LEVELS, MAX_CELLS)),
    ],
    align=True,
)


@compiled()
def add(state: Any, step: int) -> None:
    numbers_at(state.pool, np.int32)[state.pooled] = step
    state.pooled += 1


@compiled()
def begin(state: Any) -> int:
    add(state, I(0))
    return I(state.pooled - 1)


@compiled()
def add_child(state: Any, node: int, child: int, turn: int) -> int:
    add(state, I(CHILD))
    add(state, child)
    add(state, turn)
    numbers_at(state.pool, np.int32)[node] = state.pooled - node - 1
    return node


@compiled()
def paired_node(state: Any, pairs: Any, count: int, child: int) -> int:
    node = begin(state)
    add(state, I(PAIRS))
    for at in range(count):
        add(state, I(pairs[at]))
    add(state, I(END))
    return add_child(state, node, child, I(0))


@compiled()
def branching_node(state: Any, sets: Any, level: int, zones: int, count: int, zoned: bool) -> int:
    """With zones, each reply answers all the moves that its defence does not rely on."""
    node = begin(state)
    for at in range(count):
        moves = sets[ZONE] & ~sets[zones + at] if zoned else only(sets[ZONE], state.order[level, at])
        if size(moves) > 1:
            add(state, I(ALL))
            for cell in moves:
                add(state, cell)
        if moves:
            add(state, END if size(moves) > 1 else lowest(moves))
            add(state, I(state.replies[level, at]))
            add_child(state, node, I(state.children[level, at]), I(0))
    add(state, I(END))
    numbers_at(state.pool, np.int32)[node] = state.pooled - node - 1
    return node
