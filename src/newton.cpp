#include "newton.h"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace marginsfast {

Newton::Newton(Basis basis, const Objective& objective, Workers& workers)
    : basis_(std::move(basis)), objective_(objective), workers_(&workers) {}

void Newton::evaluate_here() {
  here_ = evaluate(basis_, objective_, point_, curvature_, *workers_);
}

void Newton::start(const Vector& coefficients, Curvature curvature, bool find_rank) {
  point_ = basis_.to_working(coefficients);
  curvature_ = curvature;
  evaluate_here();
  factorise(find_rank);
}

void Newton::change(const Objective& objective, Curvature curvature) {
  objective_ = objective;
  curvature_ = curvature;
  evaluate_here();
  factorise(false);
}

// A column is aliased if its residual is a tiny share of it (glm()'s rule), or is only rounding.
bool Newton::drop_aliased(const Vector& norms) {
  constexpr double kAliasedShare = 1e-11;
  constexpr double kRounding = 1e-15;
  std::vector<int> aliased;
  for (int j = 0; j < basis_.size(); ++j) {
    double least = kAliasedShare * norms[basis_.kept()[j]];
    if (basis_.is_residual(j)) least += kRounding * basis_.combination(j).cwiseAbs().dot(norms);
    if (std::abs(here_.information(j, j)) <= least * least) aliased.push_back(j);
  }
  if (!aliased.empty()) basis_.drop(aliased);
  return !aliased.empty();
}

void Newton::factorise(bool find_rank) {
  constexpr int kMostRounds = 50;
  Vector norms;
  if (find_rank) {
    if (!here_.information.allFinite()) throw std::overflow_error("the sums of squares overflow");
    norms.setZero(basis_.design().coefficients());
    for (int j = 0; j < basis_.size(); ++j)
      norms[basis_.kept()[j]] = std::sqrt(std::abs(here_.information(j, j)));
  }
  Matrix information;
  for (int round = 0;; ++round) {
    const Vector coefficients = basis_.to_model(point_);
    if (!find_rank || !drop_aliased(norms)) {
      const Vector diagonal = here_.information.diagonal();
      if (basis_.has_residuals()) information = here_.information;
      factor_ = Cholesky(std::move(here_.information), *workers_);
      bool curable = false;
      for (const int column : factor_.weak()) curable = curable || diagonal[column] > 0;
      if (factor_.indefinite() && curvature_ == Curvature::kObserved) {
        curvature_ = Curvature::kExpected;
      } else if (curable && round < kMostRounds) {
        basis_.orthogonalise(factor_);
      } else {
        break;
      }
    }
    point_ = basis_.to_working(coefficients);
    evaluate_here();
  }
  find_step(std::move(information));
}

Vector Newton::cancellation() const {
  const Matrix triangle = basis_.model_triangle(factor_.upper());
  Vector norms = Vector::Zero(basis_.design().coefficients());
  for (int j = 0; j < basis_.size(); ++j) norms[basis_.kept()[j]] = triangle.col(j).norm();
  Vector ratios = Vector::Ones(basis_.size());
  for (int j = 0; j < basis_.size(); ++j) {
    if (basis_.is_residual(j))
      ratios[j] = basis_.combination(j).cwiseAbs().dot(norms) / triangle(j, j);
  }
  return ratios;
}

// A residual column carries the rounding of the columns that it combines. If its own rows have run
// into a tail, that is all its score holds, and following it would fit the rounding.
std::vector<int> Newton::columns_lost_in_rounding() const {
  constexpr double kRounding = 4e-15;
  constexpr double kSevere = 1e5;
  if (!basis_.has_residuals() || objective_.least_squares()) return {};
  const double rows = objective_.stream != nullptr ? objective_.stream->rows
                                                   : static_cast<double>(basis_.design().rows());
  const double row_scale = std::sqrt(std::abs(here_.log_likelihood) * objective_.stride / rows);
  const Vector ratios = cancellation();
  const Matrix triangle = factor_.upper();
  Vector whitened = here_.score;
  triangle.triangularView<Eigen::Upper>().transpose().solveInPlace(whitened);
  std::vector<int> lost;
  for (int j = 0; j < basis_.size(); ++j) {
    if (ratios[j] > kSevere && std::abs(whitened[j]) < kRounding * ratios[j] * row_scale)
      lost.push_back(j);
  }
  return lost;
}

void Newton::find_step(Matrix information) {
  const std::vector<int> held = columns_lost_in_rounding();
  for (const int column : held) {
    information.row(column).setZero();
    information.col(column).setZero();
  }
  step_ = held.empty() ? factor_.solve(here_.score)
                       : Cholesky(std::move(information), *workers_).solve(here_.score);
}

bool Newton::advance(Curvature curvature, double stretch) {
  constexpr int kHalvings = 30;
  // Where the likelihood is all but linear, a step can be too long by a hundred orders of
  // magnitude.
  constexpr int kMostCuts = 100;
  constexpr double kRounding = 1e-11;
  const double enough = here_.log_likelihood - kRounding * std::abs(here_.log_likelihood);
  ++iterations_;
  Vector step = stretch * step_;
  for (int cuts = 0; cuts < kMostCuts; ++cuts, step /= cuts < kHalvings ? 2 : 64) {
    Evaluation there = evaluate(basis_, objective_, point_ + step, curvature, *workers_);
    if (!(there.log_likelihood >= enough)) continue;
    point_ += step;
    here_ = std::move(there);
    curvature_ = curvature;
    factorise(false);
    return true;
  }
  return false;
}

bool Newton::run(const Stopping& rule) {
  constexpr double kLinearRate = 0.1;
  const bool canonical = objective_.link.kind == LinkKind::kLogit;
  double previous = std::sqrt(decrement() * std::abs(here_.log_likelihood));
  bool took_newton_step = false;
  for (;;) {
    const double now = decrement();
    const bool stalled = took_newton_step && now < rule.stall && now > kLinearRate * previous;
    const bool done = now <= rule.tolerance || stalled;
    if (done && (canonical || curvature_ == rule.last_curvature)) return true;
    if (iterations_ >= rule.most_iterations) return false;
    // Convergence is quadratic, so the last two decrements foretell whether this step is the last.
    const bool last = done || now * std::pow(now / previous, 2) <= rule.tolerance;
    took_newton_step = canonical || curvature_ == Curvature::kObserved;
    previous = now;
    if (!advance(last ? rule.last_curvature : Curvature::kObserved)) return false;
  }
}

void Newton::refine() {
  ++iterations_;
  point_ += step_;
  here_ = evaluate(basis_, objective_, point_, std::nullopt, *workers_);
  step_ = factor_.solve(here_.score);
}

}  // namespace marginsfast
