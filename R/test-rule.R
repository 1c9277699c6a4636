# How estimates become p-values: on one side or two, against bounds, and adjusted or not.

# The details in which a table records its rule.
test_rule_details <- c("alternative", "simultaneous", "family_curve", "test_notes")

read_test_rule <- function(adjust, alternative, equivalence, joint) {
  check_choice(adjust, "adjust", c("single-step", stats::p.adjust.methods))
  check_choice(alternative, "alternative", c("two.sided", "less", "greater"))
  if (!is.null(equivalence)) {
    ordered <- is.numeric(equivalence) && isTRUE(diff(equivalence) > 0)
    if (!ordered || !any(is.finite(equivalence))) {
      abort("`equivalence` must be a lower and a higher bound, such as `c(-0.02, 0.02)`.")
    }
  }
  asked <- c(
    `a joint test` = joint,
    "`equivalence`" = !is.null(equivalence),
    "a one-sided `alternative`" = alternative != "two.sided",
    "`adjust = \"single-step\"`" = adjust == "single-step"
  )
  if (any(asked[1:2]) && sum(asked) > 1L) {
    abort("Choose between ", enumerate(names(asked)[asked]), ", which cannot be combined.")
  }
  list(adjust = adjust, alternative = alternative, equivalence = unname(equivalence))
}

test_table <- function(tests, rule, level) {
  single_step <- rule$adjust == "single-step"
  tests$details$alternative <- rule$alternative
  tested <- if (rule$adjust != "none") which(root_variances(tests$root, tests$meat) > 0)
  if (single_step) {
    tests$details$simultaneous <- TRUE
    tests$details$family_curve <- family_curve(select_estimates(tests, tested), rule$alternative)
  }
  tests$details$test_notes <- c(
    if (any(tests$logged)) "Ratios are compared by their ratio, on the log scale.",
    describe_sides(rule),
    describe_adjustment(rule$adjust, length(tested)),
    if (!rule$adjust %in% c("none", "single-step")) "The intervals are not adjusted."
  )
  table <- new_table(tests, level)
  if (!is.null(rule$equivalence)) {
    table[c("z", "p")] <- equivalence_test(table, tests, rule$equivalence)
  }
  table$p <- if (single_step) {
    family_p(tests$details$family_curve, table$p)
  } else {
    stats::p.adjust(table$p, rule$adjust)
  }
  table
}

# The statistic and p-value of the weaker of two one-sided tests.
equivalence_test <- function(table, tests, bounds) {
  estimate <- table$AME
  error <- replace(table$SE, table$SE == 0, NA)
  if (any(tests$logged)) {
    if (!all(tests$logged)) {
      abort("No `equivalence` bounds suit both ratios and differences. Select one measure's rows.")
    }
    if (bounds[2L] <= 0 || (bounds[1L] < 0 && is.finite(bounds[1L]))) {
      abort("`equivalence` bounds for ratios cannot be negative. Use ratios, as in `c(0.8, 1.25)`.")
    }
    error <- error / estimate
    estimate <- log(estimate)
    bounds <- log(pmax(bounds, 0))
  }
  above <- (estimate - bounds[1L]) / error
  below <- (bounds[2L] - estimate) / error
  list(
    z = ifelse(above <= below, above, -below),
    p = pt(pmin(above, below), tests$df, lower.tail = FALSE)
  )
}

describe_sides <- function(rule) {
  if (!is.null(rule$equivalence)) {
    paste0(
      "Two one-sided tests: a small p is evidence of a value between ",
      enumerate(as_label(rule$equivalence)), "."
    )
  } else if (rule$alternative != "two.sided") {
    paste0("One-sided tests and intervals, for the alternative \"", rule$alternative, "\".")
  }
}
