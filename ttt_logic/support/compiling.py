"""Compiling with Numba, through a cache that is never stale and whose faults cost only time."""

import gc
import hashlib
import re
from collections.abc import Callable, Container
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, typeinfer

from ttt_logic.support.progress import NOTICES

Function = TypeVar("Function", bound=Callable[..., Any])
_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (ttt_logic[\w.]*) import", re.MULTILINE)
_NUMBA: Any = caching
LATER = object()


def compiled(signature: object = None, **options: object) -> Callable[[Function], Function]:
    """Kernels allocate nothing, so they are built without reference counts, which would double their time.

    A function with no signature is a helper, which only compiled code can call. With `LATER` it is compiled
    by `specialise`, for each signature that a job needs.
    """

    def compile_(function: Function) -> Function:
        jit: Any = numba.njit
        wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": signature is None}
        kernel = jit(nogil=True, _nrt=False, error_model="numpy", **wrappers, **options)(function)
        if signature is not None and kernel is not function:
            with suppress(RuntimeError, OSError):  # there is nowhere to keep a cache
                kernel._cache = _Cache(function)
            if signature is not LATER:
                specialise(kernel, signature)
        return cast(Function, kernel)

    return compile_


def specialise(kernel: Any, signature: object) -> None:
    if getattr(signature, "args", None) in kernel.overloads:
        return
    kernel.disable_compile(False)
    with ExitStack() as stack:
        stack.enter_context(cast(Any, typeinfer).register_dispatcher(kernel))  # so that it can call itself
        if gc.isenabled():  # collecting takes a fifth of the time, and frees little
            gc.disable()
            stack.callback(gc.enable)
        kernel.compile(signature)
    kernel.disable_compile()


def compiled_copy(module: ModuleType, entries: Container[str], inlined: Container[str]) -> dict[str, Any]:
    """The module's names, with each function compiled. The module itself stays plain Python.

    `entries` are for `specialise`. Functions that return a slice must be `inlined`, since there are no
    reference counts.
    """
    names = dict(vars(module))
    for name, value in vars(module).items():
        if isinstance(value, FunctionType) and value.__module__ == module.__name__:
            compile_ = compiled(
                LATER if name in entries else None, inline="always" if name in inlined else "never"
            )
            names[name] = compile_(FunctionType(value.__code__, names, name))
    return names


@cache
def source_digest(path: Path) -> str:
    """Of a module and all that it imports from this package. Numba itself looks at the one file only."""
    digest, paths = hashlib.sha256(), [path]
    for module in paths:
        digest.update(source := module.read_bytes())
        imported = (_ROOT / f"{name.decode().replace('.', '/')}.py" for name in _IMPORT.findall(source))
        paths += [other for other in dict.fromkeys(imported) if other not in paths and other.is_file()]
    return digest.hexdigest()[:16]


@cache
def _announce(kernel: str) -> None:
    NOTICES.info("Compiling the %s kernel. This can take half a minute, and is done once.", kernel)


class _Cache(_NUMBA.FunctionCache):  # type: ignore[misc]
    """The digest is in the files' names, so that a write which fails halfway cannot revive old code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._kernel = function.__module__.split(".")[:3][-1]
        self._stem, self._digest = (
            self._impl.filename_base,
            source_digest(Path(function.__code__.co_filename)),
        )
        self._cache_file = _NUMBA.IndexDataCacheFile(
            self.cache_path, f"{self._stem}.{self._digest}", self._digest
        )

    def load_overload(self, signature: object, context: object) -> object:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            found = None
        if found is None:
            _announce(self._kernel)
        return found

    def save_overload(self, signature: object, code: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, code)
            for file in Path(self.cache_path).glob(f"{self._stem}.*.nb[ic]"):
                if self._digest not in file.name:
                    file.unlink()
