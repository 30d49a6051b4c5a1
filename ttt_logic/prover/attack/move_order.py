"""Which moves the proof-number search tries, and how hard it expects each to be. None of it affects a proof.

The figures were tuned together, on openings of Qubic, gomoku, four in a row and a pentomino game.
"""

from typing import Any

import numpy as np

from ttt_logic.prover.attack.board import (
    HANDICAP_UNIT,
    MORE,
    PASS,
    SPOILT,
    UNVISITED,
    add_edge,
    lacks,
    slot_of,
    span,
)
from ttt_logic.prover.board import ATTACKER, DEFENDER, FREE, NO_CELL
from ttt_logic.prover.native import Array, I, U
from ttt_logic.support.compiling import compiled

_FARTHEST = 30
"""A set that lacks more is weighed as if it lacked this many, which only raises the potential."""
_BY_LACK = 4.0 ** -np.arange(_FARTHEST - 2)
_WEIGHTS = np.array([[0, 0, 0.27, *_BY_LACK], [0, 2, 2, *0.22 * _BY_LACK]])
"""By a set's side and what it lacks. A bare threat weighs little: the search for chains has tried it."""
_FIRST_WIDTH = 8
_ACTIVE_GUESS, _QUIET_GUESS = 60.0, 270.0
"""Divided by a move's score, its first proof number. An active move brings a set within two stones."""
_HANDICAP, _HANDICAP_PER_RANK = 1.22, 0.2
"""They multiply a move's proof number. So they compound along a line, which favours short and likely ones."""
_HINT_BONUS, _HINT_PLIES = 1.5, 8
_LARGEST_BYTE = 255.0


@compiled()
def score_cells(state: Any, lists: Array) -> float:
    """Weigh each cell by the live sets through it. The result is the attacker's Erdős-Selfridge potential."""
    potential = 0.0
    for cell in range(state.cells):
        state.score[cell], state.active[cell] = 0, False
    for number in range(state.sets):
        mine, theirs = lacks(state.tally[number], I(ATTACKER)), lacks(state.tally[number], I(DEFENDER))
        weight = _WEIGHTS[DEFENDER, min(theirs, _FARTHEST)] if theirs < SPOILT else 0.0
        if mine < SPOILT:
            potential += 1 / (1 << min(mine, _FARTHEST))
            weight += _WEIGHTS[ATTACKER, min(mine, _FARTHEST)]
        if weight:
            for at in span(lists, number):
                state.score[lists[at]] += weight
                state.active[lists[at]] |= mine <= 3
    state.work += state.sets + state.cells
    return potential


@compiled()
def best_cell(state: Any) -> int:
    """The free cell with the highest score above 0, or `NO_CELL`."""
    best, most = NO_CELL, 0.0
    for cell in range(state.cells):
        if state.score[cell] > most and state.stone[cell] == FREE:
            best, most = cell, state.score[cell]
    state.work += state.cells // 16
    return best


@compiled()
def _hint(state: Any, nodes: Array, edges: Array, slots: Array, ply: int) -> int:
    """The winning move of a proved position that differs only by lacking one of the last replies."""
    for back in range(ply - 1, max(ply - 1 - _HINT_PLIES, -1), -2):
        if state.path[back] != PASS:
            least, symmetry = ~U(0), 0
            for other in range(state.group):
                key = state.hashes[other] ^ state.keys[DEFENDER, state.path[back], other]
                if key < least:
                    least, symmetry = key, other
            state.work += 10 + state.group // 8
            number = slots[slot_of(nodes, slots, least)]
            if number != UNVISITED and nodes[number].proof == 0:
                return I(state.source[symmetry, edges[nodes[number].first].cell])
    return NO_CELL


@compiled()
def widen(
    state: Any, lists: Array, nodes: Array, edges: Array, slots: Array, node: Any, symmetry: int, ply: int
) -> None:
    """Give the attacker its first moves, or twice as many. It gets none if the potential rules out a win."""
    first, count = node.first, max(node.count - 1, 0)
    node.first, node.count = state.edges, 0
    if score_cells(state, lists) < 0.5:
        return
    hint = _hint(state, nodes, edges, slots, ply)
    if hint != NO_CELL:
        state.score[hint] = _HINT_BONUS * state.score[best_cell(state)]
    for other in range(state.group):  # of moves that are images of each other, one will do
        if other != symmetry and state.hashes[other] == state.hashes[symmetry]:
            for cell in range(state.cells):
                state.score[cell] *= state.image[other, cell] >= state.image[symmetry, cell]
    for at in range(first, first + count):
        edges[state.edges] = edges[at]
        state.edges += 1
        state.score[state.source[symmetry, edges[at].cell]] = 0
    width = count + max(count, _FIRST_WIDTH)
    for rank in range(count, width + 1):
        cell = best_cell(state)
        if cell == NO_CELL:
            break
        guess = (_ACTIVE_GUESS if state.active[cell] else _QUIET_GUESS) / state.score[cell]
        handicap = (1 + _HANDICAP_PER_RANK * rank) * (1 if cell == hint else _HANDICAP)
        edge = add_edge(state, edges, MORE if rank == width else I(state.image[symmetry, cell]))
        edge.guess = min(1 + guess, _LARGEST_BYTE)
        edge.handicap = min((handicap - 1) / HANDICAP_UNIT, _LARGEST_BYTE)
        state.score[cell] = 0
    node.count = state.edges - node.first
    state.widest = max(state.widest, node.count)
