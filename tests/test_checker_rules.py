"""Each rule and side condition of the checker has a proof of a false fact that only it rejects."""

import inspect
import threading
from dataclasses import replace

import numpy as np
import pytest
from mutation import altered, mutants

from ttt_logic import Game, OutOfTime, Position, parse_game
from ttt_logic.formats import certificates as codes
from ttt_logic.formats.certificates import BLOCK, END, KEEP, PASS, SEE, Certificate, Fact
from ttt_logic.formats.proof_files import parse_certificate
from ttt_logic.game.forcing import By
from ttt_logic.reference import checker, facts
from ttt_logic.reference.checker import Invalid
from ttt_logic.reference.enumerator import Enumerator
from ttt_logic.support.clock import Clock

MISERE = "misère"


def proof(goals, *parts, symmetry=None):
    """`goals` is a game's name, or O's sets and X's as words of digits. A part is `FACT = STEPS`."""
    stated, steps = zip(*(part.split(" = ") for part in parts), strict=True)
    if isinstance(goals, str):
        game = parse_game(goals)
    else:
        mine, theirs = ([list(map(int, word)) for word in side.split() if word != MISERE] for side in goals)
        second = {"misere": True} if goals[1] == MISERE else {"second_sets": theirs}
        game = Game.from_sets(mine, width=stated[0].index(" "), **second)
    numbers = [getattr(codes, word) if word.isalpha() else int(word) for word in " ".join(steps).split()]
    symmetries = [symmetry or list(range(game.cells))]
    return parse_certificate({"facts": list(stated), "symmetries": symmetries, "steps": numbers}, game)


def joined(one, two):
    return Certificate(one.facts + two.facts, one.steps + two.steps)


FORK, TWO_FORKS = ("01 02", ""), ("01 02 34 35", "")
EITHER = "0 3 END 1 3 END 2 3 END REST 0 END"
"""With `TWO_FORKS`, X moves and O takes the one that is left."""
ONE_CELL, TWO_CELLS, LAST_LOSES = ("0", ""), ("0 1", ""), ("0", MISERE)
RACE, SLOWED = ("01 02", "34"), "...X. O: not O wins within 2 = KEEP END"
"""X's threat at 4 comes before O's fork."""

# In each, the last fact is false.
FORGERIES = {
    # The rules.
    "the cell is taken": proof(("012", ""), "O.. O: O wins = 0 END"),
    "the board is dead": proof("notakto:2", "XXX/XXX/XX.//XX./X.X/.XX O: O wins = 8 END"),
    "an overline": proof("4x1k2+exact", "XO.O O: O wins = 2"),
    "the game is over": proof(TWO_CELLS, ".. X: O wins = KEEP END", "OO X: O wins = SEE 0 0"),
    "the attacker's line in misère": proof(LAST_LOSES, ". O: O wins = 0"),
    "the defender's line in misère": proof(LAST_LOSES, ". X: not O wins = 0"),
    "the board is full": proof(("01", ""), "OX X: O wins = END"),
    "the attacker's line is passed over": proof(ONE_CELL, ". O: not O wins = 0 END"),
    "the defender does not move": proof(TWO_FORKS, "...... X: not O wins = END"),
    "nor does it block": proof(TWO_CELLS, ".. X: not O wins by threats = END"),
    "a quiet win by threats": proof(TWO_FORKS, f"...... X: O wins by threats = {EITHER}"),
    "threats in misère": proof(LAST_LOSES, ". X: not O wins by threats = END"),
    # Depth.
    "a fork in one move": proof(FORK, "... O: O wins within 1 = 0 END"),
    "the listed replies take no time": proof(TWO_CELLS, ".. X: O wins within 0 = 0 1 1 0 END"),
    "the unlisted replies take no time": proof(
        ("0 12 13 45 46", ""),
        "....... X: O wins within 1 = 1 0 2 0 3 0 4 0 5 0 6 0 REST 1 END",
    ),
    "a kept win takes no time": proof(
        TWO_CELLS, ".. X: O wins = KEEP END", ".. X: O wins within 0 = SEE 0 0"
    ),
    "the attacker runs out of moves": proof(FORK, "... O: not O wins within 2 = 0 1 END END"),
    "its last move is left out": proof(ONE_CELL, ". O: not O wins within 1 = END"),
    # THREAT.
    "no threat": proof(("01", ""), ".. X: O wins = END"),
    "one threat": proof(("01", ""), "O.. X: O wins = END"),
    "two threats on one cell": proof(FORK, ".OO X: O wins = END"),
    "two threats in misère": proof(("0 1", MISERE), "... X: O wins = END"),
    "the defender wins first": proof(("0 1", "2"), "... X: O wins = END"),
    "the attacker wins first": proof(("0", "1"), ".. O: not O wins = END"),
    "a fork is no threat": proof(FORK, "... O: not O wins by threats = END"),
    "a quiet move is left out": proof(("012 013 045 046", ""), "....... O: not O wins = END"),
    # HIDDEN STONES.
    "a hidden stone on the move": proof(ONE_CELL, ".. X: O wins = REST 0"),
    "a hidden stone on the threat": proof(("02 12 03 04", ""), "..... X: O wins = 2 0 END REST 2 END"),
    "a hidden stone in a kept position": proof(
        ("02 12 03 04", ""), "..O.. X: O wins = KEEP END", "..... X: O wins = 2 0 END REST 2 SEE 0 0"
    ),
    "a hidden stone forks": proof(("01 02 34 35", "67 68"), f"......... X: O wins = {EITHER}"),
    # SYMMETRY.
    "a position proves itself": proof(("", "0"), ".. X: O wins = KEEP SEE 0 0"),
    "two cells have one image": proof(
        LAST_LOSES, ".XX O: not O wins = KEEP END", ".X. O: not O wins = SEE 0 0", symmetry=[0, 1, 0]
    ),
    "the attacker's goal moves": proof(
        ONE_CELL, "X. O: not O wins = KEEP END", ".X O: not O wins = SEE 0 0", symmetry=[1, 0]
    ),
    "the defender's goal moves": proof(
        RACE,
        "...X.. O: not O wins within 2 = KEEP END",
        ".....X O: not O wins within 2 = SEE 0 0",
        symmetry=[0, 1, 2, 5, 4, 3],
    ),
    # COMPARISON.
    "a spare move in misère": proof(
        LAST_LOSES, ".XX O: not O wins = KEEP END", ".X. O: not O wins = SEE 0 0"
    ),
    "a win with a stone less": proof(FORK, "O.. X: O wins = KEEP END", "... X: O wins = SEE 0 0"),
    "a win with a threat blocked": proof(FORK, "O.. X: O wins = KEEP END", "OX. X: O wins = SEE 0 0"),
    "a win with another threat": proof(
        ("01 02 34", ""), "O.... X: O wins = KEEP END", "...O. X: O wins within 1 = SEE 0 0"
    ),
    "a win against a threat": proof(("0 1", "23"), ".... X: O wins = KEEP END", "..X. X: O wins = SEE 0 0"),
    "a defence against fewer moves": proof(
        FORK, "... O: not O wins within 1 = KEEP END", "... O: not O wins within 2 = SEE 0 0"
    ),
    "a defence without its block": proof(
        FORK, "X.. O: not O wins = KEEP END", "... O: not O wins within 2 = SEE 0 0"
    ),
    "a defence without its threat": proof(RACE, SLOWED, "..... O: not O wins within 2 = SEE 0 0"),
    # BLOCKING.
    "blocking by a threat": proof(
        RACE, "...X. O: not O wins within 2 = BLOCK KEEP END", "..... O: not O wins within 2 = SEE 0 0"
    ),
    "blocking by a kept threat": proof(
        RACE,
        SLOWED,
        "...X. O: not O wins within 2 = BLOCK KEEP SEE 0 0",
        "..... O: not O wins within 2 = SEE 1 0",
    ),
    "blocking in misère": proof(("01", MISERE), "X.. O: not O wins = BLOCK 1 2 END 2 1 END END"),
    # MORE STONES.
    "a gift of a line": proof(ONE_CELL, ". O: not O wins = GIVE 0 END END"),
    "a gift in misère": proof(LAST_LOSES, ".. O: not O wins = GIVE 1 END END"),
    "a pass in misère": proof(LAST_LOSES, ". X: not O wins = PASS END"),
    "all moves at once in misère": proof(LAST_LOSES, ".. O: not O wins = ALL 1 0 END END"),
    "the same after a first move": proof(LAST_LOSES, ".. O: not O wins = 0 ALL 1 0 END END"),
    "all moves at once make an overline": proof(
        "3x1k2+exact", "O.. O: not O wins = 2 1 END ALL 2 1 END END END"
    ),
    # PAIRS.
    "half a pair": proof(ONE_CELL, ".. O: not O wins within 1 = PAIRS 0 1 END END"),
    "pairs in misère": proof(("01", MISERE), "X.. O: not O wins = PAIRS 1 2 END END"),
    # POTENTIAL.
    "a potential of exactly 1": proof(FORK, "... O: not O wins = END"),
    "a potential without the last goal in reach": proof(
        ("01 034 45", ""), "...... O: not O wins within 3 = END"
    ),
    "a potential in misère": proof(LAST_LOSES, ".. O: not O wins = END"),
    # DOMINATION.
    "a fork at the edge of reach": proof(FORK, "... O: not O wins within 2 = END"),
    "the only block": proof(("12 13 45 46", "0"), "....... O: not O wins = END"),
    "a spare cell in misère": proof(("01", MISERE), "X.. O: not O wins = 1 2 END END"),
    # Facts of two kinds.
    "two games": joined(proof(("0", "0"), ". O: O wins = 0"), proof(LAST_LOSES, ". O: O wins = 0")),
    "the other side's goals": proof(ONE_CELL, ". O: O wins = 0", ". X: X wins = 0"),
    "a win, and one by threats": proof(
        TWO_FORKS, f"...... X: O wins = KEEP {EITHER}", "...... X: O wins by threats = SEE 0 0"
    ),
    "a defence as a win": proof(("01", ""), ".. O: not O wins within 0 = KEEP END", ".. X: O wins = SEE 0 0"),
}
KEPT = ".. X: O wins = KEEP END"
MALFORMED = {
    "no more steps": proof(FORK, "... O: O wins = 0"),
    "a cell past the last": proof(FORK, "... O: O wins = 2147483647"),
    "a cell before the first": proof(FORK, "... O: O wins = -2147483648"),
    "a node in a node in a node": proof(FORK, f"... O: not O wins = {'KEEP ' * 30}END"),
    "a position past the last": proof(TWO_CELLS, KEPT, ".. X: O wins = SEE 2147483647 0"),
    "a position before the first": proof(TWO_CELLS, KEPT, ".. X: O wins = SEE -2147483648 0"),
    "a symmetry past the last": proof(TWO_CELLS, KEPT, ".. X: O wins = SEE 0 1"),
    "a symmetry before the first": proof(TWO_CELLS, KEPT, ".. X: O wins = SEE 0 -2147483648"),
}

RULES = {
    f"{module.__name__.rpartition('.')[2]}, {rule}": (module, load)
    for module in (checker, facts)
    for rule, load in mutants(module, lambda statement: statement.startswith("raise Invalid"))
}
GUARDS = ("len(data.steps)", "state.levels", "len(data.symmetries)")
"""Rules that only keep an index in range."""

# A condition, a weaker one, and the forgery that tells them apart. `REST` is not here: it happens to be
# sound in the other games too, but HIDDEN STONES is argued only where stones never hurt.
CONDITIONS = [
    ("0 <= cell < state.cells", "cell < state.cells", "a cell before the first"),
    ("0 <= cell < state.cells", "0 <= cell", "a cell past the last"),
    ("0 <= kept < state.kept", "kept < state.kept", "a position before the first"),
    ("0 <= kept < state.kept", "0 <= kept <= state.kept", "a position proves itself"),
    ("0 <= symmetry <", "symmetry <", "a symmetry before the first"),
    ("0 <= symmetry <", "0 <= symmetry <=", "a symmetry past the last"),
    ("state.stone[cell] == FREE and state.lines", "state.lines", "the cell is taken"),
    (" and state.lines[cell // state.board_size] == 0", "", "the board is dead"),
    ("(PASS, REST,", "(REST,", "a pass in misère"),
    ("REST, ALL, BLOCK", "REST, BLOCK", "all moves at once in misère"),
    ("REST, ALL, BLOCK", "REST, BLOCK", "the same after a first move"),
    ("REST, ALL, BLOCK", "REST, BLOCK", "all moves at once make an overline"),
    ("ALL, BLOCK, GIVE", "ALL, GIVE", "blocking in misère"),
    ("BLOCK, GIVE, PAIRS)", "BLOCK, PAIRS)", "a gift in misère"),
    ("GIVE, PAIRS)", "GIVE)", "pairs in misère"),
    ("== 1 and state.completing_wins", "== 1", "two threats in misère"),
    ("data.lacks[goal] == 1", "data.lacks[goal] <= 2", "no threat"),
    ("state.stone[cell] == FREE and cell != found", "cell != found", "one threat"),
    (" and cell != found", "", "two threats on one cell"),
    (" and not may_be_hidden(state, cell)", "", "a hidden stone on the threat"),
    ("threat != NO_CELL and ", "", "no threat"),
    (" and threat != move", "", "one threat"),
    ("<= 1 + state.rests", "<= 1", "a hidden stone forks"),
    ("<= 1 + helpers", "<= 1", "a hidden stone forks"),
    ("else 1 + follow_win", "else follow_win", "a fork in one move"),
    ("max(depth, state.completing_wins)", "depth", "a fork in one move"),
    ("DEFENDER, step)\n        depth =", "DEFENDER, step)\n        _ =", "the listed replies take no time"),
    ("+= 1\n        depth =", "+= 1\n        _ =", "the unlisted replies take no time"),
    ("return int(depth)", "return 0", "a kept win takes no time"),
    ("left - (left != FOREVER)", "left - 2", "the attacker runs out of moves"),
    ("if left > 0", "if left > 1", "its last move is left out"),
    ("state.by_threats and threat(", "threat(", "the defender does not move"),
    (" and threat(state, data, ATTACKER) == NO_CELL", "", "nor does it block"),
    ("state.by_threats and state.nearest", "state.nearest", "a quiet move is left out"),
    ("state.nearest[cell] > 2", "state.nearest[cell] > 1", "a fork is no threat"),
    ("high[cell] == low[cell] == FREE", "high[cell] == FREE", "a win with a stone less"),
    ("high[cell] == low[cell] == FREE", "low[cell] == FREE", "a win with a threat blocked"),
    (" and holds_cell(data, far, cell)", "", "a win with another threat"),
    ("state.there, depth)", "state.there, depth - 1)", "a win with a stone less"),
    ("state.stone, depth)", "state.stone, depth - 1)", "a win against a threat"),
    ("state.stone, left)", "state.stone, left - 1)", "a defence without its block"),
    ("state.there, left - 1)", "state.there, left - 2)", "a defence without its threat"),
    ("= moves, state.blocking", "= moves, True", "a defence without its threat"),
    ("side == DEFENDER and state.blocking", "False", "blocking by a kept threat"),
    ("+= sign * SPOILT", "+= 0", "blocking by a threat"),
    ("= data.lacks[goal] <= left", "= data.lacks[goal] < left", "half a pair"),
    ("holds_cell(data, effect >> 1, partner)", "True", "half a pair"),
    ("state.completing_wins and potential", "potential", "a potential in misère"),
    ("< ONE", "<= ONE", "a potential of exactly 1"),
    ("if lacks <= left and", "if lacks < left and", "a fork at the edge of reach"),
    ("if lacks < left else", "if lacks < left - 1 else", "a potential without the last goal in reach"),
    ("state.passing_never_helps and is_dominated", "is_dominated", "a spare cell in misère"),
    ("state.listed[level][better] != 0", "True", "a potential of exactly 1"),
    ("> left - (goal >= state.attackers)", "> left - 1", "a fork at the edge of reach"),
    ("> left - (goal >= state.attackers)", "> left or goal >= state.attackers", "the only block"),
]
FACTS_CONDITIONS = [
    ("in cells_of(avoid)", "in ()", "an overline"),
    ("for side in goals:", "for side in goals[:1]:", "the defender's goal moves"),
    ("for side in goals:", "for side in goals[1:]:", "the attacker's goal moves"),
    ("return fact.position.game, ", "return ", "two games"),
    (" _goals(fact.position.game, fact.player),", "", "the other side's goals"),
    ("fact.by, fact.wins", "fact.wins", "a win, and one by threats"),
    ("fact.by, fact.wins", "fact.by", "a defence as a win"),
]


def outcome(certificate, compiled=False, check=facts.check_certificate):
    try:
        check(certificate, Clock(), compiled)
    except Invalid:
        return "rejected"
    except (IndexError, ValueError):
        return "crashed"
    return "accepted"


@pytest.fixture
def mutated(monkeypatch):
    """Gives the outcome of a check in which a mutant stands in for the checker or for facts.py."""

    def use(module, load):
        mutant = load()
        mutant.Invalid = Invalid
        if module is checker:
            monkeypatch.setattr(facts, "checker", mutant)
            return outcome
        return lambda certificate: outcome(certificate, check=mutant.check_certificate)

    return use


@pytest.mark.parametrize("name", FORGERIES)
def test_the_last_fact_of_a_forgery_is_false(name):
    fact = FORGERIES[name].facts[-1]
    enumerator = Enumerator(fact.position.game, pruned=False)
    assert enumerator.wins(fact.position, fact.player, fact.within, fact.by) != fact.wins


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("name", FORGERIES | MALFORMED)
def test_the_checker_rejects(name, compiled):
    assert outcome((FORGERIES | MALFORMED)[name], compiled) == "rejected"


@pytest.mark.parametrize("rule", RULES)
def test_without_the_rule_a_false_proof_gets_through(rule, mutated):
    result = mutated(*RULES[rule])
    if any(guard in rule for guard in GUARDS):
        assert "crashed" in map(result, MALFORMED.values())
    else:
        # A complete goal has no weight, which only the plain form notices.
        assert (
            "accepted" in map(result, FORGERIES.values())
            or result(FORGERIES["a gift of a line"]) == "crashed"
        )


@pytest.mark.parametrize(
    ("module", "old", "new", "name"),
    [(checker, *row) for row in CONDITIONS] + [(facts, *row) for row in FACTS_CONDITIONS],
)
def test_with_a_weaker_condition_a_false_proof_gets_through(module, old, new, name, mutated):
    result = mutated(module, altered(module, old, new))
    assert result((FORGERIES | MALFORMED)[name]) == ("accepted" if name in FORGERIES else "crashed")


def test_every_rejection_is_mutated():
    """Two are no `if`: one adds the place to a message, and the other has the next test."""
    assert len(RULES) + 2 == sum(inspect.getsource(one).count("raise Invalid(") for one in (checker, facts))


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        {"steps": np.array([KEEP + 2**32, END])},
        {"steps": [KEEP - 0.5, END]},
        {"steps": [10**30]},
        {"symmetries": [[0.0, 1.0]]},
        {"symmetries": [[0, 1 + 2**16]]},
        {"symmetries": [[0, 10**30]]},
        {"symmetries": [[0, "1"]]},
        {"symmetries": [[0]]},
    ],
)
def test_numbers_are_neither_rounded_nor_wrapped(change, compiled):
    true = proof(TWO_CELLS, KEPT)
    assert outcome(true, compiled) == "accepted"
    assert outcome(replace(true, **change), compiled) == "rejected"


def test_a_symmetry_may_be_an_array_on_a_large_board():
    fact = Fact(Position.start(parse_game("9x9k5")), "O", 0, By.ANY, False)
    assert outcome(Certificate((fact,), [END], [np.arange(81, dtype=np.int32)[::-1]])) == "accepted"


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("within", [-(10**30), -1, 0, 1, 2, 999, 1000, 1024, 2**16, 2**32, 10**30])
def test_any_bound(within, compiled):
    for text, holds in ("O wins = 0 END", within >= 2), ("not O wins = END", within < 2):
        certificate = proof(FORK, f"... O: {text}")
        bounded = replace(certificate, facts=(replace(certificate.facts[0], within=within),))
        assert outcome(bounded, compiled) == ("accepted" if holds else "rejected")


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(("wins", "step"), [(True, KEEP), (False, KEEP), (False, BLOCK)])
def test_the_deepest_nest_fits_on_a_small_stack(wins, step, compiled):
    """On the largest board, after as many moves as there can be."""
    start = Position.start(Game.from_sets([range(400)], width=20, height=20, second_sets=[]))
    moves = list(range(397)) if wins else [step for cell in range(398) for step in (cell, PASS)]
    certificate = Certificate((Fact(start, "O", None, By.ANY, wins),), moves + [step] * 3000)
    before = threading.stack_size(4 << 20)
    try:
        with pytest.raises(Invalid, match="nest deeper"):
            facts.check_certificate(certificate, Clock(), compiled)
    finally:
        threading.stack_size(before)


def test_one_long_comparison_heeds_the_deadline():
    """In a single step, each of 20,000 goals is matched only by the last."""
    sets = [[0, one, two, 398, 399] for one in range(1, 202) for two in range(1, one)]
    game = Game.from_sets([*sets, [398, 399]], width=20, height=20, second_sets=[])
    stated = tuple(Fact(Position(game, 0, x, "O"), "O", None, By.ANY, False) for x in (1, 0))
    with pytest.raises(OutOfTime):
        facts.check_certificate(
            Certificate(stated, [KEEP, END, SEE, 0, 0], [range(400)]), clock := Clock(1), False
        )
    assert clock.elapsed < 20
