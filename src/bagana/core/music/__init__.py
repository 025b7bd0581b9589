"""Music as values: pitch, key, chord, rhythm, form, tune and template."""
