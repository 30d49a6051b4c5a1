"""Main lines, tries, explanations and move orders."""
