// One Newton step of a model with fixed effects. A pass sums the rows' information and scores, the
// effects are solved out, and what is left is a small system in the coefficients.
//
// Solving the effects out subtracts sums of squares. Where that would cancel too many digits, the
// column is replaced by its own residual and summed again, which also shows what is aliased.
#ifndef MARGINSFAST_ABSORB_STEP_H
#define MARGINSFAST_ABSORB_STEP_H

#include <vector>

#include "absorb-columns.h"
#include "objective.h"

namespace marginsfast {

struct AbsorbedPoint {
  Vector coefficients;
  Vector effects;
};

// Rows get their score and information from the objective at a point, unless those are given.
struct StepRequest {
  const Objective* objective = nullptr;
  const AbsorbedPoint* point = nullptr;
  Curvature curvature = Curvature::kExpected;
  Column scores;
  Column information;
  bool exact = true;  // Otherwise it is only as accurate as a search needs on its way.
};

class AbsorbedStep {
 public:
  // Only the coefficients in `free` move.
  AbsorbedStep(const Design& design, const Ways& ways, std::vector<int> free, Workers& workers);

  // Reads the rows, and returns their log-likelihood.
  double read(const StepRequest& request);
  // Finds the step from the rows read last. With `find_rank`, it drops aliased coefficients.
  void solve(bool find_rank);

  const AbsorbedPoint& step() const { return step_; }
  // Twice the gain that the step promises.
  double decrement() const { return decrement_; }
  const std::vector<int>& kept() const { return kept_; }
  // The places among those of the coefficients that have no information left.
  const std::vector<int>& lost() const { return factor_.weak(); }
  // Directions that move no row's index.
  const std::vector<AbsorbedPoint>& aliased() const { return aliased_; }
  // Of the kept coefficients: the upper factor of their information once the effects are solved
  // out, and the regression of their columns on the effects.
  Matrix triangle() const;
  LevelTable projection() const;

 private:
  // The level tables have these columns, and then one for each working column.
  enum { kWeight, kScore, kFirstColumn };
  class Adder;

  void project();
  void replace_weak_columns();
  bool drop_aliased();
  Matrix kept_mix() const;

  WithinColumns columns_;
  std::vector<int> kept_;
  Workers& workers_;
  LevelSolver solver_;
  StepRequest request_;
  double log_likelihood_ = 0;
  Matrix products_;  // The score, and then the information, of the working columns.
  Vector raw_squares_;
  std::vector<AlignedVector> spare_totals_;
  LevelTable sums_;
  LevelTable solved_;
  Vector within_score_;
  Cholesky factor_;
  AbsorbedPoint step_;
  double decrement_ = 0;
  std::vector<AbsorbedPoint> aliased_;
};

}  // namespace marginsfast

#endif
