"""From Lark's parse tree to the typed tree: known words, right arguments, cells that the game has."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, cast

from lark import Token, Tree

from ttt_logic.game.notation import cell_name, cell_names, parse_cell
from ttt_logic.game.rules import Game
from ttt_logic.query import tree
from ttt_logic.query.patterns import board_pattern, shape_pattern
from ttt_logic.query.printer import nesting_of, show
from ttt_logic.query.source import Source
from ttt_logic.query.words import PLAYERS, REGIONS, WORDS, Signature
from ttt_logic.support.errors import InputError, LimitError, quoted, suggestion
from ttt_logic.support.limits import MAX_NESTING, MAX_QUERY_BYTES

Parsed = Tree[Token]
_CONNECTIVES = {"iff": tree.Iff, "implies": tree.Implies, "disjunction": tree.Or, "conjunction": tree.And}
_MOST_DIGITS = 1000
_NO_THREATS = "rests on threats or sane play, which {game} does not have: there, completing a line loses"


class TypeCheck:
    def __init__(self, source: Source, game: Game, names: Mapping[str, tree.Condition]) -> None:
        self._source, self._game, self._names = source, game, names
        self._nesting = 0
        self._borrowed = 0

    def condition(self, node: Parsed) -> tree.Condition:
        found = self._expression(node)
        if not isinstance(found, tree.Condition):
            raise self._error(
                node, "this is a number, and a condition is needed; compare it, as in 'keys = 1'"
            )
        return found

    def measure(self, node: Parsed) -> tree.Number:
        found = self._word(node) if _name_of(node) == "depth" else self._expression(node)
        if not isinstance(found, tree.Number):
            raise self._error(node, "this is a condition, and a number such as 'stones' is needed")
        return found

    def _number(self, node: Parsed) -> tree.Number:
        found = self._expression(node)
        if not isinstance(found, tree.Number):
            raise self._error(node, "this is a condition, and a number is needed; 'iff' compares conditions")
        return found

    def _expression(self, node: Parsed) -> tree.Condition | tree.Number:
        parts: list[Any] = node.children
        match node.data:
            case kind if kind in _CONNECTIVES:
                return _CONNECTIVES[kind](tuple(map(self.condition, parts)))
            case "negation":
                with self._nested(node):
                    return tree.Not(self.condition(parts[1]))
            case "group":
                with self._nested(node):
                    return self._expression(parts[1])
            case "comparison":
                return self._comparison(parts)
            case "sum":
                signed: list[Any] = parts if isinstance(parts[0], Token) else ["+", *parts]
                pairs = zip(signed[::2], signed[1::2], strict=True)
                return tree.Sum(tuple((1 if sign == "+" else -1, self._number(term)) for sign, term in pairs))
            case "integer":
                return tree.Constant(self._integer(parts[0]))
            case "wins":
                return self._wins(node)
            case "definite":
                self._require_threats(node, "definite")
                return tree.Definite(self._player(parts[1]))
            case "pattern":
                with self._at(parts[1]):
                    read = board_pattern if parts[0] == "matches" else shape_pattern
                    return read(parts[1][1:-1], self._game)
            case "word" if parts[0] == "depth":
                raise self._error(
                    node,
                    "depth(P) is only for --minimize, --maximize and --by; here, write 'O wins in 3' "
                    "or 'O wins within 3'",
                )
            case "word" if parts[0] not in REGIONS:
                return self._word(node)
        raise self._error(node, "a region goes inside stones(...) or keys(...)")

    def _comparison(self, parts: list[Any]) -> tree.Condition:
        if len(parts) > 3:
            raise self._error(parts[3], "comparisons do not chain; join two of them with 'and'")
        left, symbol, right = parts
        operator = cast(tree.Comparison, "=" if symbol == "==" else str(symbol))
        if _name_of(right) in ("turn", "cell"):
            left, right = right, left
        if _name_of(left) not in ("turn", "cell"):
            return tree.Compare(self._number(left), operator, self._number(right))
        if operator not in ("=", "!="):
            raise self._error(symbol, f"'{_name_of(left)}' is compared with = or != only")
        arguments = _arguments_of(left)
        test: tree.Condition
        if _part(left, "by") or len(arguments) != (_name_of(left) == "cell"):
            raise self._error(left, "write 'turn = O' or 'cell(4) = O'")
        if arguments:
            who = None if self._bare(right, "O, X or empty") == "empty" else self._player(right, "empty")
            test = tree.Holds(self._cell(arguments[0]), who)
        else:
            test = tree.Turn(self._player(right))
        return test if operator == "=" else tree.Not(test)

    def _wins(self, node: Parsed) -> tree.Wins:
        who, by_threats = self._player(_first_token(node)), self._by_threats(node)
        if bound := _part(node, "bound"):
            word, depth = cast(list[Token], bound.children)
            return tree.Wins(who, self._integer(depth), word == "in", by_threats)
        return tree.Wins(who, by_threats=by_threats)

    def _word(self, node: Parsed) -> tree.Condition | tree.Number:
        name, arguments = str(node.children[0]), _arguments_of(node)
        if name in self._names and len(node.children) == 1:
            return self._named(node, name)
        if name not in WORDS:
            raise self._error(node, self._unknown(name))
        word = WORDS[name]
        if word.needs_threats:
            self._require_threats(node, name)
        by_threats = self._by_threats(node)
        if by_threats and not word.takes_by_threats:
            raise self._error(_part(node, "by") or node, f"'{name}' does not take 'by threats'")
        with self._nested(node, bool(arguments)):
            values = self._arguments(node, word, arguments)
        return word.build(*values, **({"by_threats": True} if by_threats else {}))

    def _arguments(self, node: Parsed, word: Signature, given: list[Parsed]) -> list[object]:
        values: list[object] = []
        for kind in word.arguments:
            skipped = not given or (kind == "player?" and len(given) == 1 and not _names_player(given[0]))
            if skipped and not kind.endswith("?"):
                raise self._error(node, f"an argument is missing, as in {word.example}")
            values.append(None if skipped else self._argument(kind.rstrip("?"), given.pop(0)))
        if given:
            raise self._error(given[0], f"this argument is one too many, as {word.example} shows")
        return values

    def _argument(self, kind: str, node: Parsed) -> object:
        if kind == "theme":
            if (name := self._bare(node, "a theme")) not in tree.THEMES:
                hint = suggestion(name, tree.THEMES) or f"; the themes are {', '.join(tree.THEMES)}"
                raise self._error(node, f"unknown theme {quoted(name)}{hint}")
            return name
        readers: dict[str, Callable[[Parsed], object]]
        readers = {"player": self._player, "cell": self._cell, "region": self._region}
        return readers[kind](node) if kind in readers else self.condition(node)

    def _named(self, node: Parsed, name: str) -> tree.Condition:
        """A name stands for its text, so the limits count that text at each use."""
        text = show(self._names[name], self._game)
        self._borrowed += len(text)
        if self._borrowed > MAX_QUERY_BYTES or self._nesting + nesting_of(self._names[name]) > MAX_NESTING:
            cause = f"with its names written out, this passes the limit of 1 MB or of {MAX_NESTING} levels"
            raise self._error(node, cause, LimitError)
        return self._names[name]

    def _unknown(self, name: str) -> str:
        if name in ("turn", "cell"):
            return f"'{name}' needs a comparison, as in 'turn = O' or 'cell(4) = empty'"
        if name in PLAYERS:
            who = PLAYERS[name]
            return f"a player is not a condition or a number; try '{who} wins' or 'stones({who})'"
        if name in self._names:
            return f"'{name}' is a named condition, and takes nothing after it"
        known = [*WORDS, *self._names, "turn", "cell", "not", "definite", "matches", "contains"]
        return f"unknown word {quoted(name)}{suggestion(name, known)}"

    def _region(self, node: Parsed) -> tree.Region:
        game, name = self._game, _name_of(node)
        if node.data == "cells":
            cells = sorted({self._cell(token) for token in node.children[1:]})
            return tree.Region(tuple(cells), f"{{{cell_names(game, cells, ', ')}}}")
        if node.data == "rectangle":
            corners = [self._cell(token) for token in node.children]
            return tree.Region(tuple(game.grid.rectangle(*corners)), cell_names(game, corners, ":"))
        if name not in REGIONS:
            hint = suggestion(name or "", [*REGIONS, *PLAYERS]) or "; try corners, row_of(4), a1:b2 or {0, 4}"
            raise self._error(node, f"this is not a region{hint}")
        method, arity = REGIONS[name]
        cells = [self._cell(argument) for argument in _arguments_of(node)]
        if len(cells) != arity or _part(node, "by"):
            raise self._error(node, f"write {name}{'(CELL)' * arity}")
        label = method + "".join(f"({cell_name(game, cell)})" for cell in cells)
        return tree.Region(tuple(getattr(game.grid, method)(*cells)), label)

    def _cell(self, node: Parsed | Token) -> int:
        text = self._bare(node, "a cell")
        with self._at(node):
            return parse_cell(text, self._game)

    def _player(self, node: Parsed | Token, *others: str) -> tree.Who:
        name = self._bare(node, "a player")
        if name not in PLAYERS:
            choices = ["O", "X", "mover", "opponent", *others]
            hint = suggestion({"0": "O"}.get(name, name), choices) or f"; use {', '.join(choices)}"
            raise self._error(node, f"{quoted(name)} is not a player{hint}")
        return PLAYERS[name]

    def _bare(self, node: Parsed | Token, wanted: str) -> str:
        if isinstance(node, Tree) and (node.data not in ("word", "integer") or len(node.children) > 1):
            raise self._error(node, f"expected {wanted}")
        return str(_first_token(node))

    def _integer(self, token: Token) -> int:
        if len(token) > _MOST_DIGITS:
            raise self._error(token, f"a number has at most {_MOST_DIGITS} digits", LimitError)
        return int(token)

    def _by_threats(self, node: Parsed) -> bool:
        if not (by := _part(node, "by")):
            return False
        if by.children[1] != "threats":
            raise self._error(
                by.children[1], f"unexpected {quoted(str(by.children[1]))}; did you mean 'threats'?"
            )
        self._require_threats(by, "by threats")
        return True

    def _require_threats(self, node: Parsed, word: str) -> None:
        if not self._game.completing_wins:
            raise self._error(node, f"'{word}' {_NO_THREATS.format(game=self._game)}")

    @contextmanager
    def _nested(self, node: Parsed, levels: int = 1) -> Iterator[None]:
        self._nesting += levels
        if self._nesting > MAX_NESTING:
            raise self._error(node, f"it nests deeper than the limit of {MAX_NESTING}", LimitError)
        yield
        self._nesting -= levels

    def _at(self, node: Parsed | Token) -> AbstractContextManager[None]:
        return self._source.blame(_first_token(node).start_pos or 0)

    def _error(self, node: Parsed | Token, cause: str, kind: type[InputError] = InputError) -> InputError:
        return self._source.error(_first_token(node).start_pos or 0, cause, kind)


def _first_token(node: Parsed | Token) -> Token:
    while isinstance(node, Tree):
        node = node.children[0]
    return node


def _name_of(node: Parsed) -> str | None:
    return str(node.children[0]) if node.data == "word" else None


def _names_player(node: Parsed) -> bool:
    return _name_of(node) in PLAYERS


def _part(node: Parsed, kind: str) -> Parsed | None:
    return next((child for child in node.children if isinstance(child, Tree) and child.data == kind), None)


def _arguments_of(node: Parsed) -> list[Parsed]:
    arguments = _part(node, "arguments")
    return cast(list[Parsed], arguments.children[1:]) if arguments else []
