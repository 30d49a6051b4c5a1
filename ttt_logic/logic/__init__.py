"""Queries and rules as logic, and the solvers that take it."""
