"""The engines behind one interface. Each imports its library only when it is used."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from ttt_logic.game.position import Position
from ttt_logic.game.symmetry import canonical
from ttt_logic.logic.lowering import Lowering
from ttt_logic.logic.solver import SolverFactory
from ttt_logic.prover.bounds import NO_LIMIT
from ttt_logic.prover.judge import Judge
from ttt_logic.query import tree
from ttt_logic.reference.meaning import Meaning, every_position
from ttt_logic.support.errors import LimitError, OutOfTime
from ttt_logic.support.limits import MAX_BDD_NODES, MAX_EXHAUSTIVE_CELLS

_SYMBOLIC_CLAUSES = 500_000
_COUNTED_ONE_BY_ONE = 5000


@dataclass
class Effort:
    """How far a hunt has come."""

    boards: int = 0
    deepest: int = 0


@dataclass
class Request:
    """What to list. `skip` may grow while the list is read. `every` means that order does not matter."""

    condition: tree.Condition
    seed: int = 0
    distinct: bool = False
    every: bool = False
    skip: list[Position] = field(default_factory=list)
    near: Position | None = None
    effort: Effort = field(default_factory=Effort)

    def identity(self, position: Position) -> Position:
        """What two matches share if they count as one."""
        return canonical(position) if self.distinct else position


class Engine:
    name: str

    def prepare(self, condition: tree.Condition) -> None:
        """Raise `LimitError` now if searching or counting this would be beyond the engine."""

    def matches(self, request: Request) -> Iterator[Position | None]:
        """Every match. `None` is a sign of life."""
        raise NotImplementedError

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        raise NotImplementedError

    def count(self, condition: tree.Condition, distinct: bool) -> int:
        return sum(1 for _ in filter(None, self.matches(Request(condition, 0, distinct, every=True))))

    def first(self, request: Request) -> Position | None:
        return next(filter(None, self.matches(request)), None)


class SatEngine(Engine):
    def __init__(self, name: str, judge: Judge, lowering: Lowering, make_solver: SolverFactory) -> None:
        from ttt_logic.logic.sat import SatSearch

        self.name, self._lowering = name, lowering
        self._search: SatSearch = SatSearch(lowering, judge.clock, make_solver)

    def prepare(self, condition: tree.Condition) -> None:
        self._search.encode(self._lowering.lower(condition))

    def matches(self, request: Request) -> Iterator[Position]:
        rng = None if request.every and not request.seed else Random(request.seed)
        return self._search.matches(
            self._lowering.lower(request.condition), rng, request.distinct, list(request.skip)
        )

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        rules, search = self._lowering, self._search
        formula = rules.lower_for(condition, position.turn)
        query = {**rules.lower(tree.Truth(False)), position.turn: formula}
        if search.size(query, _SYMBOLIC_CLAUSES) > _SYMBOLIC_CLAUSES:
            query[position.turn] = rules.both(rules.is_board(position), formula)
        return search.satisfiable([search.encode(query), *search.circuit.literals_of(position)])

    def count(self, condition: tree.Condition, distinct: bool) -> int:
        if distinct:
            return super().count(condition, distinct)
        if self._lowering.game.cells > 9:
            # A few scattered boards are counted sooner one by one than by splitting.
            few = len(list(islice(self.matches(Request(condition, every=True)), _COUNTED_ONE_BY_ONE)))
            if few < _COUNTED_ONE_BY_ONE:
                return few
        return self._search.count(self._lowering.lower(condition))


class BddEngine(Engine):
    name = "bdd"

    def __init__(self, judge: Judge, lowering: Lowering) -> None:
        from ttt_logic.logic.bdd import BddSearch

        self._lowering = lowering
        self._small = lowering.game.cells <= MAX_EXHAUSTIVE_CELLS
        self._search = BddSearch(lowering, judge.clock, MAX_BDD_NODES if self._small else MAX_BDD_NODES // 4)

    def prepare(self, condition: tree.Condition) -> None:
        self._require_reach(condition)
        self._search.count(self._lowering.lower(condition))

    def matches(self, request: Request) -> Iterator[Position]:
        query = self._lowering.lower(request.condition)
        return self._search.matches(query, Random(request.seed), request.distinct, list(request.skip))

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        self._require_reach(condition)
        return self._search.holds(self._lowering.lower_for(condition, position.turn), position)

    def count(self, condition: tree.Condition, distinct: bool) -> int:
        return self._search.count(self._lowering.lower(condition), distinct)

    def _require_reach(self, condition: tree.Condition) -> None:
        game = self._lowering.game
        deep = any(formula.effort > 1 for formula in self._lowering.lower(condition).values())
        if deep and not self._small and not (game.notakto and game.cells <= 36):
            raise LimitError(
                f"the bdd engine looks ahead on at most {MAX_EXHAUSTIVE_CELLS} cells, and {game} has "
                f"{game.cells}; use --engine prover"
            )


class ProverEngine(Engine):
    name = "prover"

    def __init__(self, judge: Judge, lowering: Lowering, make_solver: SolverFactory) -> None:
        self._judge, self._lowering, self._make_solver = judge, lowering, make_solver

    def matches(self, request: Request) -> Iterator[Position | None]:
        from ttt_logic.hunt.search import Hunt

        return Hunt(self._lowering, self._judge, self._make_solver, request).matches()

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        return self._judge.holds(self._lowering.lower_for(condition, position.turn), position)


class HastyEngine(Engine):
    """The prover with a fixed amount of work for each question, for what is nice to know but not needed."""

    name = "prover"

    def __init__(self, judge: Judge, lowering: Lowering, budget: int = 3_000_000) -> None:
        self._judge, self._lowering, self._budget = judge, lowering, budget

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        self._judge.allow(self._budget if self._judge.uses_kernels else NO_LIMIT)
        verdict = self._judge.value(
            self._lowering.lower_for(condition, position.turn), self._lowering.board(position)
        )
        if verdict is None:
            raise OutOfTime
        return verdict


class EnumeratorEngine(Engine):
    name = "enumerator"

    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning

    def prepare(self, condition: tree.Condition) -> None:
        game = self._meaning.game
        if game.cells > MAX_EXHAUSTIVE_CELLS + 2 * game.notakto:
            raise LimitError(
                f"the enumerator tries every position, so it searches at most {MAX_EXHAUSTIVE_CELLS} cells, "
                f"and {game} has {game.cells}; use --engine auto"
            )

    def matches(self, request: Request) -> Iterator[Position]:
        identity = request.identity
        given = set(map(identity, request.skip))
        positions = every_position(self._meaning.game)
        if request.seed and self._meaning.game.cells <= 12:
            Random(request.seed).shuffle(shuffled := list(positions))
            positions = iter(shuffled)
        for position in positions:
            self._meaning.clock.check()
            if self.holds(request.condition, position) and identity(position) not in given:
                given.update([identity(position)] if request.distinct else [])
                yield position

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        self._meaning.steps_left = float("inf")
        return self._meaning.holds(condition, position)
