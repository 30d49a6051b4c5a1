"""A board for compiled code, which keeps count of what each goal lacks as stones are put down and taken back.

The attacker's goals come first. `lists` packs the cells of each goal, then for each side and cell the goals
that a stone there helps, and then those that it spoils.
"""

from typing import Any, cast

import numba
import numpy as np

from ttt_logic.game.grid import cells_of
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.native import Array, I, U, has_bit, packed_lists
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

ATTACKER, DEFENDER, FREE = 0, 1, 2
NO_CELL, MANY = -1, -2
SPOILT = 1024
"""What a stone in the way adds to a goal's count, which puts it out of any reach."""
NOBODY = -1
FIELDS = [
    *((name, "i8") for name in ("cells", "width", "height", "attackers", "goals")),
    ("restricted", "i8"),  # the side that has fouls, or `NOBODY`
    ("stone", "u1", (MAX_CELLS,)),
]
COUNTS = numba.int32[::1]


def tuple_of(*types: object) -> Any:
    """The type of a tuple, for a signature."""
    return cast(Any, numba.types).Tuple(types)


def goal_lists(game: Game, attacker: Player, state: Array) -> tuple[Array, Array]:
    """`lists` and the counts. It also fills in the state's `FIELDS`."""
    marks = game.mark_of(attacker), game.mark_of(other(attacker))
    goals = [(mark, *goal) for mark in marks for goal in game.goals[mark]]
    owned = [cells_of(own) for _, own, _ in goals]
    helps: list[list[int]] = [[] for _ in range(2 * game.cells)]
    spoils: list[list[int]] = [[] for _ in range(2 * game.cells)]
    for side, mark in enumerate(marks):
        for number, (owner, _, avoid) in enumerate(goals):
            for cell in owned[number]:
                (helps if owner == mark else spoils)[side * game.cells + cell].append(number)
            for cell in cells_of(avoid) if avoid and owner == mark else ():
                spoils[side * game.cells + cell].append(number)
    state["cells"], state["attackers"], state["goals"] = game.cells, len(game.goals[marks[0]]), len(goals)
    state["width"], state["height"] = game.grid.width, game.grid.height
    state["restricted"] = {None: NOBODY, attacker: ATTACKER}.get(game.restricted, DEFENDER)
    return packed_lists([*owned, *helps, *spoils]), np.zeros(len(goals) + 1, np.int32)


@compiled()
def helped(state: Any, lists: Array, side: int, cell: int) -> range:
    """Where in `lists` the goals are that this stone helps."""
    at = state.goals + side * state.cells + cell
    return range(lists[at], lists[at + 1])


@compiled()
def place(state: Any, lists: Array, lacks: Array, cell: int, side: int, step: int) -> None:
    """Put a stone down, with `step` 1, or take it back, with -1."""
    state.stone[cell] = side if step > 0 else FREE
    for at in helped(state, lists, side, cell):
        lacks[lists[at]] -= step
    spoils = state.goals + (2 + side) * state.cells + cell
    for at in range(lists[spoils], lists[spoils + 1]):
        lacks[lists[at]] += step * SPOILT


@compiled()
def set_up(state: Any, lists: Array, lacks: Array, mine: bytes, theirs: bytes) -> None:
    for goal in range(state.goals):
        lacks[goal] = lists[goal + 1] - lists[goal]
    for cell in range(state.cells):
        state.stone[cell] = FREE
        if has_bit(mine, cell) | has_bit(theirs, cell):
            place(state, lists, lacks, cell, I(has_bit(theirs, cell)), I(1))


@compiled()
def gap(state: Any, lists: Array, goal: int, but: int) -> int:
    """A free cell of the goal, other than `but`."""
    for at in range(lists[goal], lists[goal + 1]):
        if state.stone[lists[at]] == FREE and lists[at] != but:
            return int(lists[at])
    return NO_CELL


@compiled()
def join(found: int, cell: int) -> int:
    """Threats are gathered as `NO_CELL`, one cell or `MANY`."""
    return cell if found == NO_CELL or found == cell else MANY  # noqa: SIM109


@compiled()
def threat(state: Any, lists: Array, lacks: Array, side: int) -> int:
    found = NO_CELL
    for goal in range(state.attackers * side, state.goals if side else state.attackers):
        if lacks[goal] == 1:
            found = join(found, gap(state, lists, goal, I(NO_CELL)))
    return found


@compiled()
def threat_through(state: Any, lists: Array, lacks: Array, side: int, cell: int) -> int:
    """The threats that the side's stone on this cell is part of."""
    found = NO_CELL
    for at in helped(state, lists, side, cell):
        if lacks[lists[at]] == 1:
            found = join(found, gap(state, lists, I(lists[at]), I(NO_CELL)))
    return found


@compiled()
def hashed(state: Any, index: Any, check: Any, side: int, cell: int) -> tuple[Any, Any]:
    """A board's two hashes, with one more stone."""
    key = state.keys[side, cell]
    return index ^ key, check + key * key


@compiled()
def hashes(state: Any) -> tuple[Any, Any]:
    index, check = U(1), U(0)
    for cell in range(state.cells):
        if state.stone[cell] != FREE:
            index, check = hashed(state, index, check, I(state.stone[cell]), cell)
    return index, check
