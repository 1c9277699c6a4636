// Views of R objects as the core's types. Only the r-*.cpp files know about R.
#ifndef MARGINSFAST_R_BRIDGE_H
#define MARGINSFAST_R_BRIDGE_H

#include <Rcpp/Lightest>
#include <vector>

#include "bootstrap.h"

namespace marginsfast {

// NULL gives an absent column. Any other must have `rows` values.
Column as_column(SEXP values, Index rows);
// The same, but some rows of another vector are read where they lie.
Column as_view(SEXP values, Index rows);
// Whether it is a plain vector of numbers, with no class and no dimensions.
bool is_bare(SEXP values);
Link as_link(const Rcpp::List& link);
Groups as_groups(SEXP codes, Index rows);
Design as_design(const Rcpp::List& design);
Changes as_changes(SEXP changes, const Design& design);
std::vector<int> as_positions(const Rcpp::IntegerVector& positions, int size);
Resampling as_resampling(const Rcpp::List& resampling, Index rows);
Workers make_workers(int threads);

Matrix as_matrix(const Rcpp::NumericMatrix& matrix, Index rows, Index columns);
Rcpp::NumericMatrix bind_columns(const std::vector<Vector>& columns, int rows);
Rcpp::NumericMatrix to_r(const Matrix& matrix);

// Throws unless R and the core agree on a size.
void require_size(Index actual, Index expected);

// A fit's triangular factor, in columns that its normal equations are accurate in.
struct Whitening {
  Whitening(const Design& design, const Rcpp::IntegerVector& kept,
            const Rcpp::NumericMatrix& factor)
      : triangle(as_matrix(factor, kept.size(), kept.size())),
        basis(design, as_positions(kept, design.coefficients()), triangle) {}
  Matrix triangle;
  Basis basis;
};

}  // namespace marginsfast

#endif
