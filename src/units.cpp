#include "units.h"

#include <algorithm>

#include "pass.h"
#include "step-rows.h"

namespace marginsfast {

namespace {

// A step's share in one effect.
struct Use {
  double* out;
  double scale;
};
using Uses = std::vector<std::vector<Use>>;

class UnitWriter {
 public:
  UnitWriter(const Plan& plan, const std::vector<double>& theta, const Uses& uses,
             const std::vector<double*>& out)
      : plan_(plan), uses_(uses), out_(out), rows_(plan, theta) {}

  void visit(Span span, double* /*totals*/) {
    rows_.read(span);
    for (double* column : out_) std::fill_n(column + span.first, span.count, 0.0);
    for (int step = 0; step < count_of(plan_.steps); ++step) {
      rows_.evaluate(plan_.steps[step]);
      const double* values = rows_.value();
      for (const Use use : uses_[step]) {
        for (int i = 0; i < span.count; ++i) use.out[span.first + i] += use.scale * values[i];
      }
    }
  }

 private:
  const Plan& plan_;
  const Uses& uses_;
  const std::vector<double*>& out_;
  StepRows rows_;
};

}  // namespace

void unit_values(const Plan& plan, const double* coefficients, const std::vector<double*>& out,
                 Workers& workers) {
  const std::vector<double> theta = plan.design.theta(coefficients);
  Uses uses(plan.steps.size());
  for (int effect = 0; effect < count_of(plan.effects); ++effect) {
    for (int k = 0; k < count_of(kSigns); ++k) {
      const int quantity = plan.effects[effect][k];
      if (quantity == kNoQuantity) continue;
      const Source& source = plan.sources[quantity];
      uses[source.step].push_back({out[effect], kSigns[k] * source.scale(theta)});
    }
  }
  const Pass pass{plan.design.rows(), plan.operations_per_row() + 10.0 * count_of(out)};
  run_pass_with<UnitWriter>(pass, workers, plan, theta, uses, out);
}

}  // namespace marginsfast
