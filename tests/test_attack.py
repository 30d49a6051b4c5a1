"""The proof-number search, against the enumerator and the checker."""

import logging
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import games, open_position, open_positions

from ttt_logic import Position, parse_game, parse_position
from ttt_logic.formats.certificates import REST, SEE, Fact
from ttt_logic.game.forcing import By
from ttt_logic.game.rules import PLAYERS, other
from ttt_logic.prover.attack import prover as attack
from ttt_logic.prover.attack.prover import Attack
from ttt_logic.prover.bounds import NO_LIMIT
from ttt_logic.reference.checker import Invalid
from ttt_logic.reference.enumerator import Enumerator
from ttt_logic.reference.facts import check_certificate
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError, OutOfTime


def board(position, player):
    return position.stones(player), position.stones(other(player)), position.turn == player


def check(prover, wins):
    """Each win holds within its bound, and the last one's proof takes no fewer moves."""
    facts = [
        Fact(position, player, prover.win(*board(position, player))[0], By.ANY, True)
        for position, player in wins
    ]
    certificate = prover.certificate(facts)
    check_certificate(certificate, Clock())
    for last in facts[-1:]:
        hasty = Fact(last.position, last.player, last.within - 1, By.ANY, True)
        with pytest.raises(Invalid, match="more moves"):
            check_certificate(prover.certificate([hasty]), Clock())
    return certificate


def compare(game, positions):
    enumerator = Enumerator(game)
    for attacker in PLAYERS[: 1 if game.sides_are_alike else 2]:
        prover, wins = Attack(game, attacker, Clock()), []
        for position in positions:
            for player in PLAYERS if game.sides_are_alike else [attacker]:
                proved = prover.prove(*board(position, player), NO_LIMIT)
                assert proved is enumerator.wins(position, player, None), (position, player)
                if proved:
                    wins.append((position, player))
                    depth, move = prover.win(*board(position, player))
                    assert (move >= 0) == (position.turn == player)
                    if move >= 0:
                        after = position.play(move)
                        assert after.winner == player or enumerator.wins(after, player, depth - 1)
        check(prover, wins)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(games().filter(lambda game: game.passing_never_helps), st.integers(0, 1000))
def test_small_games_agree_with_the_enumerator(game, seed):
    rng = random.Random(seed)
    compare(game, [open_position(game, stones, rng) for stones in (0, 1, 2, 2, 3, 4, 6)])


@pytest.mark.parametrize(
    ("spec", "stones"),
    [
        ("4x4", [7, 9]),
        ("4x4k3", [2, 4, 6]),
        ("4x4+torus", [8, 9]),
        ("5x4k4+maker", [11, 13]),
        ("4x4+shape=XX/X./X.", [7, 8]),
    ],
)
def test_larger_games_agree_with_the_enumerator(spec, stones):
    compare(parse_game(spec), open_positions(spec, stones, 25))


@pytest.mark.parametrize("spec", ["3x3x3", "5x5k4+maker", "6x5k4", "7x7+shape=XXXX/X...", "20x20k4", "qubic"])
def test_known_wins_have_proofs(spec):
    game = parse_game(spec)
    prover = Attack(game, "O", Clock())
    assert prover.prove(0, 0, True, NO_LIMIT)
    assert REST in check(prover, [(Position(game, 0, 0, "O"), "O")]).steps


@pytest.mark.parametrize(("spec", "stones"), [("qubic", [6, 8]), ("9x9k5", [20, 30]), ("6x6k4", [3, 6])])
def test_deep_wins_in_random_positions_have_proofs(spec, stones):
    prover = Attack(parse_game(spec), "O", Clock())
    tried = [(position, player) for position in open_positions(spec, stones, 30) for player in PLAYERS]
    wins = [pair for pair in tried if prover.prove(*board(*pair), 1_000_000)]
    assert len(wins) > 5
    check(prover, wins)


def test_an_image_of_a_proved_position_is_only_referred_to():
    game = parse_game("6x6k4")
    prover, wins = Attack(game, "O", Clock()), [(parse_position(move, game), "O") for move in ("c3", "d4")]
    assert prover.prove(*board(*wins[0]), NO_LIMIT)
    assert check(prover, wins).steps[-3] == SEE


def test_small_budgets_add_up_and_the_work_is_the_same_on_every_run():
    def run():
        prover, calls = Attack(parse_game("6x5k4"), "O", Clock()), 1
        while (proved := prover.prove(0, 0, True, 1)) is None:
            calls += 1
        assert proved and calls > 1
        return prover.work

    assert run() == run()


def test_it_gives_up_when_memory_is_full_and_keeps_its_proofs(monkeypatch):
    monkeypatch.setattr("ttt_logic.prover.growth.MAX_ATTACK_BYTES", 3 << 20)
    game = parse_game("7x7k5")
    prover, won = Attack(game, "O", Clock()), parse_position("d4a1d3a7c4g1", game)
    assert prover.prove(*board(won, "O"), NO_LIMIT)
    assert prover.prove(0, 0, True, NO_LIMIT) is False
    assert prover.prove(*board(won, "O"), NO_LIMIT)
    check(prover, [(won, "O")])
    with pytest.raises(ValueError, match="no win has been proved"):
        prover.win(0, 0, True)


def test_a_proof_has_a_limit_on_its_steps(monkeypatch):
    monkeypatch.setattr(attack, "MAX_PROOF_STEPS", 50)
    game = parse_game("6x5k4")
    prover = Attack(game, "O", Clock())
    assert prover.prove(0, 0, True, NO_LIMIT)
    with pytest.raises(LimitError):
        prover.certificate([Fact(Position(game, 0, 0, "O"), "O", None, By.ANY, True)])


def test_it_heeds_the_clock_and_reports_progress(monkeypatch, caplog):
    monkeypatch.setattr(attack, "_WORK_BETWEEN_REPORTS", 1)
    clock = Clock()
    prover = Attack(parse_game("9x9k6"), "O", clock)
    with caplog.at_level(logging.INFO, "ttt_logic.status"), clock.limited_to(0.3), pytest.raises(OutOfTime):
        prover.prove(0, 0, True, NO_LIMIT)
    assert "proof number" in caplog.text
