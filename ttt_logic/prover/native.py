"""What the compiled kernels share: types, hashing, and running one under a budget and a clock."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from ttt_logic.game.rules import Game
from ttt_logic.prover.bounds import UNKNOWN
from ttt_logic.support.clock import Clock
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

Array = NDArray[Any]

PLIES = MAX_CELLS + 4
CONTROL = [("work", "i8"), ("limit", "i8"), ("move", "i8"), ("keys", "u8", (2, MAX_CELLS))]
"""The fields that open each kernel's state. `limit` is set to 0 from outside to stop the search."""
BYTES = numba.types.Bytes(numba.uint8, 1, "C", readonly=True)
INDEX, WORD = numba.int64, numba.uint64
I: Callable[[Any], int] = cast(Any, np.int64)
U = np.uint64
"""Casts. Numba makes a float of a signed and an unsigned integer, so they must not be mixed."""
LISTS, TABLE = numba.int32[::1], numba.uint64[:, ::1]

_WORK_WITHOUT_A_THREAD = 4_000_000
_FIRST_TABLE, _LARGEST_TABLE_BYTES = 1 << 17, 256 << 20


@compiled(inline="always")
def has_bit(mask: bytes, cell: int) -> int:
    return mask[cell >> 3] >> (cell & 7) & 1


def packed_lists(lists: Sequence[Sequence[int]]) -> Array:
    """Lists in one array: list n is `array[array[n] : array[n + 1]]`."""
    starts = accumulate(map(len, lists), initial=len(lists) + 1)
    return np.fromiter(chain(starts, *lists), dtype=np.int32)


def line_lists(game: Game) -> tuple[Array, Array]:
    """The cells of each line, and the lines through each cell."""
    through: list[list[int]] = [[] for _ in range(game.cells)]
    for number, line in enumerate(game.lines):
        for cell in line:
            through[cell].append(number)
    return packed_lists(game.lines), packed_lists(through)


class Kernel:
    """A compiled search, its state, and its table of results, which grows with the work done."""

    def __init__(self, state_type: np.dtype[Any], cells: int, table_width: int, clock: Clock) -> None:
        self.state = np.zeros(1, state_type)
        keys = np.random.default_rng(0).integers(0, 1 << 64, (2, MAX_CELLS), dtype=np.uint64)
        # With a cell's number in its low bits, the key of a set of one cell names that cell.
        self.state["keys"] = keys << np.uint64(9) | np.arange(MAX_CELLS, dtype=np.uint64)
        self.table = np.zeros((_FIRST_TABLE, table_width), np.uint64)
        self.work = 0
        self._control = self.state.view(np.uint8)[:24].view(np.int64)
        self._bytes, self._clock = (cells + 7) // 8, clock

    @property
    def move(self) -> int:
        """The first move of the win that the last search found."""
        return int(self._control[2])

    def as_bytes(self, mask: int) -> bytes:
        return mask.to_bytes(self._bytes, "little")

    def run(self, search: Callable[..., int], budget: int, *arguments: object) -> int:
        """Short searches run here. A long one starts again on a thread, with its table warm."""
        self._clock.check()
        result = self._call(search, min(budget, _WORK_WITHOUT_A_THREAD), arguments)
        if result == UNKNOWN and budget > _WORK_WITHOUT_A_THREAD:
            while (
                len(self.table) * 1000 < self.work + budget and 4 * self.table.nbytes <= _LARGEST_TABLE_BYTES
            ):
                self.table = np.zeros((4 * len(self.table), self.table.shape[1]), np.uint64)
            result = self._clock.wait_for(lambda: self._call(search, budget, arguments), self._stop)
        return result

    def _call(self, search: Callable[..., int], budget: int, arguments: tuple[object, ...]) -> int:
        self._control[:2] = 0, budget
        result = search(self.state, self.table, *arguments)
        self.work += int(self._control[0])
        return result

    def _stop(self) -> None:
        self._control[1] = 0
