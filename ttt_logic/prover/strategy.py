"""Writing out a win that a bounded kernel has found. It rests on `passing_never_helps`.

At each defence it first wins after a pass. That win answers every reply outside its zone, as a `REST`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import or_

from ttt_logic.formats.certificates import END, KEEP, REST, SEE, Certificate, Fact
from ttt_logic.game.grid import cells_of
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.bounds import NO_LIMIT, Deepener, contradiction
from ttt_logic.prover.steps import Steps
from ttt_logic.support.limits import allow_deep_recursion

_WORK_FOR_A_SHORTER_WIN = 2_000_000


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """`parts` are steps and further nodes. `depth` is the attacker's moves in the longest line.

    It still wins with n more of the defender's stones on the board, if none lies in `zones[n - 1]`.
    """

    parts: tuple["int | Node", ...]
    depth: int
    zones: tuple[int, ...]
    branches: bool = False


class Strategy:
    def __init__(self, game: Game, attacker: Player, provers: Sequence[Deepener], steps: Steps) -> None:
        """`provers` are asked in turn. The last must be able to show the whole win."""
        self._game, self._provers, self._steps = game, provers, steps
        self._sets = [own for own, _ in game.goals[other(attacker)]]
        self._levels = max([1, *(cells.bit_count() - 1 for cells in self._sets)])
        self._attacks: dict[tuple[int, int], Node] = {}
        self._kept: dict[Node, int] = {}
        self._written: dict[Node, slice] = {}

    def certificate(self, facts: Sequence[Fact]) -> Certificate:
        allow_deep_recursion()
        for fact in facts:
            position, attacking = fact.position, fact.position.turn == fact.player
            stones = position.stones(fact.player), position.stones(other(fact.player))
            moves = min(position.free.bit_count(), self._game.cells if fact.within is None else fact.within)
            moves = min(moves, self._provers[-1].bounds(*stones, attacking).wins)
            self._write((self._attack if attacking else self._defence)(*stones, moves))
        return Certificate(tuple(facts), self._steps, [list(range(self._game.cells))] if self._kept else [])

    def _attack(self, mine: int, theirs: int, moves: int) -> Node:
        known = self._attacks.get((mine, theirs))
        if known is None or known.depth > moves:
            self._steps.require_room(len(self._attacks))
            cell, depth = self._short_win(mine, theirs, moves)
            if depth == 1:
                known = Node((cell,), 1, (1 << cell,) * self._levels)
            else:
                then = self._defence(mine | 1 << cell, theirs, depth - 1)
                known = Node((cell, then), 1 + then.depth, tuple(zone | 1 << cell for zone in then.zones))
            self._attacks[mine, theirs] = known
        return known

    def _defence(self, mine: int, theirs: int, moves: int) -> Node:
        free = self._game.full_mask & ~(mine | theirs)
        passed = self._attack(mine, theirs, moves)
        listed = passed.zones[0] & free
        answers = {cell: self._attack(mine, theirs | 1 << cell, moves) for cell in cells_of(listed)}
        # After a pass, one of the stones that the win could bear has been played.
        zones = [self._danger_zones(mine, theirs), passed.zones[1:] + passed.zones[-1:]]
        zones += [answer.zones for answer in answers.values()]
        # The checker sees for itself that a threat answers the rest.
        rest = (REST, passed) if passed.depth > 1 and listed != free else (END,)
        return Node(
            (*(part for pair in answers.items() for part in pair), *rest),
            max(node.depth for node in (passed, *answers.values())),
            tuple(reduce(or_, level) for level in zip(*zones, strict=True)),
            branches=passed.depth > 1,
        )

    def _danger_zones(self, mine: int, theirs: int) -> tuple[int, ...]:
        """A set that lacks m cells lets the defender, who is to move, win with m - 1 more stones."""
        zones, lacking = [0] * self._levels, ~theirs
        for cells in self._sets:
            if not cells & mine:
                zones[(cells & lacking).bit_count() - 2] |= cells & lacking
        return tuple(accumulate(zones, or_))

    def _short_win(self, mine: int, theirs: int, moves: int) -> tuple[int, int]:
        """A short win makes a small proof, but it need not be shown to be the shortest."""
        hopeful = list(self._provers)
        for depth in range(1, moves + 1):
            for prover in list(hopeful):
                found = prover.within(mine, theirs, True, depth, _WORK_FOR_A_SHORTER_WIN)
                if found:
                    bounds = prover.bounds(mine, theirs, True)
                    return bounds.move, bounds.wins
                if found is None:
                    hopeful.remove(prover)
        if not self._provers[-1].within(mine, theirs, True, moves, NO_LIMIT):
            raise contradiction()
        bounds = self._provers[-1].bounds(mine, theirs, True)
        return bounds.move, bounds.wins

    def _write(self, node: Node, under_rest: bool = False) -> None:
        """Under a `REST` the board is not wholly known, so a node is copied there and not referred to."""
        steps, start = self._steps, len(self._steps)
        steps.require_room()
        if under_rest and node in self._written:
            steps += steps[self._written[node]]
        elif not under_rest and node in self._kept:
            steps += SEE, self._kept[node], 0
        else:
            is_kept = node.branches and not under_rest
            steps += [KEEP] * is_kept
            for part in node.parts:
                if isinstance(part, Node):
                    self._write(part, under_rest or steps[-1] == REST)
                else:
                    steps.append(part)
            if is_kept:
                self._kept[node] = len(self._kept)
            elif under_rest:
                self._written[node] = slice(start, len(steps))
