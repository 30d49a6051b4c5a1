"""Proof-number search for wins by threes in five in a row: the VCT of renju players."""
