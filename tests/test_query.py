from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import conditions

from ttt_logic import InputError, LimitError, count, parse_game, verify
from ttt_logic.query.parser import parse_condition
from ttt_logic.query.printer import show
from ttt_logic.query.words import RESERVED

GAME = parse_game()
TOKENS = [*sorted(RESERVED), *"(){},:=<+-049#\né", "a1", "z9", '"O?"', '""']


@pytest.mark.parametrize("spec", ["3x3", "5x4k3", "3x3x3", "notakto:2"])
@given(data=st.data())
def test_print_then_parse(spec, data):
    game = parse_game(spec)
    condition = parse_condition(data.draw(conditions(game)), game)
    assert parse_condition(show(condition, game), game) == condition


@given(st.text() | st.lists(st.sampled_from(TOKENS), max_size=8).map(" ".join))
def test_any_text_parses_or_is_refused(text):
    with suppress(InputError):
        condition = parse_condition(text, GAME)
        assert parse_condition(show(condition, GAME), GAME) == condition


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ("true or false and false", True),
        ("not false and false", False),
        ("false implies false implies false", True),
        ("false implies true iff false", False),
        ("false iff false iff false", False),
        ("not stones = 1", True),
        ("5 - 2 - 1 == 2", True),
        ("-stones = 0 - (1 + 2)", True),
        ("TURN = x AND Cell(A3) = o  # any case", True),
        ("o wins within 999999999999999999999", True),
        ("O wins in 99", False),
    ],
)
def test_precedence_and_spelling(query, holds):
    assert verify("028", query).holds is holds


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("O winz in 3", r"column 3: .*did you mean 'wins'"),
        ("reachabel", "did you mean 'reachable'"),
        ("keys", "this is a number"),
        ("over + 1 = 2", "this is a condition"),
        ("cell(9) = O", "column 6: 3x3 has no cell 9"),
        ("1 < stones < 3", "column 12: comparisons do not chain"),
        ("depth(O) = 3", "only for --minimize"),
        ("quiet by threats", "does not take"),
        ("over and\n  (draw", "line 2, column 3: this '.' is never closed"),
        ("over && draw", "write 'and'"),
        ('matches "OX"', "whole board"),
        ("theme(frok)", "did you mean 'fork'"),
        ("stones(corner) = 1", "did you mean 'corners'"),
        ("", "ends where a condition"),
    ],
)
def test_errors_give_place_and_cause(query, message):
    with pytest.raises(InputError, match=message):
        parse_condition(query, GAME)


@pytest.mark.parametrize("spec", ["3x3+misere", "notakto"])
@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("threats(O) = 1", "threats"),
        ("O wins by threats", "by threats"),
        ("quiet", "quiet"),
        ("definite X", "definite"),
    ],
)
def test_misere_refuses_the_threat_words_by_name(spec, query, word):
    with pytest.raises(InputError, match=f"'{word}' rests on threats"):
        parse_condition(query, parse_game(spec))


@pytest.mark.parametrize(
    ("opening", "closing"), [("(", ")"), ("not ", ""), ("passed(", ")"), ("(over or ", ")")]
)
def test_nesting_stops_at_200(opening, closing):
    assert (
        count(opening * 200 + "over" + closing * 200, check=False).count == count("over", check=False).count
    )
    with pytest.raises(LimitError, match="200"):
        parse_condition(opening * 201 + "over" + closing * 201, GAME)


def test_a_long_query_is_not_a_deep_one():
    assert verify("028", " and ".join(["not over"] * 5000)).holds
    assert verify("028", " iff ".join(["stones = 3"] * 2000)).holds
    with pytest.raises(LimitError, match="1 MB"):
        parse_condition("true" + " " * 2**20, GAME)
