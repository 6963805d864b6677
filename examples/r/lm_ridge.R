# pyverify check --command "Rscript examples/r/lm_ridge.R"

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "protocol.R"))

serve(
  describe = function(options) list(
    name = "MASS::lm.ridge",
    version = as.character(packageVersion("MASS")),
    takes = c("intercept", "zero-penalty"),
    least = c(1, 2),
    convention = "lm.ridge"
  ),
  fit = function(request, options) {
    formula <- if (request$intercept) y ~ X else y ~ X - 1
    values <- coef(MASS::lm.ridge(formula, request[c("X", "y")], lambda = request$lam))
    if (request$intercept) list(coef = values[-1], intercept = values[1]) else list(coef = values)
  }
)
