# The JSON-lines protocol of `pyverify check --command`, for a solver written in R.

# describe(options) returns the description. fit(request, options) returns a list that holds coef,
# and perhaps intercept and accuracy.
serve <- function(describe, fit) {
  input <- file("stdin", "r")
  while (length(line <- readLines(input, n = 1))) {
    request <- jsonlite::fromJSON(line)
    if (request$op == "describe") {
      options <- request$options
      reply <- describe(options)
    } else {
      reply <- attempt(function() fit(request, options))
    }
    cat(jsonlite::toJSON(c(id = request$id, reply), auto_unbox = TRUE), "\n", sep = "")
    flush(stdout())
  }
}

# Hexadecimal keeps every bit of a double. A matrix of several columns stays a matrix.
exactly <- function(x) if (NCOL(x) > 1) matrix(sprintf("%a", x), nrow(x)) else sprintf("%a", x)

attempt <- function(fit) {
  warned <- NULL
  keep <- function(condition) {
    warned <<- conditionMessage(condition)
    invokeRestart("muffleWarning")
  }
  tryCatch({
    result <- lapply(withCallingHandlers(fit(), warning = keep), exactly)
    c(result, warning = warned)
  }, error = function(condition) list(error = conditionMessage(condition)))
}
