"""Blind listening tests: pairs of a real tune and a new one, and what listeners made of them."""
