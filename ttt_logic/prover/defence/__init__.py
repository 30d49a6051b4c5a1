"""The prover for the defence. It rests on `passing_never_helps`."""
