"""The networks of the two papers, and the folders that hold them."""
