"""Whole tunes in a learned style: form, rhythm, notes and chords."""
