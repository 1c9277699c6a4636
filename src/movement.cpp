#include "movement.h"

#include <algorithm>
#include <cmath>

#include "pass.h"
#include "rows.h"

namespace marginsfast {

namespace {

// Under separation some row moves by 1/750 or more, which is the cloglog's step where its density
// underflows.
constexpr double kLeastMove = 1e-3;

Pass index_pass(const Basis& basis) {
  Pass pass{basis.design().rows(), 30.0 + 4 * basis.form().size()};
  pass.reserve(1);
  return pass;
}

// Each row's index after the next step, and how far that step moves it.
class Movement {
 public:
  explicit Movement(const Newton& newton)
      : basis_(newton.basis()),
        weights_(newton.objective().weights),
        after_(basis_.theta(newton.point() + newton.step())),
        step_(basis_.direction(newton.step())),
        block_(basis_.form().size()) {}

  void read(Span span) {
    first_ = span.first;
    basis_.read(block_, span);
    block_.index(after_.data(), buffers_[0]);
    block_.index(step_.data(), buffers_[1]);
  }

  const double* index() const { return buffers_[0]; }
  const double* move() const { return buffers_[1]; }

  // Far outliers get room for rounding.
  bool moves(int row) const {
    return std::abs(move()[row]) > kLeastMove + 1e-5 * std::abs(index()[row]) &&
           weights_[first_ + row] > 0;
  }

 private:
  const Basis& basis_;
  Column weights_;
  Vector after_;
  Vector step_;
  Block block_;
  Buffers buffers_{2};
  Index first_ = 0;
};

class MoverCount {
 public:
  MoverCount(const Newton& newton, FittedRows fitted)
      : link_(newton.objective().link), fitted_(fitted), movement_(newton) {}

  void visit(Span span, double* movers) {
    movement_.read(span);
    const bool still =
        kernels().all_within(movement_.move(), -kLeastMove, kLeastMove, span.padded());
    for (int i = 0; !still && i < span.count; ++i) {
      if (movement_.moves(i)) ++*movers;
    }
    if (fitted_.index == nullptr) return;
    kernels().curve(link_, false, movement_.index(), span.padded(), {{mean_[0]}});
    std::copy_n(movement_.index(), span.count, fitted_.index + span.first);
    std::copy_n(mean_[0], span.count, fitted_.mean + span.first);
  }

 private:
  Link link_;
  FittedRows fitted_;
  Movement movement_;
  Buffers mean_{1};
};

class MoveWriter {
 public:
  MoveWriter(const Basis& basis, const Vector& theta, double* out)
      : basis_(basis), theta_(theta), out_(out), block_(basis.form().size()) {}

  void visit(Span span, double* /*totals*/) {
    basis_.read(block_, span);
    block_.index(theta_.data(), index_[0]);
    std::copy_n(index_[0], span.count, out_ + span.first);
  }

 private:
  const Basis& basis_;
  const Vector& theta_;
  double* out_;
  Block block_;
  Buffers index_{1};
};

class StateWriter {
 public:
  StateWriter(const Newton& newton, RowState* out)
      : out_(out),
        movement_(newton),
        rows_(newton.objective()),
        average_(-newton.log_likelihood() / static_cast<double>(newton.basis().design().rows())) {}

  void visit(Span span, double* /*totals*/) {
    constexpr double kCertain = -1e-7;
    movement_.read(span);
    rows_.evaluate(movement_.index(), span, Curvature::kExpected);
    for (int i = 0; i < span.count; ++i) {
      out_[span.first + i] = {
          movement_.moves(i), rows_.log_likelihood()[i] > kCertain * rows_.weight()[i],
          static_cast<float>(std::min(std::abs(rows_.score()[i]) / average_, 1.0))};
    }
  }

 private:
  RowState* out_;
  Movement movement_;
  Contributions rows_;
  double average_;
};

// The rows that the next step moves, as they are before it.
class Movers {
 public:
  explicit Movers(const Newton& newton) : link_(newton.objective().link) {
    const Index rows = newton.basis().design().rows();
    Movement movement(newton);
    for (Index first = 0; first < rows; first += kBlockRows) {
      const Span span{first, static_cast<int>(std::min<Index>(kBlockRows, rows - first))};
      movement.read(span);
      for (int i = 0; i < span.count; ++i) {
        if (!movement.moves(i)) continue;
        index_.push_back(movement.index()[i] - movement.move()[i]);
        move_.push_back(movement.move()[i]);
        outcome_.push_back(newton.objective().outcome[first + i]);
        weight_.push_back(newton.objective().weights[first + i]);
      }
    }
  }

  // Whether their likelihood is still rising at this multiple of the step.
  bool rising(double stretch, Workers& workers) const {
    const auto rows = static_cast<Index>(move_.size());
    if (rows == 0) return false;
    const Eigen::Map<const Vector> move(move_.data(), rows);
    const Vector index = Eigen::Map<const Vector>(index_.data(), rows) + stretch * move;
    Vector score(rows);
    row_contributions({link_, {outcome_.data()}, {weight_.data()}}, Curvature::kExpected,
                      index.data(), rows, {nullptr, score.data(), nullptr}, workers);
    return score.dot(move) > 0;
  }

 private:
  Link link_;
  std::vector<double> index_, move_, outcome_, weight_;
};

}  // namespace

bool moves_rows(const Newton& newton, FittedRows fitted, Workers& workers) {
  return run_pass_with<MoverCount>(index_pass(newton.basis()), workers, newton, fitted)[0] > 0;
}

bool proves_maximum(const Newton& newton, FittedRows fitted, Workers& workers) {
  if (moves_rows(newton, fitted, workers) || !newton.factor().weak().empty()) return false;
  if (!newton.basis().has_residuals()) return true;
  // Rounding can hold separated rows still, so none may be faint enough for that.
  const Objective& objective = newton.objective();
  const std::vector<RowState> states = row_states(newton, workers);
  for (Index i = 0; i < newton.basis().design().rows(); ++i) {
    const bool faint = states[i].certain || states[i].pull < kFaintPull;
    if (faint && objective.weights[i] > 0 && side(objective.outcome[i]) != 0) return false;
  }
  return true;
}

std::vector<double> row_moves(const Basis& basis, const Vector& working, Workers& workers) {
  std::vector<double> moves(basis.design().rows());
  run_pass_with<MoveWriter>(index_pass(basis), workers, basis, basis.direction(working),
                            moves.data());
  return moves;
}

std::vector<RowState> row_states(const Newton& newton, Workers& workers) {
  std::vector<RowState> states(newton.basis().design().rows());
  run_pass_with<StateWriter>(index_pass(newton.basis()), workers, newton, states.data());
  return states;
}

double best_stretch(const Newton& newton, Workers& workers) {
  constexpr double kLongest = 1024;
  const Movers movers(newton);
  double stretch = 1;
  while (stretch < kLongest && movers.rising(2 * stretch, workers)) stretch *= 2;
  for (auto more = static_cast<int>(stretch / 2); more >= 1; more /= 2) {
    if (movers.rising(stretch + more, workers)) stretch += more;
  }
  return stretch;
}

}  // namespace marginsfast
