"""The compiled search for a defence, which builds its proof as it goes.

The defender tries only its best few replies, so `LOST` shows nothing. At each position it first tries only
blocking, since far more can be cut then, and counts on its own goals where that fails.

A search also leaves a set in `sets[ZONE]`. After `LOST` it is the cells that the attacker used. Where no
depth is given, after a defence it is the cells that the defence relies on: it holds even if the attacker has
all the others. Every move outside them is then answered in the same way.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.formats.certificates import BLOCK, PASS
from ttt_logic.prover.bounds import NEVER
from ttt_logic.prover.defence.moves import (
    ONE,
    after,
    image,
    least_turn,
    list_moves,
    mix,
    rank,
    scan,
    serious_tries,
    with_dominators,
    without_threats,
)
from ttt_logic.prover.defence.pairings import find_twins, has_pairing, pair_up
from ttt_logic.prover.defence.state import (
    BLOCKING,
    LEAF,
    NODE_ROOM,
    STATE,
    TRYING,
    ZONE,
    Rows,
    add,
    add_child,
    begin,
    branching_node,
    paired_node,
)
from ttt_logic.prover.native import INDEX, SLOT_SHIFT, I, U
from ttt_logic.support.bitsets import BitSet, digest, lowest, numbers_at, only, sets_at, size
from ttt_logic.support.compiling import LATER, compiled, specialise

LOST, UNKNOWN = -1, -2
ENTRY = 3
"""An entry of the table is two hashes, and a node or minus the width at which the search failed."""
_ATTACKER, _DEFENDER = 0, 1
_PAIRINGS_FROM = 5
"""With fewer moves left, the potential ends a search sooner than a pairing is found."""


@compiled()
def _hashes(sets: Any, rows: Rows, kind: int) -> tuple[int, int]:
    index = check = U(kind)
    for row in range(rows[0], rows[2]):
        index += mix(digest(sets[row]), I(row < rows[1]))
        check += mix(digest(sets[row]), 2 + (row < rows[1]))
    return I(mix(index, I(4)) >> U(1)), I(check)


@compiled(LATER)
def _search(
    state: Any, words: Any, level: int, depth: int, rows: Rows, left: int, attacking: bool, blocking: bool
) -> int:
    """A defence, with the attacker to move. With the defender to move, what follows its `state.move`."""
    (low, middle, high), sets = rows, sets_at(state.sets, words)
    state.work += high - low + 10
    is_full = state.stored > state.stored_limit or state.pooled + NODE_ROOM > state.pool_size
    if state.work > state.limit or is_full or 2 * high - low > state.rows:
        return UNKNOWN
    potential, threats, cells = scan(sets, low, middle)
    _, dangers, their_cells = scan(sets, middle, high)
    nothing, order, deeper, rest = cells ^ cells, state.order[level], level + 1, left - (left < NEVER)
    zoned, width = left == NEVER and not state.by_threats, state.widths[I(blocking)]

    if not attacking:
        sets[ZONE] = used = threats
        if size(threats) > 1:
            return LOST
        if not cells:
            state.move = PASS
            return LEAF
        count, order[0], needed, tries = 1, lowest(threats or cells), ~nothing, width
        if not threats:
            rank(state, sets, rows, cells | their_cells, I(blocking))
            count = list_moves(state, sets, level, cells | their_cells)
        for at in range(count):
            stone = only(cells, order[at])
            if stone & needed and tries:
                then = after(sets, rows, high, stone, I(_DEFENDER), left, rest)
                node = _search(state, words, deeper, depth + 1, then, left, not attacking, blocking)
                if node != LOST:
                    state.move, sets[ZONE] = order[at], sets[ZONE] | stone
                    return node
                # Short of the full width, a reply must touch each win so far, or the defender's goals.
                needed &= sets[ZONE] | their_cells if width < state.cells else needed
                used, tries = used | sets[ZONE] | stone, tries - 1
        sets[ZONE] = used
        return LOST

    sets[ZONE] = threats or cells
    if threats:
        return LOST
    if size(dangers) > 1 and zoned:
        sets[ZONE] = without_threats(sets, rows, dangers)
    if size(dangers) > 1 or not cells or (2 * potential < ONE and not zoned):
        return LEAF
    turn = least_turn(state, sets, rows) if depth < state.symmetric_depth else 0
    if turn:
        for row in range(low, high):
            sets[row + high - low] = image(state, sets[row], turn)
        then = high, middle + high - low, 2 * high - low
        node = _search(state, words, deeper, depth, then, left, attacking, blocking)
        sets[ZONE] = image(state, sets[ZONE], state.symmetries + turn)
        return node if node < 0 else add_child(state, begin(state), node, turn)

    index, check = _hashes(sets, rows, 4 * left + 2 * state.by_threats + blocking)
    table, zones = numbers_at(state.table, np.int64), sets_at(state.zones, words)
    slot = index >> SLOT_SHIFT & state.slots - 1
    entry = ENTRY * slot
    if table[entry] == index and table[entry + 1] == check and not -width < table[entry + 2] < 0:
        sets[ZONE] = zones[slot]
        return I(max(table[entry + 2], LOST))

    node, zone = LOST, nothing
    if blocking:
        rank(state, sets, rows, cells, I(BLOCKING))
        twins = find_twins(state, sets, cells)
        if twins:
            count = state.paired
            for at in range(count):
                order[at] = state.pairs[at]
            then = after(sets, rows, high, twins, I(_DEFENDER), left, rest)
            node = _search(state, words, deeper, depth, then, left, attacking, blocking)
            sets[ZONE] |= twins
            return node if node < 0 else paired_node(state, order, count, node)
    if zoned and not blocking:
        then = after(sets, rows, high, nothing, I(_DEFENDER), left, I(0))
        child = _search(state, words, deeper, depth, then, left, attacking, not blocking)
        if child == UNKNOWN or (child == LOST and not their_cells and state.widths[BLOCKING] >= width):
            return child
        if child != LOST:
            node, zone = begin(state), sets[ZONE]
            add(state, I(BLOCK))
            add_child(state, node, child, I(0))
    elif left >= _PAIRINGS_FROM and not state.by_threats and has_pairing(state, sets, rows, cells):
        node = paired_node(state, state.pairs, state.paired, I(LEAF))
        for at in range(state.paired):
            zone |= only(cells, state.pairs[at])
    elif 2 * potential < ONE:
        node, zone = LEAF, cells

    if node == LOST:
        unanswered, answered, leaders = dangers or cells | their_cells, 0, nothing
        if not zoned:
            unanswered = serious_tries(state, sets, rows, left, unanswered)
        if not blocking:
            rank(state, sets, rows, unanswered, I(TRYING))
        count = list_moves(state, sets, level, unanswered)
        for at in range(count):
            stone = only(cells, order[at])
            leaders |= stone
            if stone & unanswered:
                # The zones of the defences so far lie between this position and the next.
                then = after(sets, rows, high + count, stone, I(_ATTACKER), rest, rest)
                node = _search(state, words, deeper, depth, then, rest, not attacking, blocking)
                if node < 0:
                    zone = sets[ZONE] | stone
                    break
                order[answered], sets[high + answered] = order[at], sets[ZONE]
                state.replies[level, answered], state.children[level, answered] = state.move, node
                answered += 1
                if zoned:
                    zone, unanswered = zone | sets[ZONE], unanswered & sets[ZONE]
        else:
            if zoned and dangers:
                zone = without_threats(sets, rows, zone | dangers)
            elif zoned and unanswered:
                rank(state, sets, rows, cells | their_cells, I(TRYING))
                zone = with_dominators(sets, zone, unanswered, leaders)
            sets[ZONE] = zone
            node = branching_node(state, sets, level, high, answered, zoned) if answered else LEAF
    if node != UNKNOWN:
        state.stored += 1
        table[entry], table[entry + 1], table[entry + 2] = index, check, node if node >= 0 else -width
        sets[ZONE] = zones[slot] = zone
    return node


def kernel(words: int) -> Any:
    """The search, compiled for sets of this many words."""
    kinds: Any = numba.types
    record, bits, flag = numba.from_dtype(STATE), BitSet(words), kinds.boolean
    specialise(pair_up, flag(record, kinds.CPointer(bits), INDEX, bits, bits, INDEX))
    specialise(
        _search,
        INDEX(
            record, kinds.UniTuple(INDEX, words), INDEX, INDEX, kinds.UniTuple(INDEX, 3), INDEX, flag, flag
        ),
    )
    return _search
