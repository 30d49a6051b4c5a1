"""The plain recursive enumerator: who wins, found by playing the games out.

It checks the engines, so it is kept short enough to trust by reading, and takes nothing from them.
A board is two masks, the stones of the side to move and those of the other side.
In Notakto both sides have the same mask.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import reduce
from operator import or_

from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.support.clock import Clock

AGENTS = ("any", "sane", "strict")
_TABLE_SIZE = 2_000_000


class GaveUp(Exception):
    """The enumerator has used up its steps."""


class Enumerator:
    """With `pruned`, players follow the two sane rules, which change no value or depth in normal play."""

    def __init__(self, game: Game, clock: Clock | None = None, pruned: bool = True) -> None:
        self.game, self.clock = game, clock or Clock()
        self.steps_left = math.inf
        self._pruned = pruned and not game.misere
        self._wins: dict[tuple[int, int, bool, int, bool], bool] = {}
        self._definite: dict[tuple[int, int, bool], bool] = {}

    def step(self) -> None:
        self.clock.check()
        self.steps_left -= 1
        if self.steps_left < 0:
            raise GaveUp

    def forget(self) -> None:
        self._wins.clear()
        self._definite.clear()

    def wins(self, position: Position, player: Player, within: int | None, by_threats: bool = False) -> bool:
        """Whether the player forces a win in at most that many of its own moves."""
        if position.is_over:
            return False
        if len(self._wins) > _TABLE_SIZE:
            self.forget()
        most = (position.free.bit_count() + 1) // 2
        moves = most if within is None else min(within, most)
        return self._search(*self._sides(position), position.turn == player, moves, by_threats)

    def depth(self, position: Position, player: Player, by_threats: bool = False) -> int | None:
        depths = range((position.free.bit_count() + 1) // 2 + 1)
        return next((depth for depth in depths if self.wins(position, player, depth, by_threats)), None)

    def definite(self, position: Position, player: Player) -> bool:
        """Whether every game between two sane players ends in this player's win."""
        return not position.is_over and self._always_wins(*self._sides(position), position.turn == player)

    def outcomes(self, position: Position, agent: str) -> Counter[Player | None]:
        """How many games each player wins, with `None` for the draws."""
        table: dict[tuple[int, int, Player], Counter[Player | None]] = {}

        def games(mine: int, theirs: int, turn: Player) -> Counter[Player | None]:
            if (mine, theirs, turn) not in table:
                self.step()
                moves = self._choices(mine, theirs, agent)
                total: Counter[Player | None] = Counter() if moves else Counter([None])
                for cell in moves:
                    if self._ends_game(mine, cell):
                        total[other(turn) if self.game.misere else turn] += 1
                    else:
                        total.update(games(*self._play(mine, theirs, cell), other(turn)))
                table[mine, theirs, turn] = total
            return table[mine, theirs, turn]

        return (
            Counter([position.winner]) if position.is_over else games(*self._sides(position), position.turn)
        )

    def _search(self, mine: int, theirs: int, attacking: bool, moves: int, by_threats: bool) -> bool:
        if attacking and moves == 0:
            return False
        key = (mine, theirs, attacking, moves, by_threats)
        if key not in self._wins:
            self.step()
            if by_threats and not attacking and not self._threats(theirs, mine):
                return self._wins.setdefault(key, False)

            def attacker_wins_after(cell: int) -> bool:
                if self._ends_game(mine, cell):
                    return attacking != self.game.misere
                left = moves - attacking
                return self._search(*self._play(mine, theirs, cell), not attacking, left, by_threats)

            choices = self._choices(mine, theirs, "sane" if self._pruned else "any")
            if self._pruned and attacking and (moves == 1 or by_threats):
                # The last move must complete a line, and the others of a win by threats must nearly do so.
                near = self._near_lines(mine, theirs, min(moves, 2))
                choices = [cell for cell in choices if near >> cell & 1]
            quantifier: Callable[..., bool] = any if attacking else all
            self._wins[key] = bool(choices) and quantifier(map(attacker_wins_after, choices))
        return self._wins[key]

    def _always_wins(self, mine: int, theirs: int, attacking: bool) -> bool:
        key = (mine, theirs, attacking)
        if key not in self._definite:
            self.step()
            choices = self._choices(mine, theirs, "sane")
            self._definite[key] = bool(choices) and all(
                attacking
                if self._ends_game(mine, cell)
                else self._always_wins(*self._play(mine, theirs, cell), not attacking)
                for cell in choices
            )
        return self._definite[key]

    def _choices(self, mine: int, theirs: int, agent: str) -> list[int]:
        if agent != "any":
            if winning := self._threats(mine, theirs):
                return winning
            blocks = self._threats(theirs, mine)
            if len(blocks) == 1 or (blocks and agent == "strict"):
                return blocks
        closed = mine | theirs | (self._dead_boards(mine) if self.game.notakto else 0)
        return [cell for cell in range(self.game.cells) if not closed >> cell & 1]

    def _threats(self, mine: int, theirs: int) -> list[int]:
        lacking = ~mine
        gaps = {gap for line in self.game.line_masks if (gap := line & lacking).bit_count() == 1}
        return sorted(gap.bit_length() - 1 for gap in gaps if not gap & theirs)

    def _near_lines(self, mine: int, theirs: int, lacking: int) -> int:
        lines = [line for line in self.game.line_masks if not line & theirs]
        return reduce(or_, [line for line in lines if (line & ~mine).bit_count() <= lacking], 0)

    def _ends_game(self, mine: int, cell: int) -> bool:
        mine |= 1 << cell
        if self.game.notakto:
            return self._dead_boards(mine) == self.game.full_mask
        return any(line & mine == line for line in self.game.lines_through[cell])

    def _dead_boards(self, stones: int) -> int:
        lines = [line for line in self.game.line_masks if line & stones == line]
        return sum(board for board in self.game.layer_masks if any(board & line for line in lines))

    def _play(self, mine: int, theirs: int, cell: int) -> tuple[int, int]:
        mine |= 1 << cell
        return (mine if self.game.notakto else theirs), mine

    def _sides(self, position: Position) -> tuple[int, int]:
        mover, waiter = self.game.mark_of(position.turn), self.game.mark_of(other(position.turn))
        return position.stones(mover), position.stones(waiter)
