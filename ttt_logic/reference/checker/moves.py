"""Which moves are legal, and which decide the game at once."""

from typing import Any

from ttt_logic.reference.checker.board import (
    ATTACKER,
    DEFENDER,
    FREE,
    MANY,
    NO_CELL,
    Invalid,
    cells_of,
    goals_of,
    has_ended,
    has_goal_lacking,
    put,
    take_back,
)
from ttt_logic.reference.checker.fouls import is_foul


def is_open(state: Any, cell: int) -> Any:
    return state.stone[cell] == FREE and state.lines[cell // state.board_size] == 0


def is_legal(state: Any, side: int, cell: int) -> Any:
    return is_open(state, cell) and not (side == state.restricted and is_foul(state, cell))


def can_move(state: Any, side: int) -> bool:
    for cell in range(state.cells):
        if is_legal(state, side, cell):
            return True
    return False


def play(state: Any, data: Any, stone: int, cell: int) -> None:
    """A move that the proof answers may be a foul: to answer one move too many does no harm."""
    if not (0 <= cell < state.cells and is_open(state, cell)):
        raise Invalid("the step is no legal move")
    put(state, data, ATTACKER if state.shares_stones else stone, cell)


def play_fairly(state: Any, data: Any, side: int, cell: int) -> None:
    """A move that the proof chooses."""
    play(state, data, side, cell)
    if side == state.restricted and is_foul(state, cell):
        raise Invalid("the step is a foul")


def loses_at_once(state: Any, data: Any, side: int, cell: int) -> bool:
    if state.completing_wins:
        return False
    play(state, data, side, cell)
    ended = has_ended(state)
    take_back(state, data, state.placed - 1)
    return ended


def may_be_hidden(state: Any, cell: int) -> bool:
    """HIDDEN STONES: each `REST` is a stone of the defender on some cell that its node did not list."""
    for rest in range(state.rests):
        if not state.listed[state.rest_levels[rest]][cell]:
            return True
    return False


def threat(state: Any, data: Any, side: int) -> int:
    """The cell where the side is sure to complete a goal, if completing wins; else `NO_CELL` or `MANY`."""
    found = NO_CELL
    if not has_goal_lacking(state, data, side, 1):
        return found
    for goal in goals_of(state, side):
        if data.lacks[goal] == 1 and state.completing_wins:
            for cell in cells_of(data, goal):
                if state.stone[cell] == FREE and cell != found and not may_be_hidden(state, cell):
                    found = int(cell) if found == NO_CELL else MANY
    return found


def survives(threat: int, move: int) -> bool:
    """THREAT: whoever is left a threat wins with its next move."""
    return threat != NO_CELL and threat != move


def has_counter(state: Any, data: Any) -> bool:
    """Whether the defender may complete a goal now, if each hidden stone that can help with it does."""
    if not has_goal_lacking(state, data, DEFENDER, 1 + state.rests):
        return False
    for goal in goals_of(state, DEFENDER):
        if data.lacks[goal] <= 1 + state.rests:
            helpers = 0
            for rest in range(state.rests):
                touches = False
                for cell in cells_of(data, goal):
                    touches |= state.stone[cell] == FREE and not state.listed[state.rest_levels[rest]][cell]
                helpers += touches
            if data.lacks[goal] <= 1 + helpers:
                return True
    return False


def require_no_escape(state: Any, data: Any) -> None:
    """In a win, at each of the defender's turns."""
    if not can_move(state, DEFENDER):
        raise Invalid("the defender has no move, and the game is drawn")
    if state.completing_wins and has_counter(state, data):
        raise Invalid("the defender may complete a line first")
