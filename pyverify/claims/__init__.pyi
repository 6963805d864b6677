from .registry import Claim as Claim
from .registry import all_claims as all_claims
from .registry import find_claim as find_claim
from .registry import notation as notation
from .registry import theorems_by_claim as theorems_by_claim
from .verification import ClaimStatus as ClaimStatus
from .verification import Verification as Verification
from .verification import verify as verify
