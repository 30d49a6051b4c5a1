"""The reference's own reading of renju and of wins by threes, on cases that can be worked out by hand."""

import random
from itertools import product

import pytest
from samples import crowded_renju, open_positions

from ttt_logic import parse_game, parse_position
from ttt_logic.formats.certificates import Fact
from ttt_logic.game.forcing import By
from ttt_logic.query.parser import parse_condition
from ttt_logic.reference.bundle import Bundle, answer
from ttt_logic.reference.enumerator import Enumerator
from ttt_logic.reference.meaning import Meaning
from ttt_logic.support.clock import Clock

STUCK = "OOO.OO/XXOXOX/OOXXXO/XXOXOX/OOXXXO"
"""The one free cell is White's threat and Black's overline."""
ANY_THREE = "+sets=0,1,2/0,1,3/0,1,4/0,2,3/0,2,4/0,3,4/1,2,3/1,2,4/1,3,4/2,3,4+maker"


@pytest.mark.parametrize(
    ("spec", "position", "claim"),
    [
        ("9x1+renju", "O.O.O.O.. O", "forbidden(3) and not after(3, true) and draw"),
        ("9x1+renju", "X.X.X.X.. X", "not forbidden(3) and X wins in 2"),
        ("6x5+renju", "OOO.OO/...X../...X../...X../...... X", "X wins by threats in 2 and key(27)"),
        ("6x5+renju", f"{STUCK} O", "over and draw and not definite X"),
        ("6x5+renju", f"{STUCK} X", "not over and X wins in 1"),
        (f"5x1{ANY_THREE}", "..... O", "O wins by threes in 3 and not O wins by threats"),
        (f"5x1{ANY_THREE}", "..... X", "not O wins by threes"),
    ],
)
def test_cases(spec, position, claim):
    position = parse_position(position, spec)
    assert Meaning(position.game).holds(parse_condition(claim, position.game), position)


@pytest.mark.parametrize("agent", ["any", "sane", "strict"])
def test_an_agent_that_may_not_block_plays_elsewhere(agent):
    position = parse_position("OOO.OO/XXOXOX/OOXXXO/XXOXOX/OOXXX. O", "6x5+renju")
    assert Enumerator(position.game).outcomes(position, agent) == {"X": 1}


def test_an_overline_is_unreachable_with_no_search_of_the_move_orders():
    position = parse_position(f"OOOOOO...../{'.' * 11}/O.O.O.O.O../{'X.' * 5}X/.X.X.X.X.X. O", "11x5+renju")
    meaning = Meaning(position.game)
    meaning.steps_left = 100
    assert meaning.holds(parse_condition("impossible", position.game), position)


def test_a_bundle_knows_that_a_game_with_only_fouls_left_is_over():
    position = parse_position(f"{STUCK} O", "6x5+renju")
    assert Bundle(position.game, Clock()).wins(position, "X", None) is False


def test_the_sane_rules_change_no_depth_in_renju():
    game, rng = parse_game("7x7+renju"), random.Random(0)
    pruned, unpruned = Enumerator(game), Enumerator(game, pruned=False)
    for _ in range(150):
        position = crowded_renju(game, rng.randint(2, 6), rng)
        for player, by in product("OX", By):
            assert pruned.depth(position, player, by) == unpruned.depth(position, player, by), position


@pytest.mark.parametrize("spec", ["3x3", "4x2k2+exact"])
def test_all_that_a_bundle_infers_from_a_fact_is_true(spec):
    enumerator, inferred = Enumerator(parse_game(spec)), set()
    questions = list(product("OX", [0, 1, 2, 3, None], By))
    for position in open_positions(spec, range(2, 9), 40):
        truths = {question: enumerator.wins(position, *question) for question in questions}
        for known, asked in product(questions, repeat=2):
            said = answer(Fact(position, *known, truths[known]), *asked)
            assert said in (None, truths[asked]), (position, known, asked)
            if said is not None and known[:2] == asked[:2] and known[1] is None:
                inferred.add((known[2], asked[2], said))
    pairs = [(one, two) for one, two in product(By, By) if one.implies(two)]
    assert inferred == {(one, two, True) for one, two in pairs} | {(two, one, False) for one, two in pairs}
