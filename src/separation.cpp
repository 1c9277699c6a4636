#include "separation.h"

#include <algorithm>
#include <cmath>

#include "pass.h"

namespace marginsfast {

namespace {

// Each row's index after the next step, and how far that step moves it.
class Movement {
 public:
  explicit Movement(const Newton& newton)
      : basis_(newton.basis()),
        after_(basis_.theta(newton.point() + newton.step())),
        step_(basis_.theta(newton.step())),
        block_(basis_.form().size()) {
    step_[basis_.design().offset_slot()] = 0;
  }

  static Pass pass(const Newton& newton) {
    Pass pass{newton.basis().design().rows(), 30.0 + 4 * newton.basis().form().size()};
    pass.reserve(1);
    return pass;
  }

  void read(Span span) {
    basis_.read(block_, span);
    block_.index(after_.data(), buffers_[0]);
    block_.index(step_.data(), buffers_[1]);
  }

  const double* index() const { return buffers_[0]; }

  // A separated row moves by 1/40 or more under every link. Far outliers get room for rounding.
  bool moves(int row) const {
    return std::abs(buffers_[1][row]) > 0.01 + 1e-5 * std::abs(index()[row]);
  }

 private:
  const Basis& basis_;
  Vector after_;
  Vector step_;
  Block block_;
  Buffers buffers_{2};
};

class MoverCount {
 public:
  MoverCount(const Newton& newton, FittedRows fitted)
      : objective_(newton.objective()), fitted_(fitted), movement_(newton) {}

  void visit(Span span, double* movers) {
    movement_.read(span);
    for (int i = 0; i < span.count; ++i) {
      if (movement_.moves(i) && objective_.weights[span.first + i] > 0) ++*movers;
    }
    if (fitted_.index == nullptr) return;
    kernels().curve(objective_.link, false, movement_.index(), span.padded(), {{mean_[0]}});
    std::copy_n(movement_.index(), span.count, fitted_.index + span.first);
    std::copy_n(mean_[0], span.count, fitted_.mean + span.first);
  }

 private:
  const Objective& objective_;
  FittedRows fitted_;
  Movement movement_;
  Buffers mean_{1};
};

// Marks with 1 the rows whose outcome is still in doubt.
class DoubtMarker {
 public:
  DoubtMarker(const Newton& newton, double* marks)
      : marks_(marks), movement_(newton), rows_(newton.objective()) {}

  void visit(Span span, double* in_doubt) {
    constexpr double kCertain = -1e-6;
    movement_.read(span);
    rows_.evaluate(movement_.index(), span, Curvature::kExpected);
    for (int i = 0; i < span.count; ++i) {
      const double weight = rows_.weight()[i];
      const bool binary = rows_.outcome()[i] == 0 || rows_.outcome()[i] == 1;
      const bool set_aside =
          binary && (movement_.moves(i) || rows_.log_likelihood()[i] > kCertain * weight);
      *in_doubt += marks_[span.first + i] = weight > 0 && !set_aside ? 1 : 0;
    }
  }

 private:
  double* marks_;
  Movement movement_;
  Contributions rows_;
};

}  // namespace

bool has_settled(const Newton& newton, FittedRows fitted, Workers& workers) {
  const double movers =
      run_pass_with<MoverCount>(Movement::pass(newton), workers, newton, fitted)[0];
  return movers == 0 && newton.factor().weak().empty();
}

Separation find_separation(const Newton& newton, Workers& workers) {
  const Design& design = newton.basis().design();
  std::vector<double> marks(design.rows());
  if (run_pass_with<DoubtMarker>(Movement::pass(newton), workers, newton, marks.data())[0] == 0)
    return {true, {}};
  Objective rest;
  rest.weights = {marks.data(), nullptr};
  Newton on_rest(Basis(design, newton.basis().kept()), rest, workers);
  on_rest.start(Vector::Zero(design.coefficients()), Curvature::kExpected, true);
  return {false, on_rest.basis().null_directions()};
}

}  // namespace marginsfast
