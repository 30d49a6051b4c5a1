"""Following a proof in the graph, to write its steps or to find the zone of cells that it relies on.

The zone is what the checker wants listed before a `REST`: the attacker's moves and threats, and the cells of
each set that the defender could complete with its hidden stones and one move.
"""

from typing import Any

import numba

from ttt_logic.formats.certificates import END, KEEP, REST, SEE
from ttt_logic.prover.attack.board import (
    BOARD,
    GRAPH,
    PASS,
    UNVISITED,
    lacks,
    move,
    orient,
    place,
    slot_of,
    span,
    threat_through,
)
from ttt_logic.prover.board import ATTACKER, DEFENDER, FREE, MANY, NO_CELL
from ttt_logic.prover.native import INDEX, Array, I
from ttt_logic.support.compiling import compiled
from ttt_logic.support.policy import LARGEST_GROUP

KEPT_FIELDS = 3
KEPT_STEP, KEPT_SYMMETRY, KEPT_ORDER = range(KEPT_FIELDS)
"""After the room for steps, for each node: where its `KEEP` is, its orientation there, and when it ended."""
UNRECORDED = -1


@compiled()
def _mark_set(state: Any, lists: Array, number: int, side: int, reach: int) -> None:
    if lacks(state.tally[number], side) <= reach:
        for at in span(lists, number):
            cell = lists[at]
            state.unmarked -= state.stone[cell] == FREE and not state.zone[cell]
            state.zone[cell] |= state.stone[cell] == FREE


@compiled()
def _write(state: Any, steps: Array, step: int) -> None:
    if state.steps < state.step_room:
        steps[state.steps] = step
    state.steps += 1


@compiled()
def _record(state: Any, lists: Array, steps: Array, cell: int, side: int, rests: int) -> None:
    """Write a move that has been made, or a `PASS`, and add what it calls for to the zone."""
    state.work += 8
    if cell == PASS:
        _write(state, steps, I(REST))
        state.work += state.sets // 16
        for number in range(state.sets):
            _mark_set(state, lists, number, side, 1 + rests)
        return
    _write(state, steps, cell)
    if side == ATTACKER:
        state.unmarked -= not state.zone[cell]
        state.zone[cell] = 1
    for at in span(lists, state.sets + cell):
        _mark_set(state, lists, I(lists[at]), side, 1 + side * rests)


@compiled()
def replay(
    state: Any, lists: Array, edges: Array, steps: Array, start: int, symmetry: int, forced: int, rests: int
) -> int:
    """The depth of a stored chain's win from here, or 0. It is recorded unless `rests` is `UNRECORDED`."""
    made, depth = 0, 0
    while not depth and edges[start + made // 2].cell != NO_CELL:
        cell = I(state.source[symmetry, edges[start + made // 2].cell])
        if state.stone[cell] != FREE or (forced != NO_CELL and forced != cell):
            break
        for side in range(2):
            place(state, lists, cell, side, I(1))
            state.tries[0, made, 0], made = cell, made + 1
            if rests != UNRECORDED:
                _record(state, lists, steps, cell, side, rests)
            cell = forced = threat_through(state, lists, cell, side)
            if cell < 0:
                break
        if made & 1:
            depth = made // 2 + 2 if cell == MANY else 0
            break
    state.work += 2 + 4 * made
    for at in range(made):
        place(state, lists, I(state.tries[0, at, 0]), at & 1, I(-1))
    for _ in range(depth - 1 if rests != UNRECORDED else 0):
        _write(state, steps, I(END))
    return depth


@compiled(numba.void(*BOARD, *GRAPH, numba.int32[::1], INDEX, INDEX))
def walk(
    state: Any,
    lists: Array,
    nodes: Array,
    edges: Array,
    slots: Array,
    steps: Array,
    side: int,
    rests: int,
) -> None:
    """From a proved position. A `SEE` is followed by a node's number and a pair of orientations.

    It stops at `state.walk_limit` steps, or when the zone leaves no cell out.
    """
    number = slots[slot_of(nodes, slots, orient(state, side))]
    node, symmetry, entry = nodes[number], state.symmetry, state.step_room + KEPT_FIELDS * I(number)
    keeps = side == DEFENDER and not rests and state.step_room > 0
    state.work += 10 + state.group // 8
    if keeps and steps[entry + KEPT_ORDER]:
        _write(state, steps, I(SEE))
        _write(state, steps, I(number))
        _write(state, steps, symmetry * LARGEST_GROUP + steps[entry + KEPT_SYMMETRY])
        return
    if keeps:
        steps[entry + KEPT_STEP], steps[entry + KEPT_SYMMETRY] = state.steps, symmetry
        _write(state, steps, I(KEEP))
    cell = NO_CELL
    for at in range(node.first, node.first + node.count):
        if state.steps > state.walk_limit or not state.unmarked:
            return
        edge = edges[at]
        cell = PASS if edge.cell == PASS else I(state.source[symmetry, edge.cell])
        hidden = rests + (cell == PASS)
        move(state, lists, cell, side, I(1))
        _record(state, lists, steps, cell, side, hidden)
        if edge.target < 0:
            replay(state, lists, edges, steps, -I(edge.target), symmetry, I(NO_CELL), hidden)
        elif edge.target != UNVISITED:
            walk(state, lists, nodes, edges, slots, steps, 1 - side, hidden)
        move(state, lists, cell, side, I(-1))
    if side == DEFENDER and cell != PASS:
        _write(state, steps, I(END))
    if keeps:
        state.kept += 1
        steps[entry + KEPT_ORDER] = state.kept
