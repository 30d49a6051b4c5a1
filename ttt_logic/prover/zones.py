"""The cells where one more stone could change a search for a win by threats.

Nothing here assumes that a stone never hurts: where fouls are at stake, the stone is put down and tried.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.prover.board import (
    ATTACKER,
    COUNTS,
    DEFENDER,
    FREE,
    MANY,
    NO_CELL,
    NOBODY,
    hashed,
    helped,
    place,
    threat_through,
    tuple_of,
)
from ttt_logic.prover.bounds import FAILS, HOPELESS, UNKNOWN
from ttt_logic.prover.fouls import (
    DIRECTIONS,
    FEWEST_NEIGHBOURS,
    FOUL,
    RECURSIVE,
    SPAN,
    can_move,
    is_forbidden,
    ruling,
)
from ttt_logic.prover.native import ENTRIES, INDEX, LISTS, PLIES, SLOT_SHIFT, WORD, Array, I, U
from ttt_logic.prover.threats import _RECORD, can_block, grow_pool, list_tries, search_chains
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

_NEIGHBOURS = len(DIRECTIONS) * (2 * SPAN + 1)
_VISITS = 1 << 14
PLAN = np.dtype(
    [
        ("free", "i8"),  # cells, at the root
        ("walks", "u8"),  # how often a tree of threats has been walked, which dates `visited`
        ("visited", "u8", (_VISITS, 2)),
        ("score", "i8", (MAX_CELLS,)),
        ("zone", "u1", (MAX_CELLS,)),
        ("order", "i2", (PLIES, MAX_CELLS)),
    ],
    align=True,
)
PLAN_RECORD = numba.from_dtype(PLAN)
BOARD = tuple_of(_RECORD, ENTRIES, LISTS, COUNTS, COUNTS)
"""What the threat kernel works on: its state and table, `lists`, `lacks` and `pool`."""


@compiled()
def fill_zone(state: Any, plan: Any, is_inside: bool) -> None:
    for cell in range(state.cells):
        plan.zone[cell] = is_inside


@compiled()
def add_goal(plan: Any, lists: Array, goal: int) -> None:
    for at in range(lists[goal], lists[goal + 1]):
        plan.zone[lists[at]] = True


@compiled()
def _add_near_goals(
    state: Any, plan: Any, lists: Array, lacks: Array, side: int, cell: int, most: int
) -> None:
    for at in helped(state, lists, side, cell):
        if lacks[lists[at]] <= most:
            add_goal(plan, lists, I(lists[at]))


@compiled()
def _neighbour(state: Any, cell: int, number: int) -> int:
    """One of the cells within `SPAN` on the lines through this one, or `NO_CELL`."""
    (down, across), step = DIRECTIONS[number & 3], (number >> 2) - SPAN
    row, column = cell // state.width + step * down, cell % state.width + step * across
    is_there = step != 0 and 0 <= row < state.height and 0 <= column < state.width
    return I(row * state.width + column) if is_there else NO_CELL


@compiled()
def _add_foul_changers(state: Any, plan: Any, cell: int, side: int) -> None:
    """Where the side's stone would change whether this cell is forbidden."""
    before = ruling(state.stone, state.width, state.height, state.restricted, cell)
    if side != state.restricted and not before & (FOUL | RECURSIVE):
        return  # White's stone can only take shapes away
    for number in range(state.cells if before & RECURSIVE else _NEIGHBOURS):
        other = number if before & RECURSIVE else _neighbour(state, cell, number)
        if other != NO_CELL and other != cell and state.stone[other] == FREE and not plan.zone[other]:
            state.work += 8
            state.stone[other] = side
            after = ruling(state.stone, state.width, state.height, state.restricted, cell)
            state.stone[other], plan.zone[other] = FREE, (before ^ after) & FOUL


@compiled()
def _add_stalemates(state: Any, plan: Any) -> None:
    """Where Black, who defends, would leave itself no legal move, and so draw."""
    roomy = 0
    for cell in range(state.cells):
        if state.stone[cell] == FREE:
            stones = 0
            for number in range(_NEIGHBOURS):
                other = _neighbour(state, cell, number)
                stones += other != NO_CELL and state.stone[other] == DEFENDER
            roomy += stones + 1 < FEWEST_NEIGHBOURS
            if roomy == 2:
                return  # one stone can neither take nor forbid both
    for cell in range(state.cells):
        if state.stone[cell] == FREE and not plan.zone[cell]:
            state.stone[cell] = DEFENDER
            plan.zone[cell] = not can_move(state, I(DEFENDER))
            state.stone[cell] = FREE


@compiled(inline="always")
def shortest_chain(board: Any, pooled: int, left: int, forced: int, index: Any, check: Any) -> int:
    """As `search_chains`. The shortest win has the fewest defences."""
    state, table, lists, lacks, pool = board
    length = FAILS
    while left >= 2:
        found = search_chains(state, table, lists, lacks, pool, pooled, 0, left, forced, index, check)
        if found <= 0:
            return found if length == FAILS or found == UNKNOWN else length
        length, left = found, found - 1
    return length


@compiled()
def mark_defences(board: Any, plan: Any, length: int) -> None:
    """After a defender's stone outside the zone, the win in `state.line` goes through move for move."""
    state, _, lists, lacks, _ = board
    fill_zone(state, plan, length < 0)
    for ply in range(length - 1):
        state.work += state.goals // 16 + 30
        cell, block = I(state.line[ply, 0]), I(state.line[ply, 1])
        if state.restricted == ATTACKER:
            _add_foul_changers(state, plan, cell, I(DEFENDER))
        place(state, lists, lacks, cell, I(ATTACKER), I(1))
        _add_near_goals(state, plan, lists, lacks, I(ATTACKER), cell, I(1))
        for goal in range(state.attackers, state.goals):
            if lacks[goal] == 2:
                add_goal(plan, lists, goal)
        if state.restricted == DEFENDER:
            _add_stalemates(state, plan)
        if ply < length - 2:
            place(state, lists, lacks, block, I(DEFENDER), I(1))
        elif block != MANY:
            _add_foul_changers(state, plan, block, I(DEFENDER))
    for ply in range(length - 1):
        place(state, lists, lacks, I(state.line[ply, 0]), I(ATTACKER), I(-1))
        if ply < length - 2:
            place(state, lists, lacks, I(state.line[ply, 1]), I(DEFENDER), I(-1))


@compiled(INDEX(BOARD, PLAN_RECORD, INDEX, INDEX, INDEX, INDEX, WORD, WORD))
def _walk(
    board: Any, plan: Any, pooled: int, ply: int, left: int, forced: int, index: Any, check: Any
) -> int:
    state, _, lists, lacks, pool = board
    state.work += pooled + 40
    if state.work > state.limit:
        return UNKNOWN
    slot = I(index >> U(SLOT_SHIFT)) & _VISITS - 1
    if plan.visited[slot, 0] == index and plan.visited[slot, 1] == check:
        return HOPELESS
    plan.visited[slot, 0], plan.visited[slot, 1] = index, check

    result = HOPELESS
    for at in range(list_tries(state, lists, lacks, pool, pooled, ply, forced)):
        cell, block = I(state.tries[ply, at, 0]), I(state.tries[ply, at, 1])
        state.work += 40 * (state.restricted == DEFENDER)
        if is_forbidden(state, I(ATTACKER), cell):
            _add_foul_changers(state, plan, cell, I(ATTACKER))
            continue
        place(state, lists, lacks, cell, I(ATTACKER), I(1))
        below = HOPELESS
        if state.restricted != NOBODY and not can_block(state, block):
            fill_zone(state, plan, left > 0)  # the defender has no move, and any stone might give it one
        else:
            if state.restricted == DEFENDER:
                _add_foul_changers(state, plan, block, I(ATTACKER))
            below = FAILS if left <= 2 else HOPELESS
            if left > 2:
                place(state, lists, lacks, block, I(DEFENDER), I(1))
                _add_near_goals(state, plan, lists, lacks, I(ATTACKER), cell, I(3))
                _add_near_goals(state, plan, lists, lacks, I(DEFENDER), block, I(1))
                danger = threat_through(state, lists, lacks, I(DEFENDER), block)
                if danger != MANY:
                    grown = grow_pool(state, lists, lacks, pool, pooled, cell)
                    moved, checked = hashed(state, index, check, I(ATTACKER), cell)
                    moved, checked = hashed(state, moved, checked, I(DEFENDER), block)
                    below = _walk(board, plan, grown, ply + 1, left - 1, danger, moved, checked)
                place(state, lists, lacks, block, I(DEFENDER), I(-1))
        place(state, lists, lacks, cell, I(ATTACKER), I(-1))
        if below == UNKNOWN:
            return UNKNOWN
        result = max(result, below)
    return result


@compiled(inline="always")
def mark_attacks(board: Any, plan: Any, pooled: int, left: int) -> int:
    """There is no threat, and no win by threats within `left`. A stone outside the zone does not make one.

    That stone adds no threat to any position in the tree of threats, and removes no obstacle. The result is
    `HOPELESS` if the zone holds for any depth, else `FAILS` or `UNKNOWN`.
    """
    state, _, lists, lacks, _ = board
    state.work += state.attackers // 8 + state.cells // 4
    fill_zone(state, plan, left < 0)
    for goal in range(state.attackers):
        if lacks[goal] <= 3:
            add_goal(plan, lists, goal)
    plan.walks += U(1)
    return _walk(board, plan, pooled, 0, left, NO_CELL, plan.walks, U(0))
