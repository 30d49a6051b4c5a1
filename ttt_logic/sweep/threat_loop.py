"""A compiled loop over a batch, for wins by threats. Each kernel has its own, to be loaded only if used."""

from typing import Any

from ttt_logic.prover.bounds import FAILS
from ttt_logic.prover.native import Array
from ttt_logic.prover.threats import _start
from ttt_logic.support.compiling import LATER, compiled


@compiled(LATER)
def search_each(
    states: Array,
    table: Array,
    game: Any,
    stones: bytes,
    left: Array,
    attacking: bool,
    budget: int,
    results: Array,
) -> int:
    """`stones` has the attacker's mask and then the defender's, for each board. It returns the work done."""
    state, width, work = states[0], len(stones) // (2 * len(left)), 0
    for at in range(len(left)):
        state.work, state.limit, start = 0, budget, 2 * at * width
        mine, theirs = stones[start : start + width], stones[start + width : start + 2 * width]
        results[at] = _start(states, table, *game, mine, theirs, left[at], attacking) if left[at] else FAILS
        work += state.work
    return work
