"""Depth-first proof-number search (Nagai's df-pn, with Pawlewicz and Lew's 1 + epsilon thresholds).

A sum counts a transposed position many times. So, much as in weak proof-number search, a node takes the
greatest of its children's numbers, and adds only a little for the others.
"""

from math import inf, sqrt
from typing import Any

import numba

from ttt_logic.prover.attack.board import (
    BOARD,
    GRAPH,
    HANDICAP_UNIT,
    MORE,
    PASS,
    UNVISITED,
    add_edge,
    move,
    orient,
    slot_of,
    threat,
)
from ttt_logic.prover.attack.chains import find_chain
from ttt_logic.prover.attack.move_order import widen
from ttt_logic.prover.attack.replies import answer, list_replies
from ttt_logic.prover.board import ATTACKER, DEFENDER, MANY, NO_CELL
from ttt_logic.prover.native import INDEX, Array, I
from ttt_logic.support.compiling import compiled

_PER_CHILD, _SHARE_OF_SUM = 1.5, 0.5
_QUIET_BASE, _QUIET_FACTOR = 32.0, 10.0
"""Until the pass is beaten, they turn its proof number into a guess for all the replies."""
_REPLY_HANDICAP_PER_RANK = 0.9
_EPSILON = 0.16
_ROUNDING = 1.001
"""Limits are raised by this factor, lest rounding send a child straight back."""
_HUGE = 1e30
"""Numbers stop here, short of infinity, which means solved. A limit above it is never reached."""


@compiled()
def _expand(state: Any, lists: Array, edges: Array, slots: Array, node: Any, side: int, ply: int) -> None:
    """Give a new node its first edge. With none, the side to move has lost."""
    node.first, node.count, node.proof, node.disproof = state.edges, 0, 1, 1
    forced, own = threat(state, 1 - side), threat(state, side)
    state.work += 60 + state.sets // 8
    if own != NO_CELL:
        forced = state.gap
    elif forced == MANY:
        return
    # Below the root, the attacker's chains were sought before the node was made.
    seeks = own == NO_CELL and (forced == NO_CELL if side == DEFENDER else ply == 0)
    has_chain = seeks and find_chain(state, lists, side, forced, state.hashes[0]) > 0
    if side == DEFENDER and (has_chain or own != NO_CELL):
        node.proof, node.disproof = inf, 0
        return
    if has_chain:
        forced = I(state.chain[0])
    unforced = PASS if side == DEFENDER else MORE
    edge = add_edge(state, edges, unforced if forced == NO_CELL else I(state.image[state.symmetry, forced]))
    node.count, state.known = 1, 0
    if side == DEFENDER:
        answer(state, lists, edges, slots, edge, state.symmetry)
    elif own != NO_CELL:
        node.proof, node.disproof, node.depth = 0, inf, 1
    else:
        edge.guess = 1


@compiled()
def _update(state: Any, nodes: Array, edges: Array, node: Any, side: int) -> int:
    """Work out the node's numbers, and return the rank of the edge to follow.

    The mover's number is the least of its children's. It leaves in `state` the second least, the chosen
    edge's handicap, and how far the other side's number lies above that of its greatest child.
    """
    least, second, best, depth = inf, inf, 0, 1
    total, most, others = 0.0, 0.0, -1.0
    state.work += 4 + 2 * node.count
    for rank in range(node.count):
        edge = edges[node.first + rank]
        proof, disproof, length = float(edge.guess), 1.0, I(edge.guess)
        if edge.target < 0:
            proof, disproof = 0.0, inf
        elif edge.target != UNVISITED:
            child = nodes[edge.target]
            proof, disproof, length = float(child.proof), float(child.disproof), I(child.depth)
        own, other, handicap = proof, disproof, 1 + HANDICAP_UNIT * edge.handicap
        if side == DEFENDER:
            own, other, handicap = disproof, proof, 1 + _REPLY_HANDICAP_PER_RANK * rank
            depth = max(depth, length)
        own, total, most, others = own * handicap, total + other, max(most, other), others + (other > 0)
        second = min(second, max(own, least))
        if own < least:
            least, best, state.handicap = own, rank, handicap
            depth = length + 1 if side == ATTACKER else depth
    state.second, state.excess = second, _PER_CHILD * max(others, 0.0)
    proof, disproof = least, most + state.excess
    if side == DEFENDER:
        if others > 0 and most < inf:
            state.excess += _SHARE_OF_SUM * (total - most) / sqrt(others)
        proof, disproof = most + state.excess, least
        if node.count == 1 and edges[node.first].cell == PASS:
            state.pass_loses = most == 0
            proof, disproof = _QUIET_BASE + _QUIET_FACTOR * most, least if most else 1.0
    node.proof = inf if disproof == 0 else min(proof, _HUGE)
    node.disproof = inf if proof == 0 else min(disproof, _HUGE)
    node.depth = depth
    if proof == 0 and side == ATTACKER:
        node.first, node.count = node.first + best, 1
    return best


@compiled(INDEX(*BOARD, *GRAPH, INDEX, INDEX, numba.float64, numba.float64))
def search(
    state: Any,
    lists: Array,
    nodes: Array,
    edges: Array,
    slots: Array,
    side: int,
    ply: int,
    proof_limit: float,
    disproof_limit: float,
) -> int:
    """Search until one of the position's numbers reaches its limit. The result is its node's number."""
    key = orient(state, side)
    slot, symmetry = slot_of(nodes, slots, key), state.symmetry
    state.work += 20 + state.group // 6
    if slots[slot] == UNVISITED:
        slots[slot], nodes[state.nodes].key = state.nodes, key
        state.nodes += 1
        _expand(state, lists, edges, slots, nodes[slots[slot]], side, ply)
    number = I(slots[slot])
    node = nodes[number]
    while node.proof > 0 and node.disproof > 0:
        state.stopped |= state.nodes > state.node_room or state.edges > state.edge_room
        best = _update(state, nodes, edges, node, side)
        if state.stopped or node.proof == 0 or node.disproof == 0:
            break
        edge = edges[node.first + best]
        if edge.cell == PASS and state.pass_loses:
            list_replies(state, lists, nodes, edges, slots, node, symmetry)
            continue
        is_within = node.proof < proof_limit and node.disproof < disproof_limit
        if edge.cell == MORE and (is_within or node.count == 1):
            widen(state, lists, nodes, edges, slots, node, symmetry, ply)
            continue
        if not is_within:
            break

        own, other = (proof_limit, disproof_limit) if side == ATTACKER else (disproof_limit, proof_limit)
        own = min(own if own <= _HUGE else inf, state.second * (1 + _EPSILON) + 1) / state.handicap
        other = other - state.excess if other <= _HUGE else inf
        cell = state.path[ply] = PASS if edge.cell == PASS else I(state.source[symmetry, edge.cell])
        if cell == PASS:
            other = (other - _QUIET_BASE) / _QUIET_FACTOR
        proof, disproof = (own, other) if side == ATTACKER else (other, own)
        move(state, lists, cell, side, I(1))
        edge.target = search(
            state, lists, nodes, edges, slots, 1 - side, ply + 1, proof * _ROUNDING, disproof * _ROUNDING
        )
        move(state, lists, cell, side, I(-1))
        state.stopped |= state.work > state.limit
    return number


@compiled(numba.void(*GRAPH[::2], INDEX))
def rehash(nodes: Array, slots: Array, count: int) -> None:
    for number in range(1, count):
        slots[slot_of(nodes, slots, nodes[number].key)] = number
