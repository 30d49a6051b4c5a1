"""A quick search for a chain of threats that wins, for either side.

As in Allis's dependency-based search, each threat must build on the one before, so independent threats are
not tried in every order. It misses some chains, which the proof-number search then finds move by move.
"""

from typing import Any

from ttt_logic.prover.attack.board import (
    BOARD,
    DEFENDER_TO_MOVE,
    FAILURE_SLOTS,
    GAP_SHIFT,
    lacks,
    place,
    span,
    threat_through,
)
from ttt_logic.prover.board import FREE, MANY, NO_CELL, join
from ttt_logic.prover.native import INDEX, WORD, Array, I, U
from ttt_logic.support.compiling import compiled

_NODES_PER_SEARCH = 100


@compiled(INDEX(*BOARD, INDEX, INDEX, INDEX, INDEX, INDEX, WORD))
def _extend(
    state: Any, lists: Array, side: int, ply: int, pooled: int, last: int, forced: int, key: Any
) -> int:
    """`state.pool` is a stack of the side's sets that have lacked two cells."""
    slot = I(key) & (FAILURE_SLOTS - 1)
    if state.failures[slot] == key:
        return 0
    state.chain_nodes += 1
    state.work += 10 + pooled // 2
    serial, older = state.chain_nodes, pooled if ply else 0
    if ply:
        for at in span(lists, state.sets + last):
            number = lists[at]
            missing = lacks(state.tally[number], side)
            state.pool[pooled] = number
            pooled += missing == 2
            if missing == 3:
                for member in span(lists, I(number)):
                    state.near[lists[member]] = serial

    count = 0
    for entry in range(pooled - 1, -1, -1):  # newest first, since they continue the attack
        number = state.pool[entry]
        tally = state.tally[number]
        if lacks(tally, side) == 2:
            member = lists[number]
            while state.stone[lists[member]] != FREE:
                member += 1
            cell = I(lists[member])
            for _ in range(2):
                block = (tally >> GAP_SHIFT) - cell
                builds = entry >= older or state.near[cell] == serial or state.block[cell] != NO_CELL
                if cell == forced or (forced == NO_CELL and builds):
                    if state.block[cell] == NO_CELL:
                        state.tries[ply, count, 0], count = cell, count + 1
                    state.block[cell] = join(I(state.block[cell]), block)
                cell = block
    length = 0
    for at in range(count):
        cell = I(state.tries[ply, at, 0])
        if state.block[cell] == MANY:
            state.chain[ply], length = cell, ply + 1
        state.tries[ply, at, 1], state.block[cell] = state.block[cell], NO_CELL

    for at in range(count):
        if length or state.chain_nodes > state.chain_limit:
            return length
        cell, block = I(state.tries[ply, at, 0]), I(state.tries[ply, at, 1])
        place(state, lists, cell, side, I(1))
        place(state, lists, block, 1 - side, I(1))
        danger = threat_through(state, lists, block, 1 - side)
        if danger != MANY:
            state.chain[ply] = cell
            moved = key ^ state.keys[side, cell, 0] ^ state.keys[1 - side, block, 0]
            length = _extend(state, lists, side, ply + 1, pooled, cell, danger, moved)
        place(state, lists, block, 1 - side, I(-1))
        place(state, lists, cell, side, I(-1))
    if not length and count:
        state.failures[slot] = key
    return length


@compiled()
def find_chain(state: Any, lists: Array, side: int, forced: int, key: Any) -> int:
    """How many threats it put in `state.chain`, the last of them a fork; or 0.

    The side is to move, has no threat, and must block at any `forced` cell. `key` is the board's hash.
    """
    pooled = 0
    for number in range(state.sets):
        if lacks(state.tally[number], side) == 2:
            state.pool[pooled], pooled = number, pooled + 1
    state.work += state.sets // 16
    state.chain_limit = state.chain_nodes + _NODES_PER_SEARCH
    key ^= U(side * DEFENDER_TO_MOVE)
    return _extend(state, lists, side, I(0), pooled, I(NO_CELL), forced, key)
