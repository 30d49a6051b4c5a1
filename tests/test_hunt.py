"""The large-board search: complete where that can be checked, and deep where it cannot."""

import random

import pytest
from samples import HEADLINE, enumerated

from ttt_logic import OutOfTime, check, count, parse_game, search, verify
from ttt_logic.game.symmetry import canonical
from ttt_logic.hunt import complete as hunt
from ttt_logic.hunt.goal import Assessor

GOMOKU = "reachable and turn = O and O wins by threats in 12 and keys by threats = 1"


def everything(query, game, **options):
    found = [
        result.position
        for result in search(query, game=game, engine="prover", limit=None, check=False, **options)
    ]
    assert len(found) == len(set(found))
    return set(found)


@pytest.fixture
def without_the_whole_formula(monkeypatch):
    """Leaves it to the proposals and their clauses to end the search."""
    monkeypatch.setattr(hunt, "MAX_CLAUSES", -2)


@pytest.mark.parametrize(
    ("spec", "query", "pattern"),
    [
        ("3x3", HEADLINE, "?????????"),
        ("3x3", "O wins and not O wins by threats and stones <= 3", "?????????"),
        ("3x3+misere", "turn = X and O wins in 3 and stones <= 2", "?????????"),
        ("4x3", "O wins in 4", "?.??.???.?.."),
        ("4x3", "X wins by threats in 3 and not X wins within 2", "?.??O???.?.X"),
        ("4x3", "turn = O and not O wins within 3 and not over", "?.??O???.?.."),
    ],
)
@pytest.mark.usefixtures("without_the_whole_formula")
def test_it_finds_exactly_the_enumerators_set(spec, query, pattern):
    expected = enumerated(parse_game(spec), query, pattern)
    assert expected
    assert everything(f'{query} and matches "{pattern}"', spec) == expected


def test_all_of_4x3():
    query = "turn = O and O wins in 4 and stones <= 4"
    classes = everything(query, "4x3", distinct=True)
    assert (
        len(set(map(canonical, classes))) == len(classes) == count(query, game="4x3", distinct=True).count > 0
    )


def test_none_is_a_proof_on_a_large_board():
    found = search("turn = O and O wins in 4 and stones <= 1", game="9x9k5")
    assert (list(found), found.summary.complete, found.summary.engine) == ([], True, "prover")
    assert {"O wins in 4", "stones <= 1"} <= set(found.summary.conflict)
    doubted = any("may not be needed" in note for note in found.summary.notes)
    assert doubted or "turn = O" not in found.summary.conflict


@pytest.mark.usefixtures("without_the_whole_formula")
def test_a_board_left_unknown_is_tried_again(monkeypatch):
    verdict, assess, rng = Assessor.verdict, Assessor.assess, random.Random(0)
    monkeypatch.setattr(Assessor, "verdict", lambda *given: verdict(*given) if rng.random() < 0.5 else None)
    monkeypatch.setattr(Assessor, "assess", lambda *given: assess(*given)._replace(verdict=None))
    query = "turn = O and O wins in 3 and stones <= 2"
    assert everything(query, "3x3") == enumerated(parse_game(), query)


def test_an_unknown_board_is_never_called_none():
    found = search("stones = 0 and O wins", game="gomoku", timeout=1.5)
    with pytest.raises(OutOfTime):
        list(found)
    assert not found.summary.complete


def test_deep_gomoku_puzzles_differ_and_have_proofs(tmp_path):
    results = list(search(GOMOKU, game="gomoku", limit=3, proofs=tmp_path))
    assert len({frozenset(result.line) for result in results}) == 3
    for result in results:
        assert (result.depth, len(result.line), len(result.keys)) == (12, 23, 1)
        assert "certificate" in result.checked_by
        assert check(result.proof).valid
        assert verify(result.position, GOMOKU, check=False).holds


@pytest.mark.parametrize("win", ["O wins in 3 and key(a1)", "O wins by threats in 6 and key(i9) by threats"])
def test_the_climb_is_steered_to_a_named_key(win):
    found = search(f"turn = O and {win}", game="9x9k5", limit=2, check=False)
    assert len(list(found)) == 2
    assert found.summary.effort.boards < 5000


def test_a_seed_gives_the_same_results():
    def found(seed):
        return list(
            search("turn = O and O wins in 5 and quiet", game="6x6k4", limit=2, seed=seed, check=False)
        )

    assert found(1) == found(1) != found(2)


def test_the_best_so_far_is_kept_when_time_runs_out(ttt):
    ran = ttt(
        "search 'turn = O' --maximize 'depth(O) by threats' --game 9x9k5 --timeout 3 --json -o best.jsonl"
    )
    (record,) = ran.records
    assert (ran.code, record["optimal"], record["value"]) == (3, False, record["depth"])
    assert (
        ttt(["verify", record["position"], f"O wins by threats in {record['depth']}", "--game", "9x9k5"]).code
        == 0
    )
