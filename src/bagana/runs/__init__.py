"""From specifications to pieces: runs the solvers, and checks what they give."""
