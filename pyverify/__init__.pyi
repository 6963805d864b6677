from .errors import InputError as InputError
from .errors import PyverifyError as PyverifyError
from .solvers.results import Fit as Fit
from .solvers.ridge import fit as fit
