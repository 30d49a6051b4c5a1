"""The prover for one position: it picks a kernel by the game's properties, and loads it only when needed."""

from ttt_logic.game.position import Position
from ttt_logic.game.rules import Game, Player, other
from ttt_logic.prover.bounds import FIRST_TRY, NEVER, NO_LIMIT, Bounds, Deepener, Searcher, ThreatDeepener
from ttt_logic.prover.cuts import sound_cuts
from ttt_logic.support.clock import Clock

_THREATS_FIRST = 2_000_000


def kernel_for(game: Game, attacker: Player, by_threats: bool, cuts: int, clock: Clock) -> Searcher:
    """The fastest kernel that is sound for the game."""
    if by_threats:
        from ttt_logic.prover.threats import ThreatKernel

        return ThreatKernel(game, attacker, cuts, clock)
    if game.passing_never_helps:
        from ttt_logic.prover.fragments import FragmentKernel

        return FragmentKernel(game, attacker, cuts, clock)
    if game.shares_stones:
        from ttt_logic.prover.notakto import NotaktoKernel

        return NotaktoKernel(len(game.boards), clock)
    if game.lines_are_permanent and game.sides_are_alike and not game.completing_wins:
        from ttt_logic.prover.misere import MisereKernel

        return MisereKernel(game, cuts, clock)
    from ttt_logic.prover.plain import PlainKernel

    return PlainKernel(game, attacker, cuts, clock)


class Prover:
    """Boards are given as the attacker, its stones and the defender's."""

    def __init__(self, game: Game, clock: Clock) -> None:
        self.game, self._clock = game, clock
        self._deepeners: dict[tuple[Player, bool], Deepener] = {}

    @property
    def work(self) -> int:
        return sum([deepener.kernel.work for deepener in self._deepeners.values()])

    def deepener(self, player: Player, by_threats: bool) -> Deepener:
        game, key = self.game, self._key(player, by_threats)
        if key not in self._deepeners:
            with self._clock.paused():  # loading, and on the first run compiling, is not search time
                kernel = kernel_for(game, *key, sound_cuts(game), self._clock)
            self._deepeners[key] = (ThreatDeepener if by_threats else Deepener)(
                kernel, game.cells, int(game.completing_wins)
            )
        return self._deepeners[key]

    def bounds(self, player: Player, mine: int, theirs: int, attacking: bool, by_threats: bool) -> Bounds:
        return self.deepener(player, by_threats).bounds(mine, theirs, attacking)

    def known(self, position: Position, player: Player, by_threats: bool) -> tuple[int, int | None]:
        """Without searching: the depth up to which there is no win, and one within which there is."""
        if self._key(player, by_threats) not in self._deepeners:
            return 0, None
        stones = position.stones(player), position.stones(other(player))
        found = self.bounds(player, *stones, position.turn == player, by_threats)
        return found.fails, None if found.wins == NEVER else found.wins

    def forget(self) -> None:
        for deepener in self._deepeners.values():
            deepener.forget()

    def within(
        self,
        player: Player,
        mine: int,
        theirs: int,
        attacking: bool,
        moves: int,
        by_threats: bool,
        budget: int = NO_LIMIT,
    ) -> bool | None:
        deepener, board = self.deepener(player, by_threats), (mine, theirs, attacking)
        if by_threats or not self.game.completing_wins:
            return deepener.within(*board, moves, budget)
        found = deepener.within(*board, moves, min(budget, FIRST_TRY))
        if found is not None or budget <= FIRST_TRY:
            return found
        # A win by threats is a win, and can lie far deeper than the general search will reach.
        if self.within(player, *board, moves, True, min(budget // 4, _THREATS_FIRST)):
            general, forcing = (self.bounds(player, *board, kind) for kind in (False, True))
            general.wins, general.move = forcing.wins, forcing.move
        return deepener.within(*board, moves, budget)

    def _key(self, player: Player, by_threats: bool) -> tuple[Player, bool]:
        return "O" if self.game.sides_are_alike else player, by_threats
