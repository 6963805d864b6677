"""What is being solved: each objective, and what libraries mean by its λ."""
