"""The plain kernel against the enumerator, and each fast kernel against it, with each cut off in turn."""

import random

import numpy as np
import pytest
from samples import crowded_renju, open_position, open_positions

from ttt_logic import Position, parse_game
from ttt_logic.game.forcing import By
from ttt_logic.game.rules import other
from ttt_logic.prover import cuts
from ttt_logic.prover.board import FREE
from ttt_logic.prover.bounds import NO_LIMIT, UNKNOWN
from ttt_logic.prover.fouls import FOUL, RECURSIVE, ruling
from ttt_logic.prover.plain import PlainKernel
from ttt_logic.prover.position import kernel_for
from ttt_logic.reference.enumerator import Enumerator
from ttt_logic.support.clock import Clock

CUTS = {name: cut for name, cut in vars(cuts).items() if type(cut) is int}


def wins(kernel, position, player, moves, budget=NO_LIMIT):
    stones = position.stones(player), position.stones(other(player))
    verdict = kernel.search(*stones, position.turn == player, moves, budget)
    return None if verdict == UNKNOWN else verdict > 0


def crowded(game, free, rng):
    """A position with no threat, whose free cells lie together. They are few, so a "no" is in reach."""
    centre = game.grid.point_of(rng.randrange(game.cells))
    near = sorted(
        range(game.cells),
        key=lambda cell: (
            rng.random() * 3 + sum(abs(a - b) for a, b in zip(game.grid.point_of(cell), centre, strict=True))
        ),
    )
    position = open_position(game, 0, rng)
    for cell in near[: free - 1 : -1]:
        for mark in rng.sample("OX", 2):
            fuller = position.with_cell(cell, game.mark_of(mark))
            if not fuller.is_over and not fuller.threats(game.mark_of(mark)):
                position = fuller
                break
    return position


@pytest.mark.parametrize(
    "spec",
    [
        "4x3+exact",
        "6x2k3+exact",
        "4x3+exact+misere",
        "4x3+exact+maker",
        "4x3+misere",
        "notakto:2",
        "4x3+sets=0/1,2/3,4,5/5,6,7/4,8,9/9,10,11+second=1,5/6,9,10",
    ],
)
def test_the_plain_kernel_takes_any_game(spec):
    game, verdicts = parse_game(spec), set()
    enumerator = Enumerator(game, pruned=False)
    for player in "OX":
        for by in [By.ANY, By.THREATS][: 1 + game.completing_wins]:
            kernels = [
                PlainKernel(game, player, kept, Clock(), by is By.THREATS)
                for kept in (0, cuts.sound_cuts(game))
            ]
            for position in open_positions(spec, [13, 16] if game.notakto else [4, 6], 40):
                for moves in range(1, 4):
                    verdicts.add(expected := enumerator.wins(position, player, moves, by))
                    assert [wins(kernel, position, player, moves) for kernel in kernels] == [expected] * 2
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("spec", "by", "free", "deepest", "samples"),
    [
        ("9x8k4", By.ANY, 12, 5, 30),
        ("9x8k4+maker", By.ANY, 12, 5, 20),
        ("9x9k5", By.ANY, 20, 5, 20),
        ("10x7+shape=XX./.XX", By.ANY, 12, 6, 60),
        ("9x8k5+misere", By.ANY, 8, 6, 20),
        ("gomoku", By.THREATS, 60, 12, 40),
        ("standard", By.THREATS, 60, 12, 40),
        ("renju", By.THREATS, 60, 12, 40),
        ("9x8k4+maker", By.THREATS, 20, 8, 30),
        ("notakto:2", By.ANY, 14, 7, 20),
    ],
)
def test_a_fast_kernel_agrees_with_the_plain_one_whichever_cut_is_off(spec, by, free, deepest, samples):
    game, rng, deep_verdicts = parse_game(spec), random.Random(spec), []
    sound = cuts.sound_cuts(game)
    plain = PlainKernel(game, "O", sound, Clock(), by is By.THREATS)
    choices = {"none": sound, **{name: sound & ~cut for name, cut in CUTS.items() if sound & cut}}
    kernels = {name: kernel_for(game, "O", by, kept, Clock()) for name, kept in choices.items()}
    for _ in range(samples):
        position = crowded(game, free, rng)
        for moves in range(1, deepest + 1):
            if (expected := wins(plain, position, "O", moves, 20_000_000)) is None:
                break
            for name, kernel in kernels.items():
                assert wins(kernel, position, "O", moves, 20_000_000) in (
                    expected,
                    None if name == "TABLE" else expected,
                ), (position, moves, name)
            deep_verdicts += [expected] * (moves > 3)
            if expected:
                break
    assert deep_verdicts.count(False) >= 5 and deep_verdicts.count(True) >= 1


def test_a_cut_is_unsound_without_its_property():
    game = parse_game("4x3+misere")
    careful, reckless = (PlainKernel(game, "O", kept, Clock()) for kept in (cuts.sound_cuts(game), cuts.SANE))
    assert not cuts.sound_cuts(game) & cuts.SANE and set(CUTS.values()) == set(cuts.RESTS_ON)
    positions = open_positions("4x3+misere", [6], 30)
    assert [wins(careful, one, "O", 3) for one in positions] != [
        wins(reckless, one, "O", 3) for one in positions
    ]


def test_the_compiled_fouls_are_the_game_s():
    game, rng, rulings = parse_game("9x8k5+renju"), random.Random(0), set()
    for _ in range(300):
        stones = np.array(rng.choices([0, 1, FREE], [rng.randint(20, 80), 6, 75], k=game.cells), np.uint8)
        masks = (sum(1 << cell for cell in range(game.cells) if stones[cell] == side) for side in (0, 1))
        position = Position(game, *masks, "O")
        for cell in np.flatnonzero(stones == FREE).tolist():
            rulings.add(found := ruling(stones, 9, 8, 0, cell))
            assert bool(found & FOUL) == (position.foul(cell) is not None), (position, cell)
    assert rulings >= {0, FOUL, RECURSIVE, RECURSIVE | FOUL}


@pytest.mark.parametrize("player", "OX")
def test_renju_on_dense_boards(player):
    """Here blocks are forbidden, and Black runs out of moves."""
    game, rng, verdicts = parse_game("8x8k5+renju"), random.Random(player), set()
    enumerator, sound = Enumerator(game, pruned=False), cuts.sound_cuts(game)
    choices = [0, sound, *(sound & ~cut for cut in (cuts.SANE, cuts.REACH, cuts.POTENTIAL))]
    kernels = {
        by: [PlainKernel(game, player, kept, Clock(), by is By.THREATS) for kept in choices]
        + [kernel_for(game, player, by, sound, Clock())]
        for by in (By.ANY, By.THREATS)
    }
    for number in range(150):
        position = (crowded if number % 3 == 0 else crowded_renju)(game, rng.randint(1, 6), rng)
        for by, searchers in kernels.items():
            for moves in range(1, 4):
                verdicts.add(expected := enumerator.wins(position, player, moves, by))
                assert {wins(one, position, player, moves) for one in searchers} == {expected}, (position, by)
    assert verdicts == {True, False}
