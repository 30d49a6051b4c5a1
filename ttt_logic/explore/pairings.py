"""`pairing`: a strategy that answers each move with its partner, and so blocks every line."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations, product

from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.reference.pairings import Point, pairs_cover, pairs_cover_plane
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import Disagreement, InputError, LimitError, OutOfTime
from ttt_logic.support.limits import MAX_CELLS

_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))
_LONGEST_PERIOD, _SHORTEST_PAIRED_RUN = 20, 9


@dataclass(frozen=True)
class Pairing:
    """`pairs` is `None` if there is no pairing, and `reason` then says how that is known.

    On the plane, cells are those of a `period` x `period` tile, and the second cell of a pair lies one of
    the `steps` (right, down) from the first, wrapping round the tile.
    """

    pairs: tuple[tuple[int, int], ...] | None
    period: int | None = None
    steps: tuple[Point, ...] | None = None
    reason: str | None = None
    checked_by: tuple[str, ...] = ()


def pairing(*, game: str | Game = "3x3", plane: int | None = None, timeout: float | None = None) -> Pairing:
    """Find disjoint pairs of cells with one in every line; with `plane`, on the unbounded board.

    >>> len(pairing(game="5x5").pairs), pairing(game="3x3").pairs, pairing(plane=9).period
    (12, None, 8)
    """
    clock = Clock(timeout)
    return _on_board(parse_game(game), clock) if plane is None else _on_plane(plane, clock)


def _on_board(game: Game, clock: Clock) -> Pairing:
    from ttt_logic.logic.pairs import choose_pairs

    lines = [list(combinations(line, 2)) for line in game.lines]
    serves = Counter(pair for line in lines for pair in line)
    # Counting settles at once what would be a pigeonhole formula for SAT.
    most = (
        sum(max((n for pair, n in serves.items() if cell in pair), default=0) for cell in range(game.cells))
        // 2
    )
    if most < len(lines):
        return Pairing(None, reason=f"disjoint pairs can lie on at most {most} of the {len(lines)} lines")
    pairs = _needed(choose_pairs(lines, {pair: pair for pair in serves}, clock), lines)
    if pairs is None:
        return Pairing(None, reason="the SAT solver has ruled out every choice of pairs")
    if not pairs_cover(pairs, game.lines):
        raise Disagreement(
            f"the pairing that SAT found for {game} fails its check. This is a bug in ttt_logic."
        )
    return Pairing(tuple(pairs), checked_by=("enumerator",))


def _needed(
    pairs: list[tuple[int, int]] | None, lines: list[list[tuple[int, int]]]
) -> list[tuple[int, int]] | None:
    """The pairs without those that no line depends on."""
    if pairs is None:
        return None
    kept = set(pairs)
    covers = [kept.intersection(line) for line in lines]
    for pair in pairs:
        if all(cover & kept != {pair} for cover in covers):
            kept.remove(pair)
    return sorted(kept)


def _on_plane(run: int, clock: Clock) -> Pairing:
    if run < 1:
        raise InputError(f"--plane takes the number in a row, which is at least 1, not {run}")
    if run > MAX_CELLS:
        raise LimitError(f"--plane takes at most {MAX_CELLS} in a row")
    if run < _SHORTEST_PAIRED_RUN:
        reason = f"each cell starts 4 runs and has half a pair, and a pair lies on at most {run - 1} runs"
        return Pairing(None, reason=reason)
    for period in range(2, _LONGEST_PERIOD + 1):
        # Each of the tile's rows, columns and diagonals needs its own pairs; a small tile has too few.
        if period * period >= 8 * period * -(-period // (run - 1)) and (found := _tile(run, period, clock)):
            return found
    raise OutOfTime(
        f"no tile of side up to {_LONGEST_PERIOD} has a pairing of neighbours; the rest is unknown"
    )


def _tile(run: int, period: int, clock: Clock) -> Pairing | None:
    """Only neighbours are paired, since they lie on the most runs together."""
    from ttt_logic.logic.pairs import choose_pairs

    def along(point: Point, step: Point, times: int) -> Point:
        return (point[0] + times * step[0]) % period, (point[1] + times * step[1]) % period

    starts = [((x, y), step) for y, x, step in product(range(period), range(period), _DIRECTIONS)]
    lines = [list({(along(point, step, at), step): 0 for at in range(run - 1)}) for point, step in starts]
    cells: dict[tuple[Point, Point], tuple[Hashable, Hashable]]
    cells = {(point, step): (point, along(point, step, 1)) for point, step in starts}
    if (chosen := choose_pairs(lines, cells, clock)) is None:
        return None
    if not pairs_cover_plane([((x, y), (x + dx, y + dy)) for (x, y), (dx, dy) in chosen], period, run):
        raise Disagreement(
            f"the pairing that SAT found for {run} in a row fails its check. This is a bug in ttt_logic."
        )
    ends = [(point, along(point, step, 1)) for point, step in chosen]
    pairs = tuple((y * period + x, v * period + u) for (x, y), (u, v) in ends)
    return Pairing(pairs, period, tuple(step for _, step in chosen), checked_by=("enumerator",))
