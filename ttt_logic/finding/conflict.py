"""Why nothing matches: a minimal set of the query's conditions that cannot hold together."""

from ttt_logic.engines.interface import Engine
from ttt_logic.game.rules import Game
from ttt_logic.hunt.request import Request
from ttt_logic.query import tree
from ttt_logic.query.rewrite import conjoin, conjuncts
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError, OutOfTime
from ttt_logic.support.policy import SMALL_CELLS

_SECONDS_ON_A_SMALL_BOARD, _LEAST_SECONDS = 10.0, 2.0


def minimal_conflict(
    engine: Engine, condition: tree.Condition, game: Game, clock: Clock
) -> tuple[list[tree.Condition], bool]:
    """The conditions, and whether each was shown to be needed. Halves go first, then single conditions."""
    core = list(dict.fromkeys(conjuncts(condition)))
    minimal, is_small = True, game.cells <= SMALL_CELLS

    def conflicts(parts: list[tree.Condition]) -> bool:
        nonlocal minimal
        try:
            # One hard question must leave time for the others.
            with clock.limited_to(clock.remaining * 0.6):
                engine.prepare(conjoin(*parts))
                return engine.first(Request(conjoin(*parts), every=is_small)) is None
        except (LimitError, OutOfTime):
            clock.check()
            minimal = False
            return False

    # The answer is already known, so its explanation may not take much longer than it did.
    least = _SECONDS_ON_A_SMALL_BOARD if is_small else _LEAST_SECONDS
    searched = clock.elapsed - clock.paused_for - clock.timing.check
    with clock.limited_to(min(clock.remaining, max(least, searched / 2))):
        try:
            size = len(core)
            while size > 1:
                size = (size + 1) // 2 if size > 8 else 1
                for start in reversed(range(0, len(core), size)):
                    rest = core[:start] + core[start + size :]
                    core = rest if rest and conflicts(rest) else core
        except OutOfTime:
            minimal = False
    return core, minimal
