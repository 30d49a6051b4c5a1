"""The forms in which people write one position. `game.reading` chooses among them."""
