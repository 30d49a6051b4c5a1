"""Plain checks of a pairing."""

from collections.abc import Sequence
from itertools import product

Point = tuple[int, int]


def pairs_cover(pairs: Sequence[tuple[int, int]], lines: Sequence[Sequence[int]]) -> bool:
    cells = [cell for pair in pairs for cell in pair]
    return len(set(cells)) == len(cells) and all(
        any(one in line and two in line for one, two in pairs) for line in map(set, lines)
    )


def pairs_cover_plane(pairs: Sequence[tuple[Point, Point]], period: int, run: int) -> bool:
    """Lay the tile over enough of the plane, and look at every run that starts in one copy of it."""
    partner: dict[Point, Point] = {}
    copies = range(-(run // period + 2), run // period + 3)
    for (one, two), across, down in product(pairs, copies, copies):
        here, there = ((x + across * period, y + down * period) for x, y in (one, two))
        if here == there or here in partner or there in partner:
            return False
        partner[here], partner[there] = there, here
    for x, y, (dx, dy) in product(range(period), range(period), [(1, 0), (0, 1), (1, 1), (1, -1)]):
        line = {(x + step * dx, y + step * dy) for step in range(run)}
        if not any(partner.get(point) in line for point in line):
            return False
    return True
