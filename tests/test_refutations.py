"""Proofs about all positions: that nothing matches, and that nothing is better."""

import json

import pytest
from samples import ROOT

from ttt_logic import InputError, check, prove, search
from ttt_logic.certify import lemma_proofs
from ttt_logic.certify.proofs import check_document
from ttt_logic.logic import relaxation
from ttt_logic.support import policy
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import ProofMissing

STORED = ROOT / "tests" / "stored"


def stored(kind):
    return json.loads((STORED / f"{kind}-2.json").read_text())


def flaw(document):
    report = check_document(document, "proof", Clock(60))
    return None if report.valid else report.reason


@pytest.fixture
def by_lemmas(monkeypatch):
    """Even where the whole formula is small."""
    monkeypatch.setattr(policy, "TINY_CELLS", 0)
    monkeypatch.setattr(policy, "WHOLE_PROOF_CLAUSES", -1)


@pytest.mark.parametrize("kind", ["none", "optimum"])
def test_stored_proofs_still_open(kind):
    report = check(STORED / f"{kind}-2.json")
    assert report.valid and "encoder is trusted" in report.reason


def test_a_proof_outlives_its_encoder(monkeypatch):
    monkeypatch.setattr(relaxation.Relaxation, "add_chains", lambda self: self._atom())
    monkeypatch.setattr(relaxation.Relaxation, "tighten", lambda self: self._atom())
    report = check(STORED / "none-2.json")
    assert report.valid and "afresh" in report.reason


@pytest.mark.parametrize(
    ("game", "query"),
    [
        ("7x7k5", "O wins within 3 and stones(O) <= 1"),
        ("7x7k4", "turn = O and O wins by threats in 6 and stones(O) <= 2"),
    ],
)
def test_none_has_a_proof_on_a_large_board(tmp_path, game, query):
    assert prove(f"not ({query})", game=game, proof=tmp_path / "proof.json").proof_missing is None
    document = json.loads((tmp_path / "proof.json").read_text())
    assert (document["kind"], flaw(document)) == ("none", None)
    assert "matches" in flaw({**document, "query": query[:-1] + "3"})


@pytest.mark.parametrize(
    ("game", "claim"),
    [
        ("3x3+misere", "stones = 0 implies not mover wins"),
        ("notakto", "stones = 0 implies not opponent wins"),
        ("4x3k3+exact", "stones = 0 implies not mover wins within 3"),
        ("3x3", "stones <= 1 implies keys = 0 or stones = 1"),
    ],
)
@pytest.mark.usefixtures("by_lemmas")
def test_lemmas_serve_any_game_word_and_engine(tmp_path, game, claim):
    assert prove(claim, game=game, engine="bdd", proof=tmp_path / "proof.json")
    assert "lemma" in check(tmp_path / "proof.json").reason


def test_an_altered_lemma_is_rejected():
    document = stored("none")
    (refutation,) = document["refutations"]

    def with_lemmas(*lemmas, **fields):
        return flaw({**document, "refutations": [{**refutation, "lemmas": list(lemmas), **fields}]})

    lemmas = refutation["lemmas"]
    fact = next(lemma for lemma in lemmas if ": not " in lemma)
    assert with_lemmas(*lemmas) is None
    assert "do not rule out" in with_lemmas()
    assert "does not follow" in with_lemmas(*lemmas, drat="0\n") or with_lemmas(*lemmas, drat="")
    assert "is not shown" in with_lemmas(*lemmas, fact.replace(": not ", ": "))
    assert "is not shown" in with_lemmas(*lemmas, "...../.OO../...../...../..... O: not O wins within 4")
    assert "is not shown" in flaw({**document, "certificates": []})
    for text in ("O to move: O forces 1", "O to move: O forces 1 99", "O to move: O forces 1 1", "no", 7):
        with pytest.raises(InputError, match="not a lemma"):
            with_lemmas(text)


def test_an_altered_optimum_is_rejected():
    document = stored("optimum")
    first, second = document["values"]
    assert "false" in flaw({**document, "values": [first - 1, second]})
    assert "false" in flaw({**document, "values": [first, second + 1]})
    assert "matches" in flaw({**document, "objectives": ["maximize stones(O)", document["objectives"][1]]})
    assert "matches" in flaw({**document, "objectives": [document["objectives"][0], "maximize stones(X)"]})
    assert "needs 2" in flaw({**document, "refutations": document["refutations"][:1]})


@pytest.mark.parametrize("objectives", [["maximize depth(O)", "minimize stones"], ["minimize stones - keys"]])
def test_an_optimum_has_a_proof(tmp_path, objectives):
    best = next(
        search(
            "turn = O and O wins", game="3x2k2", objectives=objectives, limit=1, proof=tmp_path / "best.json"
        )
    )
    report = check(tmp_path / "best.json")
    assert report.valid and f"'{best.position}'" in report.claim and f"is {best.value}" in report.claim


@pytest.mark.usefixtures("by_lemmas")
def test_a_proof_past_the_limit_leaves_the_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(lemma_proofs, "MAX_LEMMAS", 0)
    found = search("stones = 0 and O wins", proof=tmp_path / "proof.json")
    with pytest.raises(ProofMissing, match="limit of 0 lemmas"):
        list(found)
    assert found.summary.complete and not list(tmp_path.iterdir())


def test_a_query_too_large_to_encode_is_refused_without_advice_for_a_search():
    fields = {
        "game": "gomoku",
        "first": "O",
        "query": "O wins in 9",
        "cnf": "p cnf 1 2\n1 0\n-1 0\n",
        "drat": "0\n",
    }
    with pytest.raises(InputError, match=r"limit of [\d,]+ clauses$"):
        flaw({"format": 1, "kind": "refutation", **fields})
