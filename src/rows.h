// Passes that give a value for each row or group of rows, for predictions and sandwich estimators.
#ifndef MARGINSFAST_ROWS_H
#define MARGINSFAST_ROWS_H

#include "newton.h"
#include "slot-sums.h"

namespace marginsfast {

// Each row's index under each theta, as a column-major matrix.
void row_indices(const Design& design, const std::vector<std::vector<double>>& thetas, double* out,
                 Workers& workers);

void row_curve(Link link, bool logarithm, const double* index, Index rows, Curve out,
               Workers& workers);

// Null outputs are skipped.
struct RowContributions {
  double* log_likelihood;
  double* score;
  double* curvature;
};
void row_contributions(const Objective& objective, Curvature curvature, const double* index,
                       Index rows, RowContributions out, Workers& workers);

// x' * matrix * x for each row x of the basis.
void row_quadratics(const Basis& basis, const Matrix& matrix, double* out, Workers& workers);

// `scale` times the diagonal of the hat matrix, for a search that holds the expected information.
void leverages(const Newton& newton, double scale, double* out, Workers& workers);

// X' * values within each group, as a column-major matrix with a column for each group.
void group_sums(const Design& design, Column values, Groups groups, double* out, Workers& workers);

}  // namespace marginsfast

#endif
