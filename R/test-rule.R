# How estimates become p-values: on one side or two, against bounds, and adjusted or not.

# The details in which a table records its rule. A test of tests does not inherit them.
rule_details <- c("alternative", "family_curve", "test_notes")

read_test_rule <- function(adjust, alternative, equivalence, joint) {
  check_choice(adjust, "adjust", c("single-step", stats::p.adjust.methods))
  check_choice(alternative, "alternative", c("two.sided", "less", "greater"))
  ordered <- is.numeric(equivalence) && isTRUE(diff(equivalence) > 0) && any(is.finite(equivalence))
  if (!is.null(equivalence) && !ordered) {
    abort("`equivalence` must be a lower and a higher bound, such as `c(-0.02, 0.02)`.")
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
  tested <- if (rule$adjust != "none") which(root_variances(tests$root, tests$meat) > 0)
  single_step <- rule$adjust == "single-step"
  curve <- if (single_step) family_curve(select_estimates(tests, tested), rule$alternative)
  notes <- c(
    if (any(tests$logged)) "Ratios are compared by their ratio, on the log scale.",
    describe_sides(rule),
    describe_adjustment(rule$adjust, length(tested)),
    if (!rule$adjust %in% c("none", "single-step")) "The intervals are not adjusted."
  )
  tests$details[rule_details] <- list(rule$alternative, curve, notes)
  table <- new_table(tests, level)
  if (!is.null(rule$equivalence)) {
    table[c("z", "p")] <- equivalence_test(tests, table$SE, rule$equivalence)
  }
  table$p <- if (single_step) family_p(curve, table$p) else stats::p.adjust(table$p, rule$adjust)
  attr(table, "sources")[[1L]]$keys$p <- table$p
  table
}

# The statistic and p-value of the weaker of two one-sided tests.
equivalence_test <- function(tests, error, bounds) {
  if (any(tests$logged)) {
    if (!all(tests$logged)) {
      abort("No `equivalence` bounds suit both ratios and differences. Select one measure's rows.")
    }
    if (bounds[2L] <= 0 || (bounds[1L] < 0 && is.finite(bounds[1L]))) {
      abort("`equivalence` bounds for ratios cannot be negative. Use ratios, as in `c(0.8, 1.25)`.")
    }
    bounds <- log(pmax(bounds, 0))
  }
  above <- test_statistics(tests, error, bounds[1L])
  below <- test_statistics(tests, error, bounds[2L])
  list(ifelse(above <= -below, above, below), pt(pmax(-above, below), tests$df))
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
