// Checks a fit against its rows, riding on a pass that reads them anyway.
#ifndef MARGINSFAST_AUDIT_H
#define MARGINSFAST_AUDIT_H

#include <vector>

#include "slot-sums.h"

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
  struct Space {
    Buffers buffers{5};
    SumSpace sums;
  };

  // Must be the first to reserve totals, since it has a peak.
  Audit(const Design& design, StoredRows stored, Pass& pass);

  void add(Block& block, const double* index, Span span, Space& space, double* totals) const;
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
  const Design& design_;
  StoredRows stored_;
  SlotSums score_;
};

}  // namespace marginsfast

#endif
