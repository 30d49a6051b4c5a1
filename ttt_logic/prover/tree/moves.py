"""The moves that the checker wants to see at a node. Each function fills a row of `plan.order`."""

from typing import Any

from ttt_logic.game.forcing import By
from ttt_logic.prover.board import ATTACKER, DEFENDER, FREE, NO_CELL, helped
from ttt_logic.prover.fouls import is_forbidden
from ttt_logic.prover.native import I
from ttt_logic.prover.potential import ONE, gain, weight
from ttt_logic.prover.zones import add_goal, fill_zone
from ttt_logic.support.compiling import compiled

ANY, BY_THREES, BY_THREATS = By.ANY.value, By.THREES.value, By.THREATS.value


@compiled()
def list_legal(state: Any, plan: Any, ply: int, side: int) -> int:
    """Those in the zone."""
    count = 0
    for cell in range(state.cells):
        if plan.zone[cell] and state.stone[cell] == FREE and not is_forbidden(state, side, cell):
            plan.order[ply, count], count = cell, count + 1
    return count


@compiled()
def list_safe(board: Any, plan: Any, ply: int, side: int, board_size: int) -> int:
    """Where completing a line loses: the legal moves that do not end the game."""
    state, _, lists, lacks, _ = board
    fill_zone(state, plan, ply >= 0)
    open_cells = state.cells
    for goal in range(state.goals):
        first = lists[lists[goal]] // board_size * board_size
        if lacks[goal] == 0 and plan.zone[first]:
            open_cells -= board_size
            for cell in range(first, first + board_size):
                plan.zone[cell] = False
    for cell in range(state.cells if open_cells == board_size else 0):
        for at in helped(state, lists, side, cell):
            plan.zone[cell] &= lacks[lists[at]] != 1
    return list_legal(state, plan, ply, side)


@compiled()
def _potential(state: Any, lacks: Any, left: int) -> int:
    total = 0
    for goal in range(state.attackers):
        total += weight(I(lacks[goal]), left)
    return total


@compiled()
def list_serious(board: Any, plan: Any, ply: int, node: Any) -> int:
    """The attacks that meet any threat, are forcing enough, and leave a potential that is not blocked."""
    state, _, lists, lacks, _ = board
    if node.left < 2:
        return 0
    # By threats the move must leave a goal that lacks one cell, and by threes one that lacks two.
    is_near = node.by == ANY
    fill_zone(state, plan, is_near)
    for goal in range(0 if is_near else state.attackers):
        if lacks[goal] <= 2 + (node.by == BY_THREES):
            add_goal(plan, lists, goal)
            is_near |= lacks[goal] == 2 and node.by == BY_THREES
    # A defender with fouls cannot count on blocking, so then any goal within reach is too much.
    lacking = (1 if state.restricted == DEFENDER else ONE) - _potential(state, lacks, node.left - 1)
    for cell in range(state.cells):
        is_open = (is_near or plan.zone[cell] != 0) and (node.faced == NO_CELL or node.faced == cell)
        gained = 0
        if is_open and lacking > 0:
            for at in helped(state, lists, I(ATTACKER), cell):
                gained += gain(I(lacks[lists[at]]), node.left - 1)
        plan.zone[cell] = is_open and gained >= lacking
    return list_legal(state, plan, ply, I(ATTACKER))
