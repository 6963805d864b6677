"""Writes a statement, or its negation, as a Lean theorem with a proof.

`terms`, `printing` and `theorems` have to be trusted, since they say what the theorem is. The rest
looks for a proof, which Lean checks with the lemmas and tactics in lean/Ridge/Tactic.
"""
