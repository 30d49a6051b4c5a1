"""Depth-first proof-number search (Nagai's df-pn, with Pawlewicz and Lew's 1 + epsilon thresholds).

The defender first passes. Once that loses, only its replies in the zone of that proof get edges, and most of
those fall to a chain of threats and never become nodes. The attacker's moves get edges a few at a time.
"""

from math import inf
from typing import Any

import numba

from ttt_logic.prover.attack_board import (
    BOARD,
    GAP_SHIFT,
    GRAPH,
    MORE,
    PASS,
    SPOILT,
    UNVISITED,
    add_edge,
    lacks,
    move,
    orient,
    place,
    slot_of,
    span,
    threat,
    threat_through,
)
from ttt_logic.prover.attack_steps import replay, walk
from ttt_logic.prover.board import ATTACKER, DEFENDER, FREE, MANY, NO_CELL
from ttt_logic.prover.chains import find_chain
from ttt_logic.prover.native import INDEX, Array, I
from ttt_logic.support.compiling import compiled

_FINEST = 30
_HUGE = 1e30


@compiled()
def _score_cells(state: Any, lists: Array) -> float:
    """Weigh each cell by the live sets through it. The result is the attacker's Erdős-Selfridge potential."""
    potential = 0.0
    for cell in range(state.cells):
        state.score[cell], state.nearest[cell] = 0, SPOILT
    for number in range(state.sets):
        mine, theirs = lacks(state.tally[number], ATTACKER), lacks(state.tally[number], DEFENDER)
        if min(mine, theirs) < SPOILT:
            weight = 0.0
            if mine < SPOILT:
                potential += 1 / (1 << min(mine, _FINEST))
                weight += state.tune[1] if mine == 2 else state.tune[2] ** (3 - min(mine, _FINEST))
            if theirs < SPOILT:
                weight += (
                    state.tune[3]
                    if theirs == 2
                    else state.tune[4] * state.tune[2] ** (3 - min(theirs, _FINEST))
                )
            for at in span(lists, number):
                state.score[lists[at]] += weight
                state.nearest[lists[at]] = min(state.nearest[lists[at]], mine)
    state.work += state.sets + state.cells
    return potential


@compiled()
def _take_best(state: Any) -> int:
    best, most = NO_CELL, 0.0
    for cell in range(state.cells):
        if state.score[cell] > most and state.stone[cell] == FREE:
            best, most = cell, state.score[cell]
    if best != NO_CELL:
        state.score[best] = 0
    state.work += state.cells // 16
    return best


@compiled()
def _widen(state: Any, lists: Array, edges: Array, node: Any, symmetry: int, ply: int) -> None:
    """Give the attacker more moves. Of those that a symmetry of the position relates, one will do."""
    first, count = node.first, max(node.count - 1, 0)
    node.first = state.edges
    if _score_cells(state, lists) >= 0.5:
        state.score[state.killer[ply]] *= state.tune[5]
        for other in range(state.group):
            if other != symmetry and state.hashes[other] == state.hashes[symmetry]:
                for cell in range(state.cells):
                    if state.image[other, cell] < state.image[symmetry, cell]:
                        state.score[cell] = 0
        for at in range(first, first + count):
            edges[state.edges] = edges[at]
            state.edges += 1
            state.score[state.source[symmetry, edges[at].cell]] = 0
        batch = max(count, I(state.tune[6]))
        for rank in range(batch + 1):
            cell = _take_best(state)
            if cell == NO_CELL:
                break
            guess = state.tune[7] if state.nearest[cell] <= 3 else state.tune[8]
            add_edge(
                state,
                edges,
                MORE if rank == batch else I(state.image[symmetry, cell]),
                I(guess),
                I(UNVISITED),
            )
    node.count = state.edges - node.first
    state.widest = max(state.widest, node.count)


@compiled()
def _answer(state: Any, lists: Array, edges: Array, slots: Array, at: int, symmetry: int, known: int) -> int:
    """Look for a chain that beats the reply of an edge: one of the `known` ones, or else a new one."""
    edge, key, forced, cell = edges[at], state.hashes[0], I(NO_CELL), I(PASS)
    if edge.cell != PASS:
        cell = I(state.source[symmetry, edge.cell])
        place(state, lists, cell, DEFENDER, 1)
        key ^= state.keys[DEFENDER, cell, 0]
        forced = threat_through(state, lists, cell, DEFENDER)
    for tried in range(known):
        start = I(state.known_chains[tried])
        depth = replay(state, lists, edges, slots, start, symmetry, forced, I(-1))
        if depth:
            edge.guess, edge.target = depth, -start
            break
    if edge.target == UNVISITED:
        edge.guess = state.tune[9] if forced == NO_CELL else state.tune[10]
        length = find_chain(state, lists, I(ATTACKER), forced, key)
        if length:
            edge.guess, edge.target = length + 1, -state.edges
            state.known_chains[known], known = state.edges, known + 1
            for link in range(length + 1):
                stored = I(state.image[symmetry, state.chain[link]]) if link < length else NO_CELL
                add_edge(state, edges, stored, I(0), I(UNVISITED))
    if cell != PASS:
        place(state, lists, cell, DEFENDER, -1)
    return known


@compiled()
def _list_replies(
    state: Any, lists: Array, nodes: Array, edges: Array, slots: Array, node: Any, symmetry: int
) -> None:
    """The pass loses. List the replies in its zone, and then the pass, if it stands for any other."""
    passed, known = edges[node.first], I(0)
    state.steps, state.walk_limit, state.unmarked = 0, I(state.tune[11]), 0
    for cell in range(state.cells):
        state.zone[cell] = 0
        state.unmarked += state.stone[cell] == FREE
    walk(state, lists, nodes, edges, slots, slots, I(DEFENDER), I(0))
    everywhere = state.steps > state.walk_limit or not state.unmarked
    _score_cells(state, lists)
    for cell in range(state.cells):
        state.score[cell] = state.score[cell] + 1 if everywhere or state.zone[cell] else 0
    node.first = state.edges
    cell = _take_best(state)
    while cell != NO_CELL:
        add_edge(state, edges, I(state.image[symmetry, cell]), I(0), I(UNVISITED))
        cell = _take_best(state)
    replies = state.edges - node.first
    if not everywhere:
        add_edge(state, edges, I(PASS), I(passed.guess), I(passed.target))
    node.count = state.edges - node.first
    if passed.target < 0:
        state.known_chains[0], known = -passed.target, 1
    for at in range(node.first + replies - 1, node.first - 1, -1):
        known = _answer(state, lists, edges, slots, at, symmetry, known)


@compiled()
def _expand(
    state: Any, lists: Array, edges: Array, slots: Array, node: Any, side: int, symmetry: int, ply: int
) -> None:
    """A node that is left with no edges is lost for the side to move, unless it is marked as disproved."""
    node.first, node.count, node.proof, node.disproof = state.edges, 0, 1, 1
    own, forced = threat(state, side), threat(state, 1 - side)
    state.work += 60 + state.sets // 8
    if own == NO_CELL and forced == MANY:
        return
    if side == DEFENDER:
        if own != NO_CELL or (forced == NO_CELL and find_chain(state, lists, side, forced, state.hashes[0])):
            node.proof, node.disproof = inf, 0
            return
        node.count = 1
        add_edge(
            state, edges, PASS if forced == NO_CELL else I(state.image[symmetry, forced]), I(0), I(UNVISITED)
        )
        _answer(state, lists, edges, slots, I(node.first), symmetry, I(0))
        return
    if own != NO_CELL:
        for number in range(state.sets):
            if lacks(state.tally[number], side) == 1:
                forced = state.tally[number] >> GAP_SHIFT
        node.proof, node.disproof, node.depth = 0, inf, 1
    elif ply == 0 and find_chain(state, lists, side, forced, state.hashes[0]):
        forced = I(state.chain[0])
    if forced == NO_CELL:
        _widen(state, lists, edges, node, symmetry, ply)
    else:
        node.count = 1
        add_edge(state, edges, I(state.image[symmetry, forced]), I(1), I(UNVISITED))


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
        _expand(state, lists, edges, slots, nodes[slots[slot]], side, symmetry, ply)
        state.stopped |= state.nodes > state.node_room or state.edges > state.edge_room
    number = I(slots[slot])
    node = nodes[number]
    while node.proof > 0 and node.disproof > 0:
        # The mover's number is the least of its children's, and the other side's is their sum.
        least, second, total, best, best_other, best_scale, depth = inf, inf, 0.0, 0, 0.0, 1.0, 0
        state.work += 4 + 2 * node.count
        for rank in range(node.count):
            edge = edges[node.first + rank]
            proof, disproof, length = float(edge.guess), 1.0, I(edge.guess)
            if edge.target < 0:
                proof, disproof = 0.0, inf
            elif edge.target != UNVISITED:
                child = nodes[edge.target]
                proof, disproof, length = float(child.proof), float(child.disproof), I(child.depth)
            if side == ATTACKER:
                scale = 1 + state.tune[12] * rank
                own, other = (
                    (proof + state.tune[13]) * scale if proof else 0.0,
                    disproof / scale ** state.tune[18],
                )
            else:
                scale = 1 + state.tune[17] * rank
                own, other = disproof * scale, proof
                depth = max(depth, length)
            total += other
            if own < least:
                least, second, best, best_other, best_scale = own, least, rank, other, scale
                depth = length + 1 if side == ATTACKER else depth
            elif own < second:
                second = own
        edge = edges[node.first + best]
        passing = side == DEFENDER and node.count == 1 and edge.cell == PASS
        if passing and total == 0 and not state.stopped:
            _list_replies(state, lists, nodes, edges, slots, node, symmetry)
            state.stopped |= state.edges > state.edge_room
            continue
        proof, disproof = (least, total) if side == ATTACKER else (total, least)
        if passing:
            proof = state.tune[14] + state.tune[15] * proof
        if proof == 0:
            node.proof, node.disproof, node.depth = 0, inf, max(depth, 1)
            if side == ATTACKER:
                node.first, node.count = node.first + best, 1
                state.killer[ply] = state.source[symmetry, edge.cell]
            break
        if disproof == 0:
            node.proof, node.disproof = inf, 0
            break
        node.proof, node.disproof = min(proof, _HUGE), min(disproof, _HUGE)
        if state.stopped or proof >= proof_limit or disproof >= disproof_limit:
            break
        if edge.cell == MORE:
            _widen(state, lists, edges, node, symmetry, ply)
            state.stopped |= state.edges > state.edge_room
            continue

        second = second * state.tune[16] + 1
        if side == ATTACKER:
            next_proof = min(proof_limit, second) / best_scale - state.tune[13]
            next_disproof = (disproof_limit - total + best_other) * best_scale ** state.tune[18]
        else:
            next_proof, next_disproof = (
                proof_limit - total + best_other,
                min(disproof_limit, second) / best_scale,
            )
            if passing:
                next_proof = (proof_limit - state.tune[14]) / state.tune[15]
        cell = PASS if passing else I(state.source[symmetry, edge.cell])
        if not passing:
            move(state, lists, cell, side, 1)
        # The limits are raised a little, lest rounding send the child straight back.
        edge.target = search(
            state, lists, nodes, edges, slots, 1 - side, ply + 1, next_proof * 1.001, next_disproof * 1.001
        )
        if not passing:
            move(state, lists, cell, side, -1)
        state.stopped |= state.work > state.limit
    return number


@compiled(numba.void(*GRAPH[::2], INDEX))
def rehash(nodes: Array, slots: Array, count: int) -> None:
    for number in range(1, count):
        slots[slot_of(nodes, slots, nodes[number].key)] = number
