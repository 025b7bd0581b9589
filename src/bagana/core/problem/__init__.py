"""What a piece is asked to be, the problem that solvers read, and the piece that answers it."""
