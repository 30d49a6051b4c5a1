"""The compiled search for a defence, which builds its proof as it goes. It rests on `passing_never_helps`.

A position is its fragments, the free cells of each goal that is within reach: `sets[low:middle]` for the
attacker and `sets[middle:high]` for the defender. The defender tries only its best few moves, so `LOST` shows
nothing. A defence is a node in `pool`: its length, and then its steps, with `CHILD NODE SYMMETRY` for each child.

A search also leaves a set in `sets[ZONE]`. After `LOST` it is the cells that the attacker used. Where the
defender only blocks and no depth is given, the search is `zoned`, and after a defence the set is the cells that
it relies on. Every move outside them is answered in the same way.
"""

from typing import Any

import numba
import numpy as np

from ttt_logic.formats.certificates import ALL, BLOCK, END, PAIRS, PASS
from ttt_logic.prover.bounds import NEVER
from ttt_logic.prover.native import CONTROL, INDEX, SLOT_SHIFT, Array, I, U
from ttt_logic.support.bitsets import BitSet, as_bitsets, as_pointer, digest, lowest, only, size
from ttt_logic.support.compiling import LATER, compiled, specialise
from ttt_logic.support.limits import MAX_CELLS

LOST, UNKNOWN = -1, -2
CHILD = PAIRS - 1
LEAF = 0
"""The node whose one step is `END`."""
ZONE, _DOMINATORS, _THROUGH, FIRST_FRAGMENT = 0, 1, 1 + MAX_CELLS, 1 + 2 * MAX_CELLS
"""Places in `sets`. A cell's dominators lie on all its fragments, and `_THROUGH` numbers those fragments."""
_FINEST = 40
_ONE = 1 << _FINEST
LEVELS = 3 * MAX_CELLS
NODE_ROOM = 2 * MAX_CELLS * MAX_CELLS
"""No node is longer."""
STATE = np.dtype(
    [
        *CONTROL[:3],
        *(
            (name, "i8")
            for name in ("cells", "width", "by_threats", "may_block", "symmetric_levels", "symmetries")
        ),
        *(
            (name, "i8")
            for name in (
                "pooled",
                "pool_size",
                "rows",
                "slots",
                "stored",
                "stored_limit",
                "pairing_steps",
                "steps_left",
                "paired",
            )
        ),
        ("tune", "i8", (8,)),
        (
            "weights",
            "i8",
            (2, MAX_CELLS + 1),
        ),  # of a fragment of each size, for the attacker and the defender
        ("score", "i8", (MAX_CELLS,)),
        ("gain", "i8", (MAX_CELLS,)),
        ("pairs", "i8", (MAX_CELLS,)),
        ("order", "i2", (LEVELS, MAX_CELLS)),
        ("replies", "i2", (LEVELS, MAX_CELLS)),
        ("children", "i4", (LEVELS, MAX_CELLS)),
    ],
    align=True,
)


@compiled()
def _potential(cells: int) -> int:
    return _ONE >> min(cells, _FINEST)


@compiled()
def _play(sets: Any, low: int, high: int, to: int, stone: Any, is_own: bool, reach: int) -> int:
    """Copy the fragments that a stone leaves within reach."""
    for row in range(low, high):
        sets[to] = sets[row] & ~stone
        to += (is_own | (not sets[row] & stone)) & (size(sets[to]) <= reach)
    return to


@compiled()
def _scan(sets: Any, low: int, high: int) -> tuple[int, Any, Any]:
    """One side's potential, its threats, and the cells of its fragments."""
    potential, threats = 0, sets[ZONE] ^ sets[ZONE]
    cells = threats
    for row in range(low, high):
        potential += _potential(size(sets[row]))
        threats |= sets[row] if size(sets[row]) == 1 else threats
        cells |= sets[row]
    return potential, threats, cells


@compiled()
def _mix(word: Any, salt: int) -> Any:
    mixed = (word ^ word >> U(31) ^ U(salt) * U(0x5851F42D4C957F2D)) * U(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> U(32)) * U(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> U(29)


@compiled()
def _image(cells: Any, turns: Any, start: int) -> Any:
    image = cells ^ cells
    for cell in cells:
        image |= only(cells, turns[start + cell])
    return image


@compiled()
def _least_turn(state: Any, sets: Any, turns: Any, low: int, middle: int, high: int) -> int:
    """The symmetry under which the position hashes lowest."""
    best, least = 0, ~U(0)
    state.work += state.symmetries * (high - low)
    for turn in range(state.symmetries):
        key = U(0)
        for row in range(low, high):
            key += _mix(digest(_image(sets[row], turns, turn * state.cells)), I(row < middle))
        if key < least:
            best, least = turn, key
    return best


@compiled()
def _rank(state: Any, sets: Any, low: int, middle: int, high: int, cells: Any) -> None:
    """Score these cells, and find their dominators."""
    state.work += 2 * (high - low) + 10
    for cell in cells:
        state.score[cell], sets[_DOMINATORS + cell] = 0, cells
    for row in range(low, high):
        weight = state.weights[I(row >= middle), size(sets[row])]
        for cell in sets[row] & cells:
            state.score[cell] += weight
            sets[_DOMINATORS + cell] &= sets[row]


@compiled()
def _list_moves(state: Any, sets: Any, level: int, cells: Any) -> int:
    """Put the cells that no other dominates in `order`, best first. Of equals, the lowest stands for all."""
    order, count = state.order[level], 0
    for cell in cells:
        leads = True
        for rival in sets[_DOMINATORS + cell]:
            leads &= state.score[rival] == state.score[cell] and rival >= cell
        if leads:
            at, count = count, count + 1
            while at and state.score[order[at - 1]] < state.score[cell]:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    return count


@compiled()
def _serious_tries(state: Any, sets: Any, low: int, middle: int, left: int, cells: Any) -> Any:
    """The moves that leave a potential of 1, and where the win must be by threats, a threat."""
    lasting, forcing = 0, cells ^ cells
    for cell in cells:
        state.gain[cell] = 0
    for row in range(low, middle):
        lacks = size(sets[row])
        kept = _potential(lacks) if lacks < left else 0
        lasting += kept
        forcing |= sets[row] if lacks == 2 or not state.by_threats else forcing
        for cell in sets[row] & cells:
            state.gain[cell] += _potential(lacks - 1) - kept
    serious = cells & forcing if state.by_threats else cells
    for cell in serious:
        if lasting + state.gain[cell] < _ONE:
            serious ^= only(cells, cell)
    return serious


@compiled(LATER)
def _pair_up(state: Any, sets: Any, low: int, unpaired: Any, used: Any, depth: int) -> bool:
    """Look for a pair in each of the fragments numbered in `unpaired`, starting with the one that has least room."""
    if not unpaired:
        state.paired = depth
        return True
    state.steps_left -= 1
    state.work += 4 + size(unpaired) // 2
    room, fewest = used, NEVER
    for number in unpaired:
        free = sets[low + number] & ~used
        room = free if size(free) < fewest else room
        fewest = min(fewest, size(free))
    if fewest < 2 or state.steps_left < 0:
        return False
    # The three best pairs: each is its merit, above its two cells.
    best = second = third = -1
    for one in room:
        room ^= only(room, one)
        for two in room:
            covered = size(sets[_THROUGH + one] & sets[_THROUGH + two] & unpaired)
            crowded = size((sets[_THROUGH + one] ^ sets[_THROUGH + two]) & unpaired)
            pair = ((NEVER + state.tune[1] * covered - crowded) * MAX_CELLS + one) * MAX_CELLS + two
            best, second, third = max(best, pair), max(second, min(best, pair)), max(third, min(second, pair))
    for pair in (best, second, third):
        if pair >= 0:
            one, two = pair // MAX_CELLS % MAX_CELLS, pair % MAX_CELLS
            state.pairs[depth], state.pairs[depth + 1] = one, two
            rest = unpaired & ~(sets[_THROUGH + one] & sets[_THROUGH + two])
            if _pair_up(state, sets, low, rest, used | only(used, one) | only(used, two), depth + 2):
                return True
    return False


@compiled()
def _has_pairing(state: Any, sets: Any, low: int, middle: int, cells: Any) -> bool:
    nothing = numbers = cells ^ cells
    if middle - low > min(size(~nothing), state.tune[2] * size(cells) // 8):
        return False
    for cell in cells:
        sets[_THROUGH + cell] = nothing
    for row in range(low, middle):
        numbers |= only(cells, row - low)
        for cell in sets[row]:
            sets[_THROUGH + cell] |= only(cells, row - low)
    state.steps_left = state.pairing_steps
    return bool(_pair_up(state, sets, low, numbers, nothing, I(0)))


@compiled()
def _find_twins(state: Any, sets: Any, cells: Any) -> Any:
    """Pair the cells that lie on exactly the same fragments, and return them."""
    paired, state.paired = cells ^ cells, 0
    for cell in cells:
        for twin in sets[_DOMINATORS + cell] & ~paired:
            if twin > cell and state.score[twin] == state.score[cell] and not paired & only(cells, cell):
                paired |= only(cells, cell) | only(cells, twin)
                state.pairs[state.paired], state.pairs[state.paired + 1] = cell, twin
                state.paired += 2
    return paired


@compiled()
def _add(state: Any, pool: Any, step: int) -> None:
    pool[state.pooled] = step
    state.pooled += 1


@compiled()
def _add_cells(state: Any, pool: Any, step: int, cells: Any) -> None:
    _add(state, pool, step)
    for cell in cells:
        _add(state, pool, cell)
    _add(state, pool, END)


@compiled()
def _add_child(state: Any, pool: Any, child: int, turn: int) -> None:
    _add(state, pool, CHILD)
    _add(state, pool, child)
    _add(state, pool, turn)


@compiled()
def _begin(state: Any) -> int:
    state.pooled += 1
    return I(state.pooled - 1)


@compiled()
def _end(state: Any, pool: Any, node: int) -> int:
    pool[node] = state.pooled - node - 1
    return node


@compiled()
def _paired_node(state: Any, pool: Any, pairs: Any, count: int, child: int) -> int:
    node = _begin(state)
    _add(state, pool, PAIRS)
    for at in range(count):
        _add(state, pool, pairs[at])
    _add(state, pool, END)
    _add_child(state, pool, child, I(0))
    return _end(state, pool, node)


@compiled()
def _branching_node(state: Any, sets: Any, pool: Any, level: int, zones: int, count: int, zoned: bool) -> int:
    """With zones, each reply answers all the moves that its defence does not rely on."""
    node = _begin(state)
    for at in range(count):
        moves = sets[ZONE] & ~sets[zones + at] if zoned else only(sets[ZONE], state.order[level, at])
        if moves:
            if size(moves) > 1:
                _add_cells(state, pool, ALL, moves)
            else:
                _add(state, pool, lowest(moves))
            _add(state, pool, state.replies[level, at])
            _add_child(state, pool, state.children[level, at], I(0))
    _add(state, pool, END)
    return _end(state, pool, node)


@compiled(LATER)
def _search(
    state: Any,
    sets: Any,
    pool: Any,
    table: Any,
    zones: Any,
    turns: Any,
    level: int,
    depth: int,
    low: int,
    middle: int,
    high: int,
    left: int,
    attacking: bool,
    zoned: bool,
) -> int:
    """A defence, with the attacker to move. With the defender to move, what follows the reply `state.move`."""
    state.work += high - low + 10
    if (
        state.work > state.limit
        or state.stored > state.stored_limit
        or state.pooled + NODE_ROOM > state.pool_size
        or 2 * high - low > state.rows
    ):
        return UNKNOWN
    potential, threats, cells = _scan(sets, low, middle)
    _, dangers, their_cells = _scan(sets, middle, high)
    nothing, order, deeper, rest = cells ^ cells, state.order[level], level + 1, left - (left < NEVER)

    if not attacking:
        sets[ZONE] = used = threats
        if size(threats) > 1:
            return LOST
        if not cells:
            state.move = PASS
            return LEAF
        count, order[0] = 1, lowest(threats or cells)
        if not threats:
            _rank(state, sets, low, middle, high, cells | their_cells)
            count = _list_moves(state, sets, level, cells | their_cells)
        # A reply must touch each win that was found, or may become a threat.
        needed, tries = ~nothing, state.width
        for at in range(count):
            stone = only(cells, order[at])
            if not stone & needed:
                continue
            split = _play(sets, low, middle, high, stone, False, left)
            end = _play(sets, middle, high, split, stone, True, rest)
            node = _search(
                state,
                sets,
                pool,
                table,
                zones,
                turns,
                deeper,
                depth + 1,
                high,
                split,
                end,
                left,
                not attacking,
                zoned,
            )
            if node != LOST:
                state.move, sets[ZONE] = order[at], sets[ZONE] | stone
                return node
            used |= sets[ZONE] | stone
            needed &= sets[ZONE] | their_cells if state.width < state.cells else needed
            tries -= 1
            if tries == 0:
                break
        sets[ZONE] = used
        return LOST

    sets[ZONE] = threats or cells
    if threats:
        return LOST
    if (2 * potential < _ONE and not (zoned and cells and state.tune[3])) or size(dangers) > 1:
        return LEAF
    turn = _least_turn(state, sets, turns, low, middle, high) if depth < state.symmetric_levels else 0
    if turn:
        for row in range(low, high):
            sets[row + high - low] = _image(sets[row], turns, turn * state.cells)
        shift = high - low
        child = _search(
            state,
            sets,
            pool,
            table,
            zones,
            turns,
            deeper,
            depth,
            high,
            middle + shift,
            high + shift,
            left,
            attacking,
            zoned,
        )
        sets[ZONE] = _image(sets[ZONE], turns, (state.symmetries + turn) * state.cells)
        if child < 0:
            return child
        node = _begin(state)
        _add_child(state, pool, child, turn)
        return _end(state, pool, node)

    index = check = U(4 * left + 2 * state.by_threats + zoned)
    for row in range(low, high):
        index += _mix(digest(sets[row]), I(row < middle))
        check += _mix(digest(sets[row]), 2 + (row < middle))
    index = _mix(index, I(4))
    slot = I(index >> U(SLOT_SHIFT)) & (state.slots - 1)
    if (
        U(table[3 * slot]) == index
        and U(table[3 * slot + 1]) == check
        and not -state.width < table[3 * slot + 2] < 0
    ):
        sets[ZONE] = zones[slot]
        return max(table[3 * slot + 2], LOST)

    node, zone = LOST, nothing
    if zoned:
        _rank(state, sets, low, middle, high, cells)
        twins = _find_twins(state, sets, cells)
        if twins:
            count = state.paired
            for at in range(count):
                order[at] = state.pairs[at]
            end = _play(sets, low, middle, high, twins, False, left)
            node = _search(
                state, sets, pool, table, zones, turns, deeper, depth, high, end, end, left, attacking, zoned
            )
            if node >= 0:
                node, sets[ZONE] = _paired_node(state, pool, order, count, node), sets[ZONE] | twins
            return node
    if (
        (zoned or left > state.tune[4])
        and not state.by_threats
        and _has_pairing(state, sets, low, middle, cells)
    ):
        node = _paired_node(state, pool, state.pairs, state.paired, I(LEAF))
        for at in range(state.paired):
            zone |= only(cells, state.pairs[at])
    elif 2 * potential < _ONE:
        node, zone = LEAF, cells
    elif (
        left == NEVER and not (zoned or dangers or state.by_threats) and (state.may_block or not their_cells)
    ):
        end = _play(sets, low, middle, high, nothing, True, left)
        child = _search(
            state, sets, pool, table, zones, turns, deeper, depth, high, end, end, left, attacking, not zoned
        )
        if child == UNKNOWN or (child == LOST and not their_cells):
            return child
        if child != LOST:
            node = _begin(state)
            _add_cells(state, pool, BLOCK, cells & ~sets[ZONE])
            _add_child(state, pool, child, I(0))
            _end(state, pool, node)

    if node == LOST:
        unanswered = cells
        if not zoned:
            unanswered = _serious_tries(state, sets, low, middle, left, dangers or cells | their_cells)
            _rank(state, sets, low, middle, high, unanswered)
        count, answered, leaders = _list_moves(state, sets, level, unanswered), 0, nothing
        top = high + count
        for at in range(count):
            stone = only(cells, order[at])
            leaders |= stone
            if not stone & unanswered:
                continue
            split = _play(sets, low, middle, top, stone, True, rest)
            end = _play(sets, middle, high, split, stone, False, rest)
            node = _search(
                state,
                sets,
                pool,
                table,
                zones,
                turns,
                deeper,
                depth,
                top,
                split,
                end,
                rest,
                not attacking,
                zoned,
            )
            if node < 0:
                zone = sets[ZONE] | stone
                break
            order[answered], state.replies[level, answered], state.children[level, answered] = (
                order[at],
                state.move,
                node,
            )
            sets[high + answered], answered = sets[ZONE], answered + 1
            if zoned:
                zone, unanswered = zone | sets[ZONE], unanswered & sets[ZONE]
        else:
            # What is left is dominated, and the checker needs a dominator that is free.
            if zoned and unanswered:
                _rank(state, sets, low, middle, high, cells)
                for cell in unanswered:
                    if not sets[_DOMINATORS + cell] & zone & ~unanswered:
                        zone |= only(cells, lowest(sets[_DOMINATORS + cell] & leaders))
            sets[ZONE] = zone
            node = _branching_node(state, sets, pool, level, high, answered, zoned) if answered else LEAF
    if node != UNKNOWN:
        state.stored += 1
        table[3 * slot], table[3 * slot + 1], table[3 * slot + 2] = (
            I(index),
            I(check),
            node if node >= 0 else -state.width,
        )
        sets[ZONE] = zones[slot] = zone
    return node


@compiled(LATER)
def _start(
    states: Array,
    sets: Array,
    pool: Array,
    table: Array,
    zones: Array,
    turns: Array,
    words: Any,
    middle: int,
    high: int,
    left: int,
    attacking: bool,
) -> int:
    pointers = (
        as_bitsets(sets, words),
        as_pointer(pool),
        as_pointer(table),
        as_bitsets(zones, words),
        as_pointer(turns),
    )
    return I(
        _search(
            states[0],
            pointers[0],
            pointers[1],
            pointers[2],
            pointers[3],
            pointers[4],
            0,
            0,
            FIRST_FRAGMENT,
            middle,
            high,
            left,
            attacking,
            False,
        )
    )


def kernel(words: int) -> Any:
    """`_start`, compiled for sets of this width."""
    kinds: Any = numba.types
    record, bits, flag = numba.from_dtype(STATE), BitSet(words), kinds.boolean
    sets, pool, table, turns = map(kinds.CPointer, (bits, kinds.int32, kinds.int64, kinds.int16))
    specialise(_pair_up, flag(record, sets, INDEX, bits, bits, INDEX))
    specialise(_search, INDEX(record, sets, pool, table, sets, turns, *[INDEX] * 6, flag, flag))
    arrays = (
        record[::1],
        kinds.uint64[::1],
        kinds.int32[::1],
        kinds.int64[::1],
        kinds.uint64[::1],
        kinds.int16[::1],
    )
    specialise(_start, INDEX(*arrays, kinds.UniTuple(INDEX, words), INDEX, INDEX, INDEX, flag))
    return _start
