"""The derivations themselves, one module for each topic."""
