"""The second opinion on every answer, and proof files."""
