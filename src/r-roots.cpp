// Roots of covariances that are kept as combinations of a few columns.
#include "r-bridge.h"

using namespace marginsfast;

// For each column of `from` and `slopes`, the product of that combination of the columns of `left`
// with the same combination of those of `right`. Combining first lets equal columns cancel exactly.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_combined_products(const Rcpp::NumericMatrix& left,
                                           const Rcpp::NumericMatrix& right,
                                           const Rcpp::IntegerMatrix& from,
                                           const Rcpp::NumericMatrix& slopes) {
  require_size(right.size(), left.size());
  require_size(slopes.size(), from.size());
  const std::vector<int> sources = as_positions(from, left.ncol());
  const Index rows = left.nrow();
  const int depth = from.nrow();
  const auto combine = [&](const double* columns, Index k, Vector& sum) {
    sum.setZero(rows);
    for (Index term = depth * k; term < depth * (k + 1); ++term)
      sum += slopes.begin()[term] * Eigen::Map<const Vector>(columns + rows * sources[term], rows);
  };
  Rcpp::NumericVector out = Rcpp::no_init(from.ncol());
  Workers workers = make_workers(1);
  Vector first;
  Vector second;
  const bool same = left.begin() == right.begin();
  for (Index k = 0; k < out.size(); ++k) {
    combine(left.begin(), k, first);
    if (!same) combine(right.begin(), k, second);
    out[k] = first.dot(same ? first : second);
    if (k % kBlockRows == 0) workers.checkpoint();
  }
  return out;
}
