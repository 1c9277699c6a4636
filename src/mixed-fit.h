// Newton's method for a model with a random intercept.
//
// The likelihood is concave in the coefficients for every link but the cauchit, and need not be in
// the standard deviation. So that takes a bounded step, and the coefficients take the Newton step
// that goes with it.
#ifndef MARGINSFAST_MIXED_FIT_H
#define MARGINSFAST_MIXED_FIT_H

#include "mixed-likelihood.h"

namespace marginsfast {

struct MixedControl {
  double tolerance;  // On the decrement: twice the gain that one more step promises.
  int most_iterations;
  double least_sd;  // Below this, the standard deviation is taken to be zero,
  double most_sd;   // and above this to be infinite.
};

enum class MixedStatus { kConverged, kNotConverged, kZeroVariance, kInfiniteVariance };

struct MixedFit {
  MixedStatus status = MixedStatus::kNotConverged;
  int iterations = 0;
  Vector point;
  double log_likelihood = 0;
  Matrix triangle;  // The upper factor of the information. Empty unless that is positive definite.
};

// Unless the search fails, the likelihood is left with the moments of the point that it returns.
MixedFit fit_mixed(MixedLikelihood& likelihood, const Vector& start, const MixedControl& control,
                   Workers& workers);

}  // namespace marginsfast

#endif
