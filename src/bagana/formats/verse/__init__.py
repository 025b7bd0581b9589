"""Reads words that are to be sung, and divides them into stressed and unstressed syllables."""
