"""Puzzles for people: play, pictures and the book."""
