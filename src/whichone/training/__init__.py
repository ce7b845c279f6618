"""Supervised training, REINFORCE, and runs that survive a kill."""
