"""Depth-first proof-number search (Nagai, 2002), with the 1 + epsilon thresholds of Pawlewicz and Lew."""

from math import inf
from typing import Any

import numba

from ttt_logic.prover.vct.board import (
    ATTACKER,
    BOARD,
    DEFENDER,
    FREE,
    INDEX,
    MANY,
    NO_CELL,
    I,
    can_move,
    is_legal,
    lift,
    list_fours,
    put,
    shapes,
)
from ttt_logic.prover.vct.chains import defender_wins, shortest_chain
from ttt_logic.prover.vct.estimates import (
    FORCED_DISPROOF,
    FORCED_PROOF,
    REST_OF_DISPROOF,
    REST_OF_PROOF,
    scale_after,
)
from ttt_logic.prover.vct.graph import (
    EDGES,
    MORE,
    NODES,
    SLOTS,
    UNVISITED,
    add_edge,
    key_of,
    slot_of,
)
from ttt_logic.prover.vct.moves import SLACK, add_attacks, add_every_reply, add_replies, mark_likely_replies
from ttt_logic.prover.vct.shapes import FIVE
from ttt_logic.support.compiling import compiled

_SHORTEST_AFTER_A_MOVE = 3
"""A win in two is a chain."""
_EPSILON, _LEAST_RISE = 0.2, 1.01


@compiled()
def _keep_chain(state: Any, edges: Any, node: Any, fours: int) -> None:
    """With no fours, the chain is the move that makes five."""
    node.chain, node.length, node.depth = state.edges, max(2 * fours - 1, 1), fours + 1
    for at in range(node.length):
        add_edge(state, edges, state.chain[at], (inf, inf))
    node.first = state.edges


@compiled()
def _grow_attack(state: Any, edges: Any, node: Any, scale: float, lead: int, reply: int) -> None:
    """A node that is left with no moves is disproved."""
    threat, danger = list_fours(state, ATTACKER), list_fours(state, DEFENDER)
    fours = I(0)
    if threat != NO_CELL:
        cell = I(0)
        while state.stone[cell] != FREE or shapes(state, ATTACKER, cell) < FIVE:
            cell += 1
        state.chain[0] = cell
    elif danger != MANY:
        fours = shortest_chain(state, danger, SLACK[node.stage])
    if fours or threat != NO_CELL:
        _keep_chain(state, edges, node, fours)
        node.proof, node.disproof = 0.0, inf
    elif state.left < _SHORTEST_AFTER_A_MOVE or danger == MANY:
        return
    elif danger == NO_CELL:
        add_attacks(state, edges, I(node.stage), scale, lead, reply)
    elif is_legal(state, ATTACKER, danger):
        add_edge(state, edges, danger, (FORCED_PROOF, FORCED_DISPROOF))


@compiled()
def _grow_defence(state: Any, edges: Any, node: Any, scale: float) -> None:
    """The second stage tries the chain after each move that the first left out: no proof rests on a zone."""
    if node.stage:
        for at in range(node.length):
            state.chain[at] = edges[node.chain + at].cell
        add_replies(state, edges, I(node.length), scale, I(0))
        return
    threat, danger = list_fours(state, ATTACKER), list_fours(state, DEFENDER)
    if danger != NO_CELL or not can_move(state, DEFENDER) or (threat == NO_CELL and defender_wins(state)):
        node.proof, node.disproof = inf, 0.0
        return
    if threat != NO_CELL:
        node.depth = 1
        if threat != MANY and is_legal(state, DEFENDER, threat):
            add_edge(state, edges, threat, (FORCED_PROOF, FORCED_DISPROOF))
        return
    fours = I(0)
    for slack in SLACK:
        fours = fours or shortest_chain(state, NO_CELL, slack)
    if fours:
        _keep_chain(state, edges, node, fours)
        mark_likely_replies(state, I(node.length))
        add_replies(state, edges, I(node.length), scale, I(1))
    elif state.quiet:
        node.is_quiet = 1
        add_every_reply(state, edges, scale)
    else:
        node.proof, node.disproof = inf, 0.0


@compiled(numba.void(BOARD, NODES, EDGES, SLOTS, *[INDEX] * 4, numba.float64))
def _grow(
    state: Any,
    nodes: Any,
    edges: Any,
    slots: Any,
    number: int,
    side: int,
    lead: int,
    reply: int,
    scale: float,
) -> None:
    """Add the moves of the node's next stage to a copy of those that it has."""
    node, start = nodes[number], state.edges
    for cell in range(state.cells):
        state.marked[cell] = 0
    for at in range(node.first, node.first + node.count):
        if edges[at].cell != MORE:
            state.marked[edges[at].cell] = 1
            edges[state.edges] = edges[at]
            state.edges += 1
    node.first = start
    if side == ATTACKER:
        _grow_attack(state, edges, node, scale, lead, reply)
    else:
        _grow_defence(state, edges, node, scale)
    node.count = state.edges - node.first
    node.stage += 1
    state.work += 20 + 4 * node.count
    for at in range(node.first, state.edges):
        if edges[at].cell != MORE:
            key = key_of(state.hash ^ state.keys[side, edges[at].cell], 1 - side, state.quiet - node.is_quiet)
            edges[at].child = slots[slot_of(nodes, slots, key)]


@compiled()
def _conclude(nodes: Any, edges: Any, node: Any, side: int) -> None:
    """Work out the depth of a node that its children have proved. The attacker keeps its fastest win."""
    if side == DEFENDER:
        for at in range(node.first, node.first + node.count):
            node.depth = max(node.depth, nodes[edges[at].child].depth)
        return
    for at in range(node.first, node.first + node.count):
        child = nodes[edges[at].child]
        if (
            edges[at].child != UNVISITED
            and not child.proof
            and (not node.depth or child.depth < node.depth - 1)
        ):
            node.first, node.count, node.depth = at, 1, child.depth + 1


@compiled()
def _weigh(nodes: Any, edges: Any, node: Any, side: int) -> tuple[int, float, float, float, float]:
    """The best edge for the mover, its number, the next best number, the sum, and its part of the sum."""
    best, least, second, total, greatest, part = 0, inf, inf, 0.0, 0.0, 0.0
    for at in range(node.first, node.first + node.count):
        edge = edges[at]
        proof, disproof = float(edge.proof), float(edge.disproof)
        if edge.child != UNVISITED:
            proof, disproof = nodes[edge.child].proof, nodes[edge.child].disproof
        choosing, adding = (disproof, proof) if side == DEFENDER else (proof, disproof)
        total, greatest = total + adding, max(greatest, adding)
        if choosing < least:
            best, least, second, part = at, choosing, least, adding
        else:
            second = min(second, choosing)
    if total < inf:
        total = greatest + (total - greatest) * (REST_OF_PROOF if side == DEFENDER else REST_OF_DISPROOF)
    return best, least, second, total, part


@compiled(INDEX(BOARD, NODES, EDGES, SLOTS, *[INDEX] * 3, *[numba.float64] * 3))
def search(
    state: Any,
    nodes: Any,
    edges: Any,
    slots: Any,
    side: int,
    lead: int,
    reply: int,
    scale: float,
    least_limit: float,
    sum_limit: float,
) -> int:
    """Work on the position until one of its numbers reaches its limit, and give the number of its node.

    The attacker's proof number is the least of its children's and its disproof number their sum. The
    defender's are the other way round. `lead` and `reply` are for `add_attacks`.
    """
    key = key_of(state.hash, side, state.quiet)
    slot = slot_of(nodes, slots, key)
    if slots[slot] == UNVISITED:
        slots[slot] = state.nodes
        state.nodes += 1
        nodes[slots[slot]].key, nodes[slots[slot]].proof, nodes[slots[slot]].disproof = key, 1.0, 1.0
    number = I(slots[slot])
    node = nodes[number]
    must_grow = node.stage == 0
    while node.proof and node.disproof:
        if must_grow:
            _grow(state, nodes, edges, slots, number, side, lead, reply, scale)
            must_grow = False
            continue
        state.work += 5 + node.count
        best, least, second, total, part = _weigh(nodes, edges, node, side)
        is_spent = (
            state.work >= state.limit or state.nodes >= state.node_room or state.edges >= state.edge_room
        )
        must_grow = side == DEFENDER and not total and node.length > 0 and node.stage == 1
        if must_grow and is_spent:
            break
        if must_grow:
            continue
        node.proof, node.disproof = (total, least) if side == DEFENDER else (least, total)
        if not node.proof:
            _conclude(nodes, edges, node, side)
        if least >= least_limit or total >= sum_limit or is_spent or not (least and total):
            break
        cell = I(edges[best].cell)
        must_grow = cell == MORE
        if not must_grow:
            onward = (
                scale if node.is_quiet else scale_after(scale, side, I(node.count), float(edges[best].proof))
            )
            leading = cell if side == ATTACKER and node.count > 1 else lead
            for_least = max(sum_limit - total + part, part * _LEAST_RISE)
            for_sum = min(least_limit, second * (1 + _EPSILON))
            put(state, side, cell)
            state.left, state.quiet = state.left - (side == ATTACKER), state.quiet - node.is_quiet
            edges[best].child = search(
                state, nodes, edges, slots, 1 - side, leading, cell, onward, for_least, for_sum
            )
            state.left, state.quiet = state.left + (side == ATTACKER), state.quiet + node.is_quiet
            lift(state, side, cell)
    if side == ATTACKER and not node.proof and lead != NO_CELL and node.count:
        state.answer[lead, reply] = state.follow_up[lead] = edges[node.first].cell
    return number
