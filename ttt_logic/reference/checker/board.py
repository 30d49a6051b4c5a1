"""The stones on the board, and how near each goal is.

`data.lacks` counts the stones that each goal still needs; a stone in the way adds `SPOILT`. The attacker's
goals come first. `data.lists` packs the cells of each goal, and then what each stone does to the counts.
"""

from typing import Any

ATTACKER, DEFENDER, CLOSED, FREE = 0, 1, 2, 3
NOBODY = -1
NO_CELL, MANY = -1, -2
SPOILT, FOREVER = 1024, 1000  # both above any number of cells, and a spoilt goal is never within reach


class Invalid(Exception):
    """Why the steps do not prove their fact."""


class Stopped(Exception):
    """The check was told to stop."""


def heed_stop(state: Any) -> None:
    if state.stopped:
        raise Stopped


def cells_of(data: Any, goal: int) -> Any:
    return data.lists[data.lists[goal] : data.lists[goal + 1]]


def holds_cell(data: Any, goal: int, cell: int) -> bool:
    for member in cells_of(data, goal):
        if member == cell:
            return True
    return False


def effects_of(state: Any, data: Any, stone: int, cell: int) -> Any:
    """Each is twice a goal's number, plus 1 if the stone is in its way."""
    at = state.goals + stone * state.cells + cell
    return data.lists[data.lists[at] : data.lists[at + 1]]


def goals_of(state: Any, side: int) -> range:
    return range(side * state.attackers, state.goals if side == DEFENDER else state.attackers)


def has_goal_lacking(state: Any, data: Any, side: int, most: int) -> bool:
    """With no early exit, this compiles to vector instructions. So it pays to ask before any other scan."""
    goals, found = goals_of(state, side), False
    for lacks in data.lacks[goals.start : goals.stop]:
        found |= lacks <= most
    return found


def count(state: Any, data: Any, stone: int, cell: int, sign: int) -> None:
    lines = 0
    for effect in effects_of(state, data, stone, cell):
        before = data.lacks[effect >> 1]
        data.lacks[effect >> 1] = after = before + sign * (SPOILT if effect & 1 else -1)
        lines += int(after == 0) - int(before == 0)
    state.lines[cell // state.board_size] += lines


def put(state: Any, data: Any, stone: int, cell: int) -> None:
    state.stone[cell], state.trail[state.placed] = stone, cell
    state.placed += 1
    count(state, data, stone, cell, 1)


def take_back(state: Any, data: Any, placed: int) -> None:
    while state.placed > placed:
        state.placed -= 1
        cell = state.trail[state.placed]
        count(state, data, state.stone[cell], cell, -1)
        state.stone[cell] = FREE


def has_ended(state: Any) -> bool:
    for board in range(state.cells // state.board_size):
        if state.lines[board] == 0:
            return False
    return True


def set_up(state: Any, data: Any, start: Any) -> None:
    take_back(state, data, 0)
    for cell in range(state.cells):
        if start[cell] != FREE:
            put(state, data, start[cell], cell)
    if has_ended(state):
        raise Invalid("the game is over at the start")
