"""Errors, limits, time and files: what every other layer stands on."""
