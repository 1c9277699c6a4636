// A plan from R, as the core's type.
#ifndef MARGINSFAST_R_PLAN_H
#define MARGINSFAST_R_PLAN_H

#include "r-bridge.h"

namespace marginsfast {

// `effects` has a column of four quantity numbers for each effect, with 0 for none.
Plan as_plan(const Rcpp::List& plan, const Design& design);

}  // namespace marginsfast

#endif
