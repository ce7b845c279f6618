"""Recipes that train and measure many models, and their reports."""
