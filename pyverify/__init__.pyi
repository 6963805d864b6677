from .errors import InputError as InputError
from .errors import PyverifyError as PyverifyError
