"""Find, verify and prove forced wins in tic-tac-toe, gomoku and their relatives.

The names in `__all__` are the public API, and keep working from release to release. Nothing in the
subpackages is public. Each name is imported when it is first used, so that `ttt --help` starts at once.

>>> import ttt_logic as ttt
>>> ttt.count("turn = O and O wins in 3", distinct=True).count
22
"""

import re
from importlib import import_module
from typing import TYPE_CHECKING

# The one list of public names. `as` tells a type checker that a name is exported.
if TYPE_CHECKING:
    from ttt_logic.certify.proofs import ProofCheck as ProofCheck
    from ttt_logic.commands.analyze import Analysis as Analysis
    from ttt_logic.commands.analyze import MoveValue as MoveValue
    from ttt_logic.commands.analyze import analyze as analyze
    from ttt_logic.commands.check import check as check
    from ttt_logic.commands.count import Count as Count
    from ttt_logic.commands.count import count as count
    from ttt_logic.commands.count import count_by as count_by
    from ttt_logic.commands.export import export as export
    from ttt_logic.commands.filter import filter_positions as filter_positions
    from ttt_logic.commands.openings import Opening as Opening
    from ttt_logic.commands.openings import openings as openings
    from ttt_logic.commands.outcomes import Outcomes as Outcomes
    from ttt_logic.commands.outcomes import outcomes as outcomes
    from ttt_logic.commands.pairing import Pairing as Pairing
    from ttt_logic.commands.pairing import pairing as pairing
    from ttt_logic.commands.prove import Theorem as Theorem
    from ttt_logic.commands.prove import prove as prove
    from ttt_logic.commands.run import Step as Step
    from ttt_logic.commands.run import run as run
    from ttt_logic.commands.search import Search as Search
    from ttt_logic.commands.search import Summary as Summary
    from ttt_logic.commands.search import search as search
    from ttt_logic.commands.solve import Solved as Solved
    from ttt_logic.commands.solve import solve as solve
    from ttt_logic.commands.verify import Verdict as Verdict
    from ttt_logic.commands.verify import verify as verify
    from ttt_logic.finding.results import Result as Result
    from ttt_logic.finding.sources import Skipped as Skipped
    from ttt_logic.formats.collection import read_collection as read_collection
    from ttt_logic.formats.files.entries import BadRow as BadRow
    from ttt_logic.formats.files.entries import Entry as Entry
    from ttt_logic.formats.positions import parse_position as parse_position
    from ttt_logic.game.grid import Grid as Grid
    from ttt_logic.game.position import Position as Position
    from ttt_logic.game.rules import Game as Game
    from ttt_logic.game.spec import parse_game as parse_game
    from ttt_logic.hunt.request import Effort as Effort
    from ttt_logic.puzzles.books import book as book
    from ttt_logic.puzzles.drawing import draw as draw
    from ttt_logic.puzzles.playing import Attempt as Attempt
    from ttt_logic.puzzles.playing import play as play
    from ttt_logic.solution.composition import Solution as Solution
    from ttt_logic.solution.composition import Try as Try
    from ttt_logic.solution.composition import Variation as Variation
    from ttt_logic.support.clock import Timing as Timing
    from ttt_logic.support.errors import Disagreement as Disagreement
    from ttt_logic.support.errors import InputError as InputError
    from ttt_logic.support.errors import LimitError as LimitError
    from ttt_logic.support.errors import OutOfTime as OutOfTime
    from ttt_logic.support.errors import TttError as TttError
else:
    # Running those imports would load every solver, so they are only read.
    _IMPORTS = re.findall(r"from (\S+) import (\w+) as ", __spec__.loader.get_source(__name__))
    _HOMES = {name: home for home, name in _IMPORTS}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
