"""Writes a statement, or its negation, as a Lean theorem.

`terms`, `printing` and `theorems` have to be trusted, since they say what the theorem is. Its proof
is a call of `ridge` or `refute`, the tactics in lean/Ridge/Tactic.
"""
