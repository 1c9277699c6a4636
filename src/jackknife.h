// The delete-one-cluster jackknife, linearised as in MacKinnon, Nielsen and Webb (2024).
//
// Leaving a cluster out moves the coefficients by one Newton step on the other rows, which for
// least squares is exact. A direction that only that cluster's rows pin down has no such step. It
// is reported instead, and the step is taken at right angles to it, whatever the model's coding.
#ifndef MARGINSFAST_JACKKNIFE_H
#define MARGINSFAST_JACKKNIFE_H

#include <vector>

#include "absorb-columns.h"
#include "evaluation.h"

namespace marginsfast {

// Both are whitened: multiplied by the triangular factor of the information.
struct Deletion {
  Vector step;                // The fit less the fit without the cluster.
  std::vector<Vector> blind;  // Orthonormal: the directions that rest on this cluster alone.
};

// Columns, with each row's score and information in their index. A model of several indices needs
// several such sets, whose sums add up.
struct ScoredRows {
  const Basis* basis;
  Column scores;
  Column information;
};

// Each cluster's score and information, for data whose chunks must be added up first.
std::vector<Evaluation> sum_clusters(const std::vector<ScoredRows>& sets, Groups clusters,
                                     Workers& workers);

// From a matrix with the score and then the information.
Evaluation read_products(const double* products, Index size);

std::vector<Deletion> delete_clusters(const std::vector<Evaluation>& clusters,
                                      const Matrix& triangle, Workers& workers);

std::vector<Deletion> delete_clusters(const std::vector<ScoredRows>& sets, const Matrix& triangle,
                                      Groups clusters, Workers& workers);

// The same for columns within the fixed effects that are nested in the clusters. The other
// `effects` come first, and then the covariates, whitened.
std::vector<Deletion> delete_clusters(const WithinColumns& columns, int effects, Column scores,
                                      Column information, Groups clusters, Workers& workers);

}  // namespace marginsfast

#endif
