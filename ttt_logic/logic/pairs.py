"""Pairing strategies by SAT: disjoint pairs of cells, with a whole pair on every line."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

from pysat.card import CardEnc, EncType

from ttt_logic.game.spec import parse_game
from ttt_logic.logic.circuit import Circuit
from ttt_logic.logic.solver import PySatSolver
from ttt_logic.support.clock import Clock

Pair = TypeVar("Pair", bound=Hashable)


def choose_pairs(
    lines: Iterable[Iterable[Pair]], cells: Mapping[Pair, tuple[Hashable, Hashable]], clock: Clock
) -> list[Pair] | None:
    """Each line lists the pairs that would cover it, and `cells` says which two cells a pair takes up."""
    circuit = Circuit(parse_game("1x1"), clock)  # only its variables are wanted, not its board
    solver = PySatSolver(circuit, clock)
    variables = {pair: circuit.fresh() for pair in cells}
    users: defaultdict[Hashable, list[int]] = defaultdict(list)
    for pair, variable in variables.items():
        solver.add([variable, -variable])
        for cell in cells[pair]:
            users[cell].append(variable)
    for line in lines:
        clock.check()
        solver.add([variables[pair] for pair in line] or [-1])
    for rivals in users.values():
        clock.check()
        at_most_one = CardEnc.atmost(rivals, 1, top_id=circuit.variables, encoding=EncType.seqcounter)
        circuit.variables = max(circuit.variables, at_most_one.nv)
        for clause in at_most_one.clauses:
            solver.add(clause)
    if not solver.solve([]):
        return None
    model = solver.model()
    return [pair for pair, variable in variables.items() if model[variable - 1] > 0]
