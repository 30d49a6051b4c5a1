"""`search`, as the public sees it."""

from collections.abc import Sequence

from ttt_logic.engines.interface import Request
from ttt_logic.engines.workbench import Workbench
from ttt_logic.finding.objective import Measure
from ttt_logic.finding.results import Result
from ttt_logic.finding.run import Outputs, Run
from ttt_logic.finding.workers import Crew
from ttt_logic.game.rules import Game
from ttt_logic.game.spec import parse_game
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError, quoted
from ttt_logic.support.files import StrPath, require_writable


class Search:
    """The results of `search`, found as they are asked for. It can be read once."""

    def __init__(self, run: Run) -> None:
        self.summary = run.summary
        self._bench, self._results = run.bench, run.results()

    def __iter__(self) -> "Search":
        return self

    def __next__(self) -> Result:
        self._bench.clock.resume()
        try:
            with self._bench.timed("search"):
                return next(self._results)
        finally:
            self._bench.clock.pause()  # the reader's time is not the search's

    def close(self) -> None:
        """Stop early, and let any workers go."""
        self._results.close()


def search(
    condition: str,
    *,
    game: str | Game = "3x3",
    first: str | None = None,
    limit: int | None = 10,
    distinct: bool = False,
    seed: int = 0,
    minimize: str | None = None,
    maximize: str | None = None,
    objectives: Sequence[str] = (),
    output: StrPath | None = None,
    proofs: StrPath | None = None,
    proof: StrPath | None = None,
    engine: str = "auto",
    solver: str | None = None,
    jobs: int = 1,
    cluster: str | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Search:
    """Find positions where the condition holds; with `limit=None`, all of them.

    `objectives`, such as `["minimize stones", "maximize keys"]`, each break the ties of those before them,
    and of `minimize` or `maximize`. `output` is a result file to add to, `proofs` a folder for each result's
    strategy, and `proof` a file for the DRAT proof if nothing matches. When time runs out, or a proof could
    not be written, reading raises `OutOfTime` after the last result that was found.

    >>> puzzles = search("impossible and turn = O and O wins in 3 and keys = 1", distinct=True)
    >>> [(result.depth, result.checked_by) for result in puzzles][0], puzzles.summary.found
    ((3, ('enumerator',)), 5)
    """
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    if minimize is not None and maximize is not None:
        raise InputError("give minimize or maximize, not both; objectives=[...] takes several, in order")
    bench = Workbench(parse_game(game, first), engine_for_proof(engine, proof), solver, Clock(timeout), check)
    request = Request(bench.parse(condition), seed, distinct, limit is None)
    wanted = [("minimize", minimize), ("maximize", maximize), *map(_objective, objectives)]
    measures = [Measure.parse(bench, option, number) for option, number in wanted if number is not None]
    if proof is not None:
        require_writable(proof, output)
    outputs = Outputs(output, proofs, proof)
    return Search(Run(bench, condition.strip(), request, limit, measures, Crew(jobs, cluster), outputs))


def _objective(text: str) -> tuple[str, str]:
    option, _, number = str(text).strip().partition(" ")
    if option.lower() not in ("minimize", "maximize"):
        raise InputError(
            f"objectives is a list of texts such as 'minimize stones', and has {quoted(str(text))}"
        )
    return option.lower(), number


def engine_for_proof(engine: str, proof: StrPath | None) -> str:
    if proof is None:
        return engine
    require_writable(proof)
    if engine not in ("auto", "sat"):
        raise InputError(
            f"--proof writes a DRAT proof, which the {engine} engine cannot give; use --engine sat"
        )
    return "sat"
