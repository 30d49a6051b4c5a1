"""Where a search gets its matches: from an engine or from workers, and then through the caller's test."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

from ttt_logic.certify.recount import Recounter
from ttt_logic.engines.choose import Engines
from ttt_logic.engines.interface import Engine
from ttt_logic.finding.finishing import Find, Finisher
from ttt_logic.finding.results import Result
from ttt_logic.finding.workers import Assignment, Pool
from ttt_logic.game.position import Position
from ttt_logic.hunt.request import Request
from ttt_logic.query import tree


class Finder:
    """`passed_over` are the matches that `where` rejected, and the images of those that it accepted."""

    def __init__(
        self,
        engines: Engines,
        engine: Engine,
        finisher: Finisher,
        pool: Pool,
        where: Callable[[Result], object] | None,
    ) -> None:
        self._engines, self._engine, self.finisher, self.where = engines, engine, finisher, where
        self._pool = pool if pool.is_wanted and engine.name == "prover" else None
        self.passed_over: list[Position] = []
        if pool.is_wanted and not self._pool:
            engines.notes.append(f"The {engine.name} engine runs as one job; --engine prover uses more.")

    def finds(
        self, request: Request, prepare: Callable[[Find], Find], finished: bool = True
    ) -> Generator[Find, None, None]:
        """The matches that pass, each `finished` if that is asked for, and then handed to `prepare`."""

        def ready(find: Find) -> Find:
            if finished and not self._pool:
                find = self.finisher.finish(find.result.position, request.condition)
            return prepare(find)

        if self.where is None:
            yield from map(ready, self._matches(request, finished))
            return
        # The test may reject a position and accept its mirror image, so the engine must list them all.
        every_image = replace(request, distinct=False, skip=[*request.skip, *self.passed_over])
        taken = set(map(request.identity, request.skip))
        for match in self._matches(every_image, finished):
            identity = request.identity(match.result.position)
            if identity not in taken and self.where((find := ready(match)).result):
                taken.add(identity)
                yield find
            else:
                self.passed_over.append(match.result.position)

    def nothing_else(
        self, condition: tree.Condition, given: list[Position], distinct: bool
    ) -> tuple[str, ...]:
        """What confirms that the engine has listed every match."""
        listed = [*given, *self.passed_over]
        recounter = Recounter(self._engines, self._engine.name, self.finisher.confirmer.checks)
        return recounter.nothing_else(condition, listed, distinct and self.where is None)

    def _matches(self, request: Request, finished: bool) -> Iterator[Find]:
        engines, finisher = self._engines, self.finisher
        if not self._pool:
            positions = filter(None, self._engine.matches(request))
            return (Find(Result(position, finisher.query, self._engine.name)) for position in positions)
        check, proofs = finisher.confirmer.checks, finisher.wants_proof
        assignment = Assignment(
            engines.game, engines.solver, check, finisher.query, request, finished, proofs
        )
        return self._pool.finds(assignment, engines.clock)
