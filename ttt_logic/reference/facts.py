"""Checking a certificate: lay the rules out for the checker, verify the symmetries, and follow each fact."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate, chain
from types import SimpleNamespace
from typing import Any, NamedTuple

from ttt_logic.formats.certificates import KEEP, Certificate
from ttt_logic.game.grid import cells_of, mask_of
from ttt_logic.game.lines import Goal
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.reference import checker
from ttt_logic.reference.checker import ATTACKER, CLOSED, DEFENDER, FOREVER, FREE, Invalid
from ttt_logic.support.clock import Clock
from ttt_logic.support.limits import MAX_CELLS, allow_deep_recursion
from ttt_logic.support.policy import INTERPRETED_CHECK_WORK

_LEVELS_PER_CELL = 6
_NUMBERS = (
    "cells board_size attackers goals levels completing_wins shares_stones passing_never_helps by_threats"
)
_COUNTERS = "at placed kept rests blocking stopped"
_ROWS = "stone there trail lines gain nearest"


class Data(NamedTuple):
    """What has no fixed size."""

    lists: Any
    lacks: Any
    unpaired: Any
    steps: Any
    symmetries: Any
    kept: Any
    kept_moves: Any
    kept_blocking: Any


_TYPES = Data("u4", "i4", "u1", "i4", "u2", "u1", "i2", "?")


def check_certificate(certificate: Certificate, clock: Clock, compiled: bool | None = None) -> None:
    """Raise `Invalid` unless every fact holds. By default a long certificate gets the compiled checker."""
    facts, steps = certificate.facts, certificate.steps
    if not facts:
        return
    game, player, by_threats, wins = (
        facts[0].position.game,
        facts[0].player,
        facts[0].by_threats,
        facts[0].wins,
    )
    goals = _goals(game, player)
    for fact in facts:
        if (fact.position.game, _goals(game, fact.player), fact.by_threats, fact.wins) != (
            game,
            goals,
            by_threats,
            wins,
        ):
            raise Invalid("its facts are not all of one kind")
        if fact.by_threats and not game.completing_wins:
            raise Invalid(f"{game} has no wins by threats")
    for symmetry in certificate.symmetries:
        clock.check()
        _require_symmetry(symmetry, game.cells, goals)

    lists = _lists(game, player)
    if compiled is None:
        work = (len(steps) + len(facts)) * (game.cells + len(goals[0]))
        compiled = work > INTERPRETED_CHECK_WORK or bool(_compiled.cache_info().currsize)
    numbers = [game.cells, game.cells // len(game.boards), len(goals[0]), len(goals[0]) + len(goals[1])]
    numbers += [
        _LEVELS_PER_CELL * (game.cells + 1),
        game.completing_wins,
        game.shares_stones,
        game.passing_never_helps,
        by_threats,
    ]
    lacks = [own.bit_count() for own, _ in chain(*goals)]
    kept = int((steps == KEEP).sum()) if hasattr(steps, "sum") else steps.count(KEEP)
    symmetries = list(chain(*certificate.symmetries))
    data = Data(lists, lacks, len(lacks), steps, symmetries, kept * game.cells, kept, kept)
    with clock.paused():
        state, call = (partial(_as_arrays, wins) if compiled else _as_lists)(
            dict(zip(_NUMBERS.split(), numbers, strict=True)), data
        )

    def follow_all() -> None:
        for fact in facts:
            position = fact.position
            mine = position.o | position.x if game.shares_stones else position.stones(fact.player)
            start = bytearray([FREE]) * game.cells
            for cell in cells_of(position.o | position.x):
                start[cell] = ATTACKER if mine >> cell & 1 else DEFENDER
            within = FOREVER if fact.within is None else max(-1, min(fact.within, FOREVER))
            try:
                call("set_up", bytes(start))
                if not wins:
                    call("follow_no_win", 0, position.turn == fact.player, within)
                elif call("follow_win", 0, position.turn == fact.player) > within:
                    raise Invalid("the win takes more moves than it claims")
            except Invalid as flaw:
                raise Invalid(
                    f"at step {state['at']:,}, for {fact.player} from '{position}', {flaw}"
                ) from None

    allow_deep_recursion()
    clock.wait_for(follow_all, lambda: state.__setitem__("stopped", 1))


def _goals(game: Game, player: Player) -> tuple[tuple[Goal, ...], tuple[Goal, ...]]:
    """The attacker's and the defender's. Shared stones all count as the attacker's."""
    return game.goals[game.mark_of(player)], () if game.shares_stones else game.goals[other(player)]


def _require_symmetry(symmetry: Sequence[int], cells: int, goals: Sequence[Sequence[Goal]]) -> None:
    if sorted(symmetry) != list(range(cells)):
        raise Invalid("a symmetry is no permutation of the cells")
    for side in goals:
        images = {tuple(mask_of(symmetry[cell] for cell in cells_of(mask)) for mask in goal) for goal in side}
        if images != set(side):
            raise Invalid("a symmetry does not map the goals onto themselves")


@lru_cache(maxsize=4)
def _lists(game: Game, player: Player) -> list[int]:
    """The cells of each goal, and the effects of each stone on each cell, after where each list starts."""
    goals = [(side, *goal) for side, own in enumerate(_goals(game, player)) for goal in own]
    members = [cells_of(own) for _, own, _ in goals]
    effects: list[list[int]] = [[] for _ in range(3 * game.cells)]
    for number, (side, _, avoid) in enumerate(goals):
        for stone in (ATTACKER, DEFENDER, CLOSED):
            for cell in members[number]:
                effects[stone * game.cells + cell].append(2 * number + (stone != side))
        for cell in cells_of(avoid):
            effects[side * game.cells + cell].append(2 * number + 1)
    lists = members + effects
    return list(chain(accumulate(map(len, lists), initial=len(lists) + 1), *lists))


Prepared = tuple[Any, Callable[..., int]]
"""The state, by the names of its fields, and a way to call the checker.

In `Data`, a number stands for that many zeros.
"""


def _as_lists(numbers: dict[str, int], data: Data) -> Prepared:
    cells, levels = numbers["cells"], numbers["levels"]
    state = SimpleNamespace(**numbers, **dict.fromkeys(_COUNTERS.split(), 0))
    vars(state).update({name: [0] * cells for name in _ROWS.split()})
    state.stone, state.rest_levels, state.listed = (
        [FREE] * cells,
        [0] * levels,
        [bytearray(cells) for _ in range(levels)],
    )
    lists = Data(*([0] * part if isinstance(part, int) else part for part in data))
    return vars(state), lambda name, *arguments: getattr(checker, name)(state, lists, *arguments)


def _as_arrays(wins: bool, numbers: dict[str, int], data: Data) -> Prepared:
    import numpy as np

    from ttt_logic.support.compiling import specialise

    state_type, functions, signatures = _compiled()
    for name in ("set_up", "follow_win" if wins else "follow_no_win"):
        specialise(functions[name], signatures[name])
    state = np.zeros(1, state_type)[0]
    for name, number in numbers.items():
        state[name] = number
    state["stone"] = FREE
    arrays = Data(
        *(
            np.zeros(part, kind) if isinstance(part, int) else np.require(part, kind, ["C", "W"])
            for part, kind in zip(data, _TYPES, strict=True)
        )
    )
    return state, lambda name, *arguments: functions[name](state, arrays, *arguments)


@cache
def _compiled() -> tuple[Any, dict[str, Any], dict[str, Any]]:
    import numba
    import numpy as np

    from ttt_logic.support.compiling import compiled_copy

    levels = _LEVELS_PER_CELL * (MAX_CELLS + 1)
    fields: list[Any] = [(name, "i8") for name in f"{_NUMBERS} {_COUNTERS}".split()]
    fields += [(name, "i8", (MAX_CELLS,)) for name in _ROWS.split()]
    state_type = np.dtype([*fields, ("rest_levels", "i8", (levels,)), ("listed", "u1", (levels, MAX_CELLS))])
    kinds: Any = numba.types
    both = (
        numba.from_dtype(state_type),
        kinds.NamedTuple([numba.from_dtype(np.dtype(kind))[::1] for kind in _TYPES], Data),
    )
    number, flag = kinds.int64, kinds.boolean
    signatures = {
        "follow_win": number(*both, number, flag),
        "follow_no_win": kinds.none(*both, number, flag, number),
        "set_up": kinds.none(*both, kinds.Bytes(kinds.uint8, 1, "C", readonly=True)),
    }
    return state_type, compiled_copy(checker, signatures, ("cells_of", "effects_of")), signatures
