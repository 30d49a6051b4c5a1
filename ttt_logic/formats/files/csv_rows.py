"""Lines of CSV to rows of fields, so that one stray quote costs one row and not the rest of the file."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from ttt_logic.formats.files.stream import Line, is_content
from ttt_logic.formats.forms.marks import CROSSES, NOUGHTS

Row = tuple[int, list[str]]

_DELIMITERS = ",;\t|"
_MOST_LINES_IN_A_ROW = 50
_MOST_COLUMNS = 16_384  # as in Excel
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_BOARD_WITH_SPACES = re.compile(f"(?=.{{4}})(?! *0+ *$) [ /0{NOUGHTS}{CROSSES}]*")
_ID = re.compile(r"\s*+#[0-9,;\t]")  # `#` and `#1` may start a column of ids, and are then no comment


def is_table_content(line: str) -> bool:
    is_row = is_content(line) or bool(_ID.match(line)) or ("\t" in line and line.isspace())
    return is_row and not _DECLARATION.fullmatch(line)


def declared_delimiter(lines: list[Line]) -> str | None:
    """The delimiter that Excel's `sep=` line names."""
    match = _DECLARATION.fullmatch(lines[0][1]) if lines else None
    return match[1] if match and match[1] != '"' else None


def likeliest_delimiter(lines: list[Line]) -> str:
    def fields_in_most_rows(delimiter: str) -> int:
        counts = sorted(len(fields) for _, fields in csv_rows(lines, delimiter))
        return counts[len(counts) // 2] if counts else 0

    return max(_DELIMITERS, key=fields_in_most_rows)


def csv_rows(lines: Iterable[Line], delimiter: str) -> Iterator[Row]:
    """Each row with its first line. A row that is not CSV has no fields."""
    source = iter(lines)
    ahead: deque[Line] = deque()
    while current := ahead.popleft() if ahead else next(source, None):
        number, line = current
        if not is_table_content(line):
            continue
        fields = None
        if line.count('"') % 2:
            ahead.extend(islice(source, _MOST_LINES_IN_A_ROW - len(ahead)))
            closing = next((at for at, (_, text) in enumerate(ahead, 1) if text.count('"') % 2), 0)
            spanned = [line, *(text for _, text in islice(ahead, closing))]
            if closing and (fields := _one_row(spanned, delimiter, strict=True)):
                for _ in range(closing):
                    ahead.popleft()
        yield number, fields or _one_row([line], delimiter, strict=False)


def _one_row(lines: list[str], delimiter: str, strict: bool) -> list[str]:
    """Spaces that start a field are padding, unless they may be the blanks of a board."""
    fields = _fields(lines, delimiter, strict, skip_spaces=True)
    if any(line.startswith(" ") or f"{delimiter} " in line for line in lines):
        whole = _fields(lines, delimiter, strict, skip_spaces=False)
        if len(whole) == len(fields):
            pairs = zip(whole, fields, strict=True)
            return [padded if _BOARD_WITH_SPACES.fullmatch(padded) else bare for padded, bare in pairs]
    return fields


def _fields(lines: list[str], delimiter: str, strict: bool, skip_spaces: bool) -> list[str]:
    ended = [line + "\n" for line in lines]
    try:
        rows = list(csv.reader(ended, delimiter=delimiter, skipinitialspace=skip_spaces, strict=strict))
    except csv.Error:
        return []
    return rows[0] if len(rows) == 1 and len(rows[0]) <= _MOST_COLUMNS else []
