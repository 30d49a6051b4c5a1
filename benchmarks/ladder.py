"""Whole commands on large boards: the slowest of five seeds, a book, and the deepest win in a minute.

Usage: python benchmarks/ladder.py [--quick]
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from random_boards import ROWS
from timing import TTT, heading, row, timed, warm_up

BOOK = ["search", "turn = O and O wins in 4 and dual_free and lean", "--game", "5x5k4", "--limit", "12"]
DEEPEST = ["search", "reachable and turn = O and keys by threats = 1", "--maximize", "depth(O) by threats"]


def accounts(output: str) -> list[float]:
    return [float(seconds) for seconds in re.findall(r"Search (\S+) s, check (\S+) s", output)[0]]


def main(quick: bool) -> None:
    warm_up()
    heading("job", "seconds", "search", "check", "MB")
    for case in ROWS[:4]:
        command = [*TTT, "search", case.query, "--game", case.game, "--limit", "3", "--distinct"]
        runs = [timed([*command, "--seed", str(seed)]) for seed in range(1, 2 if quick else 6)]
        assert not any(run.code for run in runs)
        slowest = max(runs, key=lambda run: run.seconds)
        row(
            f"three puzzles on {case.game}",
            slowest.seconds,
            *accounts(slowest.output),
            round(max(run.megabytes for run in runs)),
        )
    with tempfile.TemporaryDirectory() as folder:
        results, page = f"{folder}/set.jsonl", f"{folder}/set.html"
        found, bound = timed([*TTT, *BOOK, "-o", results]), timed([*TTT, "book", results, "-o", page])
        assert not found.code and not bound.code
        name = f"twelve sound puzzles and their book ({Path(page).stat().st_size // 1000} kB)"
        row(name, found.seconds + bound.seconds, *accounts(found.output), round(found.megabytes))
    run = timed([*TTT, *DEEPEST, "--game", "gomoku", "--timeout", "60", "--json"])
    record = json.loads(next(line for line in run.output.splitlines() if line.startswith("{")))
    row(
        f"deepest one-key gomoku win by threats: {record['depth']}",
        run.seconds,
        *accounts(run.output),
        round(run.megabytes),
    )


if __name__ == "__main__":
    main("--quick" in sys.argv)
