"""`check`: read a proof file, and hand it to the checker."""

import json

from ttt_logic.certify.proofs import ProofCheck, check_document
from ttt_logic.support.arguments import typed
from ttt_logic.support.clock import Clock
from ttt_logic.support.errors import InputError
from ttt_logic.support.files import StrPath, read_text


@typed
def check(path: StrPath, *, timeout: float | None = None) -> ProofCheck:
    """Check a proof file. One that is not a proof at all, or is cut off, raises `InputError`.

    >>> import tempfile, ttt_logic as ttt
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = ttt.verify("028", "O wins in 2", proof=f"{folder}/proof.json")
    ...     ttt.check(f"{folder}/proof.json").valid
    True
    """
    clock = Clock(timeout)
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        cause = "the file is cut off or is not JSON"
        raise InputError(f"{path}, line {error.lineno}, column {error.colno}: {cause}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{path}: this is not a proof file") from None
    return check_document(document, str(path), clock)
