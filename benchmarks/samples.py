"""The right and faulty solvers, and the real faults, that are kept in examples/faults."""

import importlib
import sys
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "examples" / "faults"
sys.path.append(str(FOLDER))
planted, textbook = map(importlib.import_module, ("planted", "textbook"))
