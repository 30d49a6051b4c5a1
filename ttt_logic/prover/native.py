"""What the compiled kernels share: types, hashing, and running one under a budget and a clock."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray

from ttt_logic.prover.bounds import UNKNOWN
from ttt_logic.support.clock import Clock
from ttt_logic.support.compiling import compiled
from ttt_logic.support.limits import MAX_CELLS

Array = NDArray[Any]

PLIES = MAX_CELLS + 4
CONTROL = [("work", "i8"), ("limit", "i8"), ("move", "i8"), ("cuts", "i8"), ("keys", "u8", (2, MAX_CELLS))]
"""The fields that open each kernel's state. `limit` is set to 0 from outside to stop the search."""
BYTES = numba.types.Bytes(numba.uint8, 1, "C", readonly=True)
INDEX, WORD = numba.int64, numba.uint64
I: Callable[[Any], int] = cast(Any, np.int64)
U = np.uint64
"""Casts. Numba makes a float of a signed and an unsigned integer, so they must not be mixed."""
LISTS, ENTRIES = numba.uint32[::1], numba.uint64[:, ::1]
CELL_BITS = 9
"""A key's low bits hold its cell's number, so the XOR of the keys of a set of one cell names that cell."""
SLOT_SHIFT = 20
"""A table's slot is taken from the bits of a hash above these, which are the better mixed."""

_WORK_WITHOUT_A_THREAD = 4_000_000
_FIRST_TABLE, _LARGEST_TABLE_BYTES = 1 << 17, 256 << 20


@compiled()
def has_bit(mask: bytes, cell: int) -> int:
    return mask[cell >> 3] >> (cell & 7) & 1


def packed_lists(lists: Sequence[Sequence[int]]) -> Array:
    """Lists in one array: list n is `array[array[n] : array[n + 1]]`."""
    starts = accumulate(map(len, lists), initial=len(lists) + 1)
    return np.fromiter(chain(starts, *lists), dtype=np.uint32)


@compiled()
def recall(table: Array, index: Any, check: Any) -> int:
    """In a table of verdicts, an entry is two hashes, with the verdict in the lowest bit of the second."""
    slot = I(index >> U(SLOT_SHIFT)) & (len(table) - 1)
    if table[slot, 0] == index and table[slot, 1] | U(1) == check | U(1):
        return I(table[slot, 1] & U(1))
    return UNKNOWN


@compiled()
def remember(table: Array, index: Any, check: Any, verdict: int) -> None:
    slot = I(index >> U(SLOT_SHIFT)) & (len(table) - 1)
    table[slot, 0], table[slot, 1] = index, check & ~U(1) | U(verdict)


class Kernel:
    """A compiled search, its state, and its table of results, which grows with the work done."""

    _compiled: Callable[..., int]
    _game: tuple[object, ...]

    def __init__(
        self, state_type: np.dtype[Any], cells: int, table_width: int, cuts: int, clock: Clock
    ) -> None:
        self.state = np.zeros(1, state_type)
        self.state["cuts"] = cuts
        keys = np.random.default_rng(0).integers(0, 1 << 64, (2, MAX_CELLS), dtype=np.uint64)
        self.state["keys"] = keys << np.uint64(CELL_BITS) | np.arange(MAX_CELLS, dtype=np.uint64)
        self.table = np.zeros((_FIRST_TABLE, table_width), np.uint64)
        self.work = 0
        self._control = self.state.view(np.uint8)[:24].view(np.int64)
        self._bytes, self._clock = (cells + 7) // 8, clock

    @property
    def move(self) -> int:
        """The first move of the win that the last search found."""
        return int(self._control[2])

    def search(self, mine: int, theirs: int, attacking: bool, moves: int, budget: int) -> int:
        """Short searches run here. A long one starts again on a thread, with its table warm."""
        stones = mine.to_bytes(self._bytes, "little"), theirs.to_bytes(self._bytes, "little")
        arguments = (*self._game, *stones, moves, attacking)
        self._clock.check()
        result = self._call(min(budget, _WORK_WITHOUT_A_THREAD), arguments)
        if result == UNKNOWN and budget > _WORK_WITHOUT_A_THREAD:
            while (
                len(self.table) * 1000 < self.work + budget and 4 * self.table.nbytes <= _LARGEST_TABLE_BYTES
            ):
                self.table = np.zeros((4 * len(self.table), self.table.shape[1]), np.uint64)
            result = self._clock.wait_for(lambda: self._call(budget, arguments), self._stop)
        return result

    def _call(self, budget: int, arguments: tuple[object, ...]) -> int:
        self._control[:2] = 0, budget
        result = self._compiled(self.state, self.table, *arguments)
        self.work += int(self._control[0])
        return result

    def _stop(self) -> None:
        self._control[1] = 0
