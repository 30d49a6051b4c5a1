"""`filter`: a query over a collection of positions, as it is read."""

from collections.abc import Iterator
from dataclasses import replace

from ttt_logic.engines.choose import Engines
from ttt_logic.engines.parsing import parse_in_time
from ttt_logic.finding.finishing import Finisher
from ttt_logic.finding.results import Result
from ttt_logic.finding.sources import Positions, Skipped, entries_of
from ttt_logic.formats.collection import BadRow, Entry
from ttt_logic.game.rules import Game
from ttt_logic.query import tree
from ttt_logic.query.parser import require_syntax
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError, OutOfTime
from ttt_logic.support.policy import TINY_CELLS

_GAMES_KEPT, _ROWS_BETWEEN_FORGETTING = 8, 200


@typed
def filter_positions(
    condition: str,
    path: Positions,
    *,
    game: str | Game | None = None,
    first: str | None = None,
    each: float | None = None,
    engine: str = "auto",
    solver: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Iterator[Result | Skipped]:
    """The positions where the condition holds. `each` is the most seconds to spend on one.

    `path` is a file, or an iterable of positions, results or position texts, whose items count as lines.

    >>> hit, skipped = filter_positions("O wins", ["028", "04", "nonsense"])
    >>> str(hit.position), hit.source, skipped.line
    ('O.X/.../..O X', {'line': 1}, 3)
    """
    require_syntax(condition)
    clock = Clock(timeout)
    Clock(each)  # to refuse a bad value at once
    sieves: dict[Game, _Sieve] = {}
    for entry in entries_of(path, game, first):
        clock.check()
        if isinstance(entry, BadRow):
            yield Skipped(entry.line, entry.message)
            continue
        if (rules := entry.position.game) not in sieves:
            try:
                sieve = _Sieve(Engines(rules, clock, engine, solver), condition, check)
            except InputError as error:
                if not sieves:
                    raise
                yield Skipped(entry.line, f"the query does not fit {rules}: {str(error).splitlines()[0]}")
                continue
            sieves = {**dict(list(sieves.items())[-_GAMES_KEPT:]), rules: sieve}
        try:
            with clock.limited_to(clock.remaining if each is None else min(each, clock.remaining)):
                result = sieves[rules].judge(entry)
        except OutOfTime:
            clock.check()
            yield Skipped(entry.line, f"'{entry.position}' was not settled in time", unknown=True)
        else:
            yield from [result] if result else []


class _Sieve:
    def __init__(self, engines: Engines, condition: str, check: bool) -> None:
        self._query = parse_in_time(condition, engines.lowering, engines.clock)
        self._engines, self._engine = engines, engines.for_positions()
        self._finisher = Finisher(engines, self._engine.name, condition.strip(), check)
        self._rows = 0

    def judge(self, entry: Entry) -> Result | None:
        self._rows += 1
        # On 3x3 the tables stop growing by themselves.
        if self._rows % _ROWS_BETWEEN_FORGETTING == 0 and self._engines.game.cells > TINY_CELLS:
            self._engines.prover.judge.forget()
            self._engines.enumerator.meaning.forget()
        if not self._engine.holds(self._query, entry.position):
            if self._engines.game.cells <= TINY_CELLS:
                self._finisher.confirmer.position(entry.position, [tree.Not(self._query)])
            return None
        places = {"line": entry.line, "game": entry.game_number, "move": entry.move_number}
        source = {name: value for name, value in places.items() if value is not None}
        return replace(self._finisher.finish(entry.position, self._query).result, source=source)
