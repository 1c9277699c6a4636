// A whole fit: the start, the search, and the verdict on what was found.
#ifndef MARGINSFAST_FIT_H
#define MARGINSFAST_FIT_H

#include "separation.h"

namespace marginsfast {

struct FitControl {
  double tolerance = 0;  // On the decrement, per unit of weight.
  int most_iterations = 0;
  double firth = 0;  // The weight of Firth's penalty; zero for plain maximum likelihood.
  const double* start = nullptr;
};

// A further step costs little on few rows, and is needed where convergence is linear.
FitControl tightened(FitControl control, double rows);

enum class FitStatus { kConverged, kNotConverged, kSeparated, kCompletelySeparated, kLostRank };

struct Fit {
  FitStatus status = FitStatus::kNotConverged;
  int iterations = 0;
  double log_likelihood = 0;
  Vector coefficients;  // Zero where aliased.
  std::vector<int> kept;
  Matrix triangle;  // The upper Cholesky factor of the kept columns' expected information.
  std::vector<Vector> aliased_directions;
  std::vector<Vector> diverging_directions;
};

Fit fit_model(const Design& design, const Objective& objective, FitControl control,
              FittedRows fitted, Workers& workers);

// Carries the fit to a sample of a stream's rows on to the maximum for all of them. The sample must
// leave the same directions open as the whole does.
Fit continue_fit(const Design& design, Link link, const Stream& stream, FitControl control,
                 const Fit& sampled, Workers& workers);

// Only the status and coefficients, for reweighted rows, from the original fit in `control.start`.
Fit refit_model(const Design& design, const std::vector<int>& kept, const Objective& objective,
                const FitControl& control, Workers& workers);

}  // namespace marginsfast

#endif
