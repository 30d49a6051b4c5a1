"""Where an SGF value ends. In a double-byte charset, half a character can look like `\\` or `]`."""

import codecs
import re
from collections.abc import Callable

from ttt_logic.formats.files.stream import as_windows_text, has_undecoded_bytes

LONGEST_VALUE = 120

# Files that name these charsets hold the characters of their supersets too.
_SUPERSETS = {
    **dict.fromkeys(["shift_jis", "shift_jis_2004", "shift_jisx0213", "windows-31j"], "cp932"),
    **dict.fromkeys(["gb2312", "gbk"], "gb18030"),
    **dict.fromkeys(["big5", "big-5"], "big5hkscs"),
    "euc_kr": "cp949",
}
_SYNTAX = "(;B[a]\\"
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_DOUBTFUL_BRACKET = re.compile(r"(?:[^\0-\x7f]\\*+|\x1b.*)\]\Z", re.DOTALL)
_TAIL_LENGTH = 200


def codec_for(charset: str) -> str | None:
    """The codec that a `CA` names. None if it is unknown, or cannot be true of text that was read as SGF."""
    name = charset.strip().lower().removeprefix("x-")
    for spelling in (_SUPERSETS.get(name, name), name.replace("windows-", "cp")):
        try:
            codec = codecs.lookup(spelling).name
            codec = _SUPERSETS.get(codec, codec)
            if _SYNTAX.encode().decode(codec, "replace") == _SYNTAX:
                return None if codec == "utf-8" else codec
        except (LookupError, ValueError):
            continue
    return None


class _Reading:
    """The start of a value with its escapes undone, and whether the last text closed it."""

    def __init__(self) -> None:
        self.start = ""
        self.closed = False
        self._open_escape = ""

    def add(self, text: str) -> None:
        text = self._open_escape + text
        bare = _ESCAPE.sub("", text)
        self.closed = bare.endswith("]")
        self._open_escape = "\\" if bare.endswith("\\") else ""
        if len(self.start) < LONGEST_VALUE:
            kept = text[: -1 if self.closed or self._open_escape else None]
            self.start = (self.start + _ESCAPE.sub(r"\1", kept).replace("\n", ""))[:LONGEST_VALUE]


class Value:
    """One value, read both as it stands and in the declared charset, since a `CA` may be out of date."""

    def __init__(self, codec: str | None) -> None:
        self.is_unclear = False
        self._decoder = codecs.getincrementaldecoder(codec)("replace") if codec else None
        self._plain = _Reading()
        self._declared = _Reading() if codec else self._plain
        self._is_utf8 = True
        self._tail = ""

    @property
    def text(self) -> str:
        return as_windows_text((self._declared if self._declared.closed else self._plain).start)

    def ends_with(self, chunk: str, syntax_follows: Callable[[], bool]) -> bool:
        """Take text that has no `]` but at its end, and say whether that closes the value."""
        self._plain.add(chunk)
        if self._decoder:
            self._declared.add(self._decoder.decode(chunk.encode("utf-8", "surrogateescape")))
            self._is_utf8 = self._is_utf8 and not has_undecoded_bytes(chunk)
        self._tail = (self._tail + chunk)[-_TAIL_LENGTH:]
        if self._declared.closed and (self._plain.closed or not self._is_utf8 or self._tail.isascii()):
            return True
        if self._declared.closed or self._plain.closed:
            return syntax_follows()
        self.is_unclear = bool(_DOUBTFUL_BRACKET.search(self._tail)) and syntax_follows()
        return self.is_unclear
