"""Writes formulas and derivations as text, Markdown, LaTeX and notebooks."""
