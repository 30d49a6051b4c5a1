"""What each word of the language means on one position, said as directly as it can be."""

import operator
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import product

from ttt_logic.game.grid import cells_of, mask_of
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Game, other
from ttt_logic.game.symmetry import basic_symmetries
from ttt_logic.query import tree
from ttt_logic.query.tree import player_named
from ttt_logic.reference.enumerator import Enumerator

_OPERATORS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def every_position(game: Game) -> Iterator[Position]:
    for x in range(1 << game.cells):
        choices = [(0, 1 << cell) for cell in range(game.cells) if not (game.shares_stones or x >> cell & 1)]
        for stones, turn in product(product(*choices), PLAYERS):
            yield Position(game, sum(stones), x, turn)


@lru_cache(maxsize=64)
def _placements(game: Game, depth: int, height: int, width: int) -> list[tuple[int, ...]]:
    return list(game.grid.placements(list(product(range(depth), range(height), range(width)))))


class Meaning(Enumerator):
    @cached_property
    def _unreachable(self) -> set[Position]:
        return set()

    def holds(self, condition: tree.Condition, position: Position) -> bool:
        turn, game = position.turn, self.game
        match condition:
            case tree.And(parts):
                return all(self.holds(part, position) for part in parts)
            case tree.Or(parts):
                return any(self.holds(part, position) for part in parts)
            case tree.Not(inner):
                return not self.holds(inner, position)
            case tree.Implies((*premises, conclusion)):
                return not self.holds(tree.And(tuple(premises)), position) or self.holds(conclusion, position)
            case tree.Iff(parts):
                return sum(not self.holds(part, position) for part in parts) % 2 == 0
            case tree.Compare(left, symbol, right):
                return bool(_OPERATORS[symbol](self.value(left, position), self.value(right, position)))
            case tree.Word(name, by_threats):
                return self._word(name, by_threats, position)
            case tree.Turn(who):
                return player_named(who, turn) == turn
            case tree.Wins(who, depth, exact, by_threats):
                player = player_named(who, turn)
                if exact and depth and self.wins(position, player, depth - 1, by_threats):
                    return False
                return self.wins(position, player, depth, by_threats)
            case tree.Truth(value):
                return value
            case tree.Line(who):
                return bool(position.lines(player_named(who, turn)))
            case tree.Holds(cell, content):
                return position[cell] == (content and player_named(content, turn))
            case tree.Matches(marks):
                return all(mark in ("?", position[cell] or ".") for cell, mark in enumerate(marks))
            case tree.Contains(layers):
                marks = "".join(row for rows in layers for row in rows)
                return any(
                    all(mark in ("?", position[cell] or ".") for cell, mark in zip(cells, marks, strict=True))
                    for cells in _placements(game, len(layers), len(layers[0]), len(layers[0][0]))
                )
            case tree.Definite(who):
                return self.definite(position, player_named(who, turn))
            case tree.Key(cell, by_threats):
                return cell in self.keys(position, by_threats)
            case tree.After(cell, inner):
                return cell in position.moves() and self.holds(inner, position.after(cell))
            case tree.Passed(inner):
                return self.holds(inner, position.passed())
            case tree.Theme(name):
                return self._theme(name, position)
        raise TypeError(condition)

    def value(self, number: tree.Number, position: Position) -> int:
        match number:
            case tree.Constant(value):
                return value
            case tree.Sum(terms):
                return sum(sign * self.value(term, position) for sign, term in terms)
            case tree.Stones(who, region):
                stones = position.stones(player_named(who, position.turn)) if who else position.o | position.x
                return (stones & mask_of(region.cells) if region else stones).bit_count()
            case tree.Threats(who):
                return len(position.threats(player_named(who, position.turn)))
            case tree.Keys(region, by_threats):
                return sum(not region or key in region.cells for key in self.keys(position, by_threats))
            case tree.WinningMoves():
                return len(self._moves_that_win(position, None, False))
            case tree.Moves(inner):
                self.step()
                return sum(self.holds(inner, position.after(cell)) for cell in position.moves())
            case tree.Grade():
                return self._grade(position)
            case tree.Depth(who, by_threats):
                return self.depth(position, player_named(who, position.turn), by_threats) or 0
        raise TypeError(number)

    def keys(self, position: Position, by_threats: bool = False) -> list[int]:
        depth = self.depth(position, position.turn, by_threats)
        return self._moves_that_win(position, depth - 1, by_threats) if depth else []

    def _moves_that_win(self, position: Position, further: int | None, by_threats: bool) -> list[int]:
        return [
            cell
            for cell in position.moves()
            if position.after(cell).winner == position.turn
            or self.wins(position.after(cell), position.turn, further, by_threats)
        ]

    def _word(self, name: str, by_threats: bool, position: Position) -> bool:
        match name:
            case "over":
                return position.is_over
            case "reachable" | "impossible":
                return self._reachable(position) == (name == "reachable")
            case "draw":
                ended = position.is_over and any(map(position.lines, PLAYERS))
                return not ended and not any(self.wins(position, player, None) for player in PLAYERS)
            case "symmetric":
                board = [position[cell] for cell in range(self.game.cells)]
                return any([board[cell] for cell in turn] == board for turn in basic_symmetries(self.game))
            case "quiet":
                after = [position.after(key) for key in self.keys(position)]
                return bool(after) and not any(then.winner or then.threats(position.turn) for then in after)
            case "dual_free":
                return self._dual_free(position, by_threats)
            case "lean":
                solution = self._solution(position, by_threats)
                thinner = (position.with_cell(cell, None) for cell in cells_of(position.o | position.x))
                return bool(solution[0]) and all(
                    self._solution(less, by_threats) != solution for less in thinner
                )
        raise ValueError(name)

    def _solution(self, position: Position, by_threats: bool) -> tuple[int | None, list[int]]:
        return self.depth(position, position.turn, by_threats), self.keys(position, by_threats)

    def _reachable(self, position: Position) -> bool:
        """Take moves back, one at a time, until the board is empty."""
        game, last = self.game, other(position.turn)
        if not position.o | position.x:
            return position.turn == game.first
        lead = position.stones(game.first).bit_count() - position.stones(other(game.first)).bit_count()
        if lead != (last == game.first) and not game.shares_stones:
            return False
        for cell in cells_of(position.stones(game.mark_of(last))):
            before = position.with_cell(cell, None).passed()
            if before.playable >> cell & 1:
                # Where lines are permanent, fewer stones never make a move illegal, so any choice will do.
                if game.lines_are_permanent:
                    return self._reachable(before)
                self.step()
                if before not in self._unreachable and self._reachable(before):
                    return True
                self._unreachable.add(before)
        return False

    def _dual_free(self, position: Position, by_threats: bool) -> bool:
        depth, keys = self._solution(position, by_threats)
        if depth is None or depth == 1 or len(keys) != 1:
            return depth == 1
        after_key = position.after(keys[0])
        return all(
            self._dual_free(defended, by_threats)
            for defended in map(after_key.after, after_key.moves())
            if self.depth(defended, position.turn, by_threats) == depth - 1
        )

    def _grade(self, position: Position) -> int:
        depth = self.depth(position, position.turn)
        if depth is None:
            return 0
        grade = sum(depth >= step for step in (1, 2, 3, 5, 8))
        if self.game.completing_wins:
            grade += not self.wins(position, position.turn, depth, by_threats=True)
            grade += depth >= 4 and self._word("quiet", False, position)
        return min(grade, 5)

    def _theme(self, name: str, position: Position) -> bool:
        mover = position.turn
        depth, keys = self._solution(position, False)
        if depth is None or depth < 2:
            return False
        made = {cell: len(position.after(cell).threats(mover)) for cell in position.moves()}
        match name:
            case "fork":
                return any(made[key] >= 2 for key in keys)
            case "quiet_key":
                return self._word("quiet", False, position)
            case "attacking_block":
                return any(made[key] and key in position.threats(other(mover)) for key in keys)
            case "forcing_chain":
                return depth >= 3 and self.wins(position, mover, depth, by_threats=True)
            case "tempting_threat":
                safe = [cell for cell in made if not position.after(cell).threats(other(mover))]
                return any(made[cell] and cell not in keys for cell in safe)
        raise ValueError(name)
