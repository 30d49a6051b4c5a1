"""Search on boards too large for one formula: SAT proposes, a climb improves, and the prover judges."""
