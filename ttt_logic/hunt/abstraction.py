"""The SAT side of a hunt: all of the query that is small enough, with a free variable for each deep part.

Every match is a model, so when no model is left the search is complete.
"""

from random import Random

from ttt_logic.game.grid import cells_of
from ttt_logic.game.position import Position
from ttt_logic.game.rules import PLAYERS, Player, other
from ttt_logic.logic.circuit import TRUE
from ttt_logic.logic.core import All, Choice, Formula, Not, Rule, Win
from ttt_logic.logic.lowering import Lowered, Lowering
from ttt_logic.logic.sat import SatSearch
from ttt_logic.logic.size import estimate_clauses
from ttt_logic.logic.solver import SolverFactory
from ttt_logic.prover.judge import Judge

_STATIC_CLAUSES, _WIN_CLAUSES = 1_000_000, 60_000
_SHORT, _MOST_ATOMS = 2, 12
_CELLS_FOR_A_WIN_IN_2 = 100
_WORK_TO_WIDEN = 300_000


class Abstraction:
    def __init__(self, lowering: Lowering, judge: Judge, query: Lowered, make_solver: SolverFactory) -> None:
        self._lowering, self._judge = lowering, judge
        self._sat = SatSearch(lowering, judge.clock, make_solver)
        self._circuit, self._add = self._sat.circuit, self._sat.solver.add
        self._literals: dict[Formula, int] = {}
        self._free_wins: dict[Win, int] = {}
        self._is_tight = False
        for turn in PLAYERS:
            self._add([-self._circuit.turn(turn), self._literal(query[turn])])

    def propose(self, near: Position | None, rng: Random) -> Position | None:
        return self._sat.nearest(TRUE, near, rng)

    def bar(self, position: Position, with_images: bool = False) -> None:
        self._sat.bar(position, with_images)

    def tighten(self) -> None:
        """Add the facts that pay in a long search, but would slow the start of a short one."""
        if self._is_tight:
            return
        self._is_tight = True
        for win, atom in self._free_wins.items():
            self._bound_by_short_win(win, atom, 2)
            if self._lowering.game.completing_wins:
                # Some line must be within reach; for a win by threats, within reach of a threat.
                reach = min(win.moves, 1 + (win.player == win.turn)) if win.by_threats else win.moves
                self._add([-atom, self._exact(self._lowering.rules.has_line_within(win.player, reach))])

    def learn(self, position: Position, rng: Random) -> None:
        """Carry the verdicts on this board's wins over to other boards.

        Where stones never hurt, a win survives more of the winner's stones and fewer of the loser's, and so
        the lack of a win survives the opposite. The board is first pushed as far as the verdict holds.
        """
        if not self._lowering.game.stones_never_hurt or position.is_over:
            return
        for win, atom in self._free_wins.items():
            verdict = self._wins(win, position) if win.turn == position.turn else None
            if verdict is None or (self._sat.solver.model()[atom - 1] > 0) == verdict:
                continue
            gains, loses = (other(win.player), win.player) if verdict else (win.player, other(win.player))
            extreme = self._push(position, win, verdict, gains, rng)
            stone, everywhere = self._circuit.stone, self._lowering.game.full_mask
            escapes = [stone(cell, gains) for cell in cells_of(everywhere ^ extreme.stones(gains))]
            escapes += [-stone(cell, loses) for cell in cells_of(extreme.stones(loses))]
            self._add(
                [*escapes, atom, self._exact(self._lowering.rules.over())] if verdict else [*escapes, -atom]
            )
            return

    def _push(self, position: Position, win: Win, verdict: bool, gains: Player, rng: Random) -> Position:
        cells = rng.sample(range(position.game.cells), position.game.cells)
        steps: list[tuple[int, Player | None]] = [
            (cell, None) for cell in cells if position[cell] == other(gains)
        ]
        for cell, content in steps + [(cell, gains) for cell in cells]:
            if content is None or position[cell] is None:
                changed = position.with_cell(cell, content)
                stones = changed.stones(gains)
                if all(own & stones != own for own, _ in position.game.goals_through[gains][cell]):
                    position = changed if self._wins(win, changed) is verdict else position
        return position

    def _wins(self, win: Win, position: Position) -> bool | None:
        self._judge.allow(_WORK_TO_WIDEN)
        rule = self._lowering.rules.wins(win.player, win.turn, win.moves, win.by_threats)
        return self._judge.value(rule, self._lowering.core.board(position))

    def _literal(self, formula: Formula) -> int:
        if isinstance(formula, Not):
            return -self._literal(formula.inner)
        if formula not in self._literals:
            self._literals[formula] = self._abstract(formula)
        return self._literals[formula]

    def _abstract(self, formula: Formula) -> int:
        if not (formula.effort and isinstance(formula, All)) and self._fits(formula):
            return self._exact(formula)
        if isinstance(formula, All):
            deep = [part for part in formula.parts if part.effort]
            parts = [part for part in formula.parts if len(deep) <= _MOST_ATOMS or not part.effort]
            rest = [] if len(parts) == len(formula.parts) else [self._atom()]
            return self._circuit.all([*map(self._literal, parts), *rest])
        if isinstance(formula, Choice):
            return self._circuit.choice(*map(self._literal, (formula.test, formula.then, formula.otherwise)))
        atom = self._atom()
        if isinstance(formula, Rule) and isinstance(formula.key, Win):
            self._relate(formula.key, atom)
        return atom

    def _atom(self) -> int:
        atom = self._circuit.fresh()
        self._add([atom, -atom])  # so that every model gives it a value
        return atom

    def _relate(self, win: Win, atom: int) -> None:
        """State what is known of a deep win without searching for it."""
        self._add([-atom, -self._exact(self._lowering.rules.over())])
        self._bound_by_short_win(win, atom, 1)
        for known, known_atom in self._free_wins.items():
            if known.turn != win.turn:
                continue
            if known.player != win.player:
                self._add([-atom, -known_atom])
            elif known.moves <= win.moves and known.by_threats >= win.by_threats:
                self._add([-known_atom, atom])
            elif win.moves <= known.moves and win.by_threats >= known.by_threats:
                self._add([-atom, known_atom])
        self._free_wins[win] = atom

    def _bound_by_short_win(self, win: Win, atom: int, moves: int) -> None:
        short_win = self._lowering.rules.wins(win.player, win.turn, moves, win.by_threats)
        if moves < win.moves and self._fits(short_win):
            self._add([-self._exact(short_win), atom])

    def _fits(self, formula: Formula) -> bool:
        if formula.effort > _SHORT:
            return False
        if formula.effort == 2 and self._lowering.game.cells > _CELLS_FOR_A_WIN_IN_2:
            return False
        limit = _WIN_CLAUSES if formula.effort else _STATIC_CLAUSES
        return estimate_clauses(self._lowering.core, [formula], limit, self._judge.clock) <= limit

    def _exact(self, formula: Formula) -> int:
        return self._sat.expansion.literal(formula)
