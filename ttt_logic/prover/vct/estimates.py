"""First proof and disproof numbers. They order the search, and never change what counts as a proof.

The figures were fitted by stochastic approximation (SPSA) to the work spent on some 500 middle games.
"""

from typing import Any

import numpy as np

from ttt_logic.prover.vct.board import (
    ATTACKER,
    DEFENDER,
    NO_CELL,
    WAYS,
    exponent,
    lift,
    put,
    shape,
    shapes,
    threat_from,
)
from ttt_logic.prover.vct.shapes import FOUR, OPEN_THREE, REACH, TWO
from ttt_logic.support.compiling import compiled

WORTH = np.array(
    [
        [
            [1, 1, 0.94, 1.14, 2.57, 1.8, 4.22, 5.41, 3.3, 3.3, 1],
            [1, 1, 0.91, 0.97, 0.82, 1.3, 0.88, 2, 3, 1.65, 1],
        ],
        [
            [1, 1, 0.82, 1.48, 1.33, 1.49, 1.53, 1.57, 2.7, 2.7, 1],
            [1, 1, 0.84, 1, 1.13, 1.39, 2.54, 0.32, 7.4, 7.4, 1],
        ],
    ]
)
"""By the side that moves, the side whose shape the cell would make, and the shape, weakest first."""
REST_OF_PROOF, REST_OF_DISPROOF = 0.66, 0.49
"""A sum counts transpositions many times, so all its terms but the greatest count only by this much."""
FORCED_PROOF, FORCED_DISPROOF = 1e-3, 6.5
ANSWER, FOLLOW_UP, QUIET = 4.0, 3.1, 0.1
"""On a move's weight: it last won after the same two moves; after the same attack; it threatens nothing."""
_LEAST_SCALE, _GREATEST_SCALE = 1e-3, 1e12
"""Within these no estimate is rounded to 0 or to infinity, which would settle its node."""


@compiled()
def weight_of(state: Any, mover: int, cell: int) -> float:
    """How good the move looks, by what it makes and what it takes from the other side."""
    weight = 1.0
    for way in range(WAYS):
        for side in range(2):
            weight *= state.worth[mover, side, exponent(state, side, cell, way)]
    return weight


@compiled()
def focus(state: Any, cell: int, made: int, lead: int) -> float:
    """An attack should build on the one before, and a four should not force the defender into a three."""
    factor = 1.0
    for way in range(WAYS):
        is_in_line = lead != NO_CELL and state.line_of[cell, way] == state.line_of[lead, way]
        if (
            is_in_line
            and abs(cell - lead) < REACH * state.step[way]
            and shape(state, ATTACKER, cell, way) >= TWO
        ):
            factor = 4.4
    if made >= FOUR:
        put(state, ATTACKER, cell)
        block = threat_from(state, ATTACKER, cell)
        if block >= 0 and shapes(state, DEFENDER, block) >= OPEN_THREE:
            factor /= 2
        lift(state, ATTACKER, cell)
    return factor


@compiled()
def hardness(total: float, squares: float, counter_fours: int, must_defend: bool) -> float:
    """From the weights of the attacker's cells. Many good cells promise more than one very good one."""
    spread = ((total + 1) / 300) ** -1.24 * ((squares + 1) / (total + 1) / 15) ** 0.78
    return float(141 * spread * (1 + counter_fours) ** 0.89 * (0.74 if must_defend else 1.0))


@compiled()
def scarcity(threats: float) -> float:
    """From the weights of the plainest threats."""
    return float(((threats + 5) / 100) ** -0.46)


@compiled()
def attack_numbers(weight: float) -> tuple[float, float]:
    return 1 / weight, 0.73 * weight**0.65


@compiled()
def later_numbers(stage: int) -> tuple[float, float]:
    """For the attacks that the stages after this one would add."""
    return 7.0 if stage else 0.5, 0.88


@compiled()
def reply_numbers(state: Any, cell: int) -> tuple[float, float]:
    return 0.78 if shapes(state, DEFENDER, cell) >= FOUR else 1.15, 36 / weight_of(state, DEFENDER, cell)


@compiled()
def quiet_reply_numbers(state: Any, cell: int) -> tuple[float, float]:
    """Most replies to a quiet move are far away and cheap to beat, so they come last."""
    weight = weight_of(state, ATTACKER, cell) * weight_of(state, DEFENDER, cell)
    return weight / 100, 5000 / weight**1.2


@compiled()
def scale_after(scale: float, side: int, moves: int, first_proof: float) -> float:
    """Estimates grow along a line of play: with each attack, the more if unlikely, and with the replies."""
    if moves > 1:
        scale *= (moves / 3) ** 0.25 if side == DEFENDER else 1.24 * (first_proof / scale / 5) ** 0.11
    return min(max(scale, _LEAST_SCALE), _GREATEST_SCALE)
