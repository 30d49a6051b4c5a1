"""Result files, and searches with several jobs."""

import json
import resource
import shutil
import subprocess

import pytest
from samples import ROOT, TTT, enumerated

from ttt_logic import InputError, parse_game, search
from ttt_logic.game.symmetry import canonical
from ttt_logic.query.parser import parse_measure
from ttt_logic.reference.meaning import Meaning

SEARCH = "search 'turn = O and O wins in 2' --json -o set.jsonl"
FORKS = "turn = O and O wins in 4 and keys = 1"


def stored(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_second_run_keeps_and_adds(ttt, tmp_path):
    first = ttt(f"{SEARCH} --limit 3").records
    second = ttt("search 'TURN=o and O wins in 2 # respelt' --json -o set.jsonl --limit 5").records
    assert stored(tmp_path / "set.jsonl") == first + second
    assert len({record["position"] for record in first + second}) == 5
    assert ttt(f"{SEARCH} --limit 5")[:2] == (0, "")


@pytest.mark.parametrize(
    "other", ["search over", f"{SEARCH} --game 4x3", f"{SEARCH} --first X", f"{SEARCH} --minimize stones"]
)
def test_a_file_from_another_search_is_left_alone(ttt, tmp_path, other):
    ttt(f"{SEARCH} --limit 2")
    before = (tmp_path / "set.jsonl").read_bytes()
    ran = ttt(f"{other} -o set.jsonl")
    assert (ran.code, (tmp_path / "set.jsonl").read_bytes()) == (2, before)
    assert "line 1" in ran.err


def test_a_file_that_is_not_results_is_left_alone(ttt, tmp_path):
    (tmp_path / "set.jsonl").write_text("my notes")
    assert (ttt(SEARCH).code, (tmp_path / "set.jsonl").read_text()) == (2, "my notes")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: (text + text[:40]).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["torn", "no newline", "saved by an editor"],
)
def test_a_damaged_tail_loses_nothing(ttt, tmp_path, damage):
    first = ttt(f"{SEARCH} --limit 2")
    (tmp_path / "set.jsonl").write_bytes(damage(first.out))
    assert first.records + ttt(f"{SEARCH} --limit 4").records == stored(tmp_path / "set.jsonl")


def test_a_best_so_far_becomes_optimal_in_place(ttt, tmp_path):
    command = "search 'stones <= 1 and cell(0) = O and turn = O' --maximize stones -o best.jsonl --json"
    (record,) = ttt(command).records
    (tmp_path / "best.jsonl").write_text(json.dumps({**record, "optimal": False}) + "\n")
    assert ttt(command).records == stored(tmp_path / "best.jsonl") == [record]


def test_result_files_of_every_released_format_still_open(ttt, tmp_path):
    shutil.copy(ROOT / "tests" / "stored" / "results-1.jsonl", tmp_path / "set.jsonl")
    assert len(ttt("filter 'O wins in 2' set.jsonl --json").records) == 2
    assert len(ttt(f"{SEARCH} --limit 3").records) == 1
    assert ttt("book set.jsonl -o set.html").code == 0


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_kill_9_loses_no_printed_result(tmp_path, jobs):
    command = [
        *TTT,
        "search",
        FORKS,
        "--game",
        "5x5k4",
        "--json",
        "--no-check",
        "--jobs",
        jobs,
        "-o",
        tmp_path / "set.jsonl",
    ]
    with subprocess.Popen(
        [*command, "--limit", "100000"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        printed = [json.loads(process.stdout.readline()) for _ in range(5)]
        process.kill()
        process.communicate(timeout=60)  # it ends only when the workers, which share its standard error, do
    kept = len(stored(tmp_path / "set.jsonl"))
    subprocess.run([*command, "--limit", str(kept + 5)], check=True, capture_output=True)
    records = stored(tmp_path / "set.jsonl")
    assert records[:5] == printed
    assert len({record["position"] for record in records}) == len(records) == kept + 5


def test_jobs_find_every_class_once():
    query = "turn = O and O wins in 3"
    found = search(query, engine="prover", jobs=2, limit=None, distinct=True)
    classes = [canonical(result.position) for result in found]
    assert sorted(map(str, classes)) == sorted(
        {str(canonical(one)) for one in enumerated(parse_game(), query)}
    )
    assert found.summary.complete


def test_jobs_optimise():
    (best,) = search("turn = O", maximize="depth(O)", engine="prover", jobs=2, limit=1)
    assert (best.depth, best.optimal) == (3, True)


def test_a_dask_cluster_runs_the_same_workers():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        address = cluster.scheduler_address
        results = list(search(FORKS, game="5x5k4", limit=4, cluster=address))
    assert len({result.position for result in results}) == 4
    assert all(result.depth == 4 and "certificate" in result.checked_by for result in results)
    with pytest.raises(InputError, match="cannot reach"):
        list(search(FORKS, game="5x5k4", cluster=address))


def test_a_short_write_is_noticed_and_leaves_whole_records(tmp_path):
    ran = subprocess.run(
        [*TTT, "search", "X wins in 2", "--json", "-o", tmp_path / "set.jsonl"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (ran.returncode, "cannot write" in ran.stderr) == (2, True)
    assert ran.stdout == (tmp_path / "set.jsonl").read_text() != ""


def test_a_second_search_on_one_file_is_refused(ttt, tmp_path):
    (tmp_path / "link.jsonl").symlink_to("set.jsonl")
    first = search("turn = O and O wins in 2", limit=2, output=tmp_path / "link.jsonl")
    next(first)
    ran = ttt(SEARCH)
    assert (ran.code, ran.out, "another search" in ran.err) == (2, "", True)
    next(first)
    assert len(ttt(f"{SEARCH} --limit 3").records) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link.jsonl", "set.jsonl"]


def test_a_refused_search_lets_go_of_its_file(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError) as refusal:
        search("over", output=tmp_path / "set.jsonl", proofs=tmp_path / "file" / "proofs")
    assert next(search("over", output=tmp_path / "set.jsonl")) and refusal


@pytest.mark.parametrize(
    "objectives",
    [
        ["minimize stones", "maximize keys"],
        ["maximize keys", "minimize stones"],
        ["maximize depth(O)", "maximize stones(X)", "minimize stones(corners)"],
    ],
)
def test_later_objectives_break_ties(ttt, objectives):
    game, query = parse_game(), "turn = O and O wins and stones <= 3"
    numbers = [(text[:3] == "max", parse_measure(text.split()[1], game)) for text in objectives]
    meaning = Meaning(game)
    values = {one: [meaning.value(number, one) for _, number in numbers] for one in enumerated(game, query)}
    best = max(
        values.values(), key=lambda row: [n if up else -n for n, (up, _) in zip(row, numbers, strict=True)]
    )
    options = [word for text in objectives for word in f"--{text}".split()]
    records = ttt(["search", query, *options, "--all", "--json", "--no-check", "-o", "best.jsonl"]).records
    assert {record["position"] for record in records} == {str(one) for one in values if values[one] == best}
    for record in records:
        assert [record["objective"], *record["tie_breaks"]] == objectives
        assert [record["value"], *record["tie_values"]] == best
    assert ttt(["search", query, *options[:2], "-o", "best.jsonl"]).code == 2
