"""Find, verify and prove forced wins in tic-tac-toe, gomoku and their relatives."""
