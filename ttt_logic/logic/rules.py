"""The rules of the games, stated once, as logic over a board whose cells are unknown."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar, cast

from ttt_logic.game.forcing import By
from ttt_logic.game.grid import cells_of
from ttt_logic.game.lines import Goal
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Player, other
from ttt_logic.game.symmetry import Permutation, basic_symmetries, image, notakto_class, symmetries
from ttt_logic.logic.core import CONTENTS, Core, Formula, Tally, Win

P = ParamSpec("P")
R = TypeVar("R", bound="_HasMemory")
T = TypeVar("T")
UNBOUNDED_EFFORT = 1000
_ORDER_EFFORT = 3


class _HasMemory(Protocol):
    memory: dict[Hashable, object]


def remembered(method: Callable[Concatenate[R, P], T]) -> Callable[Concatenate[R, P], T]:
    """Like `functools.cache`, but the answers live and die with the object."""

    @wraps(method)
    def lookup(self: R, /, *arguments: P.args, **options: P.kwargs) -> T:
        key = (method, *arguments, *options.items())
        if key not in self.memory:
            self.memory[key] = method(self, *arguments, **options)
        return cast(T, self.memory[key])

    return lookup


class Rules:
    def __init__(self, core: Core) -> None:
        self.core, self.game = core, core.game
        self.memory: dict[Hashable, object] = {}
        self.cells = range(self.game.cells)
        self.longest = (self.game.cells + 1) // 2

    def goal(self, mark: Player, goal: Goal, lacking: int = 0) -> Formula:
        """The goal is met, but for the free cells `lacking`."""
        own, avoid = goal
        stones = self.core.cube(self.core.bits(own ^ lacking, mark) | self.core.bits(lacking, None))
        return (
            self.core.both(
                stones, *(self.core.negation(self.core.holds(cell, mark)) for cell in cells_of(avoid))
            )
            if avoid
            else stones
        )

    @remembered
    def line(self, mark: Player, within: int = -1) -> Formula:
        return self.core.any(self.goal(mark, goal) for goal in self.game.goals[mark] if goal[0] & within)

    @remembered
    def threat(self, mark: Player, cell: int) -> Formula:
        """The cell is free, and would complete a line."""
        return self.core.any(self.goal(mark, goal, 1 << cell) for goal in self.game.goals_through[mark][cell])

    def threats_made(self, mark: Player, cell: int) -> dict[int, list[Formula]]:
        """For each other cell, the ways in which a stone on this one makes it a threat."""
        ways: defaultdict[int, list[Formula]] = defaultdict(list)
        for goal in self.game.goals_through[mark][cell]:
            for gap in cells_of(goal[0] ^ 1 << cell):
                ways[gap].append(self.goal(mark, goal, 1 << cell | 1 << gap))
        return ways

    @remembered
    def threats(self, mark: Player) -> Tally:
        return self.core.tally(self.threat(mark, cell) for cell in self.cells)

    @remembered
    def has_threats(self, mark: Player, least: int = 1) -> Formula:
        if least == 1:
            return self.core.any(self.threats(mark).parts)
        return self.core.at_least([(1, self.threats(mark))], least)

    @remembered
    def has_line_within(self, mark: Player, moves: int) -> Formula:
        """Some line could be completed by that many more stones."""
        lines = self.game.lines_of(mark)
        if lines and moves >= max(map(len, lines)):
            return self.core.true
        return self.core.any(
            self.core.both(
                *(self.core.negation(self.core.holds(cell, other(mark))) for cell in line),
                self.core.at_least([(1, self.stones(mark, line))], len(line) - moves),
            )
            for line in lines
        )

    @remembered
    def stones(self, mark: Player, region: tuple[int, ...] | None = None) -> Tally:
        return self.core.tally(
            self.core.holds(cell, mark) for cell in (self.cells if region is None else region)
        )

    @remembered
    def ended(self) -> Formula:
        """A line has ended the game."""
        if self.game.shares_stones:
            return self.core.all(self.line("X", board) for board in self.game.boards)
        return self.core.any(map(self.line, PLAYERS))

    @remembered
    def full(self) -> Formula:
        return self.core.all(self.core.negation(self.core.holds(cell, None)) for cell in self.cells)

    @remembered
    def over(self) -> Formula:
        return self.core.either(self.ended(), self.full())

    @remembered
    def open(self, cell: int) -> Formula:
        """The cell may be played, given that the game goes on."""
        if not self.game.shares_stones:
            return self.core.holds(cell, None)
        board = next(board for board in self.game.boards if board >> cell & 1)
        return self.core.both(self.core.holds(cell, None), self.core.negation(self.line("X", board)))

    def legal(self, cell: int) -> Formula:
        return self.core.both(self.open(cell), self.core.negation(self.ended()))

    def play(self, cell: int, player: Player, then: Formula) -> Formula:
        return self.core.put(cell, self.game.mark_of(player), then)

    def wins(self, player: Player, turn: Player, moves: int, by: By = By.ANY) -> Formula:
        """The player forces a win within that many of its own moves."""
        moves = min(moves, self.longest)
        if moves < 0 or (moves == 0 and (player == turn or self.game.completing_wins)):
            return self.core.false
        stage = self._attack if player == turn else self._defence
        effort = min(moves, 3) if by is By.THREATS else max(moves, 1)
        return self.core.rule(
            Win(player, turn, moves, by),
            effort,
            lambda: self.core.both(self.core.negation(self.ended()), stage(player, moves, by)),
        )

    def _attack(self, player: Player, moves: int, by: By) -> Formula:
        """`wins` with the player to move, on a board where the game has not ended."""

        def write() -> Formula:
            if not self.game.completing_wins:
                defence = self._defence(player, moves - 1, by)
                return self.core.any(
                    self.core.both(self._safe(player, cell), self.play(cell, player, defence))
                    for cell in self.cells
                )
            if moves <= 2:
                forks = (self._fork(player, cell) for cell in self.cells if moves == 2)
                return self.core.any([self.has_threats(player), *forks])
            defence = self._defence(player, moves - 1, by)
            tries = (self.core.both(self.open(cell), self.play(cell, player, defence)) for cell in self.cells)
            return self.core.any([self.has_threats(player), *tries])

        key = ("attack", player, moves, by if moves > 2 else By.ANY)
        return self.core.rule(key, moves, write) if moves else self.core.false

    def _defence(self, player: Player, moves: int, by: By) -> Formula:
        """`wins` with the other side to move, on a board where the game has not ended."""
        defender = other(player)

        def write() -> Formula:
            attack = self._attack(player, moves, by)
            needed = [self.core.negation(self.full())]
            if not self.game.completing_wins:
                replies = [self._safe(defender, cell) for cell in self.cells]
            else:
                needed.append(self.core.negation(self.has_threats(defender)))
                if moves == 1:
                    return self.core.both(*needed, self.has_threats(player, 2))
                if by is By.THREATS:
                    needed.append(self.has_threats(player))
                # Facing a threat, any reply but a block loses at once.
                replies = [
                    self.threat(player, cell) if by is By.THREATS else self.open(cell) for cell in self.cells
                ]
            answers = (
                self.core.implies(replies[cell], self.play(cell, defender, attack)) for cell in self.cells
            )
            return self.core.both(*needed, *answers)

        return self.core.rule(("defence", player, moves, by), moves + 1, write)

    @remembered
    def _safe(self, player: Player, cell: int) -> Formula:
        """In misère, a move that does not lose at once."""
        loses = (
            self.play(cell, player, self.ended()) if self.game.shares_stones else self.threat(player, cell)
        )
        return self.core.both(self.open(cell), self.core.negation(loses))

    def _fork(self, player: Player, cell: int) -> Formula:
        """The move makes two threats and leaves the opponent none. Far smaller than trying each reply."""
        opponent = other(player)
        only_threat = self.core.both(
            self.threat(opponent, cell), self.core.negation(self.has_threats(opponent, 2))
        )
        return self.core.both(
            self.core.at_least(
                [(1, self.core.tally(map(self.core.any, self.threats_made(player, cell).values())))], 2
            ),
            self.core.implies(self.has_threats(opponent), only_threat),
        )

    def definite(self, player: Player, turn: Player) -> Formula:
        return self.core.both(
            self.core.negation(self.ended()), self._sane_games_won(player, turn, self.game.cells)
        )

    def _sane_games_won(self, player: Player, turn: Player, plies: int) -> Formula:
        """`plies` bounds the free cells, so that the recursion ends for engines that work bottom up."""

        def write() -> Formula:
            waiter = other(turn)
            must_block = self.core.exactly([(1, self.threats(waiter))], 1)
            then = self._sane_games_won(player, waiter, plies - 1)
            games = (
                self.core.implies(
                    self.core.both(self.open(cell), self.core.implies(must_block, self.threat(waiter, cell))),
                    self.play(cell, turn, then),
                )
                for cell in self.cells
            )
            going_on = self.core.both(self.core.negation(self.full()), *games)
            return self.core.choice(self.has_threats(turn), self.core.truth(turn == player), going_on)

        return (
            self.core.rule(("definite", player, turn, plies), 2 * UNBOUNDED_EFFORT, write)
            if plies
            else self.core.false
        )

    @remembered
    def reachable(self, turn: Player) -> Formula:
        """The counts fit, and every line was made by the last move on its board."""
        game, last = self.game, other(turn)
        if game.shares_stones:
            counts = range(turn != game.first, game.cells + 1, 2)
            parity = self.core.any(self.core.exactly([(1, self.stones("X"))], count) for count in counts)
            return self.core.both(parity, *(self._lines_share_a_cell("X", board) for board in game.boards))
        lead = [(1, self.stones(game.first)), (-1, self.stones(other(game.first)))]
        counts_fit = self.core.exactly(lead, int(turn != game.first))
        if game.lines_are_permanent:
            return self.core.both(
                counts_fit,
                self.core.negation(self.line(turn)),
                self._lines_share_a_cell(last, game.full_mask),
            )
        orders = (self._has_order(mark, self.longest) for mark in PLAYERS)
        return self.core.both(counts_fit, self.core.negation(self.line(turn)), *orders)

    @remembered
    def _has_order(self, mark: Player, stones: int) -> Formula:
        """These stones, at most that many, can be laid so that there is no line before the last.

        Only the stones of whole runs matter, and the other side's not at all: the rest can come first.
        """

        def write() -> Formula:
            before = self.core.both(self.core.negation(self.line(mark)), self._has_order(mark, stones - 1))
            return self.core.any(
                self.core.both(self._in_a_run(mark, at), self.core.put(at, None, before)) for at in self.cells
            )

        has_run = self._in_a_run(mark, None)
        return self.core.implies(
            has_run,
            self.core.rule(("order", mark, stones), _ORDER_EFFORT, write) if stones else self.core.false,
        )

    @remembered
    def _in_a_run(self, mark: Player, cell: int | None) -> Formula:
        """The mark owns the cells of some goal, through `cell` if that is given, whatever is beside them."""
        goals = self.game.goals[mark] if cell is None else self.game.goals_through[mark][cell]
        return self.core.any(self.goal(mark, (own, 0)) for own, _ in goals)

    def _lines_share_a_cell(self, mark: Player, board: int) -> Formula:
        """Lines that meet pairwise may still share no cell, so this asks of each cell in turn."""

        def write() -> Formula:
            return self.core.any(
                self.core.negation(self.core.put(cell, None, lines)) for cell in cells_of(board)
            )

        lines = self._balanced_any(
            [self.goal(mark, goal) for goal in self.game.goals[mark] if goal[0] & board]
        )
        return self.core.implies(lines, self.core.rule(("last move", mark, board), 0, write))

    def _balanced_any(self, formulas: list[Formula]) -> Formula:
        """As a tree, so that overwriting a cell rebuilds a few branches and shares the rest."""
        if len(formulas) <= 8:
            return self.core.any(formulas)
        size = -(-len(formulas) // 8)
        return self.core.any(
            self._balanced_any(formulas[at : at + size]) for at in range(0, len(formulas), size)
        )

    @remembered
    def symmetric(self) -> Formula:
        return self.core.any(map(self.unchanged_by, basic_symmetries(self.game)))

    def unchanged_by(self, symmetry: Permutation) -> Formula:
        def write() -> Formula:
            pairs = {(min(pair), max(pair)) for pair in enumerate(symmetry) if pair[0] != pair[1]}
            return self.core.all(self._same_content(*pair) for pair in sorted(pairs))

        return self.core.rule(("unchanged", symmetry), 0, write)

    @remembered
    def _same_content(self, one: int, two: int) -> Formula:
        return self.core.any(
            self.core.cube(self.core.bits(1 << one | 1 << two, content)) for content in CONTENTS
        )

    def is_board(self, position: Position) -> Formula:
        return self.core.cube(self.core.board(position))

    def is_image_of(self, position: Position) -> Formula:
        if not self.game.shares_stones:
            return self.core.any(self.is_board(image(position, turn)) for turn in symmetries(self.game))
        # Notakto has too many symmetries to list: count the boards of each kind instead.
        boards = range(self.game.grid.layers)
        kinds = Counter(notakto_class(position.x >> 9 * board & 511) for board in boards)
        return self.core.all(
            self.core.at_least(
                [(1, self.core.tally(self._notakto_board_is(board, kind) for board in boards))], count
            )
            for kind, count in kinds.items()
        )

    @remembered
    def _notakto_board_is(self, board: int, kind: int) -> Formula:
        images = (stones for stones in range(512) if notakto_class(stones) == kind)
        return self.core.any(
            self.core.cube(self.core.pack(0, stones, 511 ^ stones) << 9 * board) for stones in images
        )
