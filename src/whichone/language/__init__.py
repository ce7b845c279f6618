"""What a question means, how it is worded, and how a wording is read back."""
