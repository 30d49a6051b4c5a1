"""Find, verify and prove forced wins in tic-tac-toe, gomoku and their relatives.

The names in `__all__` are the public API, and keep working from release to release. Nothing in the
subpackages is public. Each name is imported when it is first used, so that `ttt --help` starts at once.

>>> import ttt_logic as ttt
>>> ttt.count("turn = O and O wins in 3", distinct=True).count
22
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ttt_logic.certify.proofs import ProofCheck, check
    from ttt_logic.commands.analyze import Analysis, analyze
    from ttt_logic.commands.count import Count, Theorem, count, count_by, prove
    from ttt_logic.commands.export import export
    from ttt_logic.commands.filter import Skipped, filter_positions
    from ttt_logic.commands.outcomes import Opening, Outcomes, openings, outcomes
    from ttt_logic.commands.pairing import Pairing, pairing
    from ttt_logic.commands.run import Step, run
    from ttt_logic.commands.search import Search, search
    from ttt_logic.commands.solve import Solved, solve
    from ttt_logic.commands.verify import Verdict, verify
    from ttt_logic.finding.results import Result
    from ttt_logic.formats.positions import parse_position
    from ttt_logic.game.position import Position
    from ttt_logic.game.rules import Game
    from ttt_logic.game.spec import parse_game
    from ttt_logic.puzzles.books import book
    from ttt_logic.puzzles.drawing import draw
    from ttt_logic.puzzles.playing import Attempt, play
    from ttt_logic.support.errors import Disagreement, InputError, LimitError, OutOfTime, TttError

_HOMES = {
    "commands.analyze": "Analysis analyze",
    "commands.count": "Count Theorem count count_by prove",
    "commands.export": "export",
    "commands.filter": "Skipped filter_positions",
    "commands.outcomes": "Opening Outcomes openings outcomes",
    "commands.pairing": "Pairing pairing",
    "certify.proofs": "ProofCheck check",
    "finding.results": "Result",
    "commands.run": "Step run",
    "commands.search": "Search search",
    "commands.solve": "Solved solve",
    "commands.verify": "Verdict verify",
    "game.position": "Position",
    "formats.positions": "parse_position",
    "game.rules": "Game",
    "game.spec": "parse_game",
    "puzzles.books": "book",
    "puzzles.drawing": "draw",
    "puzzles.playing": "Attempt play",
    "support.errors": "Disagreement InputError LimitError OutOfTime TttError",
}

__all__ = [
    "Analysis",
    "Attempt",
    "Count",
    "Disagreement",
    "Game",
    "InputError",
    "LimitError",
    "Opening",
    "OutOfTime",
    "Outcomes",
    "Pairing",
    "Position",
    "ProofCheck",
    "Result",
    "Search",
    "Skipped",
    "Solved",
    "Step",
    "Theorem",
    "TttError",
    "Verdict",
    "analyze",
    "book",
    "check",
    "count",
    "count_by",
    "draw",
    "export",
    "filter_positions",
    "openings",
    "outcomes",
    "pairing",
    "parse_game",
    "parse_position",
    "play",
    "prove",
    "run",
    "search",
    "solve",
    "verify",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
