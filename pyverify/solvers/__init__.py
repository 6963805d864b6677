"""The floating-point solvers."""
