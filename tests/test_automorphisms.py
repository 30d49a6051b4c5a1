"""The symmetries that the provers use."""

import pytest
from hypothesis import given, settings
from samples import games

from ttt_logic import parse_game
from ttt_logic.game.grid import cells_of, mask_of
from ttt_logic.prover.automorphisms import automorphisms


@pytest.mark.parametrize(
    ("spec", "size"), [("qubic", 192), ("4x4", 32), ("7x7k5", 8), ("standard", 8), ("1x1", 1)]
)
def test_the_size_of_the_group(spec, size):
    assert len(automorphisms(parse_game(spec))) == size


@settings(max_examples=40)
@given(games())
def test_they_are_a_group_that_maps_goals_to_goals(game):
    group = automorphisms(game)
    assert group[0] == tuple(range(game.cells))
    assert {tuple(group[-1][cell] for cell in member) for member in group} == set(group)
    for member in group[:20]:
        for goals in game.goals.values():
            images = {
                tuple(mask_of(member[cell] for cell in cells_of(mask)) for mask in goal) for goal in goals
            }
            assert images == set(goals)
