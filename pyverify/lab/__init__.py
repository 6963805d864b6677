"""The steps of a course's lab on penalised regression: scale, choose λ, fit, and test."""
