"""Pairing strategies by SAT: disjoint pairs of cells, with a whole pair on every line."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import pairwise
from typing import TypeVar

from pysat.card import CardEnc, EncType

from ttt_logic.game.spec import parse_game
from ttt_logic.logic.circuit import Circuit
from ttt_logic.logic.solver import PySatSolver
from ttt_logic.support.clock import Clock

Pair = TypeVar("Pair", bound=Hashable)


def choose_pairs(
    lines: Iterable[Iterable[Pair]],
    cells: Mapping[Pair, tuple[Hashable, Hashable]],
    clock: Clock,
    conflicts: int | None = None,
) -> list[Pair] | None:
    """Each line lists the pairs that would cover it, and `cells` says which two cells a pair takes up.

    `None` means that there is no pairing, unless the solver was given only so many `conflicts`.
    """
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
    if not solver.solve([], conflicts):
        return None
    model = solver.model()
    return [pair for pair, variable in variables.items() if model[variable - 1] > 0]


def likely_pairing(lines: list[list[int]], clock: Clock, conflicts: int) -> list[tuple[int, int]] | None:
    """A pairing of cells that are neighbours in a line, since those lie on the most lines together."""
    choices = [list(pairwise(line)) for line in lines]
    shared, most = Counter(pair for pairs in choices for pair in pairs), Counter[int]()
    for pair, count in shared.items():
        for cell in pair:
            most[cell] = max(most[cell], count)
    if most.total() < 2 * len(lines) or not all(choices):  # counting settles what SAT would find hard
        return None
    return choose_pairs(choices, {pair: pair for pair in shared}, clock, conflicts)
