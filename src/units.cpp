#include "units.h"

#include <algorithm>
#include <cmath>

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

// A variance is a sum of squared derivatives along the directions, so no row's Jacobian is needed.
class ErrorWriter {
 public:
  ErrorWriter(const Plan& plan, const std::vector<double>& theta, const Spread& spread,
              const std::vector<double*>& out)
      : plan_(plan),
        theta_(theta),
        spread_(spread),
        out_(out),
        directions_(count_of(spread.signs)),
        rows_(plan, theta),
        kept_(directions_),
        along_(directions_) {}

  void visit(Span span, double* /*totals*/) {
    rows_.read(span);
    kept_without_ = nullptr;
    const int rows = span.padded();
    for (int number = 0; number < count_of(plan_.effects); ++number) {
      for (int j = 0; j < directions_; ++j) kernels().fill(0, rows, along_[j]);
      const Effect& effect = plan_.effects[number];
      for (int k = 0; k < count_of(effect); ++k) {
        if (effect[k] != kNoQuantity) add_derivatives(plan_.sources[effect[k]], kSigns[k], rows);
      }
      double* variance = scratch_[0];
      kernels().fill(0, rows, variance);
      for (int j = 0; j < directions_; ++j)
        kernels().add_product(along_[j], along_[j], spread_.signs[j], rows, variance);
      for (int i = 0; i < span.count; ++i)
        out_[number][span.first + i] = std::sqrt(std::max(variance[i], 0.0));
    }
  }

 private:
  void add_derivatives(const Source& source, double sign, int rows) {
    const Step& step = plan_.steps[source.step];
    const double scale = sign * source.scale(theta_);
    const bool known = kept_without_ != nullptr && *kept_without_ == step.moved_terms;
    kept_without_ = &step.moved_terms;
    rows_.evaluate(step);
    for (int j = 0; j < directions_; ++j) {
      const std::vector<double>& direction = spread_.thetas[j];
      if (!known)
        rows_.block().index(direction.data(), kept_[j], step.moved ? kept_without_ : nullptr);
      kernels().add_product(rows_.gradient(kMoved), kept_[j], scale, rows, along_[j]);
      for (const Part part : {kMoved, kFirst, kSecond, kMixed}) {
        if (step.parts[part].size() == 0) continue;
        rows_.part(part).index(direction.data(), scratch_[0]);
        kernels().add_product(rows_.gradient(part), scratch_[0], scale, rows, along_[j]);
      }
      if (source.scaled) add_scaled(rows_.value(), sign * source.scale(direction), rows, along_[j]);
    }
  }

  const Plan& plan_;
  const std::vector<double>& theta_;
  const Spread& spread_;
  const std::vector<double*>& out_;
  int directions_;
  StepRows rows_;
  Buffers kept_;  // Along each direction, the index of the terms outside `kept_without_`.
  Buffers along_;
  Buffers scratch_{1};
  const std::vector<char>* kept_without_ = nullptr;
};

}  // namespace

void unit_errors(const Plan& plan, const double* coefficients, const Spread& spread,
                 const std::vector<double*>& out, Workers& workers) {
  const Pass pass{plan.design.rows(), plan.operations_per_row() * count_of(spread.signs)};
  run_pass_with<ErrorWriter>(pass, workers, plan, plan.design.theta(coefficients), spread, out);
}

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
