"""The three tracks, and the metrics of recorded games."""
