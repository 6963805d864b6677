# pyverify check --command "Rscript examples/r/glmnet_glm.R" --model logistic
# For counts, say --model poisson. --set standardize=false penalises the columns as they are.

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "protocol.R"))

invisible(loadNamespace("glmnet"))

standardizes <- function(options) !isFALSE(options$standardize)
threshold <- function(options) if (is.null(options$thresh)) 1e-14 else options$thresh

# glmnet 5 keeps the threshold in glmnet.control, and deprecates the argument.
converged <- function(thresh, ...) {
  if (!"thresh" %in% names(formals(glmnet::glmnet.control))) {
    return(glmnet::glmnet(..., thresh = thresh))
  }
  glmnet::glmnet.control(thresh = thresh)
  glmnet::glmnet(...)
}

serve(
  describe = function(options) list(
    name = "glmnet",
    version = as.character(packageVersion("glmnet")),
    takes = c("intercept", "weights", "row-offsets", "many-classes"),
    least = c(4, 2),
    convention = if (standardizes(options)) "total-weight,standardized" else "total-weight"
  ),
  fit = function(request, options) {
    family <- switch(c(request$response, "real")[1],
      counts = "poisson",
      classes = if (max(request$y) > 1) "multinomial" else "binomial",
      stop("say --model logistic or --model poisson")
    )
    # As a table of indicators, a class may have a single row, which a factor may not.
    y <- if (family == "poisson") request$y else outer(request$y, 0:max(request$y), "==") + 0
    fit <- converged(
      threshold(options), request$X, y, family, weights = request$weights, offset = request$offset,
      alpha = 0, lambda = request$lam, intercept = request$intercept,
      standardize = standardizes(options)
    )
    if (fit$jerr != 0) stop("glmnet did not converge")
    coef <- if (family == "multinomial") sapply(fit$beta, as.numeric) else as.matrix(fit$beta)
    # thresh bounds a change in the objective, which is quadratic in the error.
    list(coef = coef, intercept = fit$a0, accuracy = 10 * sqrt(threshold(options)))
  }
)
