// Products of matrices, and of roots that are kept as combinations of a few columns.
#include "product.h"
#include "r-bridge.h"

using namespace marginsfast;

namespace {

MatrixView as_matrix_view(const Rcpp::NumericMatrix& matrix, bool transposed) {
  const Index rows = matrix.nrow();
  const Index columns = matrix.ncol();
  return transposed ? MatrixView(matrix.begin(), columns, rows, {1, rows})
                    : MatrixView(matrix.begin(), rows, columns, {rows, 1});
}

}  // namespace

// left * right, with either transposed. `symmetric` promises that the product is.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix core_product(const Rcpp::NumericMatrix& left, const Rcpp::NumericMatrix& right,
                                 bool transpose_left = false, bool transpose_right = false,
                                 bool symmetric = false, int threads = 1) {
  const MatrixView first = as_matrix_view(left, !transpose_left);
  const MatrixView second = as_matrix_view(right, transpose_right);
  require_size(first.rows(), second.rows());
  if (symmetric) require_size(first.cols(), second.cols());
  Rcpp::NumericMatrix out =
      Rcpp::no_init(static_cast<int>(first.cols()), static_cast<int>(second.cols()));
  Workers workers = make_workers(threads);
  cross_product(first, second, symmetric, Eigen::Map<Matrix>(out.begin(), out.nrow(), out.ncol()),
                workers);
  return out;
}

// The diagonal of root' * meat * root, where a NULL meat is the identity.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_variances(const Rcpp::NumericMatrix& root, SEXP meat) {
  constexpr Index kColumns = 384;
  const Index size = root.nrow();
  const double* middle = as_column(meat, size * size).reals;
  Rcpp::NumericVector out = Rcpp::no_init(root.ncol());
  Workers workers = make_workers(1);
  Matrix weighted;
  for (Index first = 0; first < root.ncol(); first += kColumns) {
    const Index count = std::min(kColumns, root.ncol() - first);
    const MatrixView part(root.begin() + size * first, size, count, {size, 1});
    weighted = part;
    if (middle != nullptr)
      cross_product(MatrixView(middle, size, size, {size, 1}), part, false, weighted, workers);
    for (Index k = 0; k < count; ++k)
      out[first + k] = Vector::Map(part.data() + size * k, size).dot(weighted.col(k));
    workers.checkpoint();
  }
  return out;
}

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
