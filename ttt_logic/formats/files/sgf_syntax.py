"""The syntax of SGF: text to a stream of nodes and parentheses, holding one node at a time."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from ttt_logic.formats.files.sgf_tokens import sgf_tokens
from ttt_logic.formats.files.sgf_values import LONGEST_VALUE
from ttt_logic.formats.files.stream import Line
from ttt_logic.support.errors import quoted

_MOST_VALUES = 2_000
_NUMBERED_MOVE = re.compile(r"[0-9]+[BW]|[BW][0-9]+")
_FAULTS = {
    "open": "a [ is never closed",
    "unclear": "where a value ends depends on its charset: name that in CA, as in CA[GBK] or CA[Shift_JIS]",
}


@dataclass
class Node:
    line: int
    properties: dict[str, list[str]] = field(default_factory=dict)
    fault: str = ""


def sgf_events(pieces: Iterable[Line], wanted: Container[str]) -> Iterator[Node | Line]:
    """Each node with its wanted properties, and each parenthesis with its line."""
    node: Node | None = None
    name, named = "", False
    for number, kind, text in sgf_tokens(pieces):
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
            name, named = ((name if named else "") + text)[:LONGEST_VALUE], True
        elif kind == "value" and name:
            key, named = re.sub("[a-z]", "", name) or name.upper(), False
            if _NUMBERED_MOVE.fullmatch(key):
                node.fault = node.fault or f"{quoted(name)} is no property: a move is B or W"
            elif key in wanted:
                node.line = number if key in ("B", "W") else node.line
                values = node.properties.setdefault(key, [])
                if len(values) < _MOST_VALUES:
                    values.append(text.strip())
                else:
                    node.fault = f"{key} has more values than any board has cells"
        elif not node.fault:
            node.fault = _FAULTS.get(kind) or f"{quoted(text)} is out of place"
    if node:
        node.fault = node.fault or (f"{quoted(name)} has no value in [ ]" if named else "")
        yield node
