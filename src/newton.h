// Newton's method with step halving, in a basis that it keeps well conditioned.
#ifndef MARGINSFAST_NEWTON_H
#define MARGINSFAST_NEWTON_H

#include "evaluation.h"

namespace marginsfast {

struct Stopping {
  double tolerance;  // On the decrement: twice the gain that one more step promises.
  double stall;      // Below this, a decrement that shrinks only linearly stops the search too.
  int most_iterations;
  Curvature last_curvature;  // The information to finish with.
};

class Newton {
 public:
  Newton(Basis basis, const Objective& objective, Workers& workers);

  // Evaluates at a point. With `find_rank`, it also drops the columns that are aliased there.
  void start(const Vector& coefficients, Curvature curvature, bool find_rank = false);
  // Evaluates the same point again, for another objective or curvature.
  void change(const Objective& objective, Curvature curvature);
  // Takes the step times `stretch`, halved until it gains. False if no step does.
  bool advance(Curvature curvature, double stretch = 1);
  // Advances until the rule is met. False if it is not.
  bool run(const Stopping& rule);
  // Takes the step of a least-squares fit, and finds the next from the same factor.
  void refine();
  // Lets the next step use the columns that were held still for fear of rounding.
  void release() { step_ = factor_.solve(here_.score); }
  // Gives up the next step, to end at the present point.
  void stay() { step_.setZero(); }

  const Basis& basis() const { return basis_; }
  const Objective& objective() const { return objective_; }
  const Cholesky& factor() const { return factor_; }
  const Vector& point() const { return point_; }
  const Vector& step() const { return step_; }
  Vector next_coefficients() const { return basis_.to_model(point_ + step_); }
  const Vector& score() const { return here_.score; }
  double log_likelihood() const { return here_.log_likelihood; }
  double decrement() const { return here_.score.dot(step_); }
  // For each working column, the size of the model's columns that it combines over its own.
  Vector cancellation() const;
  int iterations() const { return iterations_; }

 private:
  void evaluate_here();
  void factorise(bool find_rank);
  std::vector<int> columns_lost_in_rounding() const;
  void find_step(Matrix information);
  bool drop_aliased(const Vector& norms);

  Basis basis_;
  Objective objective_;
  Workers* workers_;
  Vector point_;
  Vector step_;
  Evaluation here_;
  Cholesky factor_;
  Curvature curvature_ = Curvature::kExpected;
  int iterations_ = 0;
};

}  // namespace marginsfast

#endif
