"""Writing out a verdict move by move, where no move may be taken for a pass."""
