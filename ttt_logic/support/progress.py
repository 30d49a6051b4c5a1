"""Word of long work. The command line shows it, and a script can ask `logging` for it."""

import logging

NOTICES = logging.getLogger("ttt_logic.notices")
"""What is worth saying once, such as that a kernel is being compiled."""
STATUS = logging.getLogger("ttt_logic.status")
"""How a search stands. Each message replaces the last."""
