"""The kernel for misère play on one board, where lines are permanent and both sides have the same."""

from typing import Any

import numba
import numpy as np

from ttt_logic.game.rules import Game
from ttt_logic.prover.bounds import FAILS, UNKNOWN, WINS
from ttt_logic.prover.cuts import IDLE_CELLS, SAFE_CELLS, TABLE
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
    has_bit,
    packed_lists,
    recall,
    remember,
)
from ttt_logic.support.clock import Clock
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

_STATE = np.dtype(
    [
        *CONTROL,
        ("stone", "u1", (MAX_CELLS,)),  # 0 for none, 1 for the attacker's, 2 for the defender's
        ("risk", "i8", (2, MAX_CELLS)),  # the weight of each side's live lines on a cell
        ("order", "i2", (PLIES, MAX_CELLS)),
    ],
    align=True,
)
_RECORD = numba.from_dtype(_STATE)
_FATAL = 1 << 40


@compiled()
def _weigh(state: Any, lines: Array, cells: int, left: int, attacking: bool) -> bool:
    """Fill `risk`, from the lines that a side could complete in its moves. False if one is complete."""
    for cell in range(cells):
        state.risk[0, cell] = state.risk[1, cell] = 0
    for line in range(lines[0] - 1):
        lacking, seen = 0, 0
        for at in range(lines[line], lines[line + 1]):
            lacking += state.stone[lines[at]] == 0
            seen |= state.stone[lines[at]]
        for side in range(2):
            if not seen & (2 >> side) and lacking <= left + (side == 1 and not attacking):
                if lacking == 0:
                    return False
                for at in range(lines[line], lines[line + 1]):
                    state.risk[side, lines[at]] += _FATAL if lacking == 1 else 1 << max(0, 16 - 2 * lacking)
    return True


@compiled(INDEX(_RECORD, ENTRIES, LISTS, INDEX, INDEX, INDEX, numba.boolean))
def _search(state: Any, table: Array, lines: Array, cells: int, ply: int, left: int, attacking: bool) -> int:
    state.work += 2 * lines[0] + cells
    if state.work > state.limit:
        return UNKNOWN
    if attacking and left == 0:
        return FAILS
    index, check = U(2 * left + attacking + 1) * U(0x9E3779B97F4A7C15), U(0)
    for cell in range(cells):
        if state.stone[cell]:
            key = state.keys[state.stone[cell] - 1, cell]
            index, check = index ^ key, check + key * key
    result = recall(table, index, check) if ply and state.cuts & TABLE else UNKNOWN
    if result != UNKNOWN:
        return result
    if not _weigh(state, lines, cells, left, attacking):
        return FAILS  # the game was over at the start

    own, foe = state.risk[1 - attacking], state.risk[I(attacking)]
    order, count, free, harmless, idle = state.order[ply], 0, 0, 0, 0
    for cell in range(cells):
        if state.stone[cell]:
            continue
        free += 1
        harmless += state.risk[1, cell] == 0
        idle += own[cell] == foe[cell] == 0
        # Cells on no live line are all alike, so one stands for the rest.
        if own[cell] < _FATAL and (idle == 1 or own[cell] or foe[cell] or not state.cuts & IDLE_CELLS):
            at, count = count, count + 1
            # First the cells that are safest for the opponent, and then for the mover.
            while at and foe[order[at - 1]] + own[order[at - 1]] > foe[cell] + own[cell]:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    if not free or (state.cuts & SAFE_CELLS and (harmless == free or harmless > 2 * left - attacking)):
        return FAILS  # the defender has a safe cell for each of its moves

    result = undecided = FAILS if attacking else WINS
    for at in range(count):
        cell = order[at]
        state.stone[cell] = 2 - attacking
        result = _search(state, table, lines, cells, ply + 1, left - attacking, not attacking)
        state.stone[cell] = 0
        if result != undecided:
            state.move = cell
            break
    if result != UNKNOWN:
        remember(table, index, check, result)
    return result


@compiled(INDEX(_RECORD[::1], ENTRIES, LISTS, INDEX, BYTES, BYTES, INDEX, numba.boolean))
def _start(
    states: Array,
    table: Array,
    lines: Array,
    cells: int,
    mine: bytes,
    theirs: bytes,
    left: int,
    attacking: bool,
) -> int:
    for cell in range(cells):
        states[0].stone[cell] = has_bit(mine, cell) + 2 * has_bit(theirs, cell)
    return _search(states[0], table, lines, cells, 0, left, attacking)


class MisereKernel(Kernel):
    def __init__(self, game: Game, cuts: int, clock: Clock) -> None:
        super().__init__(_STATE, game.cells, 2, cuts, clock)
        self._compiled, self._game = _start, (packed_lists(game.lines), game.cells)
