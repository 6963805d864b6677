"""The sizes past which input is refused. The manual states each beside the job that it limits."""

# Fitting
MAX_LOADED_VALUES = 2**28
"""Values of X, for a job that needs it dense and in memory."""
MAX_ORDER = 10_000
"""The largest dense system that is solved: X may have more rows or more columns, but not both."""
MAX_KERNEL_ROWS = 10_000
MAX_KERNEL_DEGREE = 64
MAX_PRECISE_KERNEL_WORK = 1.5e9
"""n·r·(r + 2p + 250), for a kernel matrix of rank r that is factorised in high precision."""
MAX_OUTLIER_WORK = 2e7
"""m·p·min(m, p), for m outlying rows that are rotated in high precision."""

# Exact answers
MAX_EXACT_ENTRIES = 2_000_000
MAX_EXACT_ORDER = 400
MAX_EXACT_WORK = 2_000_000_000
"""order² × bits per entry × right-hand sides, which tracks the time that a solve takes."""

# Certificates
MAX_CERTIFIED_COLUMNS = 2_000_000
"""Products of 16-bit digits are exact in float64 only while their sums have at most 2²¹ terms."""
MAX_HESSIAN_UNKNOWNS = 5_000
MAX_CERTIFICATE_ENTRIES = 10_000_000
"""Of X in a file. This and the next two are as in lean/checker/Checker/Parse.lean."""
MAX_ANCHOR_WORK = 30_000_000
"""The square of the number of unpenalised unknowns, times the number of all."""
MAX_CERTIFICATE_BYTES = 2**30

# Users' files
MAX_LINE_BYTES = 2**25
MAX_WORKBOOK_BYTES = 100_000_000
MAX_COEFFICIENT_BYTES = 100_000_000
MAX_LEVELS = 1_000
"""Of a column that is encoded."""

# Checking a solver
MAX_TABLE_ENTRIES = 300_000
MAX_TABLE_COLUMNS = 100
MAX_REPLY_BYTES = 32 * 2**20
MAX_PRINTED_BYTES = 256 * 2**20
"""On both streams together, in the course of one request."""

# Statements and worked examples
MAX_CHARACTERS = 2000
MAX_HYPOTHESES = 20
MAX_DEPTH = 40
MAX_LITERAL_DIGITS = 40
MAX_POWER = 100
MAX_INDEX = 5
MAX_SHEET_BYTES = 1_000_000
MAX_STATEMENTS = 1000
MAX_LEAN_BUILD_SECONDS = 1200
"""To build the tactics, which the first `decide --lean` in a checkout has to do."""
MAX_LEAN_SECONDS = 120
"""To check a file, with `MAX_THEOREM_SECONDS` more for each theorem in it."""
MAX_THEOREM_SECONDS = 20
MAX_EXAMPLE_SIZE = 10
MAX_EXAMPLE_DIGITS = 20
MAX_RESULT_DIGITS = 250
MAX_CELL_CHARACTERS = 100_000
