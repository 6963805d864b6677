from .exercise_sheets import exercises as exercises
from .handouts import handout as handout
from .syllabus import topics as topics
