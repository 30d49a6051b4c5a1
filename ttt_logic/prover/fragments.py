"""The general prover: can the attacker complete a set within n moves, before the defender has one?

It works on fragments, the free cells of the sets that a side can still complete in the moves it has
left. Nothing else affects the value, so the table is keyed by the fragments, and positions that differ
only in idle stones share an entry. docs/architecture.md argues each cut.

A fragment is a row of `stack`: its set's number and its size, and the XOR of its cells' keys.
A node's fragments are rows `low` to `middle` for the attacker, and `middle` to `high` for the defender.
"""

from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from ttt_logic.prover.bounds import FAILS, UNKNOWN, WINS
from ttt_logic.prover.native import (
    BYTES,
    CONTROL,
    INDEX,
    LISTS,
    PLIES,
    TABLE,
    Array,
    Kernel,
    compiled,
    has_bit,
    packed_lists,
)
from ttt_logic.support.clock import Clock
from ttt_logic.support.limits import MAX_CELLS

_NO_CELL, _FAR = -1, 255
_ONE = 1 << 40
_LEVELS = 3 * PLIES
_STATE = np.dtype(
    [
        *CONTROL,
        ("taken", "u1", (MAX_CELLS,)),
        ("gain", "i8", (MAX_CELLS,)),
        ("shared", "i8", (MAX_CELLS,)),
        ("cells", "i8"),
        # One row for each level of the recursion:
        ("used", "u8", (_LEVELS, (MAX_CELLS + 63) // 64)),  # the cells that the win found there ever plays
        ("score", "i8", (_LEVELS, MAX_CELLS)),  # 0 once a move need not be tried
        ("nearest", "u1", (_LEVELS, MAX_CELLS)),  # the size of the defender's smallest fragment on a cell
        ("order", "i2", (_LEVELS, MAX_CELLS)),
    ],
    align=True,
)
_RECORD = numba.from_dtype(_STATE)  # type: ignore[no-untyped-call]
U = np.uint64


@compiled(inline="always")
def _size(stack: Array, row: int) -> Any:
    return np.int64(stack[row, 0] & U(255))


@compiled(inline="always")
def _set(stack: Array, row: int) -> Any:
    return np.int64(stack[row, 0] >> U(8))


@compiled(inline="always")
def _has(words: Array, row: int, cell: int) -> Any:
    return words[row, cell >> 6] >> U(cell & 63) & U(1)


@compiled(inline="always")
def _potential(size: int) -> int:
    """2 ** -size, rounded up."""
    return _ONE >> min(size, 40)


@compiled(inline="always")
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
            cell = np.int64(key & U(511))
            if first == _NO_CELL:
                first = cell
            elif cell != first:
                second = cell
    return potential, first, second, index, check


@compiled()
def _list_moves(
    state: Any, sets: Array, stack: Array, level: int, low: int, middle: int, high: int, left: int
) -> int:
    """Put the moves worth trying in `order`, best first. `left` is set only when the attacker is to move."""
    score, nearest, gain, order = state.score[level], state.nearest[level], state.gain, state.order[level]
    for cell in range(state.cells):
        score[cell], gain[cell], nearest[cell] = 0, 0, _FAR
    kept = 0
    for row in range(low, high):
        size, number = _size(stack, row), _set(stack, row)
        weight = _weight(size, row < middle)
        rise = 0 if row >= middle else _potential(size - 1) - (_potential(size) if size < left else 0)
        kept += _potential(size) if row < middle and size < left else 0
        for at in range(sets[number], sets[number + 1]):
            cell = sets[at]
            score[cell] += weight
            gain[cell] += max(rise, row < middle)
            if row >= middle:
                nearest[cell] = min(nearest[cell], size)
    count = 0
    for cell in range(state.cells):
        if score[cell] and not state.taken[cell] and (not left or kept + gain[cell] >= _ONE):
            if left and not gain[cell]:
                nearest[cell] = 0  # marks an attacker's move that only defends
            at, count = count, count + 1
            while at and score[order[at - 1]] < score[cell]:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    return count


@compiled()
def _drop_dominated(
    state: Any,
    sets: Array,
    members: Array,
    stack: Array,
    level: int,
    low: int,
    middle: int,
    high: int,
    tried: int,
    count: int,
) -> bool:
    """Drop the later moves that lie only on fragments which the move just tried lies on too."""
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
def _drop_answered(state: Any, level: int, words: int, count: int, moves: int) -> bool:
    """Drop the defences that do not touch the win just found, which took `moves`. True if any is left."""
    remains = False
    for at in range(count):
        cell = state.order[level, at]
        if state.nearest[level, cell] > moves and not _has(state.used, level + 1, cell):
            state.score[level, cell] = 0
        remains |= state.score[level, cell] != 0
    for word in range(words):
        state.used[level, word] |= state.used[level + 1, word]
    return remains


@compiled(INDEX(_RECORD, TABLE, LISTS, TABLE, TABLE, *[INDEX] * 6, numba.boolean, numba.boolean))
def _search(
    state: Any,
    table: Array,
    sets: Array,
    members: Array,
    stack: Array,
    level: int,
    low: int,
    middle: int,
    high: int,
    last: int,
    left: int,
    by_attacker: bool,
    attacking: bool,
) -> int:
    """The value after a stone on `last`, if there is one, when the attacker has `left` moves."""
    state.work += high - low + 24
    if state.work > state.limit:
        return UNKNOWN
    key = state.keys[0, last] if last >= 0 else U(0)
    start = high
    split = _keep(members, stack, low, middle, start, last, key if by_attacker else U(0), left)
    high = _keep(members, stack, middle, high, split, last, U(0) if by_attacker else key, left - attacking)
    low, middle, words = start, split, members.shape[1]

    potential, threat, fork, index, check = _scan(stack, low, middle, U(0))
    # Erdős and Selfridge: below this potential, the defender blocks every fragment.
    if potential < (_ONE // 2 if attacking else _ONE):
        return FAILS
    _, danger, second_danger, their_index, their_check = _scan(stack, middle, high, U(0x5851F42D4C957F2D))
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
    check = (check + their_check) >> U(10) << U(10) | stamp << U(1)
    bucket = np.int64(index >> U(20)) & (len(table) - 2)
    for slot in range(bucket, bucket + 2 * (level > 0)):
        if table[slot, 0] == index and table[slot, 1] | U(1) == check | U(1):
            for word in range(words):
                state.used[level, word] = table[slot, 2 + word]
            return WINS if table[slot, 1] & U(1) else FAILS

    forced = danger if attacking else threat
    if forced == _NO_CELL:
        state.work += 2 * (high - low) + state.cells // 4
        count = _list_moves(state, sets, stack, level, low, middle, high, left * attacking)
    else:
        count, state.order[level, 0], state.score[level, forced], state.nearest[level, forced] = (
            1,
            forced,
            1,
            1,
        )
        _use(state, level, forced)

    result = undecided = FAILS if attacking else WINS
    may_wait, nowhere = UNKNOWN, np.int64(_NO_CELL)  # a recursive call takes no literals
    for tried in range(count):
        cell = np.int64(state.order[level, tried])
        if not state.score[level, cell]:
            continue
        if attacking and state.nearest[level, cell] == 0:
            # No move that only defends can do better than wiping out all the defender's fragments.
            if may_wait == UNKNOWN:
                for row in range(low, middle):
                    stack[high + row - low, 0], stack[high + row - low, 1] = stack[row, 0], stack[row, 1]
                end = high + middle - low
                may_wait = _search(
                    state,
                    table,
                    sets,
                    members,
                    stack,
                    level + 1,
                    high,
                    end,
                    end,
                    nowhere,
                    left - 1,
                    attacking,
                    not attacking,
                )
            if may_wait == FAILS:
                continue
        state.taken[cell] = 1
        result = _search(
            state,
            table,
            sets,
            members,
            stack,
            level + 1,
            low,
            middle,
            high,
            cell,
            left - attacking,
            attacking,
            not attacking,
        )
        state.taken[cell] = 0
        if result != undecided:
            if result == WINS:
                _drop_answered(state, level, words, 0, 0)
                _use(state, level, cell)
                state.move = cell
            break
        state.score[level, cell] = 0
        if not attacking:
            if not _drop_answered(state, level, words, count, left):
                break
            # The defence looks lost. A short win after a pass answers most of the other moves at once.
            for moves in range(2, left if tried == 0 and high > middle else 0):
                passed = _search(
                    state,
                    table,
                    sets,
                    members,
                    stack,
                    level + 1,
                    low,
                    middle,
                    high,
                    nowhere,
                    moves,
                    attacking,
                    not attacking,
                )
                if passed == WINS:
                    _drop_answered(state, level, words, count, moves)
                    break
        if left > 2 and _drop_dominated(state, sets, members, stack, level, low, middle, high, tried, count):
            if not attacking:
                _use(state, level, cell)

    if result != UNKNOWN:
        # A bucket's first slot keeps the deeper result.
        slot = bucket + (table[bucket, 1] & U(1023) > check & U(1023) | U(1))
        table[slot, 0], table[slot, 1] = index, check | U(result)
        for word in range(words):
            table[slot, 2 + word] = state.used[level, word]
    return result


@compiled(INDEX(_RECORD[::1], TABLE, LISTS, TABLE, TABLE, INDEX, BYTES, BYTES, INDEX, numba.boolean))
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
            stack[rows, 0], stack[rows, 1] = number << 8 | size, key
            rows += 1
            middle += number < attackers
    return _search(state, table, sets, members, stack, 0, 0, middle, rows, -1, left, False, attacking)


class FragmentKernel(Kernel):
    def __init__(
        self, cells: int, attacker: Sequence[Sequence[int]], defender: Sequence[Sequence[int]], clock: Clock
    ) -> None:
        words = (cells + 63) // 64
        super().__init__(_STATE, cells, 2 + words, clock)
        self.state["cells"] = cells
        both = [*attacker, *defender]
        masks = b"".join(sum(1 << cell for cell in cells).to_bytes(8 * words, "little") for cells in both)
        members = np.frombuffer(masks, "<u8").astype(np.uint64).reshape(len(both), words)
        # Mostly never touched, and so never backed by memory.
        stack = np.empty((2 * len(both) * (cells + 4) + 1, 2), np.uint64)
        self._game = (packed_lists(both), members, stack, len(attacker))

    def search(self, mine: int, theirs: int, attacking: bool, moves: int, budget: int) -> int:
        return self.run(
            _start, budget, *self._game, self.as_bytes(mine), self.as_bytes(theirs), moves, attacking
        )
