"""The kernel that takes any game. It tries every legal move, but for what three cuts rule out.

It serves the games that the fast kernels' properties exclude, and the tests hold those kernels to it.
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
    SPOILT,
    goal_lists,
    helped,
    place,
    set_up,
    threat,
)
from ttt_logic.prover.bounds import FAILS, UNKNOWN, WINS
from ttt_logic.prover.cuts import POTENTIAL, REACH, SANE, TABLE
from ttt_logic.prover.fouls import can_move, is_forbidden
from ttt_logic.prover.native import (
    BYTES,
    CONTROL,
    ENTRIES,
    INDEX,
    LISTS,
    PLIES,
    Array,
    I,
    Kernel,
    U,
    recall,
    remember,
)
from ttt_logic.prover.potential import ONE, gain, weight
from ttt_logic.support.clock import Clock
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

_STATE = np.dtype(
    [
        *CONTROL,
        *FIELDS,
        ("completing_wins", "?"),
        ("by_threats", "?"),
        ("board_size", "i8"),
        ("open_boards", "i8"),
        ("closed", "u1", (MAX_CELLS,)),  # for each board
        ("score", "i8", (MAX_CELLS,)),
        ("gain", "i8", (MAX_CELLS,)),  # what a stone of the attacker's adds to its potential
        ("nearest", "i8", (MAX_CELLS,)),  # what the attacker's nearest goal through a cell lacks
        ("order", "i2", (PLIES, MAX_CELLS)),
    ],
    align=True,
)
_RECORD = numba.from_dtype(_STATE)


@compiled()
def _list_moves(state: Any, lists: Array, lacks: Array, ply: int, left: int, attacking: bool) -> int:
    """Put the open cells in `order`, likeliest first. -1 if the attacker has no goal within reach."""
    score, nearest, order, least = state.score, state.nearest, state.order[ply], SPOILT
    weighs = attacking and state.cuts & POTENTIAL != 0 and state.restricted != DEFENDER
    lacking = ONE if weighs else 0
    for cell in range(state.cells):
        score[cell], nearest[cell], state.gain[cell] = 0, SPOILT, 0
    for goal in range(state.goals):
        if lacks[goal] <= left + 1:
            own = goal < state.attackers
            least = min(least, lacks[goal]) if own else least
            gained = gain(I(lacks[goal]), left - 1) if own and weighs else 0
            lacking -= weight(I(lacks[goal]), left - 1) if own else 0
            for at in range(lists[goal], lists[goal + 1]):
                score[lists[at]] += (2 + own) << max(0, 24 - 2 * lacks[goal])
                nearest[lists[at]] = min(nearest[lists[at]], lacks[goal] if own else SPOILT)
                state.gain[lists[at]] += gained
    if state.cuts & REACH and least > left:
        return -1
    # With no move to spare, the attacker must play on a goal that is within reach.
    reach = SPOILT
    if state.cuts & REACH and attacking and (least == left or state.by_threats):
        reach = min(left, 2) if state.by_threats and least > 1 else left
    count, sign = 0, 1 if state.completing_wins else -1
    for cell in range(state.cells):
        if (
            state.stone[cell] == FREE
            and not state.closed[cell // state.board_size]
            and nearest[cell] <= reach
            and state.gain[cell] >= lacking
        ):
            at, count = count, count + 1
            while at and sign * score[order[at - 1]] < sign * score[cell]:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    return count


@compiled(INDEX(_RECORD, ENTRIES, LISTS, COUNTS, INDEX, INDEX, numba.boolean))
def _search(
    state: Any, table: Array, lists: Array, lacks: Array, ply: int, left: int, attacking: bool
) -> int:
    """Whether the attacker wins within `left` of its moves, in a position that is not over."""
    state.work += state.goals // 2 + state.cells // 2 + 8
    if state.work > state.limit:
        return UNKNOWN
    if attacking and left == 0:
        return FAILS
    side, forced = ATTACKER if attacking else DEFENDER, NO_CELL
    if state.cuts & SANE or state.by_threats:
        faced = threat(state, lists, lacks, 1 - side)
        if state.by_threats and not attacking and faced == NO_CELL:
            return FAILS
        if state.cuts & SANE:
            if threat(state, lists, lacks, side) != NO_CELL:
                if ply or not attacking:  # the attacker's root must name its move, which the loop finds
                    return WINS if attacking else FAILS
            elif faced == MANY or (faced != NO_CELL and is_forbidden(state, side, faced)):
                return WINS if left and not attacking and can_move(state, side) else FAILS
            else:
                forced = faced

    index, check = U(4 * left + 2 * state.by_threats + attacking + 1) * U(0x9E3779B97F4A7C15), U(0)
    for cell in range(state.cells):
        if state.stone[cell] != FREE:
            key = state.keys[state.stone[cell], cell]
            index, check = index ^ key, check + key * key
    result = recall(table, index, check) if ply and state.cuts & TABLE else UNKNOWN
    if result != UNKNOWN:
        return result

    count, state.order[ply, 0] = 1, forced
    if forced == NO_CELL:
        count = _list_moves(state, lists, lacks, ply, left, attacking)
    result, undecided = FAILS, FAILS if attacking else WINS  # with no legal move the game is drawn
    for at in range(count):
        cell, closes = I(state.order[ply, at]), False
        if is_forbidden(state, side, cell):
            continue
        place(state, lists, lacks, cell, side, I(1))
        for goal in helped(state, lists, side, cell):
            closes |= lacks[lists[goal]] == 0
        state.closed[cell // state.board_size], state.open_boards = closes, state.open_boards - closes
        if state.open_boards:
            result = _search(state, table, lists, lacks, ply + 1, left - attacking, not attacking)
        else:
            result = WINS if attacking == state.completing_wins else FAILS
        state.closed[cell // state.board_size], state.open_boards = False, state.open_boards + closes
        place(state, lists, lacks, cell, side, I(-1))
        if result != undecided:
            state.move = cell
            break
    if result != UNKNOWN:
        remember(table, index, check, result)
    return result


@compiled(INDEX(_RECORD[::1], ENTRIES, LISTS, COUNTS, BYTES, BYTES, INDEX, numba.boolean))
def _start(
    states: Array,
    table: Array,
    lists: Array,
    lacks: Array,
    mine: bytes,
    theirs: bytes,
    left: int,
    attacking: bool,
) -> int:
    state = states[0]
    state.work += state.goals + 500
    set_up(state, lists, lacks, mine, theirs)
    state.open_boards = state.cells // state.board_size
    for board in range(state.open_boards):
        state.closed[board] = False
    for goal in range(state.goals):
        board = lists[lists[goal]] // state.board_size
        if lacks[goal] == 0 and not state.closed[board]:
            state.closed[board], state.open_boards = True, state.open_boards - 1
    return _search(state, table, lists, lacks, 0, left, attacking) if state.open_boards else FAILS


class PlainKernel(Kernel):
    def __init__(
        self, game: Game, attacker: Player, cuts: int, clock: Clock, by_threats: bool = False
    ) -> None:
        super().__init__(_STATE, game.cells, 2, cuts, clock)
        self.state["completing_wins"], self.state["by_threats"] = game.completing_wins, by_threats
        self.state["board_size"] = game.cells // len(game.boards)
        self._compiled, self._game = _start, goal_lists(game, attacker, self.state)
