"""Writing out a verdict in a game where a stone can hurt. Every move is listed, up to symmetry."""

from collections.abc import Sequence

import numpy as np

from ttt_logic.formats.certificates import END, KEEP, SEE, Certificate, Fact
from ttt_logic.game.forcing import By
from ttt_logic.game.grid import cells_of
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.automorphisms import automorphisms
from ttt_logic.prover.bounds import NEVER, NO_LIMIT, Deepener, contradiction
from ttt_logic.prover.steps import Steps
from ttt_logic.support.limits import allow_deep_recursion


class FullTree:
    def __init__(self, game: Game, prover: Deepener, steps: Steps) -> None:
        self._game, self._prover, self._steps = game, prover, steps
        self._turns = np.array(automorphisms(game))
        self._keys = np.random.default_rng(0).integers(1 << 53, size=(2, game.cells))[:, self._turns.T]
        self._kept: dict[int, tuple[int, int, int]] = {}
        """By a hash that all images share: the number, the symmetry that gave that hash, and the moves."""
        self._keeps = 0
        self._symmetries: dict[tuple[int, ...], int] = {}

    def certificate(self, facts: Sequence[Fact]) -> Certificate:
        allow_deep_recursion()
        for fact in facts:
            self._player: Player = fact.player
            self._by = fact.by
            moves, attacking = (
                NEVER if fact.within is None else fact.within,
                fact.position.turn == fact.player,
            )
            if fact.wins:
                (self._attack if attacking else self._defence)(fact.position, min(moves, self._game.cells))
            else:
                (self._tries if attacking else self._reply)(fact.position, min(moves, NEVER))
        return Certificate(tuple(facts), self._steps, [list(symmetry) for symmetry in self._symmetries])

    def _attack(self, position: Position, moves: int) -> int:
        """Write a win, and return its depth."""
        stones = self._stones(position)
        for depth in range(1, moves + 1):
            if self._prover.within(*stones, True, depth):
                self._steps.append(cell := self._prover.bounds(*stones, True).move)
                after = position.after(cell)
                return 1 if after.is_over else 1 + self._defence(after, depth - 1)
        raise contradiction()

    def _defence(self, position: Position, moves: int) -> int:
        threats = position.threats(self._player) if self._game.completing_wins else []
        if len(threats) > 1:
            self._steps.append(END)
            return 1
        key, turn = self._hash(position)
        if key in self._kept and self._kept[key][2] <= moves:
            return self._refer(key, turn)
        self._steps.append(KEEP)
        depth = len(threats)
        for cell in threats or self._safe_moves(position):
            self._steps.append(cell)
            depth = max(depth, self._attack(position.after(cell), moves))
        self._keep(key, turn, depth)
        return depth

    def _reply(self, position: Position, left: int) -> None:
        blocks = []
        if self._game.completing_wins:
            blocks = position.threats(self._player)
            if step := [END] * (self._by is By.THREATS and not blocks) or position.threats(position.turn)[:1]:
                self._steps += step
                return None
        if not position.playable:
            self._steps.append(END)
            return None
        moves = blocks or self._safe_moves(position)
        if len(moves) > 1:
            self._wins(position, left)
            moves.sort(key=self._prover.kernel.move.__ne__)  # the move that the kernel has just found
        for cell in moves:
            if len(moves) == 1 or not self._wins(position.after(cell), left):
                self._steps.append(cell)
                return self._tries(position.after(cell), left)
        raise contradiction()

    def _tries(self, position: Position, left: int) -> None:
        key, turn = self._hash(position)
        if key in self._kept and self._kept[key][2] >= left:
            self._refer(key, turn)
        elif tries := left > 0 and (
            self._serious_moves(position, left) if self._game.completing_wins else self._safe_moves(position)
        ):
            self._steps.append(KEEP)
            for cell in tries:
                self._steps.append(cell)
                self._reply(position.after(cell), left - (left < NEVER))
            self._keep(key, turn, left)
        else:
            self._steps.append(END)

    def _safe_moves(self, position: Position) -> list[int]:
        """The legal moves that do not lose at once."""
        if self._game.completing_wins:
            return position.moves()
        fatal = position.threats(self._game.mark_of(position.turn))
        return [cell for cell in position.moves() if cell not in fatal or not position.after(cell).winner]

    def _serious_moves(self, position: Position, left: int) -> list[int]:
        """The moves that meet any threat and leave a potential of 1, and where that is the task, a threat."""
        mine, theirs = self._stones(position)
        lasting, gain, forcing = 0.0, [0.0] * self._game.cells, 0
        for own, avoid in self._game.goals[self._player]:
            if not (own & theirs or avoid & mine) and (lacks := (gap := own & ~mine).bit_count()) <= left:
                if lacks == 1:
                    raise contradiction()
                kept = 0.5 ** min(lacks, 40) if lacks < left else 0.0
                lasting, forcing = lasting + kept, forcing | gap * (lacks == 2)
                for cell in cells_of(gap) if lacks == 2 or self._by is not By.THREATS else ():
                    gain[cell] += 0.5 ** min(lacks - 1, 40) - kept
        dangers = position.threats(other(self._player))
        moves = dangers[: len(dangers) == 1] if dangers else position.moves()
        return [
            cell
            for cell in moves
            if (forcing >> cell & 1 if self._by is By.THREATS else lasting + gain[cell] >= 1)
        ]

    def _wins(self, position: Position, left: int) -> bool:
        attacking = position.turn == self._player
        moves = min(left, (position.free.bit_count() + attacking) // 2)
        if moves == 0 and self._game.completing_wins:
            return False
        return self._prover.kernel.search(*self._stones(position), attacking, moves, NO_LIMIT) > 0

    def _stones(self, position: Position) -> tuple[int, int]:
        if self._game.shares_stones:
            return position.x, 0
        return position.stones(self._player), position.stones(other(self._player))

    def _hash(self, position: Position) -> tuple[int, int]:
        """A hash that the position's images share, and the symmetry that gives it."""
        self._steps.require_room(self._keeps)
        mine, theirs = map(cells_of, self._stones(position))
        hashes = self._keys[0, mine].sum(axis=0) + self._keys[1, theirs].sum(axis=0)
        turn = int(hashes.argmin())
        return int(hashes[turn]), turn

    def _keep(self, key: int, turn: int, moves: int) -> None:
        self._steps.append(END)
        self._kept[key], self._keeps = (self._keeps, turn, moves), self._keeps + 1

    def _refer(self, key: int, turn: int) -> int:
        number, kept_turn, moves = self._kept[key]
        symmetry = tuple(np.argsort(self._turns[kept_turn])[self._turns[turn]].tolist())
        self._steps += SEE, number, self._symmetries.setdefault(symmetry, len(self._symmetries))
        return moves
