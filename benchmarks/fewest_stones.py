"""The fewest stones of its own with which O, to move, wins by threats in exactly N. X may have any.

It prints the table in queries/README.md. Each lower bound has a proof that is written and checked. Witnesses
are kept in queries/finds/fewest-stones.jsonl, and a better one replaces the one that is there.
"""

import argparse
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import ttt_logic as ttt

GAMES, DEPTHS = ("6x6k4", "7x7k4", "9x9k5", "15x15k5"), range(1, 11)
FINDS = Path(__file__).parent.parent / "queries" / "finds" / "fewest-stones.jsonl"
MOST_STONES = 12


def query(depth: int, stones: int) -> str:
    return f"turn = O and O wins by threats in {depth} and stones(O) <= {stones}"


def is_ruled_out(game: str, depths: range, stones: int, seconds: float) -> bool:
    wins = f"O wins by threats within {depths[-1]} and not O wins by threats within {depths[0] - 1}"
    with tempfile.TemporaryDirectory() as folder:
        claim, proof = f"turn = O and {wins} implies stones(O) > {stones}", f"{folder}/proof.json"
        theorem = ttt.prove(claim, game=game, engine="sat", proof=proof, timeout=seconds)
    return bool(theorem.holds) and not theorem.proof_missing


def lower_bounds(game: str, upper: dict[int, int], seconds: float) -> dict[int, int]:
    """Neighbouring depths with equal witnesses share a proof. If it is not found, fewer stones are tried."""
    lower = {}
    for most in sorted(set(upper.values())):
        depths = [depth for depth in upper if upper[depth] == most]
        for start in (depth for depth in depths if depth - 1 not in depths):
            run = range(start, next(depth for depth in range(start, 99) if depth not in depths))
            # On the largest board a shared proof is too slow.
            for part in [range(depth, depth + 1) for depth in run] if game == GAMES[-1] else [run]:
                stones = next((n for n in reversed(range(most)) if is_ruled_out(game, part, n, seconds)), -1)
                lower |= dict.fromkeys(part, stones + 1)
    return lower


def witness(game: str, depth: int, stones: int, seconds: float) -> ttt.Result | None:
    with suppress(ttt.OutOfTime):
        found = next(ttt.search(query(depth, stones), game=game, limit=1, timeout=seconds), None)
        return found if found and not found.unchecked else None
    return None


def stones_of(record: dict) -> int:
    return record["position"].split()[0].count("O")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=GAMES)
    parser.add_argument("--seconds", type=float, default=120, help="for each search and each proof")
    parser.add_argument("--quick", action="store_true", help="only prove the stored table for k = 4")
    parser.add_argument("--improve", action="store_true", help="look for witnesses where there is a gap")
    options = parser.parse_args()
    records = {(one["game"], one["depth"]): one for one in map(json.loads, FINDS.read_text().splitlines())}
    print(f"| game | {' | '.join(map(str, DEPTHS))} |\n|---{'|---' * len(DEPTHS)}|")
    for game in GAMES[:2] if options.quick else options.games:
        upper = {depth: stones_of(records[game, depth]) for depth in DEPTHS if (game, depth) in records}
        lower = lower_bounds(game, upper, options.seconds)
        for depth in DEPTHS if options.improve else ():
            while (stones := upper.get(depth, MOST_STONES + 1) - 1) >= lower.get(depth, 0):
                if not (found := witness(game, depth, stones, options.seconds)):
                    break
                records[game, depth] = found.record()
                upper[depth] = stones_of(found.record())
                FINDS.write_text("".join(f"{json.dumps(one)}\n" for one in records.values()))
        spans = [(lower.get(depth, 0), upper.get(depth, "?")) for depth in DEPTHS]
        cells = [f"**{most}**" if least == most else f"{least} to {most}" for least, most in spans]
        print(f"| {game} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
