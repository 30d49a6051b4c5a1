"""Counting the models in a block of boards that differ only in their last few cells.

Each input of the circuit determines its gates, so in so small a block a solver would only propagate, once
for each board. Here all the boards are propagated together, one to each bit of an integer.
"""

from collections.abc import Sequence
from math import prod

from ttt_logic.logic.circuit import TRUE, Circuit
from ttt_logic.support.clock import Clock

Choices = Sequence[Sequence[list[int]]]
"""For each cell, the ways to fill it, as literals."""
_GATES_BETWEEN_CHECKS = 50_000


class Block:
    def __init__(self, circuit: Circuit, goal: int, choices: Choices, clock: Clock) -> None:
        self._goal, self._clock = goal, clock
        self.gates = circuit.cone(goal)
        boards, run = prod(map(len, choices)), 1
        self._every = (1 << boards) - 1
        # Indexed by literal: a negative one counts from the end.
        self._open = [0] * (2 * circuit.variables + 1)
        for ways in choices:
            for number, way in enumerate(ways):
                chosen = sum(1 << board for board in range(boards) if board // run % len(ways) == number)
                for literal in way:
                    self._open[literal] |= chosen
            run *= len(ways)

    def count(self, fixed: Sequence[int]) -> int:
        """`fixed` gives every input that is not open."""
        every, true_on = self._every, self._open.copy()
        for literal in (TRUE, *fixed):
            true_on[literal] = every
        for start in range(0, len(self.gates), _GATES_BETWEEN_CHECKS):
            self._clock.check()
            for output, inputs in self.gates[start : start + _GATES_BETWEEN_CHECKS]:
                boards = every
                for literal in inputs:
                    if not (boards := boards & true_on[literal]):
                        break
                true_on[output], true_on[-output] = boards, boards ^ every if boards else every
        return true_on[self._goal].bit_count()
