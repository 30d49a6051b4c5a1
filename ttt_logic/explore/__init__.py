"""The operations: each chooses an engine, asks it, and has the answer confirmed."""
