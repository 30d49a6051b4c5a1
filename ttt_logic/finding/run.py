"""One run of a search: choose an engine, optimise if asked, and confirm and store each result as it comes."""

import hashlib
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ttt_logic.certify.proofs import refutation_document, write_proof
from ttt_logic.engines.interface import Effort, Engine, Request
from ttt_logic.engines.workbench import Workbench
from ttt_logic.finding.conflict import minimal_conflict
from ttt_logic.finding.finishing import Find, Finisher
from ttt_logic.finding.objective import Measure
from ttt_logic.finding.results import Result, ResultFile
from ttt_logic.finding.variety import varied
from ttt_logic.finding.workers import Crew, Errand
from ttt_logic.game.position import Position
from ttt_logic.query import tree
from ttt_logic.query.rewrite import conjuncts
from ttt_logic.solution.analyst import Analyst
from ttt_logic.support.clock import Timing
from ttt_logic.support.errors import InputError, LimitError, OutOfTime, ProofMissing, why_no_proof
from ttt_logic.support.files import StrPath, make_folder

_MANY = 200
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


@dataclass(frozen=True)
class Outputs:
    results: StrPath | None = None
    strategies: StrPath | None = None
    refutation: StrPath | None = None


class Run:
    def __init__(
        self,
        bench: Workbench,
        query: str,
        request: Request,
        limit: int | None,
        measures: list[Measure],
        crew: Crew,
        outputs: Outputs,
    ) -> None:
        self.bench, self._query, self._request, self._limit = bench, query, request, limit
        self._measures, self._crew, self._outputs = measures, crew, outputs
        self._objectives = [f"{measure.option} {bench.show(measure.number)}" for measure in measures]
        self._condition = request.condition
        for measure in measures:
            self._condition = measure.defined(self._condition)
        self._missing_proof: str | None = None
        if outputs.strategies is not None:
            self._prepare_folder(Path(outputs.strategies))
        self._file = (
            None
            if outputs.results is None
            else ResultFile(outputs.results, bench.game, query, self._objectives)
        )
        self._kept = dict(self._file.kept) if self._file else {}
        self._given = [position for position, record in self._kept.items() if record.get("optimal", True)]
        self.summary = Summary(
            kept=len(self._given), effort=request.effort, timing=bench.timing, notes=bench.notes
        )
        if outputs.strategies is not None and any("proof" not in record for record in self._kept.values()):
            bench.notes.append(
                "Results that were already in the file get no proof; verify --proof writes one."
            )

    def results(self) -> Generator[Result, None, None]:
        try:
            if not self._has_enough():
                for result in self._search():
                    if self._has_enough():
                        self._release()  # a reader that has enough may never ask again
                    yield result
        finally:
            self._release()
        if self._missing_proof:
            raise ProofMissing(self._missing_proof)

    def _release(self) -> None:
        self._crew.close()
        if self._file:
            self._file.close()

    def _search(self) -> Iterator[Result]:
        request, condition = self._request, self._condition
        self._engine = self._choose_engine()
        self._finisher = Finisher(
            self.bench, self._engine.name, self._query, self._outputs.strategies is not None
        )
        values: list[int] = []
        if self._measures:
            if (optimum := (yield from self._optimise())) is None:
                return self._conclude(condition)
            best, values = optimum
            condition = self._with_values(values)
            if request.identity(best.position) not in map(request.identity, self._given):
                yield self._deliver(self._finisher.confirmed(best, condition), values, optimal=True)
        with closing(self._finds(replace(request, condition=condition, skip=list(self._given)))) as finds:
            ordered = finds if self._limit is None else varied(finds)
            while not self._has_enough():
                if (find := next(ordered, None)) is None:
                    return self._conclude(condition)
                yield self._deliver(find, values, optimal=True)
        return None

    def _choose_engine(self) -> Engine:
        bench, hardest = self.bench, self._condition
        many = self._limit is None or self._limit > _MANY or (self._measures and bench.game.cells > 9)
        for measure in self._measures:
            hardest = measure.hardest(hardest)
        engine = bench.engine_for("all" if many and bench.game.cells <= 16 else "some", hardest)
        self.summary.engine = engine.name
        if self._crew.is_wanted and engine.name != "prover":
            bench.notes.append(f"The {engine.name} engine runs as one job; --engine prover uses more.")
        return engine

    def _finds(self, request: Request, finished: bool = True) -> Generator[Find, None, None]:
        bench = self.bench
        if self._crew.is_wanted and self._engine.name == "prover":
            proofs = self._outputs.strategies is not None
            errand = Errand(
                bench.game.name,
                bench.game.first,
                bench.solver,
                bench.checks,
                self._query,
                request,
                finished,
                proofs,
            )
            yield from self._crew.finds(errand, bench.clock, bench.timing)
            return
        for position in filter(None, self._engine.matches(request)):
            unfinished = Find(Result(position, self._query, self._engine.name))
            yield self._finisher.finish(position, request.condition) if finished else unfinished

    def _with_values(self, values: list[int]) -> tree.Condition:
        """The query, with the first objectives held at these values."""
        condition = self._condition
        for measure, value in zip(self._measures, values, strict=False):
            condition = measure.equal(condition, value)
        return condition

    def _optimise(self) -> Generator[Result, None, tuple[Result, list[int]] | None]:
        """For each objective in turn, ask for a better position until there is none.

        If stopped, give the best so far and then stop.
        """
        analyst = Analyst(self.bench.engine("prover"))
        best: tuple[Result, list[int]] | None = None

        def valued(position: Position, goal: tree.Condition) -> tuple[Result, list[int]]:
            found = [measure.value(analyst, position) for measure in self._measures]
            values = [value for value in found if value is not None]
            if values != found or not analyst.engine.holds(goal, position):
                raise self._finisher.confirmer.disagreement(position, goal, True, "the prover")
            return self._finisher.solved(position, self._with_values(values)), values

        def merit(candidate: tuple[Result, list[int]]) -> list[int]:
            signs = (1 if measure.option == "maximize" else -1 for measure in self._measures)
            return [sign * value for sign, value in zip(signs, candidate[1], strict=True)]

        try:
            best = max(
                (valued(position, self._condition) for position in self._kept), key=merit, default=None
            )
            for rank, measure in enumerate(self._measures):
                while True:
                    goal = self._condition
                    if best:
                        self.summary.best = best[1][0]
                        goal = measure.better(self._with_values(best[1][:rank]), best[1][rank])
                    near = best[0].position if best else None
                    request = replace(self._request, condition=goal, every=False, near=near)
                    with closing(self._finds(request, finished=False)) as finds:
                        if (find := next(finds, None)) is None:
                            break
                    best = valued(find.result.position, goal)
                if best is None:
                    return None
                self.summary.checked_by = self._finisher.confirmer.nothing_else(goal, [], False)
        except (OutOfTime, KeyboardInterrupt) as stop:
            if best and best[0].position not in self._kept:
                find = Find(best[0])
                if isinstance(stop, OutOfTime):
                    with self.bench.clock.limited_to(_SECONDS_TO_CHECK_THE_BEST), suppress(OutOfTime):
                        find = self._finisher.confirmed(best[0], self._with_values(best[1]))
                yield self._deliver(find, best[1], optimal=False)
            raise
        return best

    def _deliver(self, find: Find, values: list[int], optimal: bool) -> Result:
        result = find.result
        self._missing_proof = self._missing_proof or find.proof_missing
        if self._objectives:
            result = replace(result, objective=self._objectives[0], value=values[0], optimal=optimal)
        if self._objectives[1:]:
            result = replace(result, tie_breaks=tuple(self._objectives[1:]), tie_values=tuple(values[1:]))
        if find.proof and self._outputs.strategies is not None:
            # Named by content, so that a later run never overwrites another position's proof.
            claim = [
                find.proof[name] for name in ("game", "first", "position", "winner", "by_threats", "depth")
            ]
            path = (
                Path(self._outputs.strategies)
                / f"proof-{hashlib.sha256(repr(claim).encode()).hexdigest()[:12]}.json"
            )
            write_proof(path, find.proof)
            result = replace(result, proof=str(path))
        if self._file:
            self._file.add(result)
        self._given.append(result.position)
        self.summary.found += 1
        return result

    def _conclude(self, condition: tree.Condition) -> None:
        """The engine has no further match."""
        bench, summary = self.bench, self.summary
        summary.checked_by = self._finisher.confirmer.nothing_else(
            condition, self._given, self._request.distinct
        )
        summary.complete = True
        if self._given:
            return
        if self._outputs.refutation is not None:
            try:
                write_proof(self._outputs.refutation, refutation_document(bench, condition))
            except (OutOfTime, LimitError) as error:
                self._missing_proof = why_no_proof(error)
        summary.conflict, minimal = minimal_conflict(bench, self._engine, condition)
        if not minimal:
            bench.notes.append("Some of these conditions may not be needed for the conflict.")

    def _has_enough(self) -> bool:
        return self._limit is not None and len(self._given) >= self._limit

    def _prepare_folder(self, folder: Path) -> None:
        if not any(isinstance(part, tree.Wins) for part in conjuncts(self._condition)):
            raise InputError(
                "--proofs writes winning strategies, so the query must state a win, such as 'O wins in 3'"
            )
        make_folder(folder)
