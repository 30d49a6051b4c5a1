"""SGF text to tokens, with each game's values read in the charset of its `CA`."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from ttt_logic.formats.files.sgf_values import Value, codec_for
from ttt_logic.formats.files.stream import Line, as_windows_text

_TOKEN = re.compile(r"[A-Za-z0-9]+|\S")
_CHARSET = re.compile(r"[;\]]\s*+CA\s*+\[([^\[\]]{0,40})\]")
_END_OF_ROOT = re.compile(r"(?:\]|\A\s*+;)\s*+(?:[()]\s*+)*+;\s*+\w++\s*+\[")
_CHARSET_OR_END_OF_ROOT = re.compile(f"{_CHARSET.pattern}|{_END_OF_ROOT.pattern}")
_SYNTAX = re.compile(r"[\s;()]*+[0-9A-Z][0-9A-Za-z]*+\s*+\[[^\]\\]*+\]|[\s;]*+\)[\s)]*+\Z")
_BRACKET = re.compile(r"\]")
_FARTHEST_LOOK = 8_192


class _Source:
    """The pieces of a file, with a bounded look at those to come."""

    def __init__(self, pieces: Iterable[Line]) -> None:
        self._pieces = iter(pieces)
        self._ahead: deque[Line] = deque()

    def __iter__(self) -> Iterator[Line]:
        while piece := self._ahead.popleft() if self._ahead else next(self._pieces, None):
            yield piece

    def look(self, piece: str, at: int, enough: re.Pattern[str]) -> str:
        """The text from this place on, until it holds `enough`."""
        text, seen = piece[at : at + _FARTHEST_LOOK], 0
        while len(text) < _FARTHEST_LOOK and not enough.search(text):
            if seen == len(self._ahead):
                if (following := next(self._pieces, None)) is None:
                    break
                self._ahead.append(following)
            text, seen = text + self._ahead[seen][1], seen + 1
        return text

    def syntax_follows(self, piece: str, at: int) -> bool:
        return bool(_SYNTAX.match(self.look(piece, at, _BRACKET)))

    def charset(self, piece: str, at: int) -> str | None:
        """The `CA` of the node that starts here. It may come after the values that need it."""
        match = _CHARSET_OR_END_OF_ROOT.search(self.look(piece, at, _CHARSET_OR_END_OF_ROOT))
        return match[1] if match else None


def sgf_tokens(pieces: Iterable[Line]) -> Iterator[tuple[int, str, str]]:
    """The line, kind and text of each token. Only the start of a long value, such as a comment, is kept.

    A value is of the kind `open` if it never ends, and `unclear` if its end depends on an unknown charset.
    """
    source = _Source(pieces)
    value: Value | None = None
    codec: str | None = None
    name = ""
    opened = depth = 0
    for number, piece in source:
        at = 0
        while at < len(piece):
            if value:
                start, at = at, piece.find("]", at) + 1 or len(piece)
                if value.ends_with(piece[start:at], partial(source.syntax_follows, piece, at)):
                    yield opened, "unclear" if value.is_unclear else "value", value.text
                    codec = codec_for(value.text) if name == "CA" else codec
                    value = None
                continue
            if not (match := _TOKEN.search(piece, at)):
                break
            token, at = match[0], match.end()
            if token == "[":
                value, opened = Value(codec), number
            elif token in "();":
                if token == "(" and not depth:
                    codec = codec_for(source.charset(piece, at) or "utf-8")
                depth = max(depth + (token == "(") - (token == ")"), 0)
                yield number, token, token
            elif token.isascii() and token.isalnum():
                name = token
                yield number, "name", token
            else:
                yield number, "other", as_windows_text(token)
    if value:
        yield opened, "open", value.text
