// Views of R's fixed effects. `ways` is a list of factors, and a table over their levels comes and
// goes as a matrix with a column for each level.
#ifndef MARGINSFAST_R_ABSORB_H
#define MARGINSFAST_R_ABSORB_H

#include "absorb-columns.h"
#include "r-bridge.h"

namespace marginsfast {

// From a list with a `design`, its `ways`, a `mix` and a `shift`.
struct Within {
  explicit Within(const Rcpp::List& parts);
  Within(const Within&) = delete;
  Within& operator=(const Within&) = delete;

  Ways ways;
  Design design;
  WithinColumns columns;
};

}  // namespace marginsfast

#endif
