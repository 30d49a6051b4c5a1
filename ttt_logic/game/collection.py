"""The first documented home of `read_collection`. Programs that import it from here keep working."""

from ttt_logic.formats.collection import BadRow, Entry, read_collection

__all__ = ["BadRow", "Entry", "read_collection"]
