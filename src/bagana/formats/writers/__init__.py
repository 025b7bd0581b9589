"""Tunes to scores, MIDI and sound."""
