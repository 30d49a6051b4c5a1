"""Reading text as people save it, and writing files whole or not at all."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from ttt_logic.support.errors import InputError

StrPath = str | os.PathLike[str]
_LARGEST_FILE, _BLOCK = 1 << 30, 1 << 20
_GZIP_MARK, _GZIP_LEVEL = b"\x1f\x8b", 5

# UTF-32 comes first because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(head: bytes) -> str:
    """The encoding that a file's first bytes announce, else UTF-8."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if head.startswith(mark)), "utf-8-sig")


def decode(data: bytes, source: str) -> str:
    """Text with plain line ends and no byte-order mark. What is not Unicode is read as Windows-1252."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"{source}: this is not a text file; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def file_error(action: str, path: StrPath, error: OSError) -> InputError:
    return InputError(f"cannot {action} {path}: {(error.strerror or str(error)).lower()}")


def read_text(path: StrPath, max_bytes: int = _LARGEST_FILE) -> str:
    return decode(_read_bytes(path, max_bytes), str(path))


def read_unpacked(path: StrPath, max_bytes: int = _LARGEST_FILE) -> str:
    """The text of a file that may be gzipped, whatever its name."""
    import gzip
    import zlib

    data = _read_bytes(path, max_bytes)
    if data.startswith(_GZIP_MARK):
        try:
            # Measured first, so that a file which unpacks to too much takes no memory.
            with gzip.open(io.BytesIO(data)) as file:
                while file.read(_BLOCK):
                    if file.tell() > max_bytes:
                        raise InputError(f"{path}: it unpacks to more than the limit of {max_bytes:,} bytes")
            data = gzip.decompress(data)
        except (EOFError, OSError, zlib.error):
            raise InputError(f"{path}: the gzipped file is cut off or damaged") from None
    return decode(data, str(path))


def _read_bytes(path: StrPath, max_bytes: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise file_error("read", path, error) from None
    if len(data) > max_bytes:
        raise InputError(f"{path}: the file is larger than the limit of {max_bytes:,} bytes")
    return data


def require_writable(path: StrPath, source: StrPath | None = None) -> None:
    """Fail now, and not after a long search, if `path` could not be written or is the input `source`."""
    target = Path(path)
    if path == "-":
        raise InputError("cannot write to -: name a file, or leave the option out and use standard output")
    if source is not None and is_same_file(target, Path(source)):
        raise InputError(f"cannot write {path}: it is the input, which would be lost")
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {target.parent}")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def is_same_file(one: Path, two: Path) -> bool:
    """Whether writing one would replace the other, which may not exist yet."""
    if one.exists() and two.exists():
        return one.is_file() and one.samefile(two)
    return one.resolve() == two.resolve()


@contextmanager
def locked(path: StrPath) -> Iterator[None]:
    """Keep other runs of this program from writing the file. The lock ends with the process at the latest."""
    from filelock import FileLock, Timeout

    target = Path(path).resolve()
    guard = target.with_name(f".{target.name}.lock")
    lock = FileLock(guard, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"cannot write {path}: another search is adding to it; wait for that to end"
        ) from None
    except OSError as error:
        raise file_error("lock", path, error) from None
    try:
        yield
    finally:
        with suppress(OSError):
            guard.unlink()  # while it is held, so that nobody can hold it too
        lock.release()


def append_text(path: StrPath, text: str) -> None:
    """Add all of the text or none of it."""
    try:
        with Path(path).open("ab", buffering=0) as file:
            data, size = text.encode(), os.fstat(file.fileno()).st_size
            try:
                while data:  # a full disk first shows as a short write
                    data = data[file.write(data) :]
            except OSError:
                with suppress(OSError):
                    file.truncate(size)
                raise
    except OSError as error:
        raise file_error("write", path, error) from None


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise file_error("make the folder", folder, error) from None


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def write_packed(path: StrPath, pieces: Iterable[str]) -> None:
    """Write the text, gzipped if the name ends in `.gz`."""
    import gzip

    with replacing(path) as file:
        # With no name and no time in it, the same text gives the same file.
        packed = str(path).lower().endswith(".gz")
        with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) if packed else nullcontext(file) as target:
            for piece in pieces:
                target.write(piece.encode())


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Replace the file in one step, so that a crash leaves either the old text or the new."""
    require_writable(path)
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device must not be replaced
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise file_error("write", path, error) from None
