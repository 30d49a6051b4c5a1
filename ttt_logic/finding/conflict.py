"""Why nothing matches: a minimal set of the query's conditions that cannot hold together."""

from ttt_logic.engines.interface import Engine
from ttt_logic.hunt.request import Request
from ttt_logic.query import tree
from ttt_logic.query.rewrite import conjoin, conjuncts
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError, OutOfTime

_LEAST_SECONDS = 10.0


def minimal_conflict(
    engine: Engine, condition: tree.Condition, clock: Clock
) -> tuple[list[tree.Condition], bool]:
    """The conditions, and whether each was shown to be needed. Halves go first, then single conditions."""
    core = list(dict.fromkeys(conjuncts(condition)))
    minimal = True

    def conflicts(parts: list[tree.Condition]) -> bool:
        nonlocal minimal
        try:
            engine.prepare(conjoin(*parts))
            return engine.first(Request(conjoin(*parts), every=True)) is None
        except LimitError:
            minimal = False
            return False

    with clock.limited_to(min(clock.remaining, max(_LEAST_SECONDS, clock.elapsed))):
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
