#include "audit.h"

#include <algorithm>

namespace marginsfast {

Audit::Audit(const Design& design, StoredRows stored, Pass& pass)
    : design_(design), stored_(stored) {
  pass.peaks = 1;
  pass.reserve(kCount);
  score_ = SlotSums(design.form(), 1, 1, pass);
}

void Audit::add(Block& block, const double* index, Span span, Space& space, double* totals) const {
  const int rows = block.rows();
  double* score = space.buffers[0];
  double* gap = space.buffers[1];
  read_values(stored_.index, span, gap);
  totals[kSquaredIndex] += dot(gap, gap, rows);
  add_scaled(index, -1, rows, gap);
  totals[kSquaredGap] += dot(gap, gap, rows);

  double* weight = space.buffers[2];
  double* residual = space.buffers[3];
  double* ones = space.buffers[4];
  kernels().fill(1, rows, ones);
  read_weights(stored_.prior_weights, span, weight);
  read_values(stored_.outcome, span, residual);
  totals[kHits] += kernels().weigh_hits(index, stored_.threshold, residual, weight, rows);
  totals[kOutcomes] += dot(weight, residual, rows);
  totals[kTotalPriorWeight] += dot(weight, ones, rows);

  read_weights(stored_.weights, span, weight);
  totals[kTotalWeight] += dot(weight, ones, rows);
  if (!stored_.residuals) return;
  read_values(stored_.residuals, span, residual);
  kernels().multiply(weight, residual, rows, score);
  totals[kPearson] += dot(score, residual, rows);
  kernels().multiply(score, residual, rows, residual);
  totals[kInverseLeastPearson] =
      std::max(totals[kInverseLeastPearson], 1 / kernels().least_positive(residual, rows));
  score_.add(block, space.buffers.first(1), space.sums, totals);
}

AuditReport Audit::report(const double* totals) const {
  std::vector<double> by_slot(design_.slots());
  score_.add_to_slots(totals, 0, 0, 1, by_slot.data());
  std::vector<double> score(design_.coefficients());
  design_.collect(by_slot.data(), score.data());
  return {totals[kSquaredGap],
          totals[kSquaredIndex],
          totals[kHits] / totals[kTotalPriorWeight],
          totals[kOutcomes] / totals[kTotalPriorWeight],
          totals[kTotalWeight],
          totals[kPearson],
          1 / totals[kInverseLeastPearson],
          score};
}

}  // namespace marginsfast
