import pytest
from samples import open_positions

from ttt_logic import InputError, LimitError, parse_game
from ttt_logic.game.symmetry import canonical, conjugacy_classes, image, symmetries, symmetry_count

FAMILY = [
    ("3x3", 8, 8),
    ("4x3", 14, 4),
    ("6x5k4", 39, 4),
    ("gomoku", 572, 8),
    ("3x3x3", 49, 48),
    ("qubic", 76, 48),
    ("3x3+torus", 12, 72),
    ("5x4k3+torus+misere", 80, 80),
    ("4x4+shape=XX/X./X.", 48, 8),
    ("notakto:2", 16, 128),
]


@pytest.mark.parametrize(("spec", "lines", "turns"), FAMILY)
def test_each_symmetry_maps_lines_to_lines(spec, lines, turns):
    game = parse_game(spec)
    assert (len(game.lines), len(symmetries(game)), symmetry_count(game)) == (lines, turns, turns)
    for symmetry in symmetries(game):
        assert {tuple(sorted(symmetry[cell] for cell in line)) for line in game.lines} == set(game.lines)
    assert sum(size for _, size in conjugacy_classes(game)) == turns


@pytest.mark.parametrize("spec", ["3x3", "4x4+torus", "3x3x3", "notakto:2"])
def test_images_share_one_canonical_position(spec):
    for position in open_positions(spec, [3, 6], 5):
        images = {image(position, symmetry) for symmetry in symmetries(position.game)}
        assert {canonical(one) for one in images} <= images
        assert len({canonical(one) for one in images}) == 1


@pytest.mark.parametrize(
    "spellings",
    [
        ("3x3", "3X3k3", " 3 x 3 "),
        ("15x15k5", "Gomoku"),
        ("4x4x4", "qubic"),
        ("notakto", "notakto:1"),
        ("4x4+torus+misere", "4x4k4+misère+torus"),
        ("5x5+shape=XXX/X..", "5x5+shape=XX/X./X.", "5x5+shape=..x/xxx"),
    ],
)
def test_a_game_has_one_spelling(spellings):
    assert {parse_game(spelling).name for spelling in spellings} == {spellings[0]}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("9x9", "9x9k5"),
        ("gomuku", "gomoku"),
        ("3x3+toris", "torus"),
        ("3x3k4", "no winning line"),
        ("0x3", "at least 1"),
    ],
)
def test_a_bad_game_names_its_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        parse_game(spec)


def test_the_limit_is_400_cells():
    assert parse_game("20x20k5").cells == 400
    with pytest.raises(LimitError, match="400"):
        parse_game("21x20k5")
