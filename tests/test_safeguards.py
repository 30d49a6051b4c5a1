"""What a command does when it is about to lose something, or cannot keep its word."""

import pytest

import ttt_logic
from ttt_logic import LimitError, OutOfTime
from ttt_logic.logic import export
from ttt_logic.prover import certificates

WON = "#positions a\n#times t\n#blackturns t\n#blackwins a\n"


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("draw @kept -o kept", "028"),
        ("draw @kept -o link", "028"),
        ("verify @kept 'O wins' --proof ./kept", "028"),
        ("verify 028 @kept --proof kept", "O wins"),
        ("prove @kept --proof kept", "true"),
        ("search @kept --proof kept", "false"),
        ("export @kept --format dimacs -o kept", "over"),
        ("export over --position @kept --format dimacs -o kept", "028"),
        ("search false -o new --proof new", ""),
    ],
)
def test_an_argument_file_is_never_overwritten(ttt, tmp_path, command, text):
    (tmp_path / "kept").write_text(text)
    (tmp_path / "link").symlink_to("kept")
    ran = ttt(command)
    assert (ran.code, "would be lost" in ran.err, (tmp_path / "kept").read_text()) == (2, True, text)


def test_a_file_on_standard_input_is_never_overwritten(tmp_path, monkeypatch):
    (tmp_path / "kept").write_text("028")
    with (tmp_path / "kept").open() as file:
        monkeypatch.setattr("sys.stdin", file)
        assert ttt_logic.cli.invoke(["draw", "-", "-o", str(tmp_path / "kept")]) == 2
    assert (tmp_path / "kept").read_text() == "028"


def test_a_repeated_option_keeps_its_last_value_with_a_warning(ttt):
    ran = ttt("count 'stones = 1' --game 3x3 --game=2x2 --distinct --distinct")
    assert (ran.out, ran.err.count("Warning"), "--game is given 2 times" in ran.err) == ("4\n", 1, True)


@pytest.mark.parametrize("error", [OutOfTime(), LimitError("too large")])
@pytest.mark.parametrize(
    ("command", "answer", "code"),
    [
        ("search 'O wins in 4' --proof proof", "No position matches", 3),
        ("search 'O wins in 2' --limit 2 --proofs .", "Found 2 positions.", 3),
        ("prove 'not O wins in 4' --proof proof", "It holds", 3),
        ("verify 028 'O wins' --proof proof", "It holds", 3),
        ("verify 028 'X wins' --proof proof", "It does not hold", 3),
        ("prove 'not O wins' --proof proof", "It fails", 3),
        ("solve won.pg --proof proof", "Black wins", 0),
    ],
)
def test_a_missing_proof_is_no_unknown_answer(ttt, tmp_path, monkeypatch, command, answer, code, error):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(export, "refutation", fail)
    monkeypatch.setattr(certificates, "certificates", fail)
    (tmp_path / "won.pg").write_text(WON)
    ran = ttt(command)
    said = ran.out + ran.err
    assert (ran.code, answer in said, "proof is missing" in said) == (code, True, True)
    assert "unknown" not in said.lower() and not list(tmp_path.glob("proof*"))


@pytest.mark.parametrize("error", [KeyError("oops"), EOFError(), BaseException("panic")])
def test_an_unexpected_failure_exits_70(ttt, monkeypatch, error):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(ttt_logic, "verify", fail)
    ran = ttt("verify 028 over")
    assert (ran.code, "bug" in ran.err, "Traceback" in ran.err) == (70, True, False)
