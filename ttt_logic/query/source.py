"""The text of a query, and errors that point into it."""

from dataclasses import dataclass

from ttt_logic.support.errors import InputError

_CONTEXT = 50


@dataclass(frozen=True)
class Source:
    """`name` is a file or an option. `line` and `column` say where in it the text starts, from 1."""

    text: str
    name: str = "query"
    line: int = 1
    column: int = 1

    def error(self, offset: int, cause: str, kind: type[InputError] = InputError) -> InputError:
        start = self.text.rfind("\n", 0, offset) + 1
        row = self.text[start:].partition("\n")[0]
        line, at = self.line + self.text.count("\n", 0, start), offset - start
        column = at + (1 if start else self.column)
        place = f"line {line}, column {column}" if line > 1 or "\n" in self.text.strip() else f"column {column}"
        left = max(0, at - _CONTEXT)
        excerpt = "".join(char if char.isprintable() else " " for char in row[left : at + _CONTEXT])
        pointer = f"\n    {excerpt}\n    {' ' * (at - left)}^" if excerpt.strip() else ""
        return kind(f"{self.name}, {place}: {cause}{pointer}")
