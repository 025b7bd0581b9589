"""Tunes to a style, and a tune to a template."""
