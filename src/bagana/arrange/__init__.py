"""Further voices for a tune, by exact voice leading."""
