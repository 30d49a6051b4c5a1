"""Chains of fours: finding one cheaply, and playing one again after another move of the defender.

`state.chain` holds the fours in its even places and the blocks between them. The last four cannot be blocked.
"""

from typing import Any

from ttt_logic.prover.vct.board import (
    ATTACKER,
    BOARD,
    DEFENDER,
    FAILURES,
    FREE,
    INDEX,
    LONGEST_CHAIN,
    MANY,
    NO_CELL,
    WAYS,
    I,
    add_four,
    can_move,
    content,
    is_legal,
    lift,
    put,
    shape,
    shapes,
    threat_from,
)
from ttt_logic.prover.vct.shapes import FOUR, OPEN_THREE, REACH, THREE, TWO
from ttt_logic.support.compiling import compiled

_MIXER = 0x2545F4914F6CDD1D
_AS_GOOD_AS_UNBOUNDED = 16
_WORK_FOR_A_CHAIN = 4500


@compiled()
def add_fours_through(state: Any, side: int, start: int, end: int, cell: int) -> int:
    """Add to a list of fours those that the stone on this cell has made possible."""
    for way in range(WAYS):
        if shape(state, side, cell, way) >= THREE:
            for offset in range(1 - REACH, REACH):
                near = cell + offset * state.step[way]
                if not content(state, cell, way, offset) and shape(state, side, near, way) >= FOUR:
                    end = add_four(state, side, start, end, near)
    return end


@compiled(INDEX(BOARD, *[INDEX] * 7))
def _extend(
    state: Any, side: int, start: int, end: int, danger: int, done: int, left: int, slack: int
) -> int:
    """The fours in a win that goes on from the list `start:end`, or 0. `danger` is the other side's threat.

    A four that makes no three besides seldom helps. It uses up 1 of the `slack`, or 2 if it makes no two.
    """
    state.work += 4 + end - start
    top, other = end, 1 - side
    for at in range(start, end):
        cell = I(state.fours[side, at])
        made = shapes(state, side, cell)
        if state.stone[cell] != FREE or made < FOUR:
            continue
        if made >= 2 * FOUR and danger in (NO_CELL, cell) and is_legal(state, side, cell):
            put(state, side, cell)
            is_won = can_move(state, other)
            lift(state, side, cell)
            if is_won:
                state.chain[2 * done] = cell
                return 1
        state.fours[side, top], state.four_shapes[top] = cell, made
        top += 1
    key = state.hash ^ ((slack * 32 + min(left, _AS_GOOD_AS_UNBOUNDED)) * 2 + side) * _MIXER
    if top == end or state.failures[key >> 20 & FAILURES - 1] == key:
        return 0
    for turn in range(2 * (top - end)):  # twice through the list, with four-threes the first time
        is_first = turn < top - end
        at = end + turn if is_first else 2 * end + turn - top
        cell, besides = I(state.fours[side, at]), state.four_shapes[at] - FOUR
        if (besides >= OPEN_THREE) != is_first or besides >= FOUR or danger not in (NO_CELL, cell):
            continue
        cost = 0 if besides >= THREE or danger == cell else 1 if besides >= TWO else 2
        goes_on = left > 1 and cost <= slack and state.work < state.chain_limit
        if not (goes_on or other == state.restricted) or not is_legal(state, side, cell):
            continue
        state.work += 5
        put(state, side, cell)
        block, fours = threat_from(state, side, cell), 0
        if not is_legal(state, other, block):
            fours = I(can_move(state, other))
        elif goes_on:
            put(state, other, block)
            counter = threat_from(state, other, block)
            if counter != MANY:
                longer = add_fours_through(state, side, end, top, cell)
                fours = _extend(state, side, end, longer, counter, done + 1, left - 1, slack - cost)
                fours += fours > 0
            lift(state, other, block)
        lift(state, side, cell)
        if fours:
            state.chain[2 * done], state.chain[2 * done + 1] = cell, block
            return fours
    state.failures[key >> 20 & FAILURES - 1] = key
    return 0


@compiled()
def find_chain(state: Any, side: int, listed: int, danger: int, most: int, slack: int) -> int:
    """The fours of a win for the side to move, or 0. So many fours are `listed` at the foot of its stack."""
    state.chain_limit = state.work + _WORK_FOR_A_CHAIN * (1 + slack)
    return _extend(state, side, 0, listed, danger, 0, min(most, LONGEST_CHAIN), slack) if most > 0 else 0


@compiled()
def defender_wins(state: Any) -> bool:
    """Whether it plainly has a chain, if it is to move. Missing one only wastes work."""
    return find_chain(state, DEFENDER, state.four_count[DEFENDER], NO_CELL, I(LONGEST_CHAIN), I(0)) > 0


@compiled()
def shortest_chain(state: Any, danger: int, slack: int) -> int:
    """The attacker's. A short chain leaves the defender fewer replies, and is quicker to check."""
    listed = state.four_count[ATTACKER]
    fours = find_chain(state, ATTACKER, listed, danger, state.left - 1, slack)
    while fours > 1:
        fewer = find_chain(state, ATTACKER, listed, danger, fours - 1, slack)
        if not fewer:
            break
        fours = fewer
    return fours


@compiled()
def take_back(state: Any, played: int) -> None:
    for at in range(played):
        lift(state, at & 1, state.chain[at])


@compiled()
def survives(state: Any, length: int, reply: int) -> bool:
    """Whether the attacker's chain of so many cells still wins after the reply, with the very same moves."""
    state.work += 3
    put(state, DEFENDER, reply)
    threat, played, wins = threat_from(state, DEFENDER, reply), I(0), False
    while played < length:
        side, cell = played & 1, state.chain[played]
        is_due = threat == cell or (threat == NO_CELL and side == ATTACKER)
        if not (is_due and is_legal(state, side, cell)):
            break
        state.work += 3
        put(state, side, cell)
        threat = threat_from(state, side, cell)
        played += 1
    if played == length and threat != NO_CELL:
        wins = (threat == MANY or not is_legal(state, DEFENDER, threat)) and can_move(state, DEFENDER)
    take_back(state, played)
    lift(state, DEFENDER, reply)
    return wins
