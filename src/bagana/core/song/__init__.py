"""What a singer knows of a tune: its phrases, and how words lie under its notes."""
