"""`count` and `prove`: questions about all the positions of a game."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ttt_logic.certify.confirm import Confirmer
from ttt_logic.certify.proofs import refutation_document, write_proof
from ttt_logic.commands.search import engine_for_proof
from ttt_logic.engines.interface import Request
from ttt_logic.engines.workbench import Workbench
from ttt_logic.finding.objective import Measure
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.query import tree
from ttt_logic.query.rewrite import negate
from ttt_logic.support.clock import Clock, Timing
from ttt_logic.support.errors import LimitError, OutOfTime, why_no_proof
from ttt_logic.support.files import StrPath


@dataclass(frozen=True)
class Count:
    """`by` is the value of the number that the positions were grouped by."""

    count: int
    engine: str
    checked_by: tuple[str, ...]
    by: int | None = None
    timing: Timing = field(default_factory=Timing, repr=False, compare=False)
    notes: list[str] = field(default_factory=list, repr=False, compare=False)


@dataclass(frozen=True)
class Theorem:
    """`holds` is `None` if time ran out. `proof_missing` says why a proof that was asked for is not there."""

    holds: bool | None
    counterexample: Position | None
    engine: str
    checked_by: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    timing: Timing = field(default_factory=Timing, repr=False, compare=False)
    notes: list[str] = field(default_factory=list, repr=False, compare=False)
    proof_missing: str | None = None

    def __bool__(self) -> bool:
        return known(self.holds)


def known(holds: bool | None) -> bool:
    """For `if verdict:`, where an unknown must not pass for false."""
    if holds is None:
        raise OutOfTime
    return holds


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
    bench = Workbench(parse_game(game, first), engine, solver, Clock(timeout), check)
    query = bench.parse(condition)
    with bench.timed("search"):
        chosen = bench.engine_for("count", query)
        total = chosen.count(query, distinct)
        checked_by = Confirmer(bench, chosen.name).count(query, distinct, total)
    return Count(total, chosen.name, checked_by, None, bench.timing, bench.notes)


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
    bench = Workbench(parse_game(game, first), engine, solver, Clock(timeout), check)
    return _groups(bench, bench.parse(condition), Measure.parse(bench, "by", by), distinct)


def _groups(bench: Workbench, query: tree.Condition, measure: Measure, distinct: bool) -> Iterator[Count]:
    with bench.timed("search"):
        engine = bench.engine_for("count", measure.hardest(query))
    confirmer = Confirmer(bench, engine.name)
    expected = confirmer.groups(measure.defined(query), measure.number, distinct)
    checked_by = () if expected is None else ("enumerator",)
    pending = [measure.values]
    while pending:
        values, total = pending.pop(), 0
        with bench.timed("search"):
            if len(values) == 1:
                total = engine.count(measure.equal(query, values[0]), distinct)
            elif engine.first(Request(measure.among(query, values), every=True)):
                # Low values are the commonest, and a long stretch of absent ones is passed in one step.
                middle = max(1, len(values) // 16)
                pending += [values[middle:], values[:middle]]
                continue
        for value in values:
            if expected is not None and expected[value] != total:
                raise confirmer.miscount(measure.equal(query, value), distinct)
        if total:
            with bench.clock.paused():
                yield Count(total, engine.name, checked_by, values[0], bench.timing, bench.notes)


def prove(
    condition: str,
    *,
    game: str | Game = "3x3",
    first: str | None = None,
    proof: StrPath | None = None,
    engine: str = "auto",
    solver: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Theorem:
    """Show that the condition holds in every position, or find one where it does not.

    If it holds, `proof` gets the CNF and a DRAT proof.

    >>> prove("definite O implies O wins").holds, prove("O wins implies definite O").holds
    (True, False)
    """
    bench = Workbench(parse_game(game, first), engine_for_proof(engine, proof), solver, Clock(timeout), check)
    claim, name = bench.parse(condition), bench.asked
    failure = negate(claim)
    with bench.timed("search"):
        try:
            chosen = bench.engine_for("prove", failure)
            name, confirmer = chosen.name, Confirmer(bench, chosen.name)
            if counterexample := chosen.first(Request(failure)):
                found = confirmer.position(counterexample, [failure])
                return Theorem(
                    False, counterexample, name, found.checked_by, found.unchecked, bench.timing, bench.notes
                )
        except OutOfTime:
            return Theorem(None, None, name, timing=bench.timing, notes=bench.notes)
        missing = None
        try:
            if proof is not None:
                write_proof(proof, refutation_document(bench, failure))
        except (OutOfTime, LimitError) as error:
            missing = why_no_proof(error)
        checked_by = confirmer.nothing_else(failure, [], False)
    unchecked = () if checked_by else (bench.show(claim),)
    return Theorem(True, None, name, checked_by, unchecked, bench.timing, bench.notes, missing)
