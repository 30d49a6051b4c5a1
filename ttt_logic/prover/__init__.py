"""Fast search on one position, and the proofs that it writes."""
