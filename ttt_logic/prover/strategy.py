"""Writing a win out as a strategy that covers every defence. docs/proofs.md gives the format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ttt_logic.game.grid import cells_of
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Player, other
from ttt_logic.prover.bounds import NO_LIMIT, Deepener
from ttt_logic.prover.position import Prover
from ttt_logic.support.errors import LimitError
from ttt_logic.support.limits import MAX_PROOF_NODES, allow_deep_recursion

_WORK_FOR_A_SHORTER_WIN = 2_000_000


@dataclass(frozen=True, slots=True)
class Branch:
    """A node of the strategy, and the attacker's moves in its longest line.

    It still wins with n more of the defender's stones on the board, if none lies in `zones[n - 1]`.
    """

    node: int
    depth: int
    zones: tuple[int, ...] = ()


class Nodes:
    """The nodes of a proof, children first, with equal ones stored once."""

    def __init__(self, limit: int) -> None:
        allow_deep_recursion()
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._room = self._limit = limit

    def move(self, cell: int, then: Branch | None) -> int:
        return self._add(("move", cell), ("then", then and then.node))

    def replies(self, answers: dict[int, Branch], rest: Branch | None = None) -> int:
        pairs = tuple((cell, answer.node) for cell, answer in answers.items())
        return self._add(("replies", pairs), ("rest", rest and rest.node))

    def fields(self, root: Branch) -> dict[str, Any]:
        nodes = [{name: value for name, value in node if value is not None} for node in self._numbers]
        for node in (node for node in nodes if "replies" in node):
            node["replies"] = [list(pair) for pair in node["replies"]]
        return {"depth": root.depth, "root": root.node, "nodes": nodes}

    def _add(self, *node: Any) -> int:
        self._room -= 1
        if self._room < 0:
            raise LimitError(f"the proof would pass the limit of {self._limit:,} positions")
        return self._numbers.setdefault(node, len(self._numbers))


class NormalStrategy:
    """At each defence it first wins after a pass. That win answers every reply outside its zone."""

    def __init__(
        self,
        provers: Sequence[Deepener],
        cells: int,
        defender_sets: Sequence[int],
        limit: int = MAX_PROOF_NODES,
    ) -> None:
        """`provers` are asked in turn. The last must be able to show the whole win."""
        self.nodes, self._provers = Nodes(limit), provers
        self._all_cells, self._sets = (1 << cells) - 1, defender_sets
        self._levels = max([1, *(cells.bit_count() - 1 for cells in defender_sets)])
        self._attacks: dict[tuple[int, int], Branch] = {}

    def attack(self, mine: int, theirs: int, moves: int, forced: tuple[int, int] | None = None) -> Branch:
        """`forced` is the move to play, and the depth of the win that it starts."""
        known = self._attacks.get((mine, theirs))
        if known is None or known.depth > moves:
            cell, depth = forced or self._short_win(mine, theirs, moves)
            then = self.defence(mine | 1 << cell, theirs, depth - 1) if depth > 1 else None
            zones = tuple(zone | 1 << cell for zone in (then.zones if then else (0,) * self._levels))
            known = Branch(self.nodes.move(cell, then), 1 + (then.depth if then else 0), zones)
            self._attacks[mine, theirs] = known
        return known

    def defence(self, mine: int, theirs: int, moves: int, only: int | None = None) -> Branch:
        """`only` limits the replies to those cells."""
        free = self._all_cells & ~(mine | theirs) & (only or -1)
        passed = None if only else self.attack(mine, theirs, moves)
        listed = passed.zones[0] & free if passed else free
        answers = {cell: self.attack(mine, theirs | 1 << cell, moves) for cell in cells_of(listed)}
        branches, zones = list(answers.values()), self._danger_zones(mine, theirs)
        rest = passed if listed != free else None
        if rest:
            # One of the stones that the rest could bear has now been played.
            branches.append(Branch(rest.node, rest.depth, rest.zones[1:] + rest.zones[-1:]))
        for branch in branches:
            zones = [one | two for one, two in zip(zones, branch.zones, strict=True)]
        return Branch(
            self.nodes.replies(answers, rest), max(branch.depth for branch in branches), tuple(zones)
        )

    def _danger_zones(self, mine: int, theirs: int) -> list[int]:
        """A set that lacks m cells lets the defender, who is to move, win with m - 1 more stones."""
        zones, lacking = [0] * self._levels, ~theirs
        for cells in self._sets:
            if not cells & mine:
                zones[(cells & lacking).bit_count() - 2] |= cells & lacking
        for level in range(1, self._levels):
            zones[level] |= zones[level - 1]
        return zones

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
            raise AssertionError("a strategy was asked for where there is no win")
        bounds = self._provers[-1].bounds(mine, theirs, True)
        return bounds.move, bounds.wins


class MisereStrategy:
    """Every reply is listed, but for those that lose on the spot."""

    def __init__(self, prover: Deepener, sides: Callable[[Position], tuple[int, int]], limit: int) -> None:
        self.nodes, self._prover, self._sides = Nodes(limit), prover, sides
        self._attacks: dict[Position, Branch] = {}

    def attack(self, position: Position, moves: int) -> Branch:
        known = self._attacks.get(position)
        if known is None or known.depth > moves:
            sides = self._sides(position)
            if not self._prover.within(*sides, True, moves):
                raise AssertionError("a strategy was asked for where there is no win")
            bounds = self._prover.bounds(*sides, True)
            cell, then = bounds.move, self.defence(position.after(bounds.move), bounds.wins - 1)
            known = self._attacks[position] = Branch(self.nodes.move(cell, then), then.depth + 1)
        return known

    def defence(self, position: Position, moves: int) -> Branch:
        replies = {cell: position.after(cell) for cell in position.moves()}
        answers = {cell: self.attack(after, moves) for cell, after in replies.items() if not after.is_over}
        return Branch(
            self.nodes.replies(answers), max((answer.depth for answer in answers.values()), default=0)
        )


def write_strategy(
    prover: Prover,
    position: Position,
    winner: Player,
    moves: int,
    by_threats: bool,
    limit: int = MAX_PROOF_NODES,
) -> dict[str, Any]:
    """The `depth`, `root` and `nodes` of a proof of a win within `moves`, which must exist."""
    game, attacking = position.game, position.turn == winner

    def sides(of: Position) -> tuple[int, int]:
        return of.stones(winner), of.stones(other(winner))

    moves = min(moves, (position.free.bit_count() + attacking) // 2)
    prover.within(winner, *sides(position), attacking, moves, by_threats)
    moves = min(moves, prover.bounds(winner, *sides(position), attacking, by_threats).wins)
    if not game.lines_are_permanent:
        raise LimitError(f"{game} has no proofs")
    if not game.completing_wins:
        misere = MisereStrategy(prover.deepener(winner, False), sides, limit)
        return misere.nodes.fields((misere.attack if attacking else misere.defence)(position, moves))
    provers = [prover.deepener(winner, kind) for kind in ([True] if by_threats else [True, False])]
    normal = NormalStrategy(provers, game.cells, [own for own, _ in game.goals[other(winner)]], limit)
    return normal.nodes.fields((normal.attack if attacking else normal.defence)(*sides(position), moves))
