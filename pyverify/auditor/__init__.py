"""The verdict on a fitted model, and what explains a wrong one."""
