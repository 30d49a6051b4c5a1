"""The prover of wins that needs no depth. It rests on `passing_never_helps`."""
