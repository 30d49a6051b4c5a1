"""Checking that clauses have no model, by the part of DRAT that needs only unit propagation.

Each step that passes is implied by the clauses, so deletions can be ignored. MiniSat does the propagation
and no search. It shares no code with CaDiCaL, which writes the proofs.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence

from ttt_logic.support.clock import Clock


def drat_flaw(cnf: str, drat: str, clock: Clock) -> str | None:
    """Why the proof fails for this DIMACS text, or `None` if it derives the empty clause."""
    lines = (line for line in cnf.splitlines() if not line.lstrip().startswith(("c", "p")))
    return steps_flaw(_clauses(lines), drat, clock)


def steps_flaw(clauses: Iterable[Sequence[int]], drat: str, clock: Clock) -> str | None:
    from pysat.solvers import Minisat22

    stopped = threading.Event()

    def follow() -> str | None:
        # Numbered afresh, so that a file cannot make the solver allocate more variables than it names.
        numbers = _Numbering()
        with Minisat22() as solver:
            for clause in clauses:
                if not clause or stopped.is_set():
                    return "the check was stopped" if clause else None
                solver.add_clause([numbers[literal] for literal in clause])
            steps = _clauses(line for line in drat.splitlines() if not line.lstrip().startswith(("c", "d")))
            for number, step in enumerate(steps, 1):
                literals = [numbers[literal] for literal in step]
                if stopped.is_set() or solver.propagate([-literal for literal in literals])[0]:
                    return f"step {number} of the DRAT proof does not follow by unit propagation"
                if not literals:
                    return None
                solver.add_clause(literals)
        return "the DRAT proof never derives the empty clause"

    try:
        return clock.wait_for(follow, stopped.set)
    except ValueError as error:
        return f"the CNF or the DRAT proof cannot be read: {error}"


class _Numbering(dict[int, int]):
    def __missing__(self, literal: int) -> int:
        variable = len(self) // 2 + 1
        self[literal], self[-literal] = variable, -variable
        return variable


def _clauses(lines: Iterable[str]) -> Iterator[list[int]]:
    clause: list[int] = []
    for line in lines:
        for literal in map(int, line.split()):
            if literal:
                clause.append(literal)
            else:
                yield clause
                clause = []
