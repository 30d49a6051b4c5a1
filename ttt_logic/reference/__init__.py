"""The plain enumerator and the proof checkers: short, slow, and independent of every engine."""
