from .check import check_page as check_page
from .site import require_free as require_free
from .site import write_site as write_site
