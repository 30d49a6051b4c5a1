"""The graph of the search: nodes found by their hash, each with a run of edges."""

from typing import Any

import numba
import numpy as np

from ttt_logic.prover.vct.board import I
from ttt_logic.support.compiling import compiled

NODE = np.dtype(
    [
        ("key", "i8"),
        ("proof", "f8"),
        ("disproof", "f8"),
        ("first", "i4"),  # its edges; those of a proved node of the attacker are cut down to the winning one
        ("chain", "i4"),  # the cells of its chain of fours, which are kept among the edges
        ("count", "i2"),
        ("length", "i2"),
        ("depth", "i2"),  # once proved: the attacker's moves in the longest line
        ("is_quiet", "i1"),  # the defender faces no threat, so every legal move is listed
        ("stage", "i1"),  # how many times moves have been added
    ],
    align=True,
)
EDGE = np.dtype([("child", "i4"), ("proof", "f4"), ("disproof", "f4"), ("cell", "i2")], align=True)
"""An edge's numbers are the estimates that stand in for its child's while that is `UNVISITED`."""
NODES, EDGES, SLOTS = numba.from_dtype(NODE)[::1], numba.from_dtype(EDGE)[::1], numba.int32[::1]
UNVISITED = 0
MORE = I(-1)
"""In place of a cell: the edge stands for the moves of the later stages."""
_TURN_KEY = 0x1E3779B97F4A7C15


@compiled()
def key_of(stones: int, side: int, quiet: int) -> int:
    """From the hash of the stones, the side to move, and the quiet moves that are left."""
    return stones ^ (2 * quiet + side) * _TURN_KEY


@compiled()
def slot_of(nodes: Any, slots: Any, key: int) -> int:
    """Where the key's node is, or else where it belongs."""
    slot = key & len(slots) - 1
    while slots[slot] != UNVISITED and nodes[slots[slot]].key != key:
        slot = slot + 1 & len(slots) - 1
    return slot


@compiled(numba.void(NODES, SLOTS, numba.int64))
def rehash(nodes: Any, slots: Any, count: int) -> None:
    for number in range(1, count):
        slots[slot_of(nodes, slots, nodes[number].key)] = number


@compiled()
def add_edge(state: Any, edges: Any, cell: int, numbers: tuple[float, float]) -> None:
    edge = edges[state.edges]
    edge.cell, edge.child = cell, UNVISITED
    edge.proof, edge.disproof = numbers
    state.edges += 1


@compiled()
def scale_proofs(state: Any, edges: Any, first: int, scale: float) -> None:
    for at in range(first, state.edges):
        edges[at].proof *= scale
