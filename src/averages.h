// A plan's effects averaged within groups, with their Jacobians, from one pass over the rows.
#ifndef MARGINSFAST_AVERAGES_H
#define MARGINSFAST_AVERAGES_H

#include <optional>
#include <vector>

#include "audit.h"
#include "plan.h"

namespace marginsfast {

// Estimates run through the groups within each effect. The Jacobian has a column for each estimate.
struct AverageOutput {
  double* estimates;
  double* jacobian;
};

class Averages {
 public:
  Averages(const Plan& plan, Groups groups, bool with_jacobian, StoredRows stored = {});
  Averages(const Averages&) = delete;
  Averages& operator=(const Averages&) = delete;

  Index size() const { return Index{groups_.count} * count_of(plan_.effects); }

  // Reports on the stored rows, if there are any.
  std::optional<AuditReport> compute(const double* coefficients, Column weights, AverageOutput out,
                                     Workers& workers) const;

 private:
  // Steps meet the design's strips this many at a time, which fills the vector registers.
  static constexpr int kBatch = 16;

  struct Batch {
    SlotSums values;
    SlotSums by_index;
  };
  class Adder;

  void step_jacobian(const double* totals, int step, int group, std::vector<double>& by_slot,
                     double* out) const;
  void assemble(const double* totals, const std::vector<double>& theta, AverageOutput out) const;

  const Plan& plan_;
  Groups groups_;
  bool with_jacobian_;
  Form ones_{{Strip{}}, {}};
  Pass pass_;
  std::optional<Audit> audit_;
  SlotSums weight_;
  std::vector<Batch> batches_;
  std::vector<std::array<SlotSums, kParts>> parts_;
};

}  // namespace marginsfast

#endif
