"""How words go to notes: stresses and beats, runs on one syllable, and lines that breathe."""
