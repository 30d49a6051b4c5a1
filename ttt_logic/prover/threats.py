"""The prover for wins by threats, where every reply is forced and the tree is narrow and deep.

It keeps each line's stones up to date as moves are made, so a node costs the lines through two cells.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.game.rules import Game
from ttt_logic.prover.bounds import FAILS, HOPELESS, UNKNOWN
from ttt_logic.prover.native import (
    BYTES,
    CONTROL,
    INDEX,
    LISTS,
    PLIES,
    TABLE,
    WORD,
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

_NO_CELL, _MANY = -1, -2
_FOREVER = 255
_STATE = np.dtype(
    [
        *CONTROL,
        ("taken", "u1", (MAX_CELLS,)),
        ("block", "i2", (MAX_CELLS,)),  # where a stone here would have to be answered
        ("tries", "i2", (PLIES, MAX_CELLS, 2)),
    ],
    align=True,
)
_RECORD = numba.from_dtype(_STATE)
_COUNTS = numba.int32[:, ::1]
_MINE, _THEIRS, _POOL = 0, 1, 2
"""Columns of `counts`: the cells that each side lacks on a line, and a stack of the lines that lack two."""
_BLOCKED = 1024


@compiled()
def _gap(state: Any, lines: Array, line: int, but: int) -> int:
    for at in range(lines[line], lines[line + 1]):
        if not state.taken[lines[at]] and lines[at] != but:
            return int(lines[at])
    return _NO_CELL


@compiled()
def _place(state: Any, through: Array, counts: Array, cell: int, side: int, step: int) -> None:
    """Put a stone down, with `step` 1, or take it back, with -1."""
    state.taken[cell] = step > 0
    for at in range(through[cell], through[cell + 1]):
        counts[through[at], side] -= step
        counts[through[at], 1 - side] += step * _BLOCKED


@compiled(inline="always")
def _join(found: int, cell: int) -> int:
    return cell if found == _NO_CELL or found == cell else _MANY  # noqa: SIM109


@compiled(INDEX(_RECORD, TABLE, LISTS, LISTS, _COUNTS, INDEX, INDEX, INDEX, INDEX, WORD, WORD))
def _search(
    state: Any,
    table: Array,
    lines: Array,
    through: Array,
    counts: Array,
    ply: int,
    left: int,
    pool: int,
    forced: int,
    index: Any,
    check: Any,
) -> int:
    """The length of some win. The attacker is to move, has no threat, and must block at any `forced` cell."""
    state.work += pool + 40
    if state.work > state.limit:
        return UNKNOWN
    slot = I(index >> U(20)) & (len(table) - 1)
    failed = I(table[slot, 1] & U(255))
    if table[slot, 0] == index and table[slot, 1] >> U(8) == check >> U(8) and failed >= left:
        return HOPELESS if failed == _FOREVER else FAILS

    tries, count = state.tries[ply], 0
    for entry in range(pool - 1, -1, -1):  # newest first, since they continue the attack
        line = counts[entry, _POOL]
        if counts[line, _MINE] == 2:
            one = _gap(state, lines, line, _NO_CELL)
            two = _gap(state, lines, line, one)
            for cell, block in ((one, two), (two, one)):
                if forced == _NO_CELL or cell == forced:
                    if state.block[cell] == _NO_CELL:
                        tries[count, 0], count = cell, count + 1
                    state.block[cell] = _join(state.block[cell], block)
    fork = _NO_CELL
    for at in range(count):
        cell = tries[at, 0]
        tries[at, 1], state.block[cell] = state.block[cell], _NO_CELL
        fork = cell if tries[at, 1] == _MANY else fork
    if fork != _NO_CELL:
        state.move = fork
        return 2
    if left <= 2:
        return FAILS if count else HOPELESS

    result = HOPELESS
    for at in range(count):
        cell, block = I(tries[at, 0]), I(tries[at, 1])
        _place(state, through, counts, cell, _MINE, 1)
        _place(state, through, counts, block, _THEIRS, 1)
        grown, danger, length = pool, _NO_CELL, HOPELESS
        for place in range(through[cell], through[cell + 1]):
            counts[grown, _POOL] = through[place]
            grown += counts[through[place], _MINE] == 2
        for place in range(through[block], through[block + 1]):
            if counts[through[place], _THEIRS] == 1:
                danger = _join(danger, _gap(state, lines, through[place], _NO_CELL))
        if danger != _MANY:
            moved = state.keys[0, cell] ^ state.keys[1, block]
            checked = (
                check
                + state.keys[0, cell] * state.keys[0, cell]
                + state.keys[1, block] * state.keys[1, block]
            )
            length = _search(
                state, table, lines, through, counts, ply + 1, left - 1, grown, danger, index ^ moved, checked
            )
        _place(state, through, counts, block, _THEIRS, -1)
        _place(state, through, counts, cell, _MINE, -1)
        if length > 0:
            state.move = cell
            return length + 1
        if length == UNKNOWN:
            return UNKNOWN
        result = max(result, length)
    table[slot, 0], table[slot, 1] = (
        index,
        check >> U(8) << U(8) | U(_FOREVER if result == HOPELESS else left),
    )
    return result


@compiled(INDEX(_RECORD[::1], TABLE, LISTS, LISTS, _COUNTS, BYTES, BYTES, INDEX, numba.boolean))
def _start(
    states: Array,
    table: Array,
    lines: Array,
    through: Array,
    counts: Array,
    mine: bytes,
    theirs: bytes,
    left: int,
    attacking: bool,
) -> int:
    state, line_count, cells = states[0], lines[0] - 1, through[0] - 1
    state.work += line_count + 500
    for line in range(line_count):
        counts[line, _MINE] = counts[line, _THEIRS] = lines[line + 1] - lines[line]
    for cell in range(cells):
        state.taken[cell], state.block[cell] = 0, _NO_CELL
        if has_bit(mine, cell) | has_bit(theirs, cell):
            _place(state, through, counts, cell, has_bit(theirs, cell), 1)
    while True:
        pool, threat, danger = 0, _NO_CELL, _NO_CELL
        for line in range(line_count):
            if counts[line, _MINE] == 0 or counts[line, _THEIRS] == 0:
                return HOPELESS  # the game is over
            if counts[line, _MINE] == 1:
                state.move = _gap(state, lines, line, _NO_CELL)
                threat = _join(threat, state.move)
            if counts[line, _THEIRS] == 1:
                danger = _join(danger, _gap(state, lines, line, _NO_CELL))
            counts[pool, _POOL] = line
            pool += counts[line, _MINE] == 2
        if attacking:
            break
        if danger != _NO_CELL or threat == _NO_CELL:
            return HOPELESS
        if threat == _MANY:
            return 1
        _place(state, through, counts, threat, _THEIRS, 1)
        attacking = True
    if threat != _NO_CELL:
        return 1
    if danger == _MANY:
        return HOPELESS
    if left < 2:
        return FAILS
    index, check = U(1), U(0)
    for cell in range(cells):
        if state.taken[cell]:
            key = state.keys[1 - has_bit(mine, cell), cell]
            index, check = index ^ key, check + key * key
    return _search(state, table, lines, through, counts, 0, left, pool, danger, index, check)


class ThreatKernel(Kernel):
    def __init__(self, game: Game, clock: Clock) -> None:
        super().__init__(_STATE, game.cells, 2, clock)
        self._game = (*line_lists(game), np.zeros((len(game.lines) + 1, 3), np.int32))

    def search(self, mine: int, theirs: int, attacking: bool, moves: int, budget: int) -> int:
        """The length of a win within `moves`, which is at least 1; else `FAILS`, `HOPELESS` or `UNKNOWN`."""
        return self.run(
            _start, budget, *self._game, self.as_bytes(mine), self.as_bytes(theirs), moves, attacking
        )
