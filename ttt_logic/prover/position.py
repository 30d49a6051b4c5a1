"""The prover for one position: it picks the kernel for the game, and loads it only when it is needed."""

from contextlib import suppress

from ttt_logic.formats.positional import Sets
from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.bounds import GLANCE, NEVER, NO_LIMIT, Bounds, Deepener, ThreatDeepener
from ttt_logic.support.clock import Clock

_THREATS_FIRST = 2_000_000


def set_prover(cells: int, attacker: Sets, defender: Sets, clock: Clock) -> Deepener:
    # Loading, and on the first run compiling, is not search time.
    with clock.paused():
        from ttt_logic.prover.fragments import FragmentKernel

    return Deepener(FragmentKernel(cells, attacker, defender, clock), cells)


class Prover:
    """Boards are given as the attacker's stones and the defender's."""

    def __init__(self, game: Game, clock: Clock) -> None:
        self.game, self._clock = game, clock
        self._deepeners: dict[bool, Deepener] = {}

    @property
    def work(self) -> int:
        return sum([deepener.kernel.work for deepener in self._deepeners.values()])

    def deepener(self, by_threats: bool) -> Deepener:
        with suppress(KeyError):
            return self._deepeners[by_threats]
        return self._deepeners.setdefault(by_threats, self._load(by_threats))

    def bounds(self, mine: int, theirs: int, attacking: bool, by_threats: bool) -> Bounds:
        return self.deepener(by_threats).bounds(mine, theirs, attacking)

    def known(self, position: Position, player: Player, by_threats: bool) -> tuple[int, int | None]:
        """Without searching: the depth up to which there is no win, and one within which there is."""
        if by_threats not in self._deepeners:
            return 0, None
        found = self.bounds(
            position.stones(player), position.stones(other(player)), position.turn == player, by_threats
        )
        return found.fails, None if found.wins == NEVER else found.wins

    def forget(self) -> None:
        for deepener in self._deepeners.values():
            deepener.forget()

    def within(
        self, mine: int, theirs: int, attacking: bool, moves: int, by_threats: bool, budget: int = NO_LIMIT
    ) -> bool | None:
        deepener = self.deepener(by_threats)
        if by_threats or self.game.misere:
            return deepener.within(mine, theirs, attacking, moves, budget)
        found = deepener.within(mine, theirs, attacking, moves, min(budget, GLANCE))
        if found is not None or budget <= GLANCE:
            return found
        # A win by threats is a win, and can lie far deeper than the general search will reach.
        if self.within(mine, theirs, attacking, moves, True, min(budget // 4, _THREATS_FIRST)):
            general, forcing = (self.bounds(mine, theirs, attacking, kind) for kind in (False, True))
            general.wins, general.move = forcing.wins, forcing.move
        return deepener.within(mine, theirs, attacking, moves, budget)

    def _load(self, by_threats: bool) -> Deepener:
        game, clock = self.game, self._clock
        if game.notakto:
            from ttt_logic.prover.notakto import NotaktoKernel

            return Deepener(NotaktoKernel(game.grid.layers, clock), game.cells, least_depth=0)
        with clock.paused():
            if game.misere:
                from ttt_logic.prover.misere import MisereKernel

                return Deepener(MisereKernel(game, clock), game.cells, least_depth=0)
            if by_threats:
                from ttt_logic.prover.threats import ThreatKernel

                return ThreatDeepener(ThreatKernel(game, clock), game.cells)
        return set_prover(game.cells, game.lines, game.lines, clock)
