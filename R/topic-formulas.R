#' How formulas and data are read
#'
#' There is one effect for each variable, not for each coefficient. This page says what counts as a
#' variable, how terms are differentiated, and when an effect does not exist.
#'
#' @section Variables:
#' A variable is anything in the formula with a value for each row: a column, a free vector, or
#' `d$age`. Each column of a matrix is a variable. Two spellings of one column, such as `age` and
#' `d[, 5]`, are one variable. Anything else, such as `k` in `I(age - k)`, is a constant. A `Date`
#' has effects per day, a date-time per second, and a `difftime` per its own unit.
#'
#' A variable is categorical if it is a factor, character or logical, or stands directly inside
#' `factor()`, `interaction()` or the like. Each level is then set in every term that uses it.
#' A level whose rows all have zero weight is outside the sample, and gets no row.
#'
#' Levels made in the formula, as by `factor(k, labels = )` or `haven::as_factor(k)`, go by the
#' model's labels in the table and in `at` and `change`. `data` and `among` use the column's own
#' codes. `at` takes a code too, unless it is also the label of another level. `at` and `change`
#' take the labels of a step such as `cut(age, 3)` if the variable is in no other term. A level that
#' is empty or padded with spaces is shown in quotes.
#'
#' @section Data as it comes:
#' | Data | How it is read |
#' |---|---|
#' | Labelled columns | As their numbers |
#' | SPSS's declared missing codes | As `NA`, but `factor()` and `as_factor()` keep their levels |
#' | `integer64` | As numbers, and digit for digit in `by`, clusters and `factor()` |
#' | Numbers that a cell such as `"n/a"` made text | As levels, with a message that names the cell |
#' | A column that is a power or product of others | As its own variable, with a message |
#' | A grouped tibble | As one sample, with a message that points to `by` |
#'
#' `lm()` and `glm()` take a declared missing code for a number inside a term such as `log(x)`, and
#' misread an `integer64` predictor or outcome. Such fits are refused. [glm_fast()] reads both
#' from its `data`.
#'
#' @section Derivatives:
#' Derivatives are exact for arithmetic, R's mathematical functions, `poly()`, `ns()`, `bs()`,
#' `scale()`, `pmin()`, `pmax()`, `abs()`, offsets, `ifelse()` and its counterparts in dplyr and
#' data.table, and functions of your own that are a straight run of such statements. A function that
#' only shifts and scales its argument, such as `scales::rescale()`, is exact too.
#'
#' Any other function must treat each row on its own. It is differentiated numerically, and refused
#' if the error cannot be brought below 1e-7, relative. Functions such as `rank()` and `cumsum()`
#' are refused, and so is a short vector that R recycles, as in `I(x * c(1, 2))`. Compute such terms
#' as columns first.
#'
#' * **Statistics** inside a term, such as `mean(age)` or `ave(age, city)`, stay at their values
#'   from the fit. So do those in the fit's `weights` and `offset`.
#' * **Kinks** take the derivative from the right.
#' * **Steps** that make up a whole term, such as `I(age > 40)`, `cut(age, 3)` or `floor(age / 10)`,
#'   get a contrast for each step. The variable's slope is that of its other terms, with the steps
#'   held. A comparison inside a product, as in `I(educ * (age > 40))`, gets a contrast too. A step
#'   in a term with a slope in the same variable is held, and gets no row. `at` and `change` move a
#'   variable through its steps. A step's contrast moves its condition in other terms too, but not
#'   in one that some fitted row would then have no value for, such as `ifelse(x > 0, log(x), 0)`.
#'
#' @section The fit's own data:
#' Effects come from the model frame. What that lacks, such as `age` behind `log(age)`, is taken
#' from the data kept in the fit, from `data`, or from the workspace. It is used only if it
#' reproduces the frame, and the frame only if it reproduces the fit's linear predictor.
#'
#' Rows are found again by their names, so sorting the data or reassigning a `subset` vector changes
#' nothing. If the names are gone and the rows no longer match, the call is refused.
#'
#' A `glm` or `glm_fast` keeps its data, and `by`, `among` and clusters use its columns as they were
#' at the fit. An `lm` keeps none, and a `glm` shares a data.table that can be edited in place. For
#' these, and for a column added since the fit, the data must still give every variable of the model
#' in every row. The column is then read as it now is, so groups can be defined after fitting.
#'
#' If an `lm`'s data is gone, a variable is read back from a one-to-one term such as `log(x + 1)`,
#' `poly(x, 2)` or `scale(x)`. If its only term in `x` is free of units, as `I(x / max(x))` is, the
#' fit holds no record of them, and the effect is per unit of `x` as it now is.
#'
#' @section Effects that do not exist:
#' What exists follows from the design and from where the outcomes lie. It does not depend on the
#' base levels, the order of the rows or where the search stopped.
#'
#' | Cause | Result |
#' |---|---|
#' | Collinear terms, or an empty cell | `NA` for the effects that are not estimable |
#' | An infinite slope, as of `sqrt(x)` at 0, or one that runs off under separation | `NA` |
#' | Rows predicted perfectly, that stay so | They dilute the average, which keeps its error |
#' | Moving rows to or from a level that predicts the outcome perfectly | The limit, with no error |
#' | The same, on the scale of the index or the logarithm | `Inf` or `-Inf` |
#' | Moving rows to where the data fix no limit | `NA` |
#' | Complete separation, a constant outcome, no convergence | An error |
#'
#' A row has a limit only if it lies at least as far out as some separated rows do. So there is none
#' between two levels that separate in opposite senses, or at the mean of a separating dummy.
#'
#' Separation is checked in a `glm` too, even if R called it converged. The remedy is
#' `penalty = "firth"` in [glm_fast()].
#' @name marginsfast-formulas
NULL
