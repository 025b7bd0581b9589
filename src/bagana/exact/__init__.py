"""Proved optima and bounds, with CP-SAT."""
