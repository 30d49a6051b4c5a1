"""Every board size and formula size at which the toolkit changes its method. None changes an answer."""

TINY_CELLS = 9
"""Up to here every position is tried in a second, and the rules answer sooner than a kernel loads."""
SMALL_CELLS = 16
"""Up to here a BDD holds every position, and the enumerator can play any position out."""
