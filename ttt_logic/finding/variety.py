"""Putting a puzzle that repeats an earlier one's solution behind the others. It changes only the order."""

from collections.abc import Iterator

from ttt_logic.finding.finishing import Find
from ttt_logic.finding.results import Result
from ttt_logic.game.symmetry import symmetries
from ttt_logic.support.errors import OutOfTime
from ttt_logic.support.policy import TINY_CELLS

_LONGEST_WAIT = 4


def varied(finds: Iterator[Find]) -> Iterator[Find]:
    seen: set[tuple[int, ...]] = set()
    waiting: list[Find] = []
    in_a_row = 0
    try:
        for find in finds:
            signature = _signature(find.result)
            if signature in seen:
                waiting.append(find)
                in_a_row += 1
                if in_a_row <= _LONGEST_WAIT:
                    continue
                find = waiting.pop(0)
            else:
                in_a_row = 0
            seen.update([signature] if signature else [])
            yield find
    except (OutOfTime, KeyboardInterrupt):
        yield from waiting
        raise
    yield from waiting


def _signature(result: Result) -> tuple[int, ...]:
    """The main line, whichever way the board is turned. Short lines on small boards must repeat."""
    game, line = result.position.game, result.line or ()
    if len(line) < 5 or game.cells <= TINY_CELLS or game.shares_stones:
        return ()
    return min(tuple(symmetry[cell] for cell in line) for symmetry in symmetries(game))
