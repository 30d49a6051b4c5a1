"""Pairings at the leaves, by a short backtracking search. The pairs are left in `state.pairs`."""

from typing import Any

from ttt_logic.prover.defence.state import DOMINATORS, THROUGH, Rows
from ttt_logic.prover.native import I
from ttt_logic.support.bitsets import only, size
from ttt_logic.support.compiling import LATER, compiled
from ttt_logic.support.limits import MAX_CELLS

_STEPS = 150
_MERIT_OF_COVERING, _LEAST_MERIT = 4, 1000


@compiled(LATER)
def pair_up(state: Any, sets: Any, low: int, unpaired: Any, used: Any, depth: int) -> bool:
    """Find a pair in each of the fragments numbered in `unpaired`, first in the one with least room."""
    if not unpaired:
        state.paired = depth
        return True
    state.steps_left -= 1
    state.work += 4 + size(unpaired) // 2
    room, fewest = used, MAX_CELLS + 1
    for number in unpaired:
        free = sets[low + number] & ~used
        room = free if size(free) < fewest else room
        fewest = min(fewest, size(free))
    if fewest < 2 or state.steps_left < 0:
        return False
    # The three pairs that cover most and crowd least. Each is held as its merit, above its two cells.
    best = second = third = -1
    for one in room:
        room ^= only(room, one)
        state.work += size(room) // 8
        for two in room:
            covered = size(sets[THROUGH + one] & sets[THROUGH + two] & unpaired)
            crowded = size((sets[THROUGH + one] ^ sets[THROUGH + two]) & unpaired)
            pair = (
                (_LEAST_MERIT + _MERIT_OF_COVERING * covered - crowded) * MAX_CELLS + one
            ) * MAX_CELLS + two
            best, second, third = max(best, pair), max(second, min(best, pair)), max(third, min(second, pair))
    for pair in (best, second, third):
        if pair >= 0:
            one, two = pair // MAX_CELLS % MAX_CELLS, pair % MAX_CELLS
            state.pairs[depth], state.pairs[depth + 1] = one, two
            rest = unpaired & ~(sets[THROUGH + one] & sets[THROUGH + two])
            if pair_up(state, sets, low, rest, used | only(used, one) | only(used, two), depth + 2):
                return True
    return False


@compiled()
def has_pairing(state: Any, sets: Any, rows: Rows, cells: Any) -> bool:
    """Of the attacker's fragments. With many more fragments than cells it is not worth looking."""
    (low, middle, _), nothing = rows, cells ^ cells
    if middle - low > min(size(~nothing), 3 * size(cells) // 2):
        return False
    for cell in cells:
        sets[THROUGH + cell] = nothing
    numbers = nothing
    for row in range(low, middle):
        numbers |= only(cells, row - low)
        for cell in sets[row]:
            sets[THROUGH + cell] |= only(cells, row - low)
    state.steps_left = _STEPS
    return bool(pair_up(state, sets, low, numbers, nothing, I(0)))


@compiled()
def find_twins(state: Any, sets: Any, cells: Any) -> Any:
    """Pair the ranked cells that lie on exactly the same fragments, and return them."""
    paired, state.paired = cells ^ cells, 0
    for cell in cells:
        for twin in sets[DOMINATORS + cell] & ~paired:
            if twin > cell and state.score[twin] == state.score[cell] and not paired & only(cells, cell):
                paired |= only(cells, cell) | only(cells, twin)
                state.pairs[state.paired], state.pairs[state.paired + 1] = cell, twin
                state.paired += 2
    return paired
