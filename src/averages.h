// A plan's effects averaged within groups, with their Jacobians, from one pass over the rows.
#ifndef MARGINSFAST_AVERAGES_H
#define MARGINSFAST_AVERAGES_H

#include <optional>
#include <vector>

#include "audit.h"
#include "plan.h"
#include "slot-sums.h"

namespace marginsfast {

// Estimates run through the groups, within the outcomes, within the effects. The Jacobian has a
// column for each estimate.
struct AverageOutput {
  double* estimates;
  double* jacobian;
};

class Averages {
 public:
  Averages(const Plan& plan, Groups groups, bool with_jacobian, StoredRows stored = {});
  Averages(const Averages&) = delete;
  Averages& operator=(const Averages&) = delete;

  Index size() const { return Index{groups_.count} * plan_.results(); }

  // Reports on the stored rows, if there are any.
  std::optional<AuditReport> compute(const double* coefficients, Column weights, AverageOutput out,
                                     Workers& workers) const;

  // The estimates alone, for each of `count` columns of coefficients.
  void replicate(const double* coefficients, Index count, Column weights, double* out,
                 Workers& workers) const;

 private:
  // A stage has a plain sum for each outcome and then for each pair with a constant index, and a
  // sum against the design for each pair with a full one.
  struct Batch {
    SlotSums values;
    SlotSums by_index;
    int columns = 0;  // Of `by_index`.
  };
  class Adder;

  bool score_rides() const { return score_column_ > 0; }
  double plain_sum(const double* totals, int stage, int column, int group) const;
  // Writes a column for each outcome.
  void stage_jacobian(const double* totals, int stage, int group, std::vector<double>& by_slot,
                      double* out) const;
  void assemble(const double* totals, const Thetas& thetas, AverageOutput out) const;

  const Plan& plan_;
  Groups groups_;
  bool with_jacobian_;
  int full_pairs_;
  int plain_sums_;
  // Stages meet the design's strips this many at a time, which fills the vector registers.
  int batch_;
  Form ones_{{Strip{}}, {}};
  Pass pass_;
  std::optional<Audit> audit_;
  // Without groups, the audit's score is the first batch's last column, which spares reading the
  // block once more. Otherwise it has sums of its own.
  SlotSums score_;
  int score_column_ = 0;
  SlotSums weight_;
  std::vector<Batch> batches_;
  std::vector<std::array<SlotSums, kParts>> parts_;
};

}  // namespace marginsfast

#endif
