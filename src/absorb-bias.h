// The noise in estimated fixed effects biases everything else by a term of the order of one over
// the rows in a level (Fernandez-Val and Weidner 2016). To that order it acts as if each row's
// score had been pushed, so the correction is a Newton step from those pushes.
#ifndef MARGINSFAST_ABSORB_BIAS_H
#define MARGINSFAST_ABSORB_BIAS_H

#include "absorb-ways.h"
#include "objective.h"

namespace marginsfast {

struct NoiseRows {
  double* push;    // What has to be added to the row's score to undo the bias.
  double* spread;  // The standard deviation of the sum of the row's estimated effects.
};

// With `counts`, a weight counts independent observations. Otherwise it multiplies one.
void effect_noise(const Ways& ways, const Objective& objective, const double* index, bool counts,
                  NoiseRows out, Workers& workers);

}  // namespace marginsfast

#endif
