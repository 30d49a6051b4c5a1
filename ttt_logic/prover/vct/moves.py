"""The moves of a node, which are added in stages."""

from typing import Any

from ttt_logic.prover.vct.board import (
    ATTACKER,
    DEFENDER,
    FREE,
    MANY,
    NO_CELL,
    WAYS,
    I,
    content,
    is_legal,
    lift,
    put,
    shape,
    shapes,
    threat_from,
)
from ttt_logic.prover.vct.chains import add_fours_through, defender_wins, find_chain, survives, take_back
from ttt_logic.prover.vct.estimates import (
    ANSWER,
    FOLLOW_UP,
    QUIET,
    attack_numbers,
    focus,
    hardness,
    later_numbers,
    quiet_reply_numbers,
    reply_numbers,
    scarcity,
    weight_of,
)
from ttt_logic.prover.vct.graph import MORE, add_edge, scale_proofs
from ttt_logic.prover.vct.shapes import FIVE, FOUR, OPEN_THREE, REACH, THREE, TWO
from ttt_logic.support.compiling import compiled

SLACK = (0, 1, 6)
"""For chains, by the stage."""
_LEAST_SHAPE, _LAST_STAGE = (THREE, TWO, 0), 2
_TOO_SLOW = -1


@compiled()
def _threatened(state: Any, cell: int, slack: int, must_defend: bool) -> int:
    """The fours of the chain that the move threatens, or 0, or `_TOO_SLOW` if the defender's comes first."""
    put(state, ATTACKER, cell)
    fours = _TOO_SLOW
    if not (must_defend and defender_wins(state)):
        listed = add_fours_through(state, ATTACKER, I(0), state.four_count[ATTACKER], cell)
        fours = find_chain(state, ATTACKER, listed, NO_CELL, state.left - 2, slack)
    lift(state, ATTACKER, cell)
    return fours


@compiled()
def add_attacks(state: Any, edges: Any, stage: int, scale: float, lead: int, reply: int) -> None:
    """Fours, and moves that threaten a chain. Each stage looks at weaker moves, and for odder chains.

    `lead` is the attacker's last free move, and `reply` the defender's last move. Marked cells are skipped.
    """
    state.work += state.cells
    first, total, squares, threats = state.edges, 0.0, 0.0, 0.0
    must_defend = defender_wins(state)
    answer = state.answer[lead, reply] if lead != NO_CELL else NO_CELL
    follow_up = state.follow_up[lead] if lead != NO_CELL else NO_CELL
    for cell in range(state.cells):
        made = shapes(state, ATTACKER, cell)
        if state.stone[cell] != FREE or (made < TWO and stage < _LAST_STAGE):
            continue
        state.work += 3
        weight = weight_of(state, ATTACKER, cell)
        total, squares = total + (weight if made >= OPEN_THREE else weight / 12), squares + weight * weight
        hint = ANSWER if cell == answer else FOLLOW_UP if cell == follow_up else 1.0
        is_due = not state.marked[cell] and (made >= _LEAST_SHAPE[stage] or hint > 1)
        if not (is_due and is_legal(state, ATTACKER, cell)):
            continue
        fours = 1 if made >= FOUR else _threatened(state, cell, max(SLACK[stage], I(hint > 1)), must_defend)
        if fours > 0 or (not fours and state.quiet and stage == 1):
            weight *= focus(state, cell, made, lead) * (1 / fours if fours else QUIET)
            threats += weight
            add_edge(state, edges, cell, attack_numbers(weight * hint))
    if stage < _LAST_STAGE:
        add_edge(state, edges, MORE, later_numbers(stage))
    scale *= hardness(total, squares, state.four_count[DEFENDER], must_defend)
    scale_proofs(state, edges, first, scale if stage else scale * scarcity(threats))


@compiled()
def _mark_near(state: Any, side: int, cell: int, least: int, wanted: int) -> None:
    """On each line where the stone makes at least one shape, mark the cells that would make the other."""
    for way in range(WAYS):
        if shape(state, side, cell, way) >= least:
            for offset in range(1 - REACH, REACH):
                near = cell + offset * state.step[way]
                if not content(state, cell, way, offset) and shape(state, side, near, way) >= wanted:
                    state.marked[near] = 1


@compiled()
def mark_likely_replies(state: Any, length: int) -> None:
    """The cells of the chain, and those that give the defender a four before it ends. Fouls can add any."""
    for at in range(state.four_count[DEFENDER]):
        state.marked[state.fours[DEFENDER, at]] = 1
    for at in range(length):
        cell = state.chain[at]
        state.marked[cell] = 1
        put(state, at & 1, cell)
        if at & 1:
            _mark_near(state, DEFENDER, cell, I(THREE), I(FOUR))
    last = state.chain[length - 1]
    _mark_near(state, ATTACKER, last, I(FOUR), I(FIVE))
    if threat_from(state, ATTACKER, last) != MANY:
        for cell in range(state.cells):
            state.marked[cell] = 1
    take_back(state, length)


@compiled()
def add_replies(state: Any, edges: Any, length: int, scale: float, wanted: int) -> None:
    """Of the cells whose mark is `wanted`, those that upset the chain."""
    state.work += state.cells // 8
    first = state.edges
    for cell in range(state.cells):
        if (
            state.marked[cell] == wanted
            and is_legal(state, DEFENDER, cell)
            and not survives(state, length, cell)
        ):
            add_edge(state, edges, cell, reply_numbers(state, cell))
    scale_proofs(state, edges, first, scale)


@compiled()
def add_every_reply(state: Any, edges: Any, scale: float) -> None:
    state.work += 6 * state.cells
    first = state.edges
    for cell in range(state.cells):
        if is_legal(state, DEFENDER, cell):
            add_edge(state, edges, cell, quiet_reply_numbers(state, cell))
    scale_proofs(state, edges, first, scale)
