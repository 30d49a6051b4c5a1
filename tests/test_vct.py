"""Proof-number search for wins by threes: its board against the rules, and its wins against other provers."""

import random

import pytest
from samples import crowded_renju
from test_kernels import crowded
from test_threes import skirmish

import ttt_logic as ttt
from ttt_logic.formats.certificates import KEEP, SEE, THREATS, Fact
from ttt_logic.game.forcing import By
from ttt_logic.game.grid import cells_of
from ttt_logic.game.rules import other
from ttt_logic.prover.bounds import NEVER, NO_LIMIT
from ttt_logic.prover.position import Prover
from ttt_logic.prover.steps import Steps
from ttt_logic.prover.vct.board import is_foul
from ttt_logic.prover.vct.games import suits_vct
from ttt_logic.prover.vct.prover import Vct
from ttt_logic.reference.enumerator import Enumerator
from ttt_logic.reference.facts import check_certificate
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import LimitError, OutOfTime

DEEP = "h9 f11 i9 k10 g8 f8 e7 g7"
"""In renju, Black wins by threes, but not soon."""
QUIET = "d4 a1 e4 o1 d5 a15 e5 o15 k11 h1 l11 h15 k12 a8 l12"
"""Black has no four to make, but White cannot hold both of its squares."""
ENDLESS = "h8 h9 i9 g7 i8 i7"
"""An opening that no search will settle soon."""


def searchers(game):
    return {player: Vct(game, player, Clock()) for player in "OX"}


def checked(vct, facts):
    certificate = vct.certificate(facts, Steps(10**7, Clock()))
    check_certificate(certificate, Clock(), True)
    return certificate.steps


def fact_of(moves, spec, by=By.THREES):
    position = ttt.parse_position(moves, spec)
    return Fact(position, position.turn, None, by, True)


@pytest.mark.parametrize("spec", ["renju", "9x6k5+renju"])
def test_the_fouls_are_those_of_the_game(spec):
    game, rng, kinds = ttt.parse_game(spec), random.Random(spec), set()
    vct = Vct(game, "O", Clock())
    for _ in range(150):
        position = crowded_renju(game, rng.randint(game.cells // 2, game.cells * 3 // 4), rng)
        vct._set_up(position.stones("O"), position.stones("X"), True, NEVER)
        for cell in cells_of(position.free):
            kinds.add(foul := position.foul(cell))
            assert is_foul(vct._state, cell) == (foul is not None), (position, cell)
    assert kinds == {None, "overline", "double four", "double three"}


@pytest.mark.parametrize("spec", ["7x7k5+renju", "8x6k5+exact", "7x7k5"])
def test_it_agrees_with_the_enumerator_on_crowded_boards(spec):
    game, rng, verdicts = ttt.parse_game(spec), random.Random(spec), set()
    enumerator, vcts = Enumerator(game), searchers(game)
    for number in range(120):
        position = (crowded_renju if number % 2 else crowded)(game, rng.randint(1, 10), rng)
        for player in () if position.is_over else "OX":
            moves = rng.choice([1, 2, 3, 4, game.cells])
            fact = Fact(position, player, moves, By.THREES, True)
            verdicts.add(found := vcts[player].prove(*fact.board, NO_LIMIT, moves))
            assert found == enumerator.wins(position, player, moves, By.THREES), (position, player, moves)
            if found:
                checked(vcts[player], [fact])
    assert verdicts == {True, False}


@pytest.mark.parametrize("spec", ["11x11k5+renju", "11x11k5+exact", "11x11k5"])
def test_it_finds_the_wins_of_the_bounded_kernel_at_their_depth_and_no_sooner(spec, count=60):
    game, rng, depths = ttt.parse_game(spec), random.Random(spec), set()
    prover, vcts = Prover(game, Clock()), searchers(game)
    for position in (skirmish(game, rng) for _ in range(count)):
        for player in "OX":
            board, deepener = (
                Fact(position, player, None, By.THREES, True).board,
                prover.deepener(player, By.THREES),
            )
            if depth := next((moves for moves in range(1, 6) if deepener.within(*board, moves)), 0):
                assert vcts[player].prove(*board, NO_LIMIT, depth), (position, player)
                assert vcts[player].win(*board)[0] == depth
            assert vcts[player].prove(*board, NO_LIMIT, depth - 1 if depth else 5) is False, (
                position,
                player,
            )
            depths.add(depth)
    assert {0, 3, 4, 5} <= depths


@pytest.mark.parametrize("by", [By.THREES, By.ANY])
@pytest.mark.parametrize("spec", ["renju", "standard", "gomoku", "9x9k5+renju", "21x19k5+renju"])
def test_every_win_checks_at_the_depth_that_it_states(spec, by, count=50):
    game, rng = ttt.parse_game(spec), random.Random(spec)
    positions = [skirmish(game, rng) if game.cells < 300 else crowded(game, 330, rng) for _ in range(count)]
    steps = set()
    for player, vct in searchers(game).items():
        facts = []
        for position in positions:
            board = position.stones(player), position.stones(other(player)), position.turn == player
            if vct.prove(*board, 300_000, by=by):
                facts.append(Fact(position, player, vct.win(*board, by)[0], by, True))
        steps.update(checked(vct, facts))
    assert THREATS in steps


def test_a_position_that_is_reached_twice_is_written_once():
    fact = fact_of(DEEP, "renju")
    vct = Vct(fact.position.game, fact.player, Clock())
    assert vct.prove(*fact.board, NO_LIMIT)
    once, twice = checked(vct, [fact]), checked(vct, [fact, fact])
    assert 0 < once.count(KEEP) <= once.count(SEE)
    assert len(twice) <= len(once) + 5
    with pytest.raises(LimitError):
        vct.certificate([fact], Steps(len(once) // 2, Clock()))


@pytest.mark.parametrize("claim", ["Black wins", "Black wins by threes", "Black wins by threes within 9"])
def test_a_deep_win_is_verified_with_a_certificate(claim):
    prover = Prover(ttt.parse_game("renju"), Clock())
    assert prover.deepener("O", By.THREES).within(*fact_of(DEEP, "renju").board, 7) is False
    verdict = ttt.verify(DEEP, claim, game="renju", timeout=60)
    assert (verdict.holds, verdict.checked_by, verdict.unchecked) == (True, ("certificate",), ())


def test_a_quiet_move_serves_a_plain_win_and_no_win_by_threes():
    fact = Fact(ttt.parse_position(QUIET, "standard"), "O", None, By.ANY, True)
    prover = Prover(fact.position.game, Clock())
    assert prover.within("O", *fact.board, 225, By.ANY, 500_000_000)
    checked(prover.vct("O"), [fact])
    assert prover.within("O", *fact.board, 225, By.THREES) is False


def test_the_rest_of_a_win_is_known_without_a_new_search():
    fact = fact_of(DEEP, "renju")
    vct = Vct(fact.position.game, "O", Clock())
    assert vct.prove(*fact.board, NO_LIMIT)
    (depth, key), (mine, theirs, _) = vct.win(*fact.board), fact.board
    assert vct.prove(mine | 1 << key, theirs, False, 1, depth - 1)


def test_the_search_stops_at_its_budget_and_goes_on_from_there():
    fact = fact_of(DEEP, "renju")
    vct, calls = Vct(fact.position.game, fact.player, Clock()), 0
    while (found := vct.prove(*fact.board, 20_000)) is None:
        calls += 1
        assert vct.work < 100_000 * calls
    assert found and calls > 2


def test_the_search_heeds_the_clock():
    fact = fact_of(ENDLESS, "renju")
    with pytest.raises(OutOfTime):
        Vct(fact.position.game, fact.player, Clock(0.05)).prove(*fact.board, NO_LIMIT, by=By.ANY)


def test_the_search_gives_up_when_its_memory_is_full(monkeypatch):
    monkeypatch.setattr("ttt_logic.prover.growth.MAX_ATTACK_BYTES", 1 << 20)
    fact = fact_of(ENDLESS, "renju")
    assert Vct(fact.position.game, fact.player, Clock()).prove(*fact.board, 10**9, by=By.ANY) is False


@pytest.mark.parametrize("spec", ["7x7k4", "9x9k5+torus", "9x9k5+misere", "9x9k5+maker", "22x5k5", "5x5x5"])
def test_other_games_are_left_to_other_provers(spec):
    assert not suits_vct(ttt.parse_game(spec))
