"""Writing out a defence's nodes as a certificate's steps. A node that is met again is referred to."""

from typing import Any

import numba
import numpy as np

from ttt_logic.formats.certificates import KEEP, SEE
from ttt_logic.prover.defence.state import CHILD
from ttt_logic.prover.native import INDEX, Array, I
from ttt_logic.support.compiling import compiled

_STEPS, _GRID = numba.int32[::1], numba.int16[:, ::1]
_SHORTEST_KEPT = 4
_USES, _FRAME = 0, 1
"""Columns of `notes`, whose rows are nodes. A frame is the symmetry from a node's cells to the board's.

Once a node has been kept, its uses give way to the complement of its number.
"""
WRITTEN, KEEPS = 0, 1
"""Places in `counts`."""


@compiled(INDEX(_STEPS, numba.int32[:, ::1], INDEX))
def count_uses(pool: Array, notes: Array, node: int) -> int:
    """Note how often each node is needed. Returns a bound on the steps that this adds."""
    notes[node, _USES] += 1
    if notes[node, _USES] > 1 and pool[node] >= _SHORTEST_KEPT:
        return 3
    steps = 1 + pool[node]
    for at in range(node + 1, node + 1 + pool[node]):
        if pool[at] == CHILD:
            steps += count_uses(pool, notes, I(pool[at + 1]))
    return I(steps)


@compiled(numba.none(_STEPS, numba.int32[:, ::1], _GRID, _GRID, _STEPS, numba.int64[::1], INDEX, INDEX))
def write(
    pool: Array,
    notes: Array,
    turns: Array,
    quotients: Array,
    steps: Array,
    counts: Array,
    node: int,
    frame: int,
) -> None:
    """`quotients[a, b]` is the symmetry that undoes b and then does a."""
    if notes[node, _USES] < 0:
        at = counts[WRITTEN]
        steps[at], steps[at + 1], steps[at + 2] = (
            SEE,
            ~notes[node, _USES],
            quotients[notes[node, _FRAME], frame],
        )
        counts[WRITTEN] += 3
        return
    is_kept = notes[node, _USES] > 1 and pool[node] >= _SHORTEST_KEPT
    if is_kept:
        steps[counts[WRITTEN]] = KEEP
        counts[WRITTEN] += 1
    at = node + 1
    while at <= node + pool[node]:
        if pool[at] == CHILD:
            write(
                pool,
                notes,
                turns,
                quotients,
                steps,
                counts,
                I(pool[at + 1]),
                I(quotients[frame, pool[at + 2]]),
            )
            at += 3
        else:
            steps[counts[WRITTEN]] = turns[frame, pool[at]] if pool[at] >= 0 else pool[at]
            counts[WRITTEN] += 1
            at += 1
    if is_kept:
        notes[node, _USES], notes[node, _FRAME] = ~counts[KEEPS], frame
        counts[KEEPS] += 1


def quotients_of(turns: Array) -> Any:
    """For `write`. The rows of `turns` are a group, and are told apart by a random sum."""
    mixers: Array = np.random.default_rng(0).integers(0, 1 << 40, (turns.shape[1],))
    names = turns.astype(np.int64) @ mixers
    order: Array = np.argsort(names)
    # The product that undoes b and then does a sends b[cell] to a[cell].
    products = turns.astype(np.int64) @ mixers[turns].T
    return np.take(order, np.searchsorted(names, products, sorter=order)).astype(np.int16)
