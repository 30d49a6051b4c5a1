"""Reading what people bring: positions, collections, game records and `.pg` files."""
