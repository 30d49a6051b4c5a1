"""The prover for wins by threes: at each of the defender's turns, a pass would lose by threats.

The threat kernel plays out each pass. Its tree says which attacks can matter, and its win which defences.
It rests on `completing_wins` alone.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.game.rules import Game, Player
from ttt_logic.prover.board import (
    ATTACKER,
    COUNTS,
    DEFENDER,
    FREE,
    MANY,
    NO_CELL,
    gap,
    goal_lists,
    hashed,
    hashes,
    helped,
    place,
    set_up,
    threat,
    threat_through,
)
from ttt_logic.prover.bounds import FAILS, HOPELESS, NEVER, UNKNOWN
from ttt_logic.prover.cuts import RELEVANCE, REPLAY, TABLE
from ttt_logic.prover.fouls import can_move, is_forbidden
from ttt_logic.prover.native import BYTES, ENTRIES, INDEX, LISTS, SLOT_SHIFT, WORD, Array, I, Kernel, U
from ttt_logic.prover.threats import _RECORD, _STATE, fill_pool, grow_pool, search_chains
from ttt_logic.prover.zones import (
    BOARD,
    PLAN,
    PLAN_RECORD,
    fill_zone,
    mark_attacks,
    mark_defences,
    shortest_chain,
)
from ttt_logic.support.clock import Clock
from ttt_logic.support.compiling import compiled

_FIELD_BITS = 16
"""An entry is two hashes, and a word with the depth that fails, the depth that wins, and the best move."""
_FIELD = 2**_FIELD_BITS - 1
_CHAINS_AHEAD = 8
"""Wins by threats are so much cheaper that they are sought this much deeper."""


@compiled()
def _recall(state: Any, table: Array, index: Any, check: Any) -> tuple[int, int, int]:
    slot = I(index >> U(SLOT_SHIFT)) & (len(table) - 1)
    if state.cuts & TABLE and table[slot, 0] == index and table[slot, 1] == check:
        word = I(table[slot, 2])
        return word & _FIELD, word >> _FIELD_BITS & _FIELD, word >> 2 * _FIELD_BITS
    return 0, NEVER + 1, NO_CELL


@compiled()
def _remember(table: Array, index: Any, check: Any, fails: int, wins: int, move: int) -> None:
    slot = I(index >> U(SLOT_SHIFT)) & (len(table) - 1)
    table[slot, 0], table[slot, 1] = index, check
    table[slot, 2] = U(fails | wins << _FIELD_BITS | move << 2 * _FIELD_BITS)


@compiled()
def _list_zone(board: Any, plan: Any, ply: int, side: int, first: int) -> int:
    """Put the side's legal moves in the zone in `order`: `first`, and then those on the nearest goals."""
    state, _, lists, lacks, _ = board
    order, count = plan.order[ply], 0
    for cell in range(state.cells):
        if plan.zone[cell] and state.stone[cell] == FREE and not is_forbidden(state, side, cell):
            score = I(cell == first) << 40
            for owner in range(2):
                # A defender's own threat costs the attacker a move, and leaves it no choice.
                steepness = 3 if owner == side == DEFENDER else 2
                for at in helped(state, lists, owner, cell):
                    score += (16 << 4 * steepness) >> min(steepness * lacks[lists[at]], 20)
            at, count, plan.score[cell] = count, count + 1, score
            while at and plan.score[order[at - 1]] < score:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    state.work += 15 * count + state.cells // 8
    return count


@compiled(INDEX(BOARD, PLAN_RECORD, ENTRIES, INDEX, INDEX, INDEX, INDEX, INDEX, WORD, WORD))
def _search(
    board: Any,
    plan: Any,
    table: Array,
    pooled: int,
    ply: int,
    left: int,
    side: int,
    faced: int,
    index: Any,
    check: Any,
) -> int:
    """The length of some win. The side to move has no threat, and the other's are `faced`.

    `state.move` is left at the attacker's winning move, or at a defence that holds where a pass would not.
    """
    state, chains, lists, lacks, pool = board
    state.work += 25
    attacking = side == ATTACKER
    if faced == MANY or (faced != NO_CELL and is_forbidden(state, side, faced)):
        return 1 if not attacking and can_move(state, side) else HOPELESS
    if left < 2:
        return FAILS
    passed = 1
    if not attacking and faced == NO_CELL:
        passed = shortest_chain(board, pooled, left, faced, index, check)
        if passed <= 0:
            return passed

    key = index ^ U(side) << U(SLOT_SHIFT)
    fails, wins, move = _recall(state, table, key, check)
    state.move = move
    if wins <= left:
        return wins
    if fails >= left:
        return HOPELESS if fails == NEVER else FAILS

    # The attacker deepens one move at a time, since a short win is far cheaper to find.
    depth, result = max(fails, 2) if attacking else left, FAILS
    while result == FAILS:
        if attacking:
            reach = min(left, depth + _CHAINS_AHEAD)
            result = search_chains(state, chains, lists, lacks, pool, pooled, 0, reach, faced, index, check)
            if result == UNKNOWN:
                return UNKNOWN
            if result > 0:
                move = state.move
                break
            fails, result = depth, FAILS
            if depth >= left:
                break
            depth += 1

        count, plan.order[ply, 0], result = 1, faced, HOPELESS if attacking else passed
        if faced == NO_CELL:
            if not state.cuts & (RELEVANCE if attacking else REPLAY):
                fill_zone(state, plan, left > 0)
            elif attacking:
                result = mark_attacks(board, plan, pooled, depth - 1)
            else:
                mark_defences(board, plan, passed)
            if result == UNKNOWN:
                return UNKNOWN
            count = _list_zone(board, plan, ply, side, NO_CELL if attacking else move)
            if not (attacking or count or can_move(state, side)):
                return HOPELESS
        for at in range(count):
            cell = I(plan.order[ply, at])
            place(state, lists, lacks, cell, side, I(1))
            grown = grow_pool(state, lists, lacks, pool, pooled, cell) if attacking else pooled
            made = threat_through(state, lists, lacks, side, cell)
            moved, checked = hashed(state, index, check, side, cell)
            length = _search(
                board, plan, table, grown, ply + 1, depth - attacking, 1 - side, made, moved, checked
            )
            place(state, lists, lacks, cell, side, I(-1))
            if length == UNKNOWN:
                return UNKNOWN
            if (length > 0) == attacking:
                move, result = cell, length + (length > 0)
                break
            result = max(result, length)
        if result == FAILS:
            fails = depth
            if 2 * depth > plan.free - ply + 1:
                result = HOPELESS  # the cells would run out first
        if not attacking:
            break
    _remember(table, key, check, NEVER if result == HOPELESS else fails, result if result > 0 else wins, move)
    state.move = move
    return result


@compiled(
    INDEX(
        _RECORD[::1],
        ENTRIES,
        PLAN_RECORD[::1],
        ENTRIES,
        LISTS,
        COUNTS,
        COUNTS,
        BYTES,
        BYTES,
        INDEX,
        numba.boolean,
    )
)
def _start(
    states: Array,
    table: Array,
    plans: Array,
    chains: Array,
    lists: Array,
    lacks: Array,
    pool: Array,
    mine: bytes,
    theirs: bytes,
    left: int,
    attacking: bool,
) -> int:
    state, side = states[0], ATTACKER if attacking else DEFENDER
    board = state, chains, lists, lacks, pool
    state.work += state.attackers + 500
    set_up(state, lists, lacks, mine, theirs)
    plans[0].free, state.move = 0, NO_CELL
    for cell in range(state.cells):
        plans[0].free += state.stone[cell] == FREE
    for goal in range(state.goals):
        if lacks[goal] == 0:
            return HOPELESS  # the game is over
        if lacks[goal] == 1 and (goal < state.attackers) == attacking:
            state.move = gap(state, lists, goal, I(NO_CELL))
    if state.move != NO_CELL:
        return 1 if attacking else HOPELESS
    faced, pooled = threat(state, lists, lacks, 1 - side), fill_pool(state, lacks, pool)
    index, check = hashes(state)
    return _search(board, plans[0], table, pooled, 0, min(left, NEVER - 1), side, faced, index, check)


class ThreesKernel(Kernel):
    def __init__(self, game: Game, attacker: Player, cuts: int, clock: Clock) -> None:
        super().__init__(_STATE, game.cells, 3, cuts, clock)
        self.state["block"] = NO_CELL
        lists, lacks = goal_lists(game, attacker, self.state)
        chains = np.zeros((len(self.table), 2), np.uint64)
        self._compiled, self._game = _start, (np.zeros(1, PLAN), chains, lists, lacks, np.zeros_like(lacks))
