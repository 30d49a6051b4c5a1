"""Games, positions, symmetry and notation."""
