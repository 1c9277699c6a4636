// The events and rows that a risk table shows beside each level of its exposure.
#include "r-bridge.h"

using namespace marginsfast;

// A column for each group. It has the events at each of the `levels` of `values` and at any other
// value, and then the rows likewise. A row with a positive weight counts `times` over.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_count_events(SEXP values, const Rcpp::NumericVector& levels, SEXP outcome,
                                      SEXP weights, SEXP times, SEXP groups) {
  const Index rows = Rf_xlength(values);
  const Column columns[] = {as_view(values, rows), as_view(outcome, rows), as_view(weights, rows),
                            as_view(times, rows)};
  const Groups grouping = as_groups(groups, rows);
  const int others = count_of(levels);
  const double* wanted = levels.begin();
  Rcpp::NumericMatrix sums(2 * (others + 1), grouping.count);
  const Index height = sums.nrow();
  const Buffers block(4);
  Workers workers = make_workers(1);
  for (Index first = 0; first < rows; first += kBlockRows) {
    const Span span = block_from(first, rows);
    for (int k = 0; k < 4; ++k) read_values(columns[k], span, block[k]);
    for (int i = 0; i < span.count; ++i) {
      // The search never stops early, since no branch on the exposure could be predicted.
      int level = others;
      for (int k = 0; k < others; ++k)
        level += static_cast<int>(block[0][i] == wanted[k]) * (k - level);
      const int group = grouping.codes != nullptr ? grouping.codes[first + i] - 1 : 0;
      const double count = static_cast<double>(block[2][i] > 0) * block[3][i];
      double* cell = sums.begin() + height * group + level;
      cell[0] += count * block[1][i];
      cell[others + 1] += count;
    }
    workers.checkpoint();
  }
  return sums;
}
