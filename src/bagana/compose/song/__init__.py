"""Composes for words: a song's form and rhythm, and verses under a tune."""
