#include "choice-fit.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "start.h"

namespace marginsfast {

namespace {

class Search {
 public:
  Search(const Basis& basis, const Choices& choices, Vector start, int stride, Workers& workers)
      : basis_(basis), choices_(choices), stride_(stride), workers_(workers) {
    Evaluation there = evaluate(basis, choices, start, stride, workers);
    move_to(std::move(start), std::move(there));
  }

  // Stops when the decrement is below `tolerance`, or below `stall` and shrinking only linearly.
  void run(double tolerance, double stall, int most_iterations) {
    double previous = HUGE_VAL;
    while (iterations < most_iterations && decrement > tolerance) {
      if (decrement < stall && decrement > 0.1 * previous) return;
      previous = decrement;
      if (!advance()) return;
    }
  }

  Vector point;
  Vector step;
  Cholesky factor;
  double log_likelihood = 0;
  double decrement = 0;
  int iterations = 0;

 private:
  bool advance() {
    constexpr int kMostHalvings = 60;
    const double enough = log_likelihood - 1e-11 * std::abs(log_likelihood);
    ++iterations;
    for (int halvings = 0; halvings < kMostHalvings; ++halvings) {
      Vector next = point + std::ldexp(1.0, -halvings) * step;
      Evaluation there = evaluate(basis_, choices_, next, stride_, workers_);
      if (!(there.log_likelihood >= enough)) continue;
      move_to(std::move(next), std::move(there));
      return true;
    }
    return false;
  }

  void move_to(Vector next, Evaluation there) {
    if (there.score.size() == 0) throw std::invalid_argument("the thresholds are not in order");
    point = std::move(next);
    log_likelihood = there.log_likelihood;
    const Vector floors = 1e-13 * there.information.diagonal().cwiseAbs();
    factor = Cholesky(std::move(there.information), floors, workers_);
    step = factor.solve(there.score);
    decrement = there.score.dot(step);
  }

  const Basis& basis_;
  const Choices& choices_;
  int stride_;
  Workers& workers_;
};

// Applies `convert` to each full index's part of a point, and keeps the thresholds.
template <class Convert>
Vector by_index(const Choices& choices, const Vector& from, Index width, const Convert& convert) {
  const Index given = (from.size() - choices.free_thresholds()) / choices.full();
  Vector to(width * choices.full() + choices.free_thresholds());
  for (Index k = 0; k < choices.full(); ++k)
    to.segment(k * width, width) = convert(from.segment(k * given, given));
  to.tail(choices.free_thresholds()) = from.tail(choices.free_thresholds());
  return to;
}

double largest_movement(const Basis& basis, const Choices& choices, const Vector& step,
                        Workers& workers) {
  const Pass pass{basis.design().rows(), (8.0 + basis.form().size()) * (1 + choices.full()), 1, 1};
  std::vector<Vector> thetas;
  for (Index k = 0; k < choices.full(); ++k)
    thetas.push_back(basis.direction(step.segment(k * basis.size(), basis.size())));
  const double largest = run_pass(pass, workers, [&]() -> Visitor {
    return [&, block = std::make_shared<Block>(basis.form().size()),
            moves = std::make_shared<Buffers>(1)](Span span, double* peak) {
      basis.read(*block, span);
      for (const Vector& theta : thetas) {
        block->index(theta.data(), (*moves)[0]);
        *peak = std::max(*peak, rows_of((*moves)[0], span.count).abs().maxCoeff());
      }
    };
  })[0];
  return std::max(largest, step.tail(choices.free_thresholds()).lpNorm<Eigen::Infinity>());
}

// The factor for the model's own columns, from that for the working ones.
Matrix model_triangle(const Basis& basis, const Choices& choices, Matrix triangle) {
  for (Index k = 0; basis.has_residuals() && k < choices.full(); ++k) {
    auto columns = triangle.middleCols(k * basis.size(), basis.size());
    columns = basis.model_triangle(columns);
  }
  return triangle;
}

}  // namespace

ChoiceFit fit_choices(const Design& design, const Choices& choices, const FitControl& control,
                      const Stream* stream, Workers& workers) {
  Objective squares;
  squares.weights = choices.weights;
  const Basis basis = least_squares_start(design, squares, workers).basis();
  const Index given = Index{design.coefficients()} * choices.full() + choices.free_thresholds();
  Vector start = by_index(choices, Eigen::Map<const Vector>(control.start, given), basis.size(),
                          [&](const Vector& part) { return basis.to_working(part); });
  double total = 0;
  for (Index i = 0; i < design.rows(); ++i) total += choices.weights[i];
  double unit = total / static_cast<double>(design.rows());

  // Large samples start from a rough fit to an eighth of their rows, if that has a maximum.
  constexpr int kThinning = 8;
  if (control.most_iterations > 0 && design.rows() > kThinning * (4096 + 50 * start.size())) {
    Search rough(basis, choices, start, kThinning, workers);
    rough.run(unit, 0, 10);
    const Vector next = rough.point + rough.step;
    if (rough.factor.weak().empty() && largest_movement(basis, choices, rough.step, workers) < 0.3)
      start = next;
  }
  Choices whole = choices;
  if (stream != nullptr) {
    Search sampled(basis, choices, std::move(start), 1, workers);
    sampled.run(control.tolerance * total, 1e-9 * unit, control.most_iterations);
    start = sampled.point;
    whole.stream = stream;
    total = stream->weight;
    unit = total / stream->rows;
  }
  Search search(basis, whole, std::move(start), 1, workers);
  search.run(tightened(control, total / unit).tolerance * total, 1e-9 * unit,
             control.most_iterations);

  ChoiceFit fit;
  const bool searched = control.most_iterations > 0;
  fit.iterations = search.iterations;
  fit.log_likelihood = search.log_likelihood + (searched ? search.decrement / 2 : 0);
  fit.decrement = search.decrement / unit;
  fit.movement = largest_movement(basis, choices, search.step, workers);
  fit.singular = !search.factor.weak().empty();
  fit.coefficients =
      by_index(choices, searched ? search.point + search.step : search.point, design.coefficients(),
               [&](const Vector& part) { return basis.to_model(part); });
  fit.kept = basis.kept();
  fit.triangle = model_triangle(basis, choices, search.factor.upper());
  fit.aliased_directions = basis.null_directions();
  return fit;
}

}  // namespace marginsfast
