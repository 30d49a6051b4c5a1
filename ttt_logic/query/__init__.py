"""The query language as syntax: grammar, tree, parser and printer. Meaning lives elsewhere."""
