"""Testing a packed board against long lists of cubes, so that the judge need not walk them.

Lines and threats are a few shapes in many places, and shifting the board tests every place at once.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from operator import or_

from ttt_logic.game.grid import cells_of
from ttt_logic.logic.core import All, Cube, Formula, Not

Triggers = frozenset[Cube]
"""A formula can hold only where one of these does. With none, nothing is known."""
Shapes = list[tuple[list[int], int, dict[int, Cube]]]
"""Each shape's offsets, the mask of its places, and the cube at each place."""
_WORTH_SHIFTING, _PLACES_PER_SHAPE, _WORTH_SIFTING = 200, 4, 25


def any_cube(cubes: Sequence[Cube], cells: int) -> Callable[[int], bool]:
    """A test of whether some cube holds on a board."""
    if shapes := _shapes(cubes):
        return lambda board: bool(_holding(shapes, board))
    masks = [cube.bits for cube in cubes]
    stones = reduce(or_, masks) & (1 << 2 * cells) - 1
    fewest = min([(mask & stones).bit_count() for mask in masks])

    def one_by_one(board: int) -> bool:
        if (board & stones).bit_count() >= fewest:
            for mask in masks:
                if board & mask == mask:
                    return True
        return False

    return one_by_one


class Sieve:
    """Picks from a long list of formulas, such as one for each move, the few that may hold on a board."""

    def __init__(self) -> None:
        self._triggers: dict[Formula, tuple[Triggers, int]] = {}
        self._shapes: dict[Triggers, Shapes] = {}

    def over(self, parts: Sequence[Formula], truth: bool) -> Callable[[int], Sequence[Formula]]:
        """From a board to the parts, in order, that are not plainly without this truth value."""
        if len(parts) < _WORTH_SIFTING:
            return lambda _: parts
        listed = [(part, self._of(part, truth)[0]) for part in parts]
        if (cubes := Triggers().union(*(triggers for _, triggers in listed))) not in self._shapes:
            self._shapes[cubes] = _shapes(cubes)
        if not (shapes := self._shapes[cubes]):
            return lambda _: parts

        def sifted(board: int) -> list[Formula]:
            is_idle = _holding(shapes, board).isdisjoint
            return [part for part, triggers in listed if not (triggers and is_idle(triggers))]

        return sifted

    def _of(self, formula: Formula, truth: bool) -> tuple[Triggers, int]:
        """The triggers of the formula or of its negation, and the fewest cells that one of them tests."""
        if type(formula) is Not:
            formula, truth = formula.inner, not truth
        if type(formula) is Cube and truth:
            return Triggers((formula,)), formula.bits.bit_count()
        if type(formula) is not All:
            return Triggers(), 0
        if truth:
            return max([self._of(part, True) for part in formula.parts], key=lambda found: found[1])
        if formula not in self._triggers:
            ways = [self._of(part, False) for part in formula.parts]
            fewest = min([size for _, size in ways])
            self._triggers[formula] = Triggers().union(*[cubes for cubes, _ in ways if fewest]), fewest
        return self._triggers[formula]


def _shapes(cubes: Collection[Cube]) -> Shapes:
    """Empty where testing the cubes one by one is as quick."""
    if len(cubes) < _WORTH_SHIFTING:
        return []
    places: defaultdict[int, dict[int, Cube]] = defaultdict(dict)
    for cube in cubes:
        lowest = max(0, (cube.bits & -cube.bits).bit_length() - 1)
        places[cube.bits >> lowest][lowest] = cube
    if _PLACES_PER_SHAPE * len(places) > len(cubes):
        return []
    return [(cells_of(shape), sum(1 << at for at in cube_at), cube_at) for shape, cube_at in places.items()]


def _holding(shapes: Shapes, board: int) -> set[Cube]:
    found: set[Cube] = set()
    for offsets, places, cube_at in shapes:
        left = places
        for offset in offsets:
            left &= board >> offset
        if left:
            found.update([cube_at[at] for at in cells_of(left)])
    return found
