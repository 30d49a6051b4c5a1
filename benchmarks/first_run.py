"""What compiling adds to the first run of a job, against the same command run again.

Usage: python benchmarks/first_run.py
"""

import os
import sys
import tempfile
from pathlib import Path

from timing import TTT, heading, row, timed

GAMES = Path(__file__).parent.parent / "queries" / "club.sgf"
THREES = "h8 a1 i8 a15 h9 o1 i9 o15"
JOBS = {
    "`review` of a few games": ["review", str(GAMES)],
    "a renju win by threes": ["verify", THREES, "Black wins by threes", "--game", "renju"],
    "the 7x7k5 draw": ["verify", "start", "draw", "--game", "7x7k5"],
    "gomoku after `h8a1`": ["verify", "h8 a1", "Black wins", "--game", "gomoku"],
}


def main() -> None:
    heading("job", "kernels", "first, s", "second, s", "compiling, s")
    for name, arguments in JOBS.items():
        with tempfile.TemporaryDirectory() as kernels:
            os.environ["NUMBA_CACHE_DIR"] = kernels
            first, second = timed([*TTT, *arguments]), timed([*TTT, *arguments])
        if first.code or second.code:
            sys.exit(first.output + second.output)
        compiled = first.output.count("Compiling the")
        row(name, compiled, first.seconds, second.seconds, first.seconds - second.seconds)


if __name__ == "__main__":
    main()
