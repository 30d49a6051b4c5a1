"""`count`: how many positions match, in all or for each value of a number."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ttt_logic.certify.recount import Recounter
from ttt_logic.engines.choose import Engines
from ttt_logic.engines.parsing import parse_in_time
from ttt_logic.finding.objective import Measure
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.hunt.request import Request
from ttt_logic.query import tree
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock, Timing


@dataclass(frozen=True)
class Count:
    """`by` is the value of the number that the positions were grouped by."""

    count: int
    engine: str
    checked_by: tuple[str, ...]
    by: int | None = None
    timing: Timing = field(default_factory=Timing, repr=False, compare=False)
    notes: list[str] = field(default_factory=list, repr=False, compare=False)


@typed
def count(
    condition: str,
    *,
    game: str | Game = "3x3",
    first: str | None = None,
    distinct: bool = False,
    engine: str = "auto",
    solver: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Count:
    """Count the positions where the condition holds, exactly, or raise `OutOfTime`.

    >>> count("reachable", distinct=True)
    Count(count=765, engine='bdd', checked_by=('enumerator',), by=None)
    """
    clock = Clock(timeout)
    engines = Engines(parse_game(game, first), clock, engine, solver)
    query = parse_in_time(condition, engines.lowering, clock)
    with clock.timed("search"):
        chosen = engines.for_job("count", query)
        total = chosen.count(query, distinct)
        checked_by = Recounter(engines, chosen.name, check).count(query, distinct, total)
    return Count(total, chosen.name, checked_by, None, clock.timing, engines.notes)


@typed
def count_by(
    condition: str,
    by: str,
    *,
    game: str | Game = "3x3",
    first: str | None = None,
    distinct: bool = False,
    engine: str = "auto",
    solver: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Iterator[Count]:
    """A count for each value of the number `by` that occurs, rising.

    >>> [(group.by, group.count) for group in count_by("turn = O", "depth(O)")]
    [(1, 6585), (2, 707), (3, 133)]
    """
    clock = Clock(timeout)
    engines = Engines(parse_game(game, first), clock, engine, solver)
    query = parse_in_time(condition, engines.lowering, clock)
    return _groups(engines, query, Measure.parse(engines.game, "by", by), distinct, check)


def _groups(
    engines: Engines, query: tree.Condition, measure: Measure, distinct: bool, check: bool
) -> Iterator[Count]:
    clock = engines.clock
    with clock.timed("search"):
        engine = engines.for_job("count", measure.hardest(query))
    recounter = Recounter(engines, engine.name, check)
    expected = recounter.groups(measure.defined(query), measure.number, distinct)
    checked_by = () if expected is None else ("enumerator",)
    pending = [measure.values]
    while pending:
        values, total = pending.pop(), 0
        with clock.timed("search"):
            if len(values) == 1:
                total = engine.count(measure.equal(query, values[0]), distinct)
            elif engine.first(Request(measure.among(query, values), every=True)):
                # Low values are the commonest, and a long stretch of absent ones is passed in one step.
                middle = max(1, len(values) // 16)
                pending += [values[middle:], values[:middle]]
                continue
        for value in values:
            if expected is not None and expected[value] != total:
                raise recounter.miscount(measure.equal(query, value), distinct)
        if total:
            with clock.paused():
                yield Count(total, engine.name, checked_by, values[0], clock.timing, engines.notes)
