"""`search`: choose an engine, optimise if asked, and confirm and store each result as it comes."""

import random
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ttt_logic.certify.exclusions import Optimum, write_exclusion
from ttt_logic.engines.choose import Engines
from ttt_logic.engines.interface import Engine
from ttt_logic.engines.parsing import parse_in_time
from ttt_logic.finding.conflict import minimal_conflict
from ttt_logic.finding.finder import Finder
from ttt_logic.finding.finishing import Find, Finisher
from ttt_logic.finding.objective import Measure
from ttt_logic.finding.optimise import Optimiser, names_of, parse_objectives, values_of
from ttt_logic.finding.results import Result, ResultFile
from ttt_logic.finding.store import Store
from ttt_logic.finding.variety import varied
from ttt_logic.finding.workers import Pool
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.hunt.request import Effort, Request
from ttt_logic.query import tree
from ttt_logic.query.printer import show
from ttt_logic.solution.analyst import Analyst
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock, Timing
from ttt_logic.support.errors import InputError, OutOfTime, ProofMissing
from ttt_logic.support.files import StrPath, make_folder, require_writable
from ttt_logic.support.policy import MANY_RESULTS, SMALL_CELLS, TINY_CELLS

_SECONDS_TO_CHECK_THE_BEST = 2.0


@dataclass
class Summary:
    """How a search stands. It may be read while the search runs.

    `kept` results were already in the output file. `complete` means that no further match exists, and
    `checked_by` is what confirmed that. If nothing matches, `conflict` has the conditions to blame.
    """

    engine: str = ""
    found: int = 0
    kept: int = 0
    best: int | None = None
    complete: bool = False
    checked_by: tuple[str, ...] = ()
    conflict: list[str] = field(default_factory=list)
    effort: Effort = field(default_factory=Effort)
    timing: Timing = field(default_factory=Timing)
    notes: list[str] = field(default_factory=list)


class Search:
    """The results of `search`, found as they are asked for. It can be read once."""

    summary: Summary

    def __init__(self, results: Generator[Result, None, None], summary: Summary, clock: Clock) -> None:
        self._results, self.summary, self._clock = results, summary, clock

    def __iter__(self) -> "Search":
        return self

    def __next__(self) -> Result:
        self._clock.resume()
        try:
            with self._clock.timed("search"):
                return next(self._results)
        finally:
            self._clock.pause()  # the reader's time is not the search's

    def close(self) -> None:
        """Stop early, and let any workers go."""
        self._results.close()


@typed
def search(
    condition: str,
    *,
    game: str | Game = "3x3",
    first: str | None = None,
    limit: int | None = 10,
    distinct: bool = False,
    seed: int | None = 0,
    minimize: str | None = None,
    maximize: str | None = None,
    objectives: Sequence[str] = (),
    output: StrPath | None = None,
    proofs: StrPath | None = None,
    proof: StrPath | None = None,
    engine: str = "auto",
    solver: str | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    timeout: float | None = None,
    check: bool = True,
    where: Callable[[Result], object] | None = None,
) -> Search:
    """Find positions where the condition holds; with `limit=None`, all of them.

    `objectives`, such as `["minimize stones", "maximize keys"]`, each break the ties of those before them,
    and of `minimize` or `maximize`. `output` is a result file to add to, `proofs` a folder for each result's
    proof, and `proof` a file for the proof that nothing matches, or that the optimum is one. When time runs
    out, or a proof could not be written, reading raises `OutOfTime` after the last result that was found.

    `where` is a test of your own, called in this process with each `Result`. The limit, `distinct` and the
    objectives then range over the matches that pass it.

    >>> puzzles = search("impossible and turn = O and O wins in 3 and keys = 1", distinct=True)
    >>> [(result.depth, result.checked_by) for result in puzzles][0], puzzles.summary.found
    ((3, ('enumerator',)), 5)
    >>> next(search("O wins in 3", where=lambda result: result.keys == (4,))).keys
    (4,)
    """
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    rules, clock, text = parse_game(game, first), Clock(timeout), condition.strip()
    engines = Engines(rules, clock, engine, solver)
    query = parse_in_time(condition, engines.lowering, clock)
    measures = parse_objectives(rules, minimize, maximize, objectives)
    for measure in measures:
        query = measure.defined(query)
    if where is not None and measures and output is not None:
        raise InputError(
            "a result file cannot record `where`, so it would call the best that passes the query's optimum; "
            "leave out `output`, and write the results yourself"
        )
    if proof is not None:
        require_writable(proof, output)
    request = Request(query, random.getrandbits(32) if seed is None else seed, distinct, limit is None)
    pool, folder = Pool(jobs, cluster), _proof_folder(proofs)
    file = None if output is None else ResultFile(output, rules, text, names_of(measures, rules))
    store = Store(limit, file, folder)
    summary = Summary(kept=len(store.given), effort=request.effort, timing=clock.timing, notes=engines.notes)
    if folder and any("proof" not in record for record in store.kept.values()):
        summary.notes.append("Results that were already in the file get no proof; verify --proof writes one.")

    if proof is not None and measures and store.is_full:
        store.missing_proof = "the output file was already full, so there was no search"

    def write_proof(finder: Finder, best: Result | None) -> None:
        if proof is not None and finder.passed_over:
            store.missing_proof = "the query has matches, and no proof can cover their rejection by `where`"
        elif proof is not None:
            optimum = Optimum(best.position, names_of(measures, rules), values_of(best)) if best else None
            store.missing_proof = write_exclusion(proof, engines.prover, query, optimum)

    def finds() -> Generator[Find, None, None]:
        """The search itself. It is not resumed once the store is full."""
        chosen = _choose_engine(engines, query, measures, limit)
        summary.engine = chosen.name
        finder = Finder(
            engines, chosen, Finisher(engines, chosen.name, text, check, bool(folder)), pool, where
        )
        finder.output = output
        optimiser = Optimiser(measures, request, finder, Analyst(engines.prover))
        values: list[int] = []
        prove = partial(write_proof, finder)
        if measures and (best := (yield from _optimum(optimiser, store, summary, clock, prove))):
            values = values_of(best.result)
            if request.identity(best.result.position) not in map(request.identity, store.given):
                with clock.limited_to(max(clock.remaining, _SECONDS_TO_CHECK_THE_BEST)):
                    best = optimiser.confirmed(best)
                yield optimiser.labelled(best, values, optimal=True)
        wanted = optimiser.holding(values)
        if values or not measures:
            rest = replace(request, condition=wanted, skip=list(store.given))
            with closing(
                finder.finds(rest, partial(optimiser.labelled, values=values, optimal=True))
            ) as found:
                yield from found if limit is None else varied(found)
        summary.engine = chosen.name
        summary.checked_by, summary.complete = finder.nothing_else(wanted, store.given, distinct), True
        if not store.given:
            prove(None)
            if not finder.passed_over:
                _blame(chosen, wanted, rules, summary, clock)

    return Search(_stored(finds(), store, pool, summary), summary, clock)


def _proof_folder(proofs: StrPath | None) -> Path | None:
    if proofs is None:
        return None
    make_folder(Path(proofs))
    return Path(proofs)


def _choose_engine(
    engines: Engines, query: tree.Condition, measures: list[Measure], limit: int | None
) -> Engine:
    cells = engines.game.cells
    many = limit is None or limit > MANY_RESULTS or (measures and cells > TINY_CELLS)
    for measure in measures:
        query = measure.hardest(query)
    return engines.for_job("all" if many and cells <= SMALL_CELLS else "some", query)


def _optimum(
    optimiser: Optimiser, store: Store, summary: Summary, clock: Clock, prove: Callable[[Result], None]
) -> Generator[Find, None, Find | None]:
    """Prove and return the optimum. If stopped on the way, yield the best so far and then stop."""
    try:
        for better in optimiser.improvements(store.kept):
            summary.best = better.result.value
        if best := optimiser.best:
            prove(best.result)
    except (OutOfTime, KeyboardInterrupt) as stop:
        if (best := optimiser.best) and best.result.position not in store.kept:
            if isinstance(stop, OutOfTime):
                with clock.limited_to(_SECONDS_TO_CHECK_THE_BEST), suppress(OutOfTime):
                    best = optimiser.confirmed(best)
            yield best
        raise
    summary.checked_by = optimiser.checked_by
    return optimiser.best


def _blame(engine: Engine, query: tree.Condition, game: Game, summary: Summary, clock: Clock) -> None:
    conflict, minimal = minimal_conflict(engine, query, game, clock)
    summary.conflict = [show(part, game) for part in conflict]
    if not minimal:
        summary.notes.append("Some of these conditions may not be needed for the conflict.")


def _stored(
    finds: Generator[Find, None, None], store: Store, pool: Pool, summary: Summary
) -> Generator[Result, None, None]:
    """Store each find before the reader sees it, up to the limit."""
    with ExitStack() as held:
        for close in (store.close, pool.close, finds.close):
            held.callback(close)
        while not store.is_full and (find := next(finds, None)):
            result = store.add(find)
            summary.found, summary.engine = summary.found + 1, result.engine
            if store.is_full:
                held.close()  # a reader that has enough may never ask again
            yield result
    if store.missing_proof:
        raise ProofMissing(store.missing_proof)
