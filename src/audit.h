// Checks a fit against its rows, riding on a pass that reads them anyway.
#ifndef MARGINSFAST_AUDIT_H
#define MARGINSFAST_AUDIT_H

#include <vector>

#include "pass.h"

namespace marginsfast {

// As the fit stored them. Either kind of weight, and the working residuals, may be absent.
struct StoredRows {
  Column index;
  Column outcome;
  Column prior_weights;
  Column weights;
  Column residuals;
  double threshold = 0;  // The index at which the probability is one half.
};

struct AuditReport {
  double squared_gap;  // Between the design's index and the stored one.
  double squared_index;
  double share_correct;
  double outcome_mean;
  double total_weight;
  double pearson;        // The sum of weight * residual^2.
  double least_pearson;  // Its least positive term.
  std::vector<double> score;
};

class Audit {
 public:
  // Must be the first to reserve totals, since it has a peak.
  Audit(StoredRows stored, Pass& pass);

  bool has_scores() const { return static_cast<bool>(stored_.residuals); }

  // Writes each row's `score` in its index, if there are scores. `space` has four buffers.
  void add(const double* index, Span span, const Buffers& space, double* score,
           double* totals) const;
  // All but the score, which the caller sums against the design.
  AuditReport report(const double* totals) const;

 private:
  enum {
    kInverseLeastPearson,
    kSquaredGap,
    kSquaredIndex,
    kHits,
    kOutcomes,
    kTotalPriorWeight,
    kTotalWeight,
    kPearson,
    kCount
  };
  StoredRows stored_;
};

}  // namespace marginsfast

#endif
