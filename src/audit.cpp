#include "audit.h"

#include <algorithm>

namespace marginsfast {

Audit::Audit(StoredRows stored, Pass& pass) : stored_(stored) {
  pass.peaks = 1;
  pass.reserve(kCount);
}

void Audit::add(const double* index, Span span, const Buffers& space, double* score,
                double* totals) const {
  const int rows = span.padded();
  double* gap = space[0];
  read_values(stored_.index, span, gap);
  totals[kSquaredIndex] += dot(gap, gap, rows);
  add_scaled(index, -1, rows, gap);
  totals[kSquaredGap] += dot(gap, gap, rows);

  double* weight = space[1];
  double* residual = space[2];
  double* ones = space[3];
  kernels().fill(1, rows, ones);
  read_weights(stored_.prior_weights, span, weight);
  read_values(stored_.outcome, span, residual);
  totals[kHits] += kernels().weigh_hits(index, stored_.threshold, residual, weight, rows);
  totals[kOutcomes] += dot(weight, residual, rows);
  totals[kTotalPriorWeight] += dot(weight, ones, rows);

  read_weights(stored_.weights, span, weight);
  totals[kTotalWeight] += dot(weight, ones, rows);
  if (!has_scores()) return;
  read_values(stored_.residuals, span, residual);
  kernels().multiply(weight, residual, rows, score);
  totals[kPearson] += dot(score, residual, rows);
  kernels().multiply(score, residual, rows, residual);
  totals[kInverseLeastPearson] =
      std::max(totals[kInverseLeastPearson], 1 / kernels().least_positive(residual, rows));
}

AuditReport Audit::report(const double* totals) const {
  return {totals[kSquaredGap],
          totals[kSquaredIndex],
          totals[kHits] / totals[kTotalPriorWeight],
          totals[kOutcomes] / totals[kTotalPriorWeight],
          totals[kTotalWeight],
          totals[kPearson],
          1 / totals[kInverseLeastPearson],
          {}};
}

}  // namespace marginsfast
