"""One position against easyAI, counts against a bare BDD and the enumerator, and two jobs against one.

An argument names one function to run alone, such as `solvers_against_the_enumerator`.
"""

import sys
import time
from functools import reduce
from operator import and_, or_

from timing import TTT, heading, median_run, row, timed, warm_up

import ttt_logic as ttt

LINES = ttt.parse_game("4x4").lines
JOBS = [
    "search",
    "reachable and turn = O and O wins by threats in 14 and keys by threats = 1",
    "--game",
    "gomoku",
]


def easyai_solves_4x4() -> None:
    from easyAI import Negamax, TranspositionTable, TwoPlayerGame

    masks = ttt.parse_game("4x4").line_masks

    class FourByFour(TwoPlayerGame):
        def __init__(self) -> None:
            self.players, self.current_player, self.stones = [None, None], 1, [0, 0, 0]

        def possible_moves(self) -> list[int]:
            taken = self.stones[1] | self.stones[2]
            return [cell for cell in range(16) if not taken >> cell & 1]

        def make_move(self, cell: int) -> None:
            self.stones[self.current_player] ^= 1 << cell

        unmake_move = make_move

        def lost(self) -> bool:
            stones = self.stones[self.opponent_index]
            return any(line & stones == line for line in masks)

        def is_over(self) -> bool:
            return self.lost() or self.stones[1] | self.stones[2] == 0xFFFF

        def scoring(self) -> int:
            return -100 * self.lost()

        def ttentry(self) -> tuple[int, int]:
            return self.stones[1], self.stones[2]

    player = Negamax(16, win_score=100, tt=TranspositionTable())
    player(FourByFour())
    assert player.alpha == 0


def bare_bdd_counts_wins_in_6() -> None:
    """The iteration alone: no query, no lowering and no checks."""
    from oxidd.bdd import BDDManager
    from oxidd.util import BooleanOperator

    manager = BDDManager(1 << 24, 1 << 22, 1)
    manager.add_vars(32)
    taken, colour = ([manager.var(2 * cell + bit) for cell in range(16)] for bit in (0, 1))
    o, x = (
        [taken[cell] & ~colour[cell] for cell in range(16)],
        [taken[cell] & colour[cell] for cell in range(16)],
    )
    o_line, x_line = (
        reduce(or_, (reduce(and_, (side[cell] for cell in line)) for line in LINES)) for side in (o, x)
    )
    going_on = ~o_line & ~x_line & ~reduce(and_, taken)

    def after(boards, stone, cell):
        return boards.apply_exists(BooleanOperator.AND, stone[cell], taken[cell] & colour[cell])

    faster = wins = defences_fail = manager.false()
    for _ in range(6):
        good = o_line | defences_fail
        faster, wins = (
            wins,
            going_on & reduce(or_, (~taken[cell] & after(good, o, cell) for cell in range(16))),
        )
        defences_fail = going_on & reduce(and_, (taken[cell] | after(wins, x, cell) for cell in range(16)))
    boards = reduce(and_, (taken[cell] | ~colour[cell] for cell in range(16)))
    assert (wins & ~faster & boards).sat_count(32) == 176


def solvers_against_the_enumerator() -> None:
    """The enumerator's time over ours should be at least 1/5 for `sat`, and 1/20 for `z3`."""
    query, seconds = "draw and moves(over) = 1", {}
    for engine in ("enumerator", "sat", "z3"):
        run = median_run([*TTT, "count", query, "--engine", engine, "--no-check"], 1)
        assert run.output.split()[0] == "288", run.output
        seconds[engine], plain = run.seconds, seconds.get("enumerator")
        if plain:
            job = f"count 3x3 draws on `{engine}`: {run.seconds / plain:.1f} times the enumerator"
            row(job, run.seconds, round(run.megabytes), "enumerator", plain, plain / run.seconds)


def main() -> None:
    warm_up()
    heading("job", "ours, s", "MB", "baseline", "baseline, s", "baseline / ours")
    peer = timed([sys.executable, __file__, "easyai_solves_4x4"])
    assert peer.code == 0, peer.output
    ours = median_run([*TTT, "verify", "start", "draw", "--game", "4x4", "--no-check"], 3)
    row(
        "empty 4x4, whole process",
        ours.seconds,
        round(ours.megabytes),
        "easyAI",
        peer.seconds,
        peer.seconds / ours.seconds,
    )
    ttt.verify("0", "O wins", game="4x4", check=False)
    started = time.perf_counter()
    assert ttt.verify("start", "draw", game="4x4", check=False).holds
    seconds = time.perf_counter() - started
    row(
        "empty 4x4, libraries loaded", seconds, "", "easyAI", float(peer.output), float(peer.output) / seconds
    )

    peer = median_run([sys.executable, __file__, "bare_bdd_counts_wins_in_6"], 1)
    ours = median_run([*TTT, "count", "turn = O and O wins in 6", "--game", "4x4"], 1)
    row(
        "count 4x4 wins in 6",
        ours.seconds,
        round(ours.megabytes),
        "bare BDD",
        peer.seconds,
        peer.seconds / ours.seconds,
    )

    solvers_against_the_enumerator()

    one, two = (median_run([*TTT, *JOBS, "--limit", "40", "--jobs", jobs], 1) for jobs in "12")
    row(
        "40 gomoku puzzles, `--jobs 2`", two.seconds, "", "`--jobs 1`", one.seconds, one.seconds / two.seconds
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        began = time.perf_counter()
        globals()[sys.argv[1]]()
        print(time.perf_counter() - began)
    else:
        main()
