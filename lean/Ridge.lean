import Ridge.Basic
import Ridge.Defs
import Ridge.ForMathlib.FirstOrder
import Ridge.ForMathlib.SqNorm
import Ridge.Intercept
import Ridge.OnePredictor
import Ridge.Weighted
