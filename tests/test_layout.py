"""The shape of the package: who may import whom, and what is public."""

import ast
import subprocess
import sys

import pytest
from samples import ROOT

import ttt_logic

ORDER = [
    *("support", "game", "formats", "query", "reference", "logic", "prover", "hunt", "engines"),
    *("certify", "solution", "finding", "commands", "puzzles", "cli"),
]


def layers_imported_by(layer):
    for path in (ROOT / "ttt_logic" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom | ast.Import):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                names = (
                    [node.module] if isinstance(node, ast.ImportFrom) else [name.name for name in node.names]
                )
                yield from (
                    (f"{name}.public").split(".")[1] for name in names if name.startswith("ttt_logic")
                )


@pytest.mark.parametrize("layer", ORDER)
def test_a_layer_imports_only_from_those_before_it(layer):
    allowed = {*ORDER[: ORDER.index(layer) + 1], *["public"] * (layer == "cli")}
    allowed -= set() if layer in ("explore", "reference") else {"reference"}
    assert set(layers_imported_by(layer)) <= allowed


def test_every_layer_is_listed():
    assert {path.parent.name for path in (ROOT / "ttt_logic").glob("*/__init__.py")} == set(ORDER)


def test_the_public_names_exist():
    assert sorted(" ".join(ttt_logic._HOMES.values()).split()) == sorted(ttt_logic.__all__)
    assert all(getattr(ttt_logic, name).__name__ == name for name in ttt_logic.__all__)


@pytest.mark.parametrize(("arguments", "needed"), [(["--help"], []), (["verify", "028", "O wins"], ["lark"])])
def test_a_command_loads_only_the_libraries_that_it_needs(arguments, needed):
    heavy = ["lark", "pysat", "z3", "oxidd", "numpy", "numba", "jinja2", "distributed"]
    script = f"import sys, ttt_logic.cli as c; c.invoke({arguments}); "
    script += f"print([m for m in {heavy} if m in sys.modules])"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout.splitlines()[-1] == str(needed)
