"""The formats of files that hold many positions. `game.collection` chooses among them."""
