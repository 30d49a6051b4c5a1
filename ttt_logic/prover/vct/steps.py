"""Writing a proof in the graph as the steps of a certificate."""

from collections import Counter
from collections.abc import Sequence

from ttt_logic.formats.certificates import END, KEEP, SEE, THREATS
from ttt_logic.prover.native import Array
from ttt_logic.prover.steps import Steps

_IDENTITY = 0


class Writer:
    """A defence that is reached in several ways is written once, and seen again after that."""

    def __init__(self, nodes: Array, edges: Array, steps: Steps) -> None:
        self._nodes, self._steps = nodes[["first", "count", "chain", "length", "depth"]], steps
        self._cells, self._children = edges["cell"], edges["child"]
        self._visits: Counter[int] = Counter()
        self._kept: dict[int, int] = {}

    def write(self, roots: Sequence[tuple[int, bool]]) -> None:
        """Each root is a proved node, and whether the attacker is to move there."""
        waiting = [number for number, _ in roots]
        while waiting:
            self._steps.require_room()
            self._visits[number := waiting.pop()] += 1
            if self._visits[number] == 1:
                waiting += [child for _, child in self._moves(number)]
        for number, attacking in roots:
            if attacking:
                self._attack(number)
            else:
                self._defence(number, False)

    def _moves(self, number: int) -> list[tuple[int, int]]:
        first, count, *_ = self._nodes.item(number)
        return [(self._cells.item(at), self._children.item(at)) for at in range(first, first + count)]

    def _chain(self, number: int) -> list[int]:
        _, _, start, length, depth = self._nodes.item(number)
        return [*self._cells[start : start + length].tolist(), *[END] * ((length + 1) // 2 * (depth > 1))]

    def _attack(self, number: int) -> None:
        self._steps += self._chain(number)
        for cell, child in self._moves(number):
            self._steps.append(cell)
            self._defence(child, self._visits[number] > 1)

    def _defence(self, number: int, is_shared: bool) -> None:
        steps = self._steps
        steps.require_room()
        if number in self._kept:
            steps += SEE, self._kept[number], _IDENTITY
            return
        is_shared = is_shared or self._visits[number] > 1
        steps += [KEEP] * is_shared
        if chain := self._chain(number):
            steps += THREATS, *chain
        for cell, child in self._moves(number):
            steps.append(cell)
            self._attack(child)
        steps.append(END)
        if is_shared:
            self._kept[number] = len(self._kept)
