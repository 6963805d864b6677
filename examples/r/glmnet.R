# pyverify check --command "Rscript examples/r/glmnet.R" [--set standardize=false]

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "protocol.R"))

standardizes <- function(options) !isFALSE(options$standardize)

# glmnet 5 keeps the threshold in glmnet.control, and deprecates the argument.
if ("thresh" %in% names(formals(glmnet::glmnet.control))) {
  invisible(glmnet::glmnet.control(thresh = 1e-20))
  converged <- glmnet::glmnet
} else {
  converged <- function(...) glmnet::glmnet(..., thresh = 1e-20)
}

serve(
  describe = function(options) list(
    name = "glmnet",
    version = as.character(packageVersion("glmnet")),
    takes = c("intercept", "weights"),
    least = c(2, 2),
    convention = if (standardizes(options)) "glmnet,standardized" else "glmnet"
  ),
  fit = function(request, options) {
    fit <- converged(
      request$X, request$y, weights = request$weights, alpha = 0, lambda = request$lam,
      intercept = request$intercept, standardize = standardizes(options)
    )
    if (fit$jerr != 0) stop("glmnet did not converge")
    # thresh bounds a change in the objective, which is quadratic in the error.
    list(coef = as.numeric(fit$beta), intercept = fit$a0, accuracy = 1e-9)
  }
)
