"""The three roles, the loop that owns the turns, and a person's match."""
