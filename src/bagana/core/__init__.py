"""Frozen values and pure functions. Knows only attrs and numpy."""
