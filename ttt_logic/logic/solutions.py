"""The words about a solution (keys, soundness, grade, themes), each for a known depth of the mover's win."""

from collections.abc import Callable
from dataclasses import dataclass

from ttt_logic.game.rules import Player, other
from ttt_logic.logic.core import Formula, Tally
from ttt_logic.logic.rules import UNBOUNDED_EFFORT, Rules, remembered

GRADE_STEPS = (1, 2, 3, 5, 8)
HIGHEST_GRADE = 5


@dataclass(frozen=True)
class KnownWin:
    """The mover's fastest win is known to take `depth` moves."""

    mover: Player
    depth: int
    by_threats: bool = False


class Solutions(Rules):
    def wins_in(self, player: Player, turn: Player, depth: int, by_threats: bool) -> Formula:
        if depth > self.longest:
            return self.false
        faster = self.wins(player, turn, depth - 1, by_threats)
        exact = self.both(self.negation(faster), self.wins(player, turn, depth, by_threats))
        plies = 2 * depth - (player == turn) + (not self.game.completing_wins)
        if 2 * plies < self.game.cells:
            return exact
        # Redundant, but where the game must nearly fill the board it spares a solver most of its search.
        return self.both(
            self.at_least([(1, self.tally(self.holds(at, None) for at in self.cells))], plies), exact
        )

    def by_depth(
        self, mover: Player, by_threats: bool, depths: range, case: Callable[[int], Formula]
    ) -> Formula:
        """`case` of the depth of the mover's win, which is known to be one of `depths`."""

        def write() -> Formula:
            deeper = self.by_depth(mover, by_threats, depths[1:], case)
            return self.choice(self.wins(mover, mover, depths[0], by_threats), case(depths[0]), deeper)

        if len(depths) <= 1:
            return case(depths[0]) if depths else self.false
        return self.rule((case, depths), UNBOUNDED_EFFORT, write, transparent=True)

    @remembered
    def wins_with(self, task: KnownWin, cell: int) -> Formula:
        """The move wins within the task's depth. In a position that the mover wins, that makes it a key."""
        rest = self.wins(task.mover, other(task.mover), task.depth - 1, task.by_threats)
        # A win by threats must start with one. Saying so spares the prover most moves.
        fit = self.threatens(task.mover, cell) if task.by_threats and task.depth > 1 else self.open(cell)
        later = self.both(fit, self.play(cell, task.mover, rest))
        return self.either(self.threat(task.mover, cell), later) if self.game.completing_wins else later

    @remembered
    def keys(self, task: KnownWin, region: tuple[int, ...] | None = None) -> Tally:
        return self.tally(self.wins_with(task, cell) for cell in (self.cells if region is None else region))

    @remembered
    def winning_moves(self, mover: Player) -> Tally:
        task = KnownWin(mover, self.longest)
        return self.tally(self.both(self.legal(cell), self.wins_with(task, cell)) for cell in self.cells)

    @remembered
    def threatens(self, mover: Player, cell: int) -> Formula:
        """The move makes a threat, on a board where the mover has none."""
        return self.any(way for ways in self.threats_made(mover, cell).values() for way in ways)

    @remembered
    def quiet(self, task: KnownWin) -> Formula:
        if task.depth <= 2:
            return self.false
        loud = (
            self.both(self.threatens(task.mover, cell), self.wins_with(task, cell)) for cell in self.cells
        )
        return self.negation(self.any(loud))

    def dual_free(self, task: KnownWin) -> Formula:
        mover, depth, by_threats = task.mover, task.depth, task.by_threats

        def write() -> Formula:
            # After a reply that is not a longest defence the game has ended, or is won sooner.
            answered = self.either(
                self.ended(),
                self.wins(mover, mover, depth - 2, by_threats),
                self.dual_free(KnownWin(mover, depth - 1, by_threats)),
            )
            # Against a threat, only a block can be a longest defence.
            replies = [self.threat(mover, cell) if by_threats else self.open(cell) for cell in self.cells]
            sound = self.all(
                self.implies(replies[cell], self.play(cell, other(mover), answered)) for cell in self.cells
            )
            follow_ups = (
                self.implies(self.wins_with(task, cell), self.play(cell, mover, sound)) for cell in self.cells
            )
            one_key = self.negation(self.at_least([(1, self.keys(task))], 2))
            return self.choice(one_key, self.all(follow_ups), self.false)

        if depth <= 1:
            return self.true
        return self.rule(("dual free", task), UNBOUNDED_EFFORT + depth, write, transparent=True)

    @remembered
    def lean(self, task: KnownWin) -> Formula:
        """Counted, not just conjoined, so that a search can tell one idle stone from many."""
        same_depth = self.wins_in(task.mover, task.mover, task.depth, task.by_threats)
        keys = [self.wins_with(task, cell) for cell in self.cells]

        def idle(cell: int) -> Formula:
            def same_keys() -> Formula:
                return self.all(self.same(key, self.put(cell, None, key)) for key in keys)

            return self.both(
                self.negation(self.holds(cell, None)),
                self.put(cell, None, same_depth),
                self.rule(("same keys", task, cell), UNBOUNDED_EFFORT, same_keys, transparent=True),
            )

        return self.negation(self.at_least([(1, self.tally(map(idle, self.cells)))], 1))

    @remembered
    def grade(self, task: KnownWin) -> Tally:
        points = [self.true for step in GRADE_STEPS if task.depth >= step]
        if self.game.completing_wins:
            unforced = self.negation(self.wins(task.mover, task.mover, task.depth, by_threats=True))
            hidden = self.quiet(task) if task.depth >= 4 else self.false
            # In this order, since a quiet win is never by threats.
            points += [unforced, hidden]
        return self.tally(points[:HIGHEST_GRADE])

    @remembered
    def theme(self, task: KnownWin, name: str) -> Formula:
        mover, depth = task.mover, task.depth
        if depth < 2:
            return self.false
        threats = [(self.threatens(mover, cell), self.wins_with(task, cell), cell) for cell in self.cells]
        match name:
            case "fork":
                return self.truth(depth == 2)
            case "quiet_key":
                return self.quiet(task)
            case "attacking_block":
                return self.any(
                    self.both(self.threat(other(mover), at), made, key) for made, key, at in threats
                )
            case "forcing_chain":
                return self.both(self.truth(depth >= 3), self.wins(mover, mover, depth, by_threats=True))
            case "tempting_threat":
                safe = self.negation(self.has_threats(other(mover)))
                return self.any(
                    self.both(made, self.play(at, mover, safe), self.negation(key))
                    for made, key, at in threats
                )
        raise ValueError(name)
