"""Shows that a statement holds at every size, by rewriting it with SymPy."""
