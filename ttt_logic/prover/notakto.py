"""The prover for Notakto. A position is the sorted classes of its live boards, of which there are 46."""

from collections.abc import Iterator
from functools import cache

from ttt_logic.game.grid import Grid, mask_of
from ttt_logic.game.lines import runs
from ttt_logic.game.symmetry import notakto_class
from ttt_logic.prover.bounds import FAILS, UNKNOWN, WINS
from ttt_logic.support.clock import Clock
from ttt_logic.support.limits import allow_deep_recursion

Boards = tuple[int, ...]
_BOARD = 2**9 - 1
_WORK_PER_NODE = 500
_TABLE_SIZE = 4_000_000


class _Exhausted(Exception):
    pass


@cache
def _live(board: int) -> Boards:
    """The board's class, or nothing if it is dead."""
    dead = any(line & board == line for line in map(mask_of, runs(Grid(3, 3), 3)))
    return () if dead else (notakto_class(board),)


@cache
def _successors(board: int) -> tuple[Boards, ...]:
    return tuple(sorted({_live(board | 1 << cell) for cell in range(9) if not board >> cell & 1}))


@cache
def _life(board: int) -> tuple[int, int]:
    """The fewest and the most moves that kill the board."""
    lives = [_life(*after) if after else (0, 0) for after in _successors(board)]
    return 1 + min(fewest for fewest, _ in lives), 1 + max(most for _, most in lives)


def _moves(boards: Boards) -> Iterator[Boards]:
    """The positions after each move that does not kill the last board."""
    for at, board in enumerate(boards):
        for after in _successors(board) if boards.index(board) == at else ():
            if rest := boards[:at] + after + boards[at + 1 :]:
                yield tuple(sorted(rest))


class NotaktoKernel:
    def __init__(self, boards: int, clock: Clock) -> None:
        self._boards, self._clock = boards, clock
        self._table: dict[tuple[Boards, bool, int], bool] = {}
        self.work = self._limit = 0
        self.move = -1

    def search(self, mine: int, theirs: int, attacking: bool, moves: int, budget: int) -> int:
        allow_deep_recursion()
        stones, self._limit = mine | theirs, self.work + budget
        if not (boards := self._classes(stones)):
            return FAILS
        try:
            if not self._wins(boards, attacking, moves):
                return FAILS
            for cell in range(9 * self._boards if attacking else 0):
                legal = not stones >> cell & 1 and _live(stones >> cell - cell % 9 & _BOARD)
                after = self._classes(stones | 1 << cell)
                if legal and after and self._wins(after, False, moves - 1):
                    self.move = cell
                    break
        except _Exhausted:
            return UNKNOWN
        return WINS

    def _classes(self, stones: int) -> Boards:
        return tuple(sorted(live for at in range(self._boards) for live in _live(stones >> 9 * at & _BOARD)))

    def _wins(self, boards: Boards, attacking: bool, moves: int) -> bool:
        fewest, most = map(sum, zip(*map(_life, boards), strict=True))
        moves = min(moves, most // 2)
        if 2 * moves + (not attacking) < fewest:
            return False
        key = (boards, attacking, moves)
        found = self._table.get(key)
        if found is None:
            self._clock.check()
            self.work += _WORK_PER_NODE
            if self.work > self._limit:
                raise _Exhausted
            if len(self._table) > _TABLE_SIZE:
                self._table.clear()
            results = (self._wins(after, not attacking, moves - attacking) for after in _moves(boards))
            found = self._table[key] = any(results) if attacking else all(results)
        return found
