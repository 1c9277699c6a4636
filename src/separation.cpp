#include "separation.h"

#include <algorithm>
#include <utility>

#include "cone.h"

namespace marginsfast {

namespace {

// 1 for the rows of a set and 0 for the others, to serve as weights.
using Marks = std::vector<double>;

bool is_empty(const Marks& marks) { return std::count(marks.begin(), marks.end(), 1.0) == 0; }

// A search on the marked rows alone, at zero, with the columns that they do not identify dropped.
Newton start_on(const Design& design, const std::vector<int>& kept, Objective objective,
                const Marks& marks, Workers& workers) {
  Basis basis(design, kept);
  basis.ignore_offsets();
  objective.weights = {marks.data(), nullptr};
  Newton newton(std::move(basis), objective, workers);
  newton.start(Vector::Zero(design.coefficients()), Curvature::kExpected, true);
  return newton;
}

// Takes out the rows that look separated where a search has stopped.
void remove_suspects(const Newton& newton, Marks& marks, Workers& workers) {
  // The margin keeps the next fit from having faint rows of its own.
  const float least_pull = newton.basis().has_residuals() ? 100 * kFaintPull : 0;
  const std::vector<RowState> states = row_states(newton, workers);
  for (Index i = 0; i < newton.basis().design().rows(); ++i) {
    const bool suspect = states[i].moving || states[i].certain || states[i].pull < least_pull;
    if (suspect && side(newton.objective().outcome[i]) != 0) marks[i] = 0;
  }
}

// Those of the marked rows that are proved not to be separated.
Marks proved_rows(const Newton& newton, Marks marks, Workers& workers) {
  constexpr int kAttempts = 4;
  constexpr Stopping kRule{1e-10, 1e-8, 50, Curvature::kExpected};
  const Basis& basis = newton.basis();
  const Objective logit{{LinkKind::kLogit, 1}, newton.objective().outcome, {}};
  remove_suspects(newton, marks, workers);
  for (int attempt = 0; attempt < kAttempts && !is_empty(marks); ++attempt) {
    Newton trial = start_on(basis.design(), basis.kept(), logit, marks, workers);
    trial.run(kRule);
    if (proves_maximum(trial, {}, workers)) return marks;
    remove_suspects(trial, marks, workers);
  }
  for (Index i = 0; i < basis.design().rows(); ++i) {
    if (side(logit.outcome[i]) != 0) marks[i] = 0;
  }
  return marks;
}

// The span of some directions, in coordinates where a direction's length is that of its moves.
class FreeSpace {
 public:
  FreeSpace(const Newton& squares, const std::vector<Vector>& directions, Workers& workers)
      : basis_(squares.basis()) {
    const Matrix triangle = squares.factor().upper();
    GrowingQr whitened(basis_.size(), count_of(directions));
    for (const Vector& direction : directions)
      whitened.add(triangle * basis_.to_working(direction));
    axes_ = whitened.orthonormal();
    backsolve(triangle, axes_, false, workers);
  }

  Vector working(const Vector& direction) const { return axes_ * direction; }
  // A sum of rows, from the working columns to these coordinates.
  Vector carry(const Vector& sum) const { return axes_.transpose() * sum; }
  Vector row(Index row) const { return carry(basis_.row(row)); }

 private:
  const Basis& basis_;
  Matrix axes_;
};

// Looks for a direction in `space` that moves rows only to their `sides`, and takes the rows that
// it moves out of `marks`. False if there is none. `squares` is the regression of the sides.
//
// The projection of the sum of the signed rows has a squared length equal to the sum of its moves.
// So its length is either zero or at least 1, and rounding cannot blur the verdict.
bool remove_separated(const Newton& squares, const FreeSpace& space,
                      const std::vector<double>& sides, Marks& marks, Workers& workers) {
  const double tie = std::max(1e-10, 1e-15 * squares.cancellation().maxCoeff());
  // Rows that move less than this are left for the next round.
  const double clear = std::clamp(1e3 * tie, 1e-6, 1e-3);
  const auto rows = static_cast<Index>(marks.size());
  ConeProjection projection(space.carry(squares.score()));
  for (int steps_left = 100 + 30 * squares.basis().size(); steps_left > 0; --steps_left) {
    const Vector direction = projection.direction();
    if (!(direction.norm() > 0.5)) return false;
    std::vector<double> gains =
        row_moves(squares.basis(), space.working(direction.normalized()), workers);
    for (Index i = 0; i < rows; ++i) gains[i] *= sides[i] * marks[i];
    const Index worst = std::min_element(gains.begin(), gains.end()) - gains.begin();
    if (gains[worst] < -tie && projection.impose(sides[worst] * space.row(worst))) continue;
    bool found = false;
    for (Index i = 0; i < rows; ++i) {
      if (gains[i] > clear) {
        marks[i] = 0;
        found = true;
      }
    }
    return found;
  }
  return false;
}

// Whether the search's own coefficients already put every row clearly on its side.
bool separates_all(const Newton& newton, Workers& workers) {
  constexpr double kRounding = 1e-9;
  const Objective& objective = newton.objective();
  const std::vector<double> index = row_moves(newton.basis(), newton.point(), workers);
  const auto [lowest, highest] = std::minmax_element(index.begin(), index.end());
  const double clear = 1 + kRounding * std::max(-*lowest, *highest);
  for (Index i = 0; i < newton.basis().design().rows(); ++i) {
    if (objective.weights[i] > 0 && !(side(objective.outcome[i]) * index[i] > clear)) return false;
  }
  return true;
}

}  // namespace

Separation find_separation(const Newton& newton, Workers& workers) {
  if (separates_all(newton, workers)) return {true, {}, {}, {}};
  const Design& design = newton.basis().design();
  Marks left(design.rows());
  for (Index i = 0; i < design.rows(); ++i) left[i] = newton.objective().weights[i] > 0 ? 1 : 0;
  const Marks proved = proved_rows(newton, left, workers);
  std::vector<double> sides(design.rows());
  for (Index i = 0; i < design.rows(); ++i)
    sides[i] = proved[i] == 1 ? 0 : side(newton.objective().outcome[i]);
  Objective regression;
  regression.outcome = {sides.data(), nullptr};
  while (!is_empty(left)) {
    const Newton squares = start_on(design, newton.basis().kept(), regression, left, workers);
    const Basis& basis = squares.basis();
    const std::vector<Vector> free =
        start_on(design, basis.kept(), regression, proved, workers).basis().null_directions();
    if (free.empty() ||
        !remove_separated(squares, FreeSpace(squares, free, workers), sides, left, workers)) {
      return {false, std::move(left), basis.kept(), basis.null_directions()};
    }
  }
  return {true, {}, {}, {}};
}

}  // namespace marginsfast
