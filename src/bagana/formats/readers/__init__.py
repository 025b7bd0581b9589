"""Music files and typed notes, to tunes."""
