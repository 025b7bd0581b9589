"""Proved optima and lower bounds. `solver.prove` is the way in."""
