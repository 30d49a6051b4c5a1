"""The cache of compiled kernels: no fault in it may change an answer or an exit code."""

import os
import resource
import shutil
import subprocess
import sys

import pytest
from samples import ROOT

KERNEL = """\
import numba
from ttt_logic.helper import helper
from ttt_logic.support.compiling import compiled

@compiled(numba.int64())
def kernel():
    return helper()

print(kernel(), "loaded" if kernel.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    """Runs a kernel whose helper, in another file, returns `value`."""
    package = tmp_path / "ttt_logic"
    shutil.copytree(ROOT / "ttt_logic" / "support", package / "support")
    (package / "__init__.py").touch()
    (package / "kernel.py").write_text(KERNEL)

    def run(value, largest_file=resource.RLIM_INFINITY):
        helper = f"from ttt_logic.support.compiling import compiled\nhelper = compiled()(lambda: {value})\n"
        (package / "helper.py").write_text(helper)
        ran = subprocess.run(
            [sys.executable, "-B", "-m", "ttt_logic.kernel"],
            cwd=tmp_path,
            env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file)),
            capture_output=True,
            text=True,
            check=True,
        )
        return ran.stdout.strip()

    return run


def test_a_changed_helper_is_compiled_again(run, tmp_path):
    assert [run(1), run(1), run(2)] == ["1 compiled", "1 loaded", "2 compiled"]
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_again(run, tmp_path, suffix):
    run(1)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(b"")
    assert [run(1), run(1)] == ["1 compiled", "1 loaded"]


def test_a_cache_that_cannot_be_written_revives_no_old_code(run):
    assert [run(1), run(2, largest_file=2000), run(2)] == ["1 compiled", "2 compiled", "2 compiled"]
