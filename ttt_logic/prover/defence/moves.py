"""Fragments under a move or a symmetry, and the moves that are worth trying."""

from typing import Any

import numpy as np

from ttt_logic.prover.defence.state import DOMINATORS, ZONE, Rows
from ttt_logic.prover.native import I, U
from ttt_logic.support.bitsets import digest, lowest, numbers_at, only, size
from ttt_logic.support.compiling import compiled

_FINEST = 40
ONE = 1 << _FINEST
"""Potentials are fixed-point numbers."""


@compiled()
def _potential(cells: int) -> int:
    return ONE >> min(cells, _FINEST)


@compiled()
def after(sets: Any, rows: Rows, to: int, stone: Any, side: int, reach: int, their_reach: int) -> Rows:
    """Copy the fragments that a stone of one side leaves within reach."""
    (low, middle, high), start, split = rows, to, to
    for row in range(low, high):
        sets[to] = sets[row] & ~stone
        is_own = (row >= middle) == side
        to += (is_own | (not sets[row] & stone)) & (
            size(sets[to]) <= (reach if row < middle else their_reach)
        )
        split = to if row < middle else split
    return start, split, to


@compiled()
def scan(sets: Any, low: int, high: int) -> tuple[int, Any, Any]:
    """One side's potential, its threats, and the cells of its fragments."""
    potential, threats = 0, sets[ZONE] ^ sets[ZONE]
    cells = threats
    for row in range(low, high):
        potential += _potential(size(sets[row]))
        threats |= sets[row] if size(sets[row]) == 1 else threats
        cells |= sets[row]
    return potential, threats, cells


@compiled()
def mix(word: Any, salt: int) -> Any:
    mixed = (word ^ word >> U(31) ^ U(salt) * U(0x5851F42D4C957F2D)) * U(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> U(32)) * U(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> U(29)


@compiled()
def image(state: Any, cells: Any, turn: int) -> Any:
    """The symmetries are followed by their inverses."""
    turned, turns = cells ^ cells, numbers_at(state.turns, np.int16)
    for cell in cells:
        turned |= only(cells, turns[turn * state.cells + cell])
    return turned


@compiled()
def least_turn(state: Any, sets: Any, rows: Rows) -> int:
    """The symmetry under which the position hashes lowest."""
    (low, middle, high), best, least = rows, 0, ~U(0)
    state.work += state.symmetries * (high - low)
    for turn in range(state.symmetries):
        key = U(0)
        for row in range(low, high):
            key += mix(digest(image(state, sets[row], turn)), I(row < middle))
        if key < least:
            best, least = turn, key
    return best


@compiled()
def rank(state: Any, sets: Any, rows: Rows, cells: Any, style: int) -> None:
    """Score these cells, and find their dominators."""
    low, middle, high = rows
    state.work += 2 * (high - low) + 10
    for cell in cells:
        state.score[cell], sets[DOMINATORS + cell] = 0, cells
    for row in range(low, high):
        weight = state.weights[style, I(row >= middle), size(sets[row])]
        for cell in sets[row] & cells:
            state.score[cell] += weight
            sets[DOMINATORS + cell] &= sets[row]


@compiled()
def list_moves(state: Any, sets: Any, level: int, cells: Any) -> int:
    """Put the ranked cells that no other dominates in `order`, best first. Of equals, the lowest is kept."""
    order, count = state.order[level], 0
    for cell in cells:
        leads = True
        for rival in sets[DOMINATORS + cell]:
            leads &= state.score[rival] == state.score[cell] and rival >= cell
        if leads:
            at, count = count, count + 1
            while at and state.score[order[at - 1]] < state.score[cell]:
                order[at], at = order[at - 1], at - 1
            order[at] = cell
    return count


@compiled()
def serious_tries(state: Any, sets: Any, rows: Rows, left: int, cells: Any) -> Any:
    """The moves that leave a potential of 1, and where the win must be by threats, a threat."""
    lasting, forcing = 0, cells ^ cells
    for cell in cells:
        state.gain[cell] = 0
    for row in range(rows[0], rows[1]):
        lacks = size(sets[row])
        kept = _potential(lacks) if lacks < left else 0
        lasting += kept
        forcing |= sets[row] if lacks == 2 else forcing
        for cell in sets[row] & cells:
            state.gain[cell] += _potential(lacks - 1) - kept
    serious = cells & forcing if state.by_threats else cells
    for cell in serious:
        if lasting + state.gain[cell] < ONE:
            serious ^= only(cells, cell)
    return serious


@compiled()
def without_threats(sets: Any, rows: Rows, zone: Any) -> Any:
    """The zone, with two cells of each of the attacker's fragments, so that the others make no threat."""
    for row in range(rows[0], rows[1]):
        while size(sets[row] & zone) < 2:
            zone |= only(zone, lowest(sets[row] & ~zone))
    return zone


@compiled()
def with_dominators(sets: Any, zone: Any, dominated: Any, leaders: Any) -> Any:
    """The checker can skip a dominated move only if a dominator is free."""
    for cell in dominated:
        if not sets[DOMINATORS + cell] & zone & ~dominated:
            zone |= only(zone, lowest(sets[DOMINATORS + cell] & leaders))
    return zone
