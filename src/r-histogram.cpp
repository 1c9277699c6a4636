// The bars of a histogram, for plots of more rows than ggplot2 can take.

#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

// Equal bins over the finite `values`: their `breaks`, their `counts` with a column for each group,
// and each group's mean of all that is not missing. `NULL` if no value is finite. `groups` is
// `NULL` or has a code from 1 to `group_count` for each value.
// [[Rcpp::export(rng = false)]]
SEXP core_histogram(const Rcpp::NumericVector& values, SEXP groups, int group_count, int bins) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) return R_NilValue;

  // Values that are all the same, as a linear model's effects are, get one narrow bar in the
  // middle.
  const double size = std::max(std::abs(low), std::abs(high));
  if (high - low <= 1e-10 * size) {
    const double margin = size > 0 ? 0.1 * size : 0.1;
    low -= margin;
    high += margin;
    bins |= 1;
  }
  const double width = high / bins - low / bins;
  Rcpp::NumericVector breaks(static_cast<R_xlen_t>(bins) + 1);
  for (R_xlen_t k = 0; k <= bins; ++k) breaks[k] = low + width * static_cast<double>(k);

  const R_xlen_t rows = values.size();
  if (!Rf_isNull(groups) && Rf_xlength(groups) != rows) Rcpp::stop("Each value needs a group.");
  const int* codes = Rf_isNull(groups) ? nullptr : INTEGER(groups);
  const double* data = values.begin();
  Rcpp::NumericMatrix counts(bins, group_count);
  std::vector<double> means(group_count);
  std::vector<double> totals(group_count);
  for (R_xlen_t row = 0; row < rows; ++row) {
    const int group = codes != nullptr ? codes[row] - 1 : 0;
    if (std::isnan(data[row])) continue;
    means.at(group) += data[row];
    totals[group] += 1;
    if (std::isinf(data[row])) continue;
    // The largest value closes the last bin.
    counts(static_cast<int>(std::fmin((data[row] - low) / width, bins - 1)), group) += 1;
  }
  for (int group = 0; group < group_count; ++group) means[group] /= totals[group];
  return Rcpp::List::create(Rcpp::Named("breaks") = breaks, Rcpp::Named("counts") = counts,
                            Rcpp::Named("means") = means);
}
