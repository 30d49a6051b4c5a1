"""The general prover: can the attacker complete a set within n moves, before the defender has one?

It works on fragments, the free cells of the sets that a side can still complete in the moves it has
left. Nothing else affects the value, so the table is keyed by the fragments, and positions that differ
only in idle stones share an entry. That rests on `passing_never_helps`; cuts.py has the other cuts.

A fragment is a row of `stack`: its set's number and its size, and the XOR of its cells' keys.
A node's `rows` are `low` to `middle` for the attacker, and `middle` to `high` for the defender.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.bounds import FAILS, UNKNOWN, WINS
from ttt_logic.prover.cuts import DOMINATION, NULL_MOVE, POTENTIAL, PURE_DEFENCE, TABLE, ZONES
from ttt_logic.prover.native import (
    BYTES,
    CELL_BITS,
    CONTROL,
    ENTRIES,
    INDEX,
    LISTS,
    PLIES,
    SLOT_SHIFT,
    Array,
    I,
    Kernel,
    U,
    has_bit,
    packed_lists,
)
from ttt_logic.support.clock import Clock
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

Rows = tuple[int, int, int]
Arrays = tuple[Array, Array, Array]
"""The cells of each set, the same as masks, and the stack."""
_TUPLE: Any = numba.types.Tuple
_ROWS, _ARRAYS = _TUPLE((INDEX, INDEX, INDEX)), _TUPLE((LISTS, ENTRIES, ENTRIES))
_NO_CELL, _FAR, _ONLY_DEFENDS = -1, 255, 0
_FINEST = 40
_ONE = 1 << _FINEST
"""Potentials are fixed-point numbers."""
_SIZE_BITS = 8
"""A fragment's size lies below its set's number."""
_STAMP_BITS = 10
"""An entry's second hash ends in the moves left, whose turn it is, and the verdict."""
_STATE = np.dtype(
    [
        *CONTROL,
        ("taken", "u1", (MAX_CELLS,)),
        ("gain", "i8", (MAX_CELLS,)),
        ("shared", "i8", (MAX_CELLS,)),
        ("cells", "i8"),
        # One row for each level of the recursion:
        ("used", "u8", (PLIES, (MAX_CELLS + 63) // 64)),  # the cells that the win found there ever plays
        ("score", "i8", (PLIES, MAX_CELLS)),  # 0 once a move need not be tried
        ("nearest", "u1", (PLIES, MAX_CELLS)),  # the size of the defender's smallest fragment on a cell
        ("order", "i2", (PLIES, MAX_CELLS)),
    ],
    align=True,
)
_RECORD = numba.from_dtype(_STATE)


@compiled()
def _size(stack: Array, row: int) -> Any:
    return I(stack[row, 0] & U(2**_SIZE_BITS - 1))


@compiled()
def _set(stack: Array, row: int) -> Any:
    return I(stack[row, 0] >> U(_SIZE_BITS))


@compiled()
def _has(words: Array, row: int, cell: int) -> Any:
    return words[row, cell >> 6] >> U(cell & 63) & U(1)


@compiled()
def _potential(size: int) -> int:
    """2 ** -size, rounded up."""
    return _ONE >> min(size, _FINEST)


@compiled()
def _weight(size: int, attackers: bool) -> int:
    """For ordering moves."""
    return (3 if attackers else 2) << max(0, 36 - 3 * size // 2)


@compiled()
def _use(state: Any, level: int, cell: int) -> None:
    state.used[level, cell >> 6] |= U(1) << U(cell & 63)


@compiled()
def _keep(members: Array, stack: Array, low: int, high: int, to: int, cell: int, key: Any, limit: int) -> int:
    """Copy the fragments of size at most `limit`, after a stone on `cell`: their owner's if `key` is set."""
    for row in range(low, high):
        hit = _has(members, _set(stack, row), cell) if cell >= 0 else U(0)
        stack[to, 0], stack[to, 1] = stack[row, 0] - hit, stack[row, 1] ^ hit * key
        to += (_size(stack, to) <= limit) & ((hit == U(0)) | (key != U(0)))
    return to


@compiled()
def _scan(stack: Array, low: int, high: int, salt: Any) -> tuple[int, int, int, Any, Any]:
    """One side's potential, two of its threats, and two independent hashes of its fragments."""
    potential, first, second, index, check = 0, _NO_CELL, _NO_CELL, U(0), U(0)
    for row in range(low, high):
        size, key = _size(stack, row), stack[row, 1]
        potential += _potential(size)
        mixed = (key ^ key >> U(31) ^ salt) * U(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> U(32)) * U(0xD6E8FEB86659FD93)
        index += mixed ^ mixed >> U(29)
        check += (mixed ^ mixed >> U(37)) * (key | U(1))
        if size == 1:
            cell = I(key & U(2**CELL_BITS - 1))
            if first == _NO_CELL:
                first = cell
            elif cell != first:
                second = cell
    return potential, first, second, index, check


@compiled()
def _list_moves(state: Any, sets: Array, stack: Array, level: int, rows: Rows, left: int) -> int:
    """Put the moves worth trying in `order`, best first. `left` is set only when the attacker is to move.

    The attacker's move must leave a potential of 1 among the fragments that it can then still complete.
    """
    low, middle, high = rows
    score, nearest, gain, order = state.score[level], state.nearest[level], state.gain, state.order[level]
    for cell in range(state.cells):
        score[cell], gain[cell], nearest[cell] = 0, 0, _FAR
    kept = 0
    for row in range(low, high):
        size, number = _size(stack, row), _set(stack, row)
        weight = _weight(size, row < middle)
        lasting = _potential(size) if row < middle and size < left else 0
        rise = max(1, _potential(size - 1) - lasting) if row < middle else 0
        kept += lasting
        for at in range(sets[number], sets[number + 1]):
            cell = sets[at]
            score[cell] += weight
            gain[cell] += rise
            if row >= middle:
                nearest[cell] = min(nearest[cell], size)
    count, enough = 0, _ONE if state.cuts & POTENTIAL else 0
    for cell in range(state.cells):
        if score[cell] and not state.taken[cell] and (not left or kept + gain[cell] >= enough):
            if left and not gain[cell] and state.cuts & PURE_DEFENCE:
                nearest[cell] = _ONLY_DEFENDS
            at, count = count, count + 1
            while at and score[order[at - 1]] < score[cell]:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    return count


@compiled()
def _drop_dominated(state: Any, arrays: Arrays, level: int, rows: Rows, tried: int, count: int) -> bool:
    """Drop the later moves that lie only on fragments which the move just tried lies on too."""
    (sets, members, stack), (low, middle, high) = arrays, rows
    order, shared, dropped = state.order[level], state.shared, False
    for at in range(tried + 1, count):
        shared[order[at]] = 0
    for row in range(low, high):
        number = _set(stack, row)
        if _has(members, number, order[tried]):
            weight = _weight(_size(stack, row), row < middle)
            for at in range(sets[number], sets[number + 1]):
                shared[sets[at]] += weight
    for at in range(tried + 1, count):
        if shared[order[at]] == state.score[level, order[at]] != 0:
            state.score[level, order[at]], dropped = 0, True
    return dropped


@compiled()
def _drop_answered(state: Any, level: int, count: int, moves: int) -> bool:
    """Drop the defences that do not touch the win just found, which took `moves`. True if any is left."""
    remains = False
    for at in range(count):
        cell = state.order[level, at]
        if state.nearest[level, cell] > moves and not _has(state.used, level + 1, cell):
            state.score[level, cell] = 0
        remains |= state.score[level, cell] != 0
    return remains


@compiled()
def _use_too(state: Any, level: int, words: int) -> None:
    """The win found one level down becomes part of this one."""
    for word in range(words):
        state.used[level, word] |= state.used[level + 1, word]


@compiled()
def _without_defender(stack: Array, rows: Rows) -> Rows:
    low, middle, high = rows
    end = high + middle - low
    for row in range(low, middle):
        stack[end - middle + row, 0], stack[end - middle + row, 1] = stack[row, 0], stack[row, 1]
    return high, end, end


@compiled()
def _recall(state: Any, table: Array, level: int, index: Any, check: Any) -> int:
    bucket = I(index >> U(SLOT_SHIFT)) & (len(table) - 2)
    for slot in range(bucket, bucket + 2):
        if table[slot, 0] == index and table[slot, 1] | U(1) == check | U(1):
            for word in range(2, table.shape[1]):
                state.used[level, word - 2] = table[slot, word]
            return WINS if table[slot, 1] & U(1) else FAILS
    return UNKNOWN


@compiled()
def _store(state: Any, table: Array, level: int, index: Any, check: Any, result: int) -> None:
    """The low bits of `check` hold the depth, and a bucket's first slot keeps the deeper result."""
    bucket = I(index >> U(SLOT_SHIFT)) & (len(table) - 2)
    stamp = U(2**_STAMP_BITS - 1)
    slot = bucket + (table[bucket, 1] & stamp > check & stamp | U(1))
    table[slot, 0], table[slot, 1] = index, check | U(result)
    for word in range(2, table.shape[1]):
        table[slot, word] = state.used[level, word - 2]


@compiled(INDEX(_RECORD, ENTRIES, _ARRAYS, INDEX, _ROWS, INDEX, INDEX, numba.boolean))
def _search(
    state: Any, table: Array, arrays: Arrays, level: int, rows: Rows, last: int, left: int, attacking: bool
) -> int:
    """The value after the other side's stone on `last`, if any, when the attacker has `left` moves."""
    (sets, members, stack), (low, middle, start) = arrays, rows
    state.work += start - low + 24
    if state.work > state.limit:
        return UNKNOWN
    key, words = state.keys[0, last] if last >= 0 else U(0), members.shape[1]
    split = _keep(members, stack, low, middle, start, last, U(0) if attacking else key, left)
    end = _keep(members, stack, middle, start, split, last, key if attacking else U(0), left - attacking)
    rows = (start, split, end)

    potential, threat, fork, index, check = _scan(stack, start, split, U(0))
    # Erdős and Selfridge: below this potential, the defender blocks every fragment.
    if split == start or (state.cuts & POTENTIAL and potential < (_ONE // 2 if attacking else _ONE)):
        return FAILS
    _, danger, second_danger, their_index, their_check = _scan(stack, split, end, U(0x5851F42D4C957F2D))
    for word in range(words):
        state.used[level, word] = 0
    if danger != _NO_CELL and not attacking:
        return FAILS
    if (threat if attacking else fork) != _NO_CELL:
        _use(state, level, threat)
        _use(state, level, threat if attacking else fork)
        state.move = threat
        return WINS
    if left <= 1 or second_danger != _NO_CELL:
        return FAILS

    stamp = U(2 * left + attacking)
    index += their_index + stamp * U(0xA0761D6478BD642F)
    check = (check + their_check) >> U(_STAMP_BITS) << U(_STAMP_BITS) | stamp << U(1)
    # The root must find its move.
    result = _recall(state, table, level, index, check) if level and state.cuts & TABLE else UNKNOWN
    if result != UNKNOWN:
        return result

    forced = danger if attacking else threat
    if forced == _NO_CELL:
        state.work += 2 * (end - start) + state.cells // 4
        count = _list_moves(state, sets, stack, level, rows, left * attacking)
    else:
        count, state.order[level, 0] = 1, forced
        state.score[level, forced] = state.nearest[level, forced] = 1
        _use(state, level, forced)

    result = undecided = FAILS if attacking else WINS
    may_wait, nowhere = UNKNOWN, I(_NO_CELL)  # a recursive call takes no literals
    for tried in range(count):
        cell = I(state.order[level, tried])
        if not state.score[level, cell]:
            continue
        if attacking and state.nearest[level, cell] == _ONLY_DEFENDS:
            # No such move can do better than wiping out all the defender's fragments.
            if may_wait == UNKNOWN:
                alone = _without_defender(stack, rows)
                may_wait = _search(state, table, arrays, level + 1, alone, nowhere, left - 1, not attacking)
            if may_wait == FAILS:
                continue
        state.taken[cell] = 1
        result = _search(state, table, arrays, level + 1, rows, cell, left - attacking, not attacking)
        state.taken[cell] = state.score[level, cell] = 0
        if result == WINS:
            _use_too(state, level, words)
        if result != undecided:
            _use(state, level, cell)
            state.move = cell
            break
        if not attacking and state.cuts & ZONES and not _drop_answered(state, level, count, left):
            break
        # The best defence has lost. A short win after a pass answers most of the others at once.
        passes = state.cuts & NULL_MOVE and not attacking and tried == 0 and end > split
        for moves in range(2, left if passes else 0):
            if _search(state, table, arrays, level + 1, rows, nowhere, moves, not attacking) == WINS:
                _use_too(state, level, words)
                _drop_answered(state, level, count, moves)
                break
        dominates = left > 2 and state.cuts & DOMINATION
        if dominates and _drop_dominated(state, arrays, level, rows, tried, count) and not attacking:
            _use(state, level, cell)  # the answer to a dominated defence swaps it with this cell

    if result != UNKNOWN:
        _store(state, table, level, index, check, result)
    return result


@compiled(INDEX(_RECORD[::1], ENTRIES, LISTS, ENTRIES, ENTRIES, INDEX, BYTES, BYTES, INDEX, numba.boolean))
def _start(
    states: Array,
    table: Array,
    sets: Array,
    members: Array,
    stack: Array,
    attackers: int,
    mine: bytes,
    theirs: bytes,
    left: int,
    attacking: bool,
) -> int:
    """The first `attackers` sets are the attacker's."""
    state, rows, middle = states[0], 0, 0
    state.work += len(members) + 500
    for cell in range(state.cells):
        state.taken[cell] = has_bit(mine, cell) + 2 * has_bit(theirs, cell)
    for number in range(len(members)):
        size, key, seen = 0, U(0), 0
        for at in range(sets[number], sets[number + 1]):
            stone = state.taken[sets[at]]
            seen |= stone
            size += stone == 0
            key ^= state.keys[0, sets[at]] * U(stone == 0)
        if size <= left and not seen & (2 if number < attackers else 1):
            if size == 0:
                return FAILS  # the game is over
            stack[rows, 0], stack[rows, 1] = number << _SIZE_BITS | size, key
            rows += 1
            middle += number < attackers
    return _search(state, table, (sets, members, stack), 0, (0, middle, rows), _NO_CELL, left, attacking)


class FragmentKernel(Kernel):
    def __init__(self, game: Game, attacker: Player, cuts: int, clock: Clock) -> None:
        cells, words = game.cells, (game.cells + 63) // 64
        super().__init__(_STATE, cells, 2 + words, cuts, clock)
        self.state["cells"] = cells
        both = [*game.lines_of(attacker), *game.lines_of(other(attacker))]
        sets, members = packed_lists(both), np.zeros((len(both), words), np.uint64)
        starts, listed = sets[: len(both) + 1], sets[len(both) + 1 :]
        owners = np.repeat(np.arange(len(both)), np.diff(starts))
        np.bitwise_or.at(members, (owners, listed >> 6), U(1) << (listed & 63).astype(np.uint64))
        # Mostly never touched, and so never backed by memory.
        stack = np.empty((2 * len(both) * (cells + 4) + 1, 2), np.uint64)
        self._compiled, self._game = _start, (sets, members, stack, len(game.lines_of(attacker)))
