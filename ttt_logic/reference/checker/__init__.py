"""The proof checker. It follows a certificate's steps, and knows nothing of how they were found.

Beyond the rules it knows the facts that are named in capitals here, and argued in docs/proofs.md. Each
`raise Invalid` is one rule, and the tests have a false proof that only that rule rejects. This one source
runs both as it is and compiled, and Numba compiles no mutual recursion. facts.py sets up `state` and `data`.
"""

from ttt_logic.reference.checker import board, chains, fouls, kept, moves, no_wins, steps, wins
from ttt_logic.reference.checker.board import Invalid, set_up
from ttt_logic.reference.checker.no_wins import follow_no_win
from ttt_logic.reference.checker.wins import follow_win

__all__ = ["MODULES", "Invalid", "follow_no_win", "follow_win", "set_up"]

MODULES = (board, fouls, moves, steps, kept, chains, wins, no_wins)
"""Each imports only from those before it."""
