// Maximum likelihood, or least squares, with fixed effects.
//
// A level whose outcome never varies has an infinite effect, and its rows say nothing about the
// other parameters. It is set aside, and then given an effect so large that its rows are certain.
#ifndef MARGINSFAST_ABSORB_FIT_H
#define MARGINSFAST_ABSORB_FIT_H

#include <optional>
#include <vector>

#include "absorb-step.h"
#include "fit.h"

namespace marginsfast {

struct AbsorbedFit {
  FitStatus status = FitStatus::kNotConverged;
  int iterations = 0;
  double log_likelihood = 0;
  AbsorbedPoint point;
  // For each level, 1 or -1 if its effect is infinite, and otherwise 0.
  std::vector<int> certain;
  Index certain_rows = 0;
  std::vector<int> diverging;  // The coefficients that have no finite estimate.
};

struct AbsorbedControl {
  double tolerance;
  int most_iterations;
  std::optional<AbsorbedPoint> start;
};

// Leaves `newton` with the expected information at the fit.
AbsorbedFit fit_absorbed(const Design& design, const Ways& ways, Objective objective,
                         const AbsorbedControl& control, AbsorbedStep& newton, FittedRows fitted,
                         Workers& workers);

}  // namespace marginsfast

#endif
