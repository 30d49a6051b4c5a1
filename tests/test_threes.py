"""The kernel for wins by threes against the enumerator, with each cut off in turn, and its certificates."""

import random

import pytest
from samples import crowded_renju
from test_kernels import crowded, wins

from ttt_logic import parse_game
from ttt_logic.game.forcing import By
from ttt_logic.prover.cuts import RELEVANCE, REPLAY, TABLE, sound_cuts
from ttt_logic.prover.position import kernel_for
from ttt_logic.reference.enumerator import Enumerator
from ttt_logic.support.clock import Clock

SMALL = [
    ("3x3", 7),
    ("4x3", 9),
    ("4x3+exact", 9),
    ("6x5k4+exact", 11),
    ("6x5k4+maker", 9),
    ("5x5+shape=XX./.XX", 11),
    ("4x3+sets=0,1/1,2,3/3,4,5/5,6,7/4,8,9/9,10,11/2,6,10+second=1,5/6,9,10", 9),
    ("8x8k5+renju", 11),
]


def kernels(game, player):
    sound = sound_cuts(game)
    choices = [sound & ~cut for cut in (0, TABLE, RELEVANCE, REPLAY)]
    return [kernel_for(game, player, By.THREES, cuts, Clock()) for cuts in choices]


def boards(game, free, count, rng):
    for number in range(count):
        make = crowded_renju if game.renju and number % 2 else crowded
        if not (position := make(game, rng.randint(2, free), rng)).is_over:
            yield position


@pytest.mark.parametrize(("spec", "free"), SMALL)
def test_the_kernel_agrees_with_the_enumerator_whichever_cut_is_off(spec, free, count=40):
    game, rng, verdicts = parse_game(spec), random.Random(spec), set()
    enumerator = Enumerator(game)
    for player in "OX":
        searchers = kernels(game, player)
        for position in boards(game, free, count, rng):
            for moves in rng.sample([1, 2, 3, 4, game.cells], 5):
                verdicts.add(expected := enumerator.wins(position, player, moves, By.THREES))
                found = [wins(kernel, position, player, moves) for kernel in searchers]
                assert found == [expected] * len(searchers), (position, player, moves)
    assert verdicts == {True, False}
