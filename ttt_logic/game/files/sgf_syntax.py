"""The syntax of SGF: text to a stream of nodes and parentheses, holding one node at a time."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from ttt_logic.game.files.stream import Line
from ttt_logic.support.errors import quoted

_TOKEN = re.compile(r"[A-Za-z]+|\S")
_VALUE_TOKEN = re.compile(r"[^\\\]]+|.", re.DOTALL)
_LONGEST_VALUE = 40
_MOST_VALUES = 2_000


@dataclass
class Node:
    line: int
    properties: dict[str, list[str]] = field(default_factory=dict)
    fault: str = ""


def sgf_events(pieces: Iterable[Line], wanted: Container[str]) -> Iterator[Node | Line]:
    """Each node with its wanted properties, and each parenthesis with its line."""
    node: Node | None = None
    name, named = "", False
    for number, kind, text in _tokens(pieces):
        if kind in "();":
            if node:
                node.fault = node.fault or (f"{quoted(name)} has no value in [ ]" if named else "")
                yield node
            node, name, named = Node(number) if kind == ";" else None, "", False
            if kind != ";":
                yield number, kind
        elif node is None:
            if kind == "value":
                yield number, "["
        elif kind == "name":
            # Old files spell AB as AddBlack, and a name may be cut between two pieces.
            name, named = ((name if named else "") + text)[:_LONGEST_VALUE], True
        elif kind == "value" and name:
            key, named = re.sub("[a-z]", "", name) or name.upper(), False
            if key in wanted:
                node.line = number if key in ("B", "W") else node.line
                values = node.properties.setdefault(key, [])
                if len(values) < _MOST_VALUES:
                    values.append(text.strip())
                else:
                    node.fault = f"{key} has more values than any board has cells"
        elif not node.fault:
            node.fault = "a [ is never closed" if kind == "open" else f"{quoted(text)} is out of place"
    if node:
        node.fault = node.fault or (f"{quoted(name)} has no value in [ ]" if named else "")
        yield node


def _tokens(pieces: Iterable[Line]) -> Iterator[tuple[int, str, str]]:
    """The line, kind and text of each token. Only the start of a long value, such as a comment, is kept."""
    value: str | None = None
    escaped, opened = False, 0
    for number, piece in pieces:
        at = 0
        while match := (_TOKEN if value is None else _VALUE_TOKEN).search(piece, at):
            token, at = match[0], match.end()
            if value is None:
                if token == "[":
                    value, opened = "", number
                elif token in "();":
                    yield number, token, token
                else:
                    yield number, "name" if token.isascii() and token.isalpha() else "other", token
            elif escaped or token not in "\\]":
                value, escaped = (value + token.strip("\n"))[:_LONGEST_VALUE], False
            elif token == "\\":
                escaped = True
            else:
                yield opened, "value", value
                value = None
    if value is not None:
        yield opened, "open", value
