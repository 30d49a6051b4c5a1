"""The prover for misère play. An extra stone can hurt here, so it takes none of the normal-play cuts."""

from typing import Any

import numba
import numpy as np

from ttt_logic.game.rules import Game
from ttt_logic.prover.bounds import FAILS, UNKNOWN, WINS
from ttt_logic.prover.native import (
    BYTES,
    CONTROL,
    INDEX,
    LISTS,
    PLIES,
    TABLE,
    Array,
    I,
    Kernel,
    U,
    has_bit,
    line_lists,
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


@compiled(INDEX(_RECORD, TABLE, LISTS, INDEX, INDEX, INDEX, numba.boolean))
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
    slot = I(index >> U(20)) & (len(table) - 1)
    if ply and table[slot, 0] == index and table[slot, 1] | U(1) == check | U(1):
        return WINS if table[slot, 1] & U(1) else FAILS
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
        if own[cell] < _FATAL and (idle == 1 or own[cell] or foe[cell]):
            at, count = count, count + 1
            # First the cells that are safest for the opponent, and then for the mover.
            while at and foe[order[at - 1]] + own[order[at - 1]] > foe[cell] + own[cell]:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    if harmless == free or harmless > 2 * left - attacking:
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
        table[slot, 0], table[slot, 1] = index, check >> U(1) << U(1) | U(result)
    return result


@compiled(INDEX(_RECORD[::1], TABLE, LISTS, INDEX, BYTES, BYTES, INDEX, numba.boolean))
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
    def __init__(self, game: Game, clock: Clock) -> None:
        super().__init__(_STATE, game.cells, 2, clock)
        self._game = (line_lists(game)[0], game.cells)

    def search(self, mine: int, theirs: int, attacking: bool, moves: int, budget: int) -> int:
        return self.run(
            _start, budget, *self._game, self.as_bytes(mine), self.as_bytes(theirs), moves, attacking
        )
