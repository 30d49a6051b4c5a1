"""The whole query as one formula, for PySAT or z3."""

from collections.abc import Iterator
from itertools import islice
from random import Random

from ttt_logic.engines.interface import Engine
from ttt_logic.game.position import Position
from ttt_logic.hunt.request import Request
from ttt_logic.logic.lowering import Lowering
from ttt_logic.logic.solver import SolverFactory
from ttt_logic.query import tree
from ttt_logic.support.clock import Clock
from ttt_logic.support.policy import COUNTED_ONE_BY_ONE, SYMBOLIC_CLAUSES, TINY_CELLS


class SatEngine(Engine):
    def __init__(self, name: str, lowering: Lowering, clock: Clock, make_solver: SolverFactory) -> None:
        from ttt_logic.logic.sat import SatSearch

        self.name, self._lowering = name, lowering
        self._search: SatSearch = SatSearch(lowering, clock, make_solver)

    def prepare(self, condition: tree.Condition) -> None:
        self._search.encode(self._lowering.lower(condition))

    def matches(self, request: Request) -> Iterator[Position]:
        rng = None if request.every and not request.seed else Random(request.seed)
        return self._search.matches(
            self._lowering.lower(request.condition), rng, request.distinct, list(request.skip)
        )

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        lowering, search = self._lowering, self._search
        formula = lowering.lower_for(condition, position.turn)
        query = {**lowering.lower(tree.Truth(False)), position.turn: formula}
        if search.size(query, SYMBOLIC_CLAUSES) > SYMBOLIC_CLAUSES:
            query[position.turn] = lowering.core.both(lowering.rules.is_board(position), formula)
        return search.satisfiable([search.encode(query), *search.circuit.literals_of(position)])

    def count(self, condition: tree.Condition, distinct: bool) -> int:
        if distinct:
            return super().count(condition, distinct)
        if self._lowering.game.cells > TINY_CELLS:
            few = len(list(islice(self.matches(Request(condition, every=True)), COUNTED_ONE_BY_ONE)))
            if few < COUNTED_ONE_BY_ONE:
                return few
        return self._search.count(self._lowering.lower(condition))
