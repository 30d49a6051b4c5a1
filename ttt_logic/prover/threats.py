"""The prover for wins by threats, where every reply is forced and the tree is narrow and deep.

A node costs only the goals through two cells. It rests on `completing_wins` alone, since the attacker never
has a move to spare. In renju a threat that is a foul is no move, and one whose block is a foul wins.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.game.rules import Game, Player
from ttt_logic.prover.board import (
    ATTACKER,
    COUNTS,
    DEFENDER,
    FIELDS,
    FREE,
    MANY,
    NO_CELL,
    gap,
    goal_lists,
    hashed,
    hashes,
    helped,
    join,
    place,
    set_up,
    threat,
    threat_through,
)
from ttt_logic.prover.bounds import FAILS, HOPELESS, UNKNOWN
from ttt_logic.prover.cuts import TABLE
from ttt_logic.prover.fouls import can_move, is_forbidden
from ttt_logic.prover.native import (
    BYTES,
    CONTROL,
    ENTRIES,
    INDEX,
    LISTS,
    PLIES,
    SLOT_SHIFT,
    WORD,
    Array,
    I,
    Kernel,
    U,
)
from ttt_logic.support.clock import Clock
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

_DEPTH_BITS = 8
"""An entry's second hash ends in the depth at which the search failed."""
_FOREVER = 2**_DEPTH_BITS - 1
_WORK_PER_RULING = 15
_STATE = np.dtype(
    [
        *CONTROL,
        *FIELDS,
        ("block", "i2", (MAX_CELLS,)),  # where a stone here would have to be answered
        ("tries", "i2", (PLIES, MAX_CELLS, 2)),
        ("line", "i2", (PLIES, 2)),  # the threats of the win that was found, each with its block or `MANY`
    ],
    align=True,
)
_RECORD = numba.from_dtype(_STATE)


@compiled()
def list_tries(
    state: Any, lists: Array, lacks: Array, pool: Array, pooled: int, ply: int, forced: int
) -> int:
    """Put in `tries` the moves that make a threat, fouls among them, each with its block or `MANY`."""
    tries, count = state.tries[ply], 0
    for entry in range(pooled - 1, -1, -1):  # newest first, since they continue the attack
        if lacks[pool[entry]] == 2:
            one = gap(state, lists, I(pool[entry]), I(NO_CELL))
            two = gap(state, lists, I(pool[entry]), one)
            for cell, block in ((one, two), (two, one)):
                if forced == NO_CELL or cell == forced:
                    if state.block[cell] == NO_CELL:
                        tries[count, 0], count = cell, count + 1
                    state.block[cell] = join(state.block[cell], block)
    for at in range(count):
        cell = tries[at, 0]
        tries[at, 1], state.block[cell] = state.block[cell], NO_CELL
    return count


@compiled()
def fill_pool(state: Any, lacks: Array, pool: Array) -> int:
    """Start the stack of the attacker's goals that have lacked two cells, and return its height."""
    pooled = 0
    for goal in range(state.attackers):
        pool[pooled] = goal
        pooled += lacks[goal] == 2
    return pooled


@compiled()
def grow_pool(state: Any, lists: Array, lacks: Array, pool: Array, pooled: int, cell: int) -> int:
    """After the attacker's move on this cell."""
    for goal in helped(state, lists, I(ATTACKER), cell):
        pool[pooled] = lists[goal]
        pooled += lacks[lists[goal]] == 2
    return pooled


@compiled()
def can_block(state: Any, block: int) -> bool:
    return block != MANY and not is_forbidden(state, I(DEFENDER), block)


@compiled(INDEX(_RECORD, ENTRIES, LISTS, COUNTS, COUNTS, INDEX, INDEX, INDEX, INDEX, WORD, WORD))
def search_chains(
    state: Any,
    table: Array,
    lists: Array,
    lacks: Array,
    pool: Array,
    pooled: int,
    ply: int,
    left: int,
    forced: int,
    index: Any,
    check: Any,
) -> int:
    """The length of some win. The attacker is to move, has no threat, and must block at any `forced` cell.

    `pool` is a stack of the attacker's goals that have lacked two cells.
    """
    state.work += pooled + 40
    if state.work > state.limit:
        return UNKNOWN
    slot, tag = I(index >> U(SLOT_SHIFT)) & (len(table) - 1), check & ~U(_FOREVER)
    failed = I(table[slot, 1] ^ tag)
    if state.cuts & TABLE and table[slot, 0] == index and min(left, _FOREVER) <= failed <= _FOREVER:
        return HOPELESS if failed == _FOREVER else FAILS

    tries, count = state.tries[ply], list_tries(state, lists, lacks, pool, pooled, ply, forced)
    state.work += _WORK_PER_RULING * count * (state.restricted == DEFENDER)
    for at in range(count - 1, -1, -1):
        cell, block = I(tries[at, 0]), I(tries[at, 1])
        if block == MANY or state.restricted == DEFENDER:
            state.stone[cell] = ATTACKER
            is_blocked = can_block(state, block)
            wins = not is_blocked and can_move(state, I(DEFENDER))  # with no move, the defender draws
            state.stone[cell] = FREE
            if wins and not is_forbidden(state, I(ATTACKER), cell):
                state.move, state.line[ply, 0], state.line[ply, 1] = cell, cell, block
                return 2
            tries[at, 1] = block if is_blocked else MANY
    if left <= 2:
        return FAILS if count else HOPELESS

    result = HOPELESS
    for at in range(count):
        cell, block = I(tries[at, 0]), I(tries[at, 1])
        if block == MANY or is_forbidden(state, I(ATTACKER), cell):
            continue
        place(state, lists, lacks, cell, I(ATTACKER), I(1))
        place(state, lists, lacks, block, I(DEFENDER), I(1))
        danger, length = threat_through(state, lists, lacks, I(DEFENDER), block), HOPELESS
        if danger != MANY:
            grown = grow_pool(state, lists, lacks, pool, pooled, cell)
            moved, checked = hashed(state, index, check, I(ATTACKER), cell)
            moved, checked = hashed(state, moved, checked, I(DEFENDER), block)
            length = search_chains(
                state, table, lists, lacks, pool, grown, ply + 1, left - 1, danger, moved, checked
            )
        place(state, lists, lacks, block, I(DEFENDER), I(-1))
        place(state, lists, lacks, cell, I(ATTACKER), I(-1))
        if length > 0:
            state.move, state.line[ply, 0], state.line[ply, 1] = cell, cell, block
            return length + 1
        if length == UNKNOWN:
            return UNKNOWN
        result = max(result, length)
    table[slot, 0], table[slot, 1] = (
        index,
        tag | U(_FOREVER if result == HOPELESS else min(left, _FOREVER - 1)),
    )
    return result


@compiled(inline="always")
def _attack(state: Any, table: Array, lists: Array, lacks: Array, pool: Array, left: int) -> int:
    for goal in range(state.attackers):
        if lacks[goal] == 1:
            state.move = gap(state, lists, goal, I(NO_CELL))
            return 1
    danger = threat(state, lists, lacks, I(DEFENDER))
    if danger == MANY:
        return HOPELESS
    if left < 2:
        return FAILS
    pooled, (index, check) = fill_pool(state, lacks, pool), hashes(state)
    return search_chains(state, table, lists, lacks, pool, pooled, 0, left, danger, index, check)


@compiled(INDEX(_RECORD, ENTRIES, LISTS, COUNTS, COUNTS, INDEX, numba.boolean))
def chain(
    state: Any, table: Array, lists: Array, lacks: Array, pool: Array, left: int, attacking: bool
) -> int:
    """The length of a win within `left`, which is at least 1; else `FAILS`, `HOPELESS` or `UNKNOWN`.

    The board is the one in `state` and `lacks`, and is left as it was.
    """
    lines = 0
    for goal in range(state.goals):
        lines += lacks[goal] == 0
    if lines:
        return HOPELESS  # the game is over
    block = NO_CELL if attacking else threat(state, lists, lacks, I(ATTACKER))
    if not attacking:
        if block == NO_CELL or threat(state, lists, lacks, I(DEFENDER)) != NO_CELL:
            return HOPELESS
        if not can_block(state, block):
            return 1 if can_move(state, I(DEFENDER)) else HOPELESS
        place(state, lists, lacks, block, I(DEFENDER), I(1))
    length = _attack(state, table, lists, lacks, pool, left)
    if not attacking:
        place(state, lists, lacks, block, I(DEFENDER), I(-1))
    return length


@compiled(INDEX(_RECORD[::1], ENTRIES, LISTS, COUNTS, COUNTS, BYTES, BYTES, INDEX, numba.boolean))
def _start(
    states: Array,
    table: Array,
    lists: Array,
    lacks: Array,
    pool: Array,
    mine: bytes,
    theirs: bytes,
    left: int,
    attacking: bool,
) -> int:
    state = states[0]
    state.work += state.attackers + 500
    set_up(state, lists, lacks, mine, theirs)
    return chain(state, table, lists, lacks, pool, left, attacking)


class ThreatKernel(Kernel):
    def __init__(self, game: Game, attacker: Player, cuts: int, clock: Clock) -> None:
        super().__init__(_STATE, game.cells, 2, cuts, clock)
        self.state["block"] = NO_CELL
        lists, lacks = goal_lists(game, attacker, self.state)
        self.arrays = lists, lacks, np.zeros_like(lacks)
        self._compiled, self._game = _start, self.arrays
