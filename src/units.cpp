#include "units.h"

#include <algorithm>
#include <cmath>

#include "pass.h"
#include "stage-rows.h"

namespace marginsfast {

namespace {

// A stage's share in one effect.
struct Use {
  int effect;
  double scale;
};
using Uses = std::vector<std::vector<Use>>;

class UnitWriter {
 public:
  UnitWriter(const Plan& plan, const Thetas& theta, const Uses& uses,
             const std::vector<double*>& out)
      : plan_(plan), uses_(uses), out_(out), rows_(plan, theta) {}

  void visit(Span span, double* /*totals*/) {
    rows_.read(span);
    for (double* column : out_) std::fill_n(column + span.first, span.count, 0.0);
    for (int stage = 0; stage < count_of(plan_.stages); ++stage) {
      rows_.evaluate(plan_.stages[stage]);
      const int outcomes = plan_.shape().outcomes;
      for (const Use use : uses_[stage]) {
        for (int m = 0; m < outcomes; ++m) {
          rows_of(out_[use.effect * outcomes + m] + span.first, span.count) +=
              use.scale * rows_of(rows_.value(m), span.count);
        }
      }
    }
  }

 private:
  const Plan& plan_;
  const Uses& uses_;
  const std::vector<double*>& out_;
  StageRows rows_;
};

// A variance is a sum of squared derivatives along the directions, so no row's Jacobian is needed.
class ErrorWriter {
 public:
  ErrorWriter(const Plan& plan, const Thetas& theta, const Spread& spread,
              const std::vector<double*>& out)
      : plan_(plan),
        theta_(theta),
        spread_(spread),
        out_(out),
        directions_(count_of(spread.signs)),
        rows_(plan, theta),
        kept_(directions_ * plan.shape().full),
        along_(directions_) {}

  void visit(Span span, double* /*totals*/) {
    rows_.read(span);
    kept_without_ = nullptr;
    const int rows = span.padded();
    for (int number = 0; number < plan_.results(); ++number) {
      for (int j = 0; j < directions_; ++j) kernels().fill(0, rows, along_[j]);
      const int outcomes = plan_.shape().outcomes;
      const Effect& effect = plan_.effects[number / outcomes];
      for (int k = 0; k < count_of(effect); ++k) {
        if (effect[k] == kNoQuantity) continue;
        const Source& source = plan_.sources[effect[k]];
        for (int index = 0; index < source.shares(plan_.shape()); ++index)
          add_derivatives(source, index, number % outcomes, kSigns[k], rows);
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
  void add_derivatives(const Source& source, int share, int outcome, double sign, int rows) {
    const Shape& shape = plan_.shape();
    const Stage& stage = plan_.stages[source.stage + share];
    const double scale = sign * source.scale(theta_.full[share]);
    const bool known = kept_without_ != nullptr && *kept_without_ == stage.moved_terms;
    kept_without_ = &stage.moved_terms;
    rows_.evaluate(stage);
    for (int j = 0; j < directions_; ++j) {
      const Thetas& direction = spread_.thetas[j];
      for (int k = 0; !known && k < shape.full; ++k) {
        rows_.block().index(direction.full[k].data(), kept_[j * shape.full + k],
                            stage.moved ? kept_without_ : nullptr);
      }
      for (int k = 0; k < count_of(shape.pairs); ++k) {
        if (shape.pairs[k].outcome == outcome) add_pair(stage, k, j, scale, rows);
      }
      if (source.scaled)
        add_scaled(rows_.value(outcome), sign * source.scale(direction.full[share]), rows,
                   along_[j]);
    }
  }

  void add_pair(const Stage& stage, int pair, int j, double scale, int rows) {
    const Thetas& direction = spread_.thetas[j];
    const int full = plan_.shape().full;
    const int index = plan_.shape().pairs[pair].index;
    if (index >= full)
      return add_scaled(rows_.gradient(kMoved, pair), scale * direction.constants[index - full],
                        rows, along_[j]);
    kernels().add_product(rows_.gradient(kMoved, pair), kept_[j * full + index], scale, rows,
                          along_[j]);
    for (const Part part : {kMoved, kFirst, kSecond, kMixed}) {
      if (stage.parts[part].size() == 0) continue;
      rows_.part(part).index(direction.full[index].data(), scratch_[0]);
      kernels().add_product(rows_.gradient(part, pair), scratch_[0], scale, rows, along_[j]);
    }
  }

  const Plan& plan_;
  const Thetas& theta_;
  const Spread& spread_;
  const std::vector<double*>& out_;
  int directions_;
  StageRows rows_;
  Buffers kept_;  // Along each direction, the index of the terms outside `kept_without_`.
  Buffers along_;
  Buffers scratch_{1};
  const std::vector<char>* kept_without_ = nullptr;
};

}  // namespace

void unit_errors(const Plan& plan, const double* coefficients, const Spread& spread,
                 const std::vector<double*>& out, Workers& workers) {
  const Pass pass{plan.design.rows(), plan.operations_per_row() * count_of(spread.signs)};
  run_pass_with<ErrorWriter>(pass, workers, plan, plan.thetas(coefficients), spread, out);
}

void unit_values(const Plan& plan, const double* coefficients, const std::vector<double*>& out,
                 Workers& workers) {
  const Thetas theta = plan.thetas(coefficients);
  Uses uses(plan.stages.size());
  for (int effect = 0; effect < count_of(plan.effects); ++effect) {
    for (int k = 0; k < count_of(kSigns); ++k) {
      const int quantity = plan.effects[effect][k];
      if (quantity == kNoQuantity) continue;
      const Source& source = plan.sources[quantity];
      for (int index = 0; index < source.shares(plan.shape()); ++index)
        uses[source.stage + index].push_back({effect, kSigns[k] * source.scale(theta.full[index])});
    }
  }
  const Pass pass{plan.design.rows(), plan.operations_per_row() + 10.0 * count_of(out)};
  run_pass_with<UnitWriter>(pass, workers, plan, theta, uses, out);
}

}  // namespace marginsfast
