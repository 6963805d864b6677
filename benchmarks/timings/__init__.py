"""The jobs that speed.py times."""
