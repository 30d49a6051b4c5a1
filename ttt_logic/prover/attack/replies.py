"""The defender's replies in the proof-number search.

It passes first. Once that loses, only the replies in the zone of that proof get edges, and most of those fall
to a chain of threats and never become nodes.
"""

from typing import Any

from ttt_logic.prover.attack.board import PASS, add_edge, place, threat_through
from ttt_logic.prover.attack.chains import find_chain
from ttt_logic.prover.attack.move_order import best_cell, score_cells
from ttt_logic.prover.attack.steps import UNRECORDED, replay, walk
from ttt_logic.prover.board import ATTACKER, DEFENDER, FREE, NO_CELL
from ttt_logic.prover.native import Array, I
from ttt_logic.support.compiling import compiled

_REPLY_GUESS, _THREAT_GUESS = 11, 2
"""First proof numbers. A reply that makes a threat mostly just delays the loss."""
_ZONE_STEPS, _USUAL_SETS = 200_000, 1000
"""Nothing is shared below a `REST`, so a longer proof is not used there. With more sets, steps cost more."""


@compiled()
def answer(state: Any, lists: Array, edges: Array, slots: Array, edge: Any, symmetry: int) -> None:
    """Look for a chain that beats a reply: one that beat an earlier reply, or else a new one."""
    key, forced, cell = state.hashes[0], I(NO_CELL), I(PASS)
    if edge.cell != PASS:
        cell = I(state.source[symmetry, edge.cell])
        place(state, lists, cell, I(DEFENDER), I(1))
        key ^= state.keys[DEFENDER, cell, 0]
        forced = threat_through(state, lists, cell, I(DEFENDER))
    for tried in range(state.known):
        start = I(state.known_chains[tried])
        edge.guess = replay(state, lists, edges, slots, start, symmetry, forced, I(UNRECORDED))
        if edge.guess:
            edge.target = -start
            break
    if not edge.guess:
        edge.guess = _REPLY_GUESS if forced == NO_CELL else _THREAT_GUESS
        length = find_chain(state, lists, I(ATTACKER), forced, key)
        if length:
            edge.guess, edge.target = length + 1, -state.edges
            state.known_chains[state.known] = state.edges
            state.known += 1
            for link in range(length):
                add_edge(state, edges, I(state.image[symmetry, state.chain[link]]))
            add_edge(state, edges, I(NO_CELL))
    if cell != PASS:
        place(state, lists, cell, I(DEFENDER), I(-1))


@compiled()
def list_replies(
    state: Any, lists: Array, nodes: Array, edges: Array, slots: Array, node: Any, symmetry: int
) -> None:
    """The pass loses. List the replies in its zone, best first, and then the pass if it stands for others."""
    passed = edges[node.first]
    state.steps, state.unmarked = 0, 0
    state.walk_limit = _ZONE_STEPS * _USUAL_SETS // max(state.sets, _USUAL_SETS)
    for cell in range(state.cells):
        state.zone[cell] = 0
        state.unmarked += state.stone[cell] == FREE
    walk(state, lists, nodes, edges, slots, slots, I(DEFENDER), I(0))  # with no `step_room` it writes nothing
    everywhere = state.steps > state.walk_limit or not state.unmarked
    score_cells(state, lists)
    for cell in range(state.cells):
        state.score[cell] = state.score[cell] + 1 if everywhere or state.zone[cell] else 0
    node.first = state.edges
    best = best_cell(state)
    while best != NO_CELL:
        add_edge(state, edges, I(state.image[symmetry, best]))
        state.score[best] = 0
        best = best_cell(state)
    last = state.edges - 1
    if not everywhere:
        edges[state.edges] = passed
        state.edges += 1
    node.count = state.edges - node.first
    state.known_chains[0], state.known = -passed.target, passed.target < 0
    for at in range(last, node.first - 1, -1):  # weakest first, since their chains serve most often
        answer(state, lists, edges, slots, edges[at], symmetry)
