from .decision import Decision as Decision
from .decision import decide as decide
from .parser import parse as parse
from .refutation.counterexample import Counterexample as Counterexample
