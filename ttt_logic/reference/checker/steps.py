"""Reading steps. `state.listed[level]` marks the moves that are dealt with at each node on the way here."""

from typing import Any

from ttt_logic.formats.certificates import ALL, BLOCK, GIVE, PAIRS, PASS, REST
from ttt_logic.game.forcing import By
from ttt_logic.reference.checker.board import Invalid, heed_stop

BY_ANY, BY_THREES, BY_THREATS = By.ANY.value, By.THREES.value, By.THREATS.value


def is_monotone(state: Any) -> Any:
    """Whether the facts that rest on stones never hurting may be used. They are not argued for threes."""
    return state.passing_never_helps and state.by != BY_THREES


def read(state: Any, data: Any) -> int:
    heed_stop(state)
    if state.at >= len(data.steps):
        raise Invalid("the steps stop short")
    step = int(data.steps[state.at])
    state.at += 1
    if not is_monotone(state) and step in (PASS, REST, ALL, BLOCK, GIVE, PAIRS):
        raise Invalid("the step rests on stones never hurting, which cannot be assumed here")
    return step


def enter(state: Any, level: int) -> None:
    """Begin a node, at which no move has been listed."""
    if level >= state.levels:
        raise Invalid("the steps nest deeper than any game")
    for cell in range(state.cells):
        state.listed[level][cell] = 0
