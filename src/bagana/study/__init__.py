"""Exact against heuristic, and the paper's experiment."""
