"""The steps of a certificate as compiled code writes them, and the positions that it may refer back to."""

from typing import Any

import numba
import numpy as np

from ttt_logic.formats.certificates import END, KEEP, SEE
from ttt_logic.prover.board import FREE, hashed, tuple_of
from ttt_logic.prover.native import ENTRIES, PLIES, SLOT_SHIFT, Array, I, U
from ttt_logic.support.compiling import compiled

_HEAD = np.dtype([("written", "i8"), ("kept", "i8")], align=True)
TAPE = tuple_of(numba.from_dtype(_HEAD)[::1], numba.int32[::1], ENTRIES, numba.int64[:, ::1])
"""The counts, the steps, the table of kept positions, and the symmetries."""
_FIRST_KEEP = -100
"""Until the end, the `KEEP` of number n is written as this minus n, so that idle ones can be dropped."""
_FIELD_BITS = 16
"""An entry is two hashes, and a word with the moves, the symmetry that gave the hashes, and the number."""
_FIELD = 2**_FIELD_BITS - 1
_ROOM_FOR_A_NODE = 4 * PLIES
_FIRST_STEPS, _FIRST_TABLE, _LARGEST_TABLE = 1 << 14, 1 << 10, 1 << 23


@compiled()
def has_room(tape: Any) -> bool:
    head, steps = tape[0][0], tape[1]
    return bool(head.written + _ROOM_FOR_A_NODE < len(steps))


@compiled()
def write(tape: Any, step: int) -> None:
    head, steps = tape[0][0], tape[1]
    steps[head.written] = step
    head.written += 1


@compiled()
def refer_or_keep(state: Any, tape: Any, node: Any, wins: bool) -> bool:
    """Write a `SEE` if an image of this position has been proved. If not, make room for a `KEEP`."""
    heads, _, table, turns = tape
    for turn in range(len(turns)):
        index, check = U(1 + node.by) << U(SLOT_SHIFT), U(0)
        for cell in range(state.cells):
            if state.stone[cell] != FREE:
                index, check = hashed(state, index, check, I(state.stone[cell]), turns[turn, cell])
        if turn == 0 or index < node.index:
            node.index, node.check, node.turn = index, check, turn
    slot = I(node.index >> U(SLOT_SHIFT)) & (len(table) - 1)
    word = I(table[slot, 2])
    moves = word & _FIELD
    is_known = table[slot, 0] == node.index and table[slot, 1] == node.check
    if is_known and (moves <= node.left if wins else moves >= node.left):
        write(tape, I(SEE))
        write(tape, word >> 2 * _FIELD_BITS)
        write(tape, (word >> _FIELD_BITS & _FIELD) * len(turns) + node.turn)
        node.depth = moves
        return True
    node.keep = heads[0].written
    write(tape, I(END))
    return False


@compiled()
def keep(tape: Any, node: Any, moves: int) -> None:
    """At the end of a node that has room for a `KEEP`."""
    heads, steps, table, _ = tape
    slot, number = I(node.index >> U(SLOT_SHIFT)) & (len(table) - 1), heads[0].kept
    table[slot, 0], table[slot, 1] = node.index, node.check
    table[slot, 2] = U(moves | node.turn << _FIELD_BITS | number << 2 * _FIELD_BITS)
    steps[node.keep], heads[0].kept = _FIRST_KEEP - number, number + 1


class Tape:
    def __init__(self, symmetries: Array) -> None:
        self._head, self._turns = np.zeros(1, _HEAD), symmetries
        self._steps = np.empty(_FIRST_STEPS, np.int32)
        self._table = np.zeros((_FIRST_TABLE, 3), np.uint64)

    def __len__(self) -> int:
        return int(self._head["written"][0])

    def with_room(self) -> tuple[Array, ...]:
        """The arrays for compiled code, grown if they are half full."""
        if 2 * len(self) > len(self._steps):
            self._steps = np.concatenate([self._steps, np.empty_like(self._steps)])
        if len(self._table) < min(2 * self._head["kept"][0], _LARGEST_TABLE):
            entries = self._table[self._table[:, 0] != 0]
            self._table = np.zeros((4 * len(self._table), 3), np.uint64)
            self._table[entries[:, 0] >> U(SLOT_SHIFT) & U(len(self._table) - 1)] = entries
        return self._head, self._steps, self._table, self._turns

    def finish(self) -> tuple[Array, list[list[int]]]:
        """The steps and the symmetries. Idle `KEEP`s are dropped, since each costs the checker a board."""
        steps, turns = self._steps[: len(self)], self._turns
        sees, keeps = np.flatnonzero(steps == SEE), np.flatnonzero(steps <= _FIRST_KEEP)
        if not len(sees):
            return np.delete(steps, keeps), []
        used, steps[sees + 1] = np.unique(steps[sees + 1], return_inverse=True)
        pairs, places = np.unique(steps[sees + 2], return_inverse=True)
        products = [np.argsort(turns[pair // len(turns)])[turns[pair % len(turns)]] for pair in pairs]
        symmetries, numbers = np.unique(products, axis=0, return_inverse=True)
        steps[sees + 2] = numbers.ravel()[places]
        idle = keeps[~np.isin(_FIRST_KEEP - steps[keeps], used)]
        steps[keeps] = KEEP
        return np.delete(steps, idle), symmetries.tolist()
