"""Growing the graph of a proof-number search, between two calls of its kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ttt_logic.prover.native import Array
from ttt_logic.support.limits import MAX_ATTACK_BYTES


def grown(
    state: Any, nodes: Array, edges: Array, slots: Array, rehash: Callable[..., None], spare_edges: int
) -> tuple[Array, bool]:
    """Grow whichever table is full. It gives the hash slots, and whether memory allowed it.

    `nodes` and `edges` grow in place, so no view of them may be alive.
    """
    node_count, edge_count = len(nodes), len(edges)
    node_count += node_count // 2 * (int(state["nodes"]) >= node_count - 2)
    edge_count += edge_count // 4 * (int(state["edges"]) >= edge_count - spare_edges)
    slot_count = 1 << (node_count * 4 // 3).bit_length()
    size = node_count * nodes.itemsize + edge_count * edges.itemsize + slot_count * slots.itemsize
    if size > MAX_ATTACK_BYTES:
        return slots, False
    try:
        if slot_count > len(slots):
            rehash(nodes, larger := np.zeros(slot_count, np.int32), state["nodes"])
            slots = larger
        nodes.resize(node_count, refcheck=False)
        edges.resize(edge_count, refcheck=False)
    except MemoryError:
        return slots, False
    state["node_room"], state["edge_room"] = node_count - 2, edge_count - spare_edges
    return slots, True
