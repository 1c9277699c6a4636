// The delete-one-cluster jackknife, linearised as in MacKinnon, Nielsen and Webb (2024).
//
// Leaving a cluster out moves the coefficients by one Newton step on the other rows, which for
// least squares is exact. A direction that only that cluster's rows pin down has no such step. It
// is reported instead, and the step is taken at right angles to it, whatever the model's coding.
#ifndef MARGINSFAST_JACKKNIFE_H
#define MARGINSFAST_JACKKNIFE_H

#include <vector>

#include "evaluation.h"

namespace marginsfast {

// Both are whitened: multiplied by the triangular factor of the information.
struct Deletion {
  Vector step;   // The fit less the fit without the cluster.
  Matrix blind;  // Orthonormal columns: the directions that rest on this cluster alone.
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

// `whole` is the information of all clusters.
Deletion delete_cluster(const Matrix& triangle, const Matrix& whole, const Evaluation& cluster,
                        Workers& workers);

std::vector<Deletion> delete_clusters(const std::vector<ScoredRows>& sets, const Matrix& triangle,
                                      Groups clusters, Workers& workers);

}  // namespace marginsfast

#endif
