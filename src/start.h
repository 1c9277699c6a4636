// Where the search for a maximum begins.
#ifndef MARGINSFAST_START_H
#define MARGINSFAST_START_H

#include "newton.h"

namespace marginsfast {

// At zero, with the aliased columns dropped.
Newton least_squares_start(const Design& design, const Objective& objective, Workers& workers);

// From a regression of the outcome, or from the coefficients `given`, which may be null.
Newton plain_start(const Design& design, const Objective& objective, const double* given,
                   Workers& workers);

// Large samples start from a rough fit to an eighth of their rows, if that suits the others.
Newton quick_start(const Design& design, const Objective& objective, Workers& workers);

// Where the iterations of glm() lead. They take whole steps, even downhill, and so can reach
// another of the cauchit's maxima than a search that only climbs.
Newton scoring_start(const Design& design, const Objective& objective, const double* given,
                     Workers& workers);

}  // namespace marginsfast

#endif
