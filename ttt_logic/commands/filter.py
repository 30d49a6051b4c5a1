"""`filter`: a query over a collection of positions, as it is read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ttt_logic.engines.workbench import Workbench
from ttt_logic.finding.finishing import Finisher
from ttt_logic.finding.results import Result
from ttt_logic.formats.collection import BadRow, Entry, read_collection
from ttt_logic.game.rules import Game
from ttt_logic.query import tree
from ttt_logic.query.parser import require_syntax
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError, OutOfTime
from ttt_logic.support.files import StrPath

_GAMES_KEPT, _ROWS_BETWEEN_FORGETTING = 8, 200


@dataclass(frozen=True)
class Skipped:
    """A row that could not be read or, if `unknown`, could not be judged in the time given to each."""

    line: int
    message: str
    unknown: bool = False


def filter_positions(
    condition: str,
    path: StrPath,
    *,
    game: str | Game | None = None,
    first: str | None = None,
    each: float | None = None,
    engine: str = "auto",
    solver: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Iterator[Result | Skipped]:
    """The file's positions where the condition holds. `each` is the most seconds to spend on one.

    >>> boards = getfixture("tmp_path") / "boards.txt"
    >>> _ = boards.write_text("028\\n04\\nnonsense\\n")
    >>> hit, skipped = filter_positions("O wins", boards)
    >>> str(hit.position), hit.source, skipped.line
    ('O.X/.../..O X', {'line': 1}, 3)
    """
    require_syntax(condition)
    clock = Clock(timeout)
    Clock(each)  # to refuse a bad value at once
    sieves: dict[Game, _Sieve] = {}
    for entry in read_collection(path, game, first):
        clock.check()
        if isinstance(entry, BadRow):
            yield Skipped(entry.line, entry.message)
            continue
        if (rules := entry.position.game) not in sieves:
            try:
                sieve = _Sieve(Workbench(rules, engine, solver, clock, check), condition)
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
    def __init__(self, bench: Workbench, condition: str) -> None:
        self._bench, self._query, self._engine = bench, bench.parse(condition), bench.engine_for_positions()
        self._finisher = Finisher(bench, self._engine.name, condition.strip())
        self._rows = 0

    def judge(self, entry: Entry) -> Result | None:
        self._rows += 1
        # On 3x3 the tables stop growing by themselves.
        if self._rows % _ROWS_BETWEEN_FORGETTING == 0 and self._bench.game.cells > 9:
            self._bench.judge.forget()
            self._bench.meaning.forget()
        if not self._engine.holds(self._query, entry.position):
            if self._bench.game.cells <= 9:
                self._finisher.confirmer.position(entry.position, [tree.Not(self._query)])
            return None
        places = {"line": entry.line, "game": entry.game_number, "move": entry.move_number}
        source = {name: value for name, value in places.items() if value is not None}
        return replace(self._finisher.finish(entry.position, self._query).result, source=source)
